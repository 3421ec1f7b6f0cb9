// Tells a wait that is slow from one that is stuck, and says what each thread is doing when it is stuck.

import { context, GAME_THREAD, threadName } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { setting } from '../base/settings/values.js';
import { i32, regions } from '../memory/views.js';
import { now } from '../platform/clock.js';
import { nameOf } from '../threads/names.js';
import { failRuntime, presentThreads, ring, Thread, threadRecord, threadsIn } from '../threads/table.js';
import { Graph, isDone, type TaskEvent } from './node.js';

declare module '../base/locals.js' {
  interface Locals {
    onStall(report: string): void;
    /** Set once close has begun. */
    closeWatch: CloseWatch | undefined;
  }
}

/**
 * For close, which must end also when a body never returns or a thread has exited in silence.
 * `queuedWork` is done when the commands from before the close have run.
 */
export function failOnStall(queuedWork: TaskEvent): void {
  i32[regions.tasks + Graph.isClosing] = 1;
  locals.closeWatch = new CloseWatch(queuedWork);
}

/** Says that this thread has finished some work, so that a wait for it is not taken for stuck. */
export function noteProgress(): void {
  i32[threadRecord(context.thread) + Thread.progress]++;
}

/** Says that the GPU is still at work. That earns a wait more patience, but is no progress. */
export function noteDeviceAtWork(): void {
  i32[threadRecord(context.thread) + Thread.devicePolls] += 2;
}

/** For a call into the driver that may rightly take long, such as compiling a pipeline. */
export function whileDeviceWorks<Result>(call: () => Result): Result {
  i32[threadRecord(context.thread) + Thread.devicePolls]++;
  try {
    return call();
  } finally {
    i32[threadRecord(context.thread) + Thread.devicePolls]++;
  }
}

const isInDriver = (thread: number): boolean => (i32[threadRecord(thread) + Thread.devicePolls] & 1) === 1;

function totalOf(counter: number): number {
  return threadsIn(presentThreads()).reduce((sum, thread) => sum + i32[threadRecord(thread) + counter], 0);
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
  if (i32[record + Thread.attached] === 0) return 'has not started. Its entry must call serve() or start()';
  return doings.join(', ') || (isParked ? 'idle' : 'busy, or waiting for the GPU');
}

const yieldsOf = (thread: number): number => i32[threadRecord(thread) + Thread.yields];

function ringThreadsInEventLoops(): Map<number, number> {
  const yields = threadsIn(presentThreads()).map((thread) => [thread, yieldsOf(thread)] as const);
  const rung = new Map(yields.filter(([, count]) => count & 1));
  for (const thread of rung.keys()) ring(thread);
  return rung;
}

/** Work that the device has in hand may take this many times `stallMs`: a software driver can need minutes for a draw. */
const DEVICE_PATIENCE = 100;
/** Close gives up after this many times `stallMs`. */
const CLOSE_PATIENCE = 2;

/** Measures for how long a counter has not changed. */
class IdleTimer {
  ms = 0;
  count = Number.NaN;

  /** NaN counts as a change. */
  observe(count: number, elapsedMs: number): number {
    this.ms = count === this.count ? this.ms + elapsedMs : 0;
    this.count = count;
    return this.ms;
  }
}

/** Finds work that keeps threads busy for ever, which counts as progress and so is no stall. */
class CloseWatch {
  readonly #queuedWork: TaskEvent;
  /** By thread: its outermost body. */
  readonly #bodies: IdleTimer[] = [];
  readonly #earlyTasks = new IdleTimer();
  #checkedAt = now();

  constructor(queuedWork: TaskEvent) {
    this.#queuedWork = queuedWork;
  }

