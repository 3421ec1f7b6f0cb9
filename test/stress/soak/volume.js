// The volume soak: the game thread and two tasks flood eight pipes, while the game thread syncs at random.
import { enqueue, fence, flush, flushSync, heap, launch, start, syncScope, Worker, wait } from 'renderpipe';
import {
  audit,
  PRODUCERS,
  pipes,
  produce,
  producerTask,
  randomFrom,
  runAt,
  sentAt,
  TALLY_WORDS,
} from './traffic.js';

const COMMANDS_FOR_EACH_ROUND = 300_000;
/** Small enough that producers often have to wait for room. */
const QUEUE_BYTES = 1 << 20;
/** Each thread may keep a chunk for each queue, and which of them have one yet is chance. */
const HEAP_SLACK_BYTES = 4 << 20;
/** By then every thread has compiled its code and grown its young generation. */
const WARM_ROUNDS = 10;

class Flood {
  syncPoints = 0;
  #runtime;
  #random;
  #tally = heap.allocate(Uint32Array, TALLY_WORDS);
  #words = heap.view(this.#tally);

  constructor(runtime, seed) {
    this.#runtime = runtime;
    this.#random = randomFrom(seed);
  }

  #requireAllRan(producer, when) {
    for (const pipe of pipes.keys()) {
      const [run, sent] = [runAt, sentAt].map((at) => this.#words[at(pipe, producer)]);
      if (run !== sent)
        throw new Error(`${when}, pipe ${pipe} had run ${run} of producer ${producer}'s ${sent}.`);
    }
  }

  #scope() {
    const chosen = [...pipes.keys()].filter(() => this.#random(2) === 0);
    syncScope(
      chosen.map((pipe) => pipes[pipe]),
      () => {
        for (const pipe of chosen)
          enqueue(audit, { tally: this.#tally, pipe, sent: this.#words[sentAt(pipe, 0)] });
      },
    );
  }

  #syncPoint() {
    this.syncPoints++;
    const kind = this.#random(20);
    if (kind < 14) this.#scope();
    else if (kind < 19) fence().waitSync();
    else flushSync();
    if (kind >= 14) this.#requireAllRan(0, 'After a fence or flush');
  }

  /** Returns how many of `left` commands it sent. */
  #frame(left) {
    let sent = 0;
    for (let stretches = 1 + this.#random(6); stretches > 0 && sent < left; stretches--) {
      const count = Math.min(1 + this.#random(2000), left - sent);
      produce({ tally: this.#tally, producer: 0, count }, this.#random);
      sent += count;
      this.#syncPoint();
    }
    return sent;
  }

  async round(count) {
    const share = Math.floor(count / PRODUCERS);
    const tasks = Array.from({ length: PRODUCERS - 1 }, (_, index) =>
      launch(producerTask, {
        tally: this.#tally,
        producer: index + 1,
        count: share,
        seed: this.#random(2 ** 32),
      }),
    );
    for (let left = count - share * tasks.length; left > 0; )
      left -= await this.#runtime.frame(() => this.#frame(left));
    await this.#runtime.frame(() => Promise.all(tasks.map(wait)));
    await flush();
    for (let producer = 0; producer < PRODUCERS; producer++)
      this.#requireAllRan(producer, 'At the end of a round');
  }
}

/**
 * Sends `count` commands, or fewer if `isTimeUp` first, and throws when one is lost, repeated or out of order, or
 * when the shared heap grows. Returns counts, and the memory in use `early` and `late`.
 */
export async function flood({ seed, count, isTimeUp, onHang }) {
  const runtime = await start({
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    settings: {
      workers: PRODUCERS + 1,
      'queue.limitBytes': QUEUE_BYTES,
      'lists.limitBytes': QUEUE_BYTES,
      stallMs: 20_000,
    },
    onStall: onHang,
  });
  const producers = new Flood(runtime, seed);
  let [sent, rounds, early, late] = [0, 0];
  do {
    const length = Math.min(COMMANDS_FOR_EACH_ROUND, count - sent);
    await producers.round(length);
    sent += length;
    late = { heap: runtime.statistics().heapBytes, rss: process.memoryUsage.rss() };
    if (++rounds <= WARM_ROUNDS) early = late;
    if (late.heap > early.heap + HEAP_SLACK_BYTES) {
      throw new Error(`The shared heap grew from ${early.heap} to ${late.heap} bytes.`);
    }
  } while (sent < count && !isTimeUp());
  const [, ...ownQueues] = runtime.statistics().queues;
  await runtime.close();
  const inWindows = ownQueues.reduce((sum, { commands }) => sum + commands, 0);
  return { commands: sent, inWindows, syncPoints: producers.syncPoints, early, late };
}
