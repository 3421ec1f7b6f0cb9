// The peer of draws-c and draws-threads: the workload's Vulkan calls from a plain loop, with no stream and no checks.
// The second thread sleeps on `changed` until `isPending` is set, and clears it when its half is recorded.
#include <pthread.h>
#include <stdint.h>

// c-loop.js fills this, in this order.
typedef struct {
  int (*resetCommandPool)(void *, void *, uint32_t);
  int (*beginCommandBuffer)(void *, const void *);
  int (*endCommandBuffer)(void *);
  void (*bindPipeline)(void *, uint32_t, void *);
  void (*setViewport)(void *, uint32_t, uint32_t, const float *);
  void (*setScissor)(void *, uint32_t, uint32_t, const uint32_t *);
  void (*setBlendConstants)(void *, const float *);
  void (*setStencilReference)(void *, uint32_t, uint32_t);
  void (*bindIndexBuffer)(void *, void *, uint64_t, uint32_t);
  void (*bindDescriptorSets)(void *, uint32_t, void *, uint32_t, uint32_t, void *const *, uint32_t, const uint32_t *);
  void (*drawIndexed)(void *, uint32_t, uint32_t, uint32_t, int32_t, uint32_t);
  void *device, *pipeline, *layout, *set, *indices, *pools[2], *secondaries[2];
} Scene;

enum { GRAPHICS = 0, UINT16 = 0, FRONT_AND_BACK = 3 };

void drawRange(const Scene *scene, void *commands, uint32_t begin, uint32_t end) {
  scene->bindPipeline(commands, GRAPHICS, scene->pipeline);
  scene->setViewport(commands, 0, 1, (float[]){0, SIDE, SIDE, -SIDE, 0, 1});
  scene->setScissor(commands, 0, 1, (uint32_t[]){0, 0, SIDE, SIDE});
  scene->setBlendConstants(commands, (float[]){0, 0, 0, 0});
  scene->setStencilReference(commands, FRONT_AND_BACK, 0);
  scene->bindIndexBuffer(commands, scene->indices, 0, UINT16);
  for (uint32_t index = begin; index < end; index++) {
    uint32_t offset = index % (SIDE * SIDE) * STRIDE;
    scene->bindDescriptorSets(commands, GRAPHICS, scene->layout, 0, 1, &scene->set, 1, &offset);
    scene->drawIndexed(commands, 3, 1, 0, 0, 0);
  }
}

static struct {
  const Scene *scene;
  const void *beginInfo;
  uint32_t count;
} frame;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int isPending, isStarted;

static void recordHalf(uint32_t half) {
  const Scene *scene = frame.scene;
  void *commands = scene->secondaries[half];
  scene->resetCommandPool(scene->device, scene->pools[half], 0);
  scene->beginCommandBuffer(commands, frame.beginInfo);
  drawRange(scene, commands, frame.count * half / 2, frame.count * (half + 1) / 2);
  scene->endCommandBuffer(commands);
}

static void setPending(int value) {
  pthread_mutex_lock(&lock);
  isPending = value;
  pthread_mutex_unlock(&lock);
  pthread_cond_broadcast(&changed);
}

static void awaitPending(int value) {
  pthread_mutex_lock(&lock);
  while (isPending != value) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}

static void *recordSecondHalves(void *unused) {
  for (;;) {
    awaitPending(1);
    recordHalf(1);
    setPending(0);
  }
  return unused;
}

void recordOnTwoThreads(const Scene *scene, const void *beginInfo, uint32_t count) {
  pthread_t second;
  if (!isStarted) isStarted = pthread_create(&second, 0, recordSecondHalves, 0) == 0;
  frame.scene = scene;
  frame.beginInfo = beginInfo;
  frame.count = count;
  setPending(1);
  recordHalf(0);
  awaitPending(0);
}