  /** Returns what will not end, if anything. */
  check(stallMs: number): string | undefined {
    const elapsedMs = Math.min(now() - this.#checkedAt, stallMs / 2);
    this.#checkedAt = now();
    const limit = stallMs * CLOSE_PATIENCE;
    let latest: string | undefined;
    for (const thread of threadsIn(presentThreads())) {
      const [body, count] = [Thread.body, Thread.bodies].map((word) => i32[threadRecord(thread) + word]);
      this.#bodies[thread] ??= new IdleTimer();
      const hasMoved = count !== this.#bodies[thread].count;
      const stillMs = this.#bodies[thread].observe(count, isInDriver(thread) ? 0 : elapsedMs);
      if (count & 1 && stillMs >= limit) return `${quote(nameOf(body))} has not returned for ${limit} ms`;
      if (hasMoved && body !== 0) latest = nameOf(body);
    }
    const early = isDone(this.#queuedWork) ? i32[regions.tasks + Graph.earlyTasksDone] : Number.NaN;
    // Only the work that began during close is left, such as a task that launches itself.
    const lateMs = this.#earlyTasks.observe(early, latest === undefined ? 0 : elapsedMs);
    if (lateMs < 2 * limit || latest === undefined) return undefined;
    return `new work has kept coming for ${2 * limit} ms, such as ${quote(latest)}`;
  }
}

/** Watches one wait of the game thread. */
export class StallWatch {
  readonly #what: string;
  #progress = new IdleTimer();
  #device = new IdleTimer();
  #checkedAt = now();
  #reported = false;
  #closeWatch: CloseWatch | undefined;
  /** By thread: its count of yields when it was rung in its event loop, half way to a report. */
  #rung: Map<number, number> | undefined;

  constructor(what: string) {
    this.#what = what;
  }

  #describe(thread: number): string {
    if (thread === GAME_THREAD) return `waiting for ${this.#what}`;
    if (this.#rung?.get(thread) !== yieldsOf(thread)) return describeThread(thread);
    return 'does not answer. It has exited, or other code is holding its event loop';
  }

  #report(problem: string): string {
    const lines = threadsIn(presentThreads()).map(
      (thread) => `  ${threadName(thread)}: ${this.#describe(thread)}`,
    );
    return `${problem} (setting "stallMs").\n${lines.join('\n')}`;
  }

  #giveUp(problem: string): void {
    failRuntime(new RenderpipeError('RP_THREAD_FAILED', `close() gave up, as ${this.#report(problem)}`));
  }

  /** Reports a stall once, and returns the milliseconds until it wants to look again. */
  check(): number {
    const limit = setting('stallMs');
    const { closeWatch, onStall } = locals;
    if (limit === 0) return Number.POSITIVE_INFINITY;
    // A long gap between two checks means that the page was frozen, and its workers with it.
    const elapsedMs = Math.min(now() - this.#checkedAt, limit / 2);
    this.#checkedAt = now();
    if (this.#closeWatch !== closeWatch) [this.#progress, this.#device] = [new IdleTimer(), new IdleTimer()];
    this.#closeWatch = closeWatch;
    const polls = threadsIn(presentThreads()).some(isInDriver) ? Number.NaN : totalOf(Thread.devicePolls);
    const stillMs = this.#progress.observe(totalOf(Thread.progress), elapsedMs);
    const quietMs = Math.min(
      stillMs,
      Math.max(this.#device.observe(polls, elapsedMs), stillMs / DEVICE_PATIENCE),
    );
    const nothingMoved = `nothing has moved for ${Math.round(stillMs)} ms`;
    const endless = closeWatch?.check(limit);
    if (endless !== undefined) this.#giveUp(endless);
    const isClosing = closeWatch !== undefined;
    if (quietMs < limit / 2) {
      this.#rung = undefined;
      this.#reported = false;
    } else if (this.#rung === undefined) {
      this.#rung = ringThreadsInEventLoops();
    } else if (isClosing && quietMs >= limit * CLOSE_PATIENCE) {
      this.#giveUp(nothingMoved);
    } else if (!this.#reported && quietMs >= limit) {
      this.#reported = true;
      onStall(`renderpipe: RP_STALLED: ${this.#report(nothingMoved)}`);
    }
    return limit / 4;
  }
}
