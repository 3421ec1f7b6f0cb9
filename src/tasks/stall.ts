// Tells a wait that is slow from one that is stuck, and says what each thread is doing when it is stuck.
import { GAME_THREAD, onDetach, threadName } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { setting } from '../base/settings/values.js';
import { nameOf } from '../memory/names.js';
import { failRuntime, presentThreads, Thread, threadRecord, threadsIn } from '../memory/threads.js';
import { i32 } from '../memory/views.js';
import { now } from '../platform/clock.js';

let listener: (report: string) => void = console.warn;
let isStallFatal = false;
onDetach(() => {
  isStallFatal = false;
  listener = console.warn;
});

export function listenForStalls(onStall: typeof listener = console.warn): void {
  listener = onStall;
}

/** For close, where a thread can exit in silence: a wait for such a thread would never end. */
export function failOnStall(): void {
  isStallFatal = true;
}

function totalProgress(): number {
  return threadsIn(presentThreads()).reduce(
    (sum, thread) => sum + i32[threadRecord(thread) + Thread.progress],
    0,
  );
}

function describeThread(thread: number): string {
  const record = threadRecord(thread);
  const running = i32[record + Thread.running];
  const waitingFor = i32[record + Thread.waitingFor];
  const doings = [
    ...(running === 0 ? [] : [`running ${quote(nameOf(running))}`]),
    ...(waitingFor === 0 ? [] : [`waiting for ${nameOf(waitingFor)}`]),
  ];
  const isParked = i32[record + Thread.parked] === 1;
  if (isParked && i32[record + Thread.parkedAt] !== i32[record + Thread.bell]) {
    return 'does not answer. It has exited, or other code is holding its event loop';
  }
  if (i32[record + Thread.attached] === 0) return 'has not started. Its entry must call serve()';
  return doings.join(', ') || (isParked ? 'idle' : 'busy, or waiting for the GPU');
}

/** Watches one wait of the game thread. */
export class StallWatch {
  readonly #what: string;
  #progress = Number.NaN;
  #since = now();
  #reported = false;

  constructor(what: string) {
    this.#what = what;
  }

  /** Reports a stall once, and returns the milliseconds until it wants to look again. */
  check(): number {
    const limit = setting('stallMs');
    if (limit === 0) return Number.POSITIVE_INFINITY;
    const progress = totalProgress();
    if (progress !== this.#progress) {
      this.#progress = progress;
      this.#since = now();
      this.#reported = false;
    } else if (!this.#reported && now() - this.#since >= limit) {
      this.#reported = true;
      const lines = threadsIn(presentThreads()).map(
        (thread) =>
          `  ${threadName(thread)}: ${thread === GAME_THREAD ? `waiting for ${this.#what}` : describeThread(thread)}`,
      );
      const report = `nothing has moved for ${limit} ms (setting "stallMs").\n${lines.join('\n')}`;
      if (isStallFatal) failRuntime(new RenderpipeError('RP_THREAD_FAILED', `close() gave up, as ${report}`));
      else listener(`renderpipe: ${report}`);
    }
    return limit / 4;
  }
}
