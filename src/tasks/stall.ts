// Tells a wait that is slow from one that is stuck, and says what each thread is doing when it is stuck.
import { GAME_THREAD, onDetach, threadName } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { setting } from '../base/settings/values.js';
import { nameOf } from '../memory/names.js';
import { failRuntime, presentThreads, ring, Thread, threadRecord, threadsIn } from '../memory/threads.js';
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
  if (i32[record + Thread.attached] === 0) return 'has not started. Its entry must call serve()';
  return doings.join(', ') || (isParked ? 'idle' : 'busy, or waiting for the GPU');
}

const yieldsOf = (thread: number): number => i32[threadRecord(thread) + Thread.yields];

function ringThreadsInEventLoops(): Map<number, number> {
  const yields = threadsIn(presentThreads()).map((thread) => [thread, yieldsOf(thread)] as const);
  const rung = new Map(yields.filter(([, count]) => count & 1));
  for (const thread of rung.keys()) ring(thread);
  return rung;
}

/** Watches one wait of the game thread. */
export class StallWatch {
  readonly #what: string;
  #progress = Number.NaN;
  #checkedAt = now();
  #quietMs = 0;
  #reported = false;
  #isFatal = false;
  /** By thread: its count of yields when it was rung in its event loop, half way to a report. */
  #rung: Map<number, number> | undefined;

  constructor(what: string) {
    this.#what = what;
  }

  #describe(thread: number): string {
    if (this.#rung?.get(thread) !== yieldsOf(thread)) return describeThread(thread);
    return 'does not answer. It has exited, or other code is holding its event loop';
  }

  /** Reports a stall once, and returns the milliseconds until it wants to look again. */
  check(): number {
    const limit = setting('stallMs');
    if (limit === 0) return Number.POSITIVE_INFINITY;
    const progress = totalProgress();
    // A long gap between two checks means that the page was frozen, and its workers with it.
    this.#quietMs += Math.min(now() - this.#checkedAt, limit / 2);
    this.#checkedAt = now();
    if (progress !== this.#progress || this.#isFatal !== isStallFatal) {
      this.#isFatal = isStallFatal;
      this.#rung = undefined;
      this.#progress = progress;
      this.#quietMs = 0;
      this.#reported = false;
    } else if (this.#rung === undefined && this.#quietMs >= limit / 2) {
      this.#rung = ringThreadsInEventLoops();
    } else if (!this.#reported && this.#quietMs >= limit) {
      this.#reported = true;
      const lines = threadsIn(presentThreads()).map(
        (thread) =>
          `  ${threadName(thread)}: ${thread === GAME_THREAD ? `waiting for ${this.#what}` : this.#describe(thread)}`,
      );
      const report = `nothing has moved for ${limit} ms (setting "stallMs").\n${lines.join('\n')}`;
      if (isStallFatal) failRuntime(new RenderpipeError('RP_THREAD_FAILED', `close() gave up, as ${report}`));
      else listener(`renderpipe: ${report}`);
    }
    return limit / 4;
  }
}
