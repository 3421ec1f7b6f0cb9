// A render command queue as a C++ engine has it: under a mutex, each lambda is placed in a linear allocator and linked
// into a list. Only an append that finds the list empty wakes the consumer, which takes the whole list and runs it
// with no lock held. Pages are reused, so that nothing calls malloc once it is warm.
#include <array>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <future>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

namespace {

struct Command {
  Command* next = nullptr;
  virtual void run() = 0;
};

template <class Body>
struct Lambda final : Command {
  Body body;
  explicit Lambda(Body&& given) : body(std::move(given)) {}
  void run() override { body(); }
};

struct Page {
  Page* next;
  alignas(16) char bytes[64 * 1024];
};

struct Batch {
  Command* head = nullptr;
  Command* tail = nullptr;
  Page* pages = nullptr;
  size_t used = sizeof(Page::bytes);
};

class Queue {
 public:
  // While this is set, appends wake nobody.
  bool isHeld = false;

  template <class Body>
  void enqueue(Body body) {
    bool wasEmpty;
    {
      std::lock_guard guard(mutex);
      Command* command = new (allocate(sizeof(Lambda<Body>))) Lambda<Body>(std::move(body));
      wasEmpty = batch.head == nullptr;
      (wasEmpty ? batch.head : batch.tail->next) = command;
      batch.tail = command;
    }
    if (wasEmpty && !isHeld) wake();
  }

  void wake() { arrived.notify_one(); }

  [[noreturn]] void consume() {
    std::unique_lock guard(mutex);
    for (;;) {
      arrived.wait(guard, [this] { return batch.head != nullptr; });
      Batch taken = std::exchange(batch, Batch{});
      guard.unlock();
      for (Command* command = taken.head; command != nullptr; command = command->next) command->run();
      guard.lock();
      while (Page* page = taken.pages) {
        taken.pages = std::exchange(page->next, spare);
        spare = page;
      }
    }
  }

 private:
  void* allocate(size_t size) {
    if (batch.used + size > sizeof(Page::bytes)) {
      Page* page = spare != nullptr ? std::exchange(spare, spare->next) : new Page;
      page->next = std::exchange(batch.pages, page);
      batch.used = 0;
    }
    return batch.pages->bytes + std::exchange(batch.used, batch.used + size);
  }

  std::mutex mutex;
  std::condition_variable arrived;
  Batch batch;
  Page* spare = nullptr;
};

using Matrix = std::array<float, 16>;

Queue& queue = *new Queue;
alignas(128) double sum = 0;

template <int Kind>
void setTransform(uint32_t id, const Matrix& matrix) {
  queue.enqueue([id, matrix] { sum += double(id) + matrix[12] + Kind; });
}

template <int... Kind>
void sendEachKind(uint32_t first, const Matrix& matrix, std::integer_sequence<int, Kind...>) {
  (setTransform<Kind>(first + Kind, matrix), ...);
}

}  // namespace

extern "C" void startConsumer() {
  std::thread([] { queue.consume(); }).detach();
}

extern "C" void sendAll(uint32_t count, const float* values, bool isHeld) {
  Matrix matrix;
  std::memcpy(matrix.data(), values, sizeof matrix);
  queue.isHeld = isHeld;
  for (uint32_t first = 0; first < count; first += KINDS) {
    sendEachKind(first, matrix, std::make_integer_sequence<int, KINDS>{});
  }
  queue.wake();
}

extern "C" double takeSum() {
  static std::promise<double> answer;
  answer = {};
  auto future = answer.get_future();
  queue.enqueue([] { std::promise<double>(std::move(answer)).set_value(std::exchange(sum, 0)); });
  queue.wake();
  return future.get();
}
