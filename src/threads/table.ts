// Each thread's record in shared memory, and how threads sleep and wake.
//
// Each thread has one doorbell, a counter, and sleeps on nothing else. A sleeper reads its doorbell (`listen`), then
// checks its condition, then sleeps unless the doorbell has moved. A waker changes the condition and then increments
// the doorbell (`ring`). Whichever comes first, the sleeper sees the condition or the ring, so no wake-up is lost.
import { context, GAME_THREAD, MAX_THREADS, threadName } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { recordFailure } from '../memory/fatal-error.js';
import { type Address, f64, i32, layout, regions } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { now } from '../platform/clock.js';

/** Other threads write only `doorbell`. */
export const Thread = layout(
  'idleMs',
  'idleMsHigh',
  'idleSince',
  'idleSinceHigh',
  'doorbell',
  /** 1 while it sleeps with no timeout, and the doorbell's count when it went to sleep. */
  'parked',
  'parkedAt',
  /** For reports: the name ids of what it runs and waits for, and a count of the commands and tasks that it has run. */
  'running',
  'waitingFor',
  'progress',
  'firstTraceBlock',
  'attached',
  /** Counts each way to and from the event loop, and so is odd while the thread is there. */
  'yields',
  /** The latest outermost command or task, and a count of their beginnings and ends, which is odd while one runs. */
  'body',
  'bodies',
  /** Counts each look at a device that is still at work, and is odd during a call that builds an object. */
  'devicePolls',
);
/** Two cache lines each, so that threads share none. */
const THREAD_WORDS = 32;
const PRESENT = regions.threads + MAX_THREADS * THREAD_WORDS;
/** Set for close: from then on a thread that parks rings the game thread. */
const PARKING_RINGS = PRESENT + 1;

export function threadRecord(thread: number): Address {
  return regions.threads + thread * THREAD_WORDS;
}

/** Notes that a command or task begins, and returns whether it is the outermost. */
export function beginBody(record: Address, id: number): boolean {
  if (i32[record + Thread.bodies] & 1) return false;
  i32[record + Thread.body] = id;
  i32[record + Thread.bodies]++;
  return true;
}

export function setPresentThreads(mask: number): void {
  i32[PRESENT] = mask;
}

/** A bit for each thread of this runtime. */
export function presentThreads(): number {
  return i32[PRESENT];
}

export function threadsIn(mask: number): number[] {
  const threads = [];
  for (let rest = mask; rest !== 0; rest &= rest - 1) threads.push(31 - Math.clz32(rest & -rest));
  return threads;
}

export function threadNamesIn(mask: number): string[] {
  return threadsIn(mask).map(threadName);
}

/** Wakes a thread, or keeps it from its next sleep. */
export function ring(thread: number): void {
  const doorbell = threadRecord(thread) + Thread.doorbell;
  atomics.add(i32, doorbell, 1);
  // The game thread can be in a blocking and a promise wait at once.
  atomics.notify(i32, doorbell, 2);
}

export function ringAll(mask: number): void {
  for (let rest = mask; rest !== 0; rest &= rest - 1) ring(31 - Math.clz32(rest & -rest));
}

/** Reads this thread's doorbell. Call it before checking the condition that `sleep` will wait for. */
export function listen(): number {
  return atomics.load(i32, threadRecord(context.thread) + Thread.doorbell);
}

function beginIdle(): void {
  f64[(threadRecord(context.thread) + Thread.idleSince) >> 1] = now();
}

function endIdle(): void {
  const record = threadRecord(context.thread);
  const since = (record + Thread.idleSince) >> 1;
  const idleMs = now() - f64[since];
  f64[since] = 0;
  f64[(record + Thread.idleMs) >> 1] += idleMs;
}

export function idleMs(thread: number): number {
  const record = threadRecord(thread);
  const since = f64[(record + Thread.idleSince) >> 1];
  return f64[(record + Thread.idleMs) >> 1] + (since === 0 ? 0 : now() - since);
}

function beginSleep(heard: number, timeoutMs: number): Address {
  const record = threadRecord(context.thread);
  beginIdle();
  // A thread that will wake by itself still has work in hand.
  if (timeoutMs === Number.POSITIVE_INFINITY) {
    i32[record + Thread.parkedAt] = heard;
    atomics.store(i32, record + Thread.parked, 1);
    if (context.thread !== GAME_THREAD && atomics.load(i32, PARKING_RINGS) === 1) ring(GAME_THREAD);
  }
  return record + Thread.doorbell;
}

function endSleep(timeoutMs: number): void {
  if (timeoutMs === Number.POSITIVE_INFINITY)
    atomics.store(i32, threadRecord(context.thread) + Thread.parked, 0);
  endIdle();
}

/** Sleeps unless this thread has been rung since `listen` gave `heard`. */
export function sleep(heard: number, timeoutMs: number): void {
  atomics.wait(i32, beginSleep(heard, timeoutMs), heard, timeoutMs);
  endSleep(timeoutMs);
}

/** Like `sleep`, while the thread's event loop runs. */
export async function sleepInEventLoop(heard: number, timeoutMs: number): Promise<void> {
  await atomics.waitAsync(i32, beginSleep(heard, timeoutMs), heard, timeoutMs);
  endSleep(timeoutMs);
}

/** For the game thread, whose time in its event loop does not count as idle here. */
export function sleepAsync(heard: number): Promise<void> {
  return atomics.waitAsync(i32, threadRecord(context.thread) + Thread.doorbell, heard);
}

export function ringWhenThreadsPark(): void {
  atomics.store(i32, PARKING_RINGS, 1);
}

/** Whether all the threads in `mask` are asleep with no ring to answer, so that none will move by itself. */
export function areParked(mask: number): boolean {
  const records = threadsIn(mask).map(threadRecord);
  const readDoorbell = (record: Address): number => atomics.load(i32, record + Thread.doorbell);
  const doorbells = records.map(readDoorbell);
  const parked = records.every(
    (record, index) =>
      atomics.load(i32, record + Thread.parked) === 1 && i32[record + Thread.parkedAt] === doorbells[index],
  );
  // One thread may have woken another that was already looked at. That moves a doorbell.
  return parked && records.every((record, index) => readDoorbell(record) === doorbells[index]);
}

/** Ends the runtime: every pending and later wait, on every thread, fails with `error`. */
export function failRuntime(error: RenderpipeError): void {
  recordFailure(error);
  ringAll(presentThreads());
}

/** The error for `failRuntime`. Our own, such as a missing driver, already say all that there is to say. */
export function asFatal(error: unknown, thread: string): RenderpipeError {
  if (error instanceof RenderpipeError) return error;
  const cause = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new RenderpipeError(
    'RP_THREAD_FAILED',
    `thread ${quote(thread)} failed, so the runtime has stopped: ${cause}`,
  );
}
