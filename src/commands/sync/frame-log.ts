// The statistics of the latest frames, in a ring of doubles. The render thread appends a record as it ends a frame,
// when that frame's pipes are joined and the next one's have not passed their gate, so the counts are exact. It
// writes, and the game thread reads, under one lock. A record ends with its length, so the ring reads backwards.

import { GAME_THREAD, threadName } from '../../base/context.js';
import { locals } from '../../base/locals.js';
import { allocate, heapLockCounts } from '../../memory/heap.js';
import { lock, unlock } from '../../memory/lock.js';
import { f64, i32, layout, regions } from '../../memory/views.js';
import { now } from '../../platform/clock.js';
import { idleMs, presentThreads, threadsIn } from '../../threads/table.js';
import { defineSpan } from '../../trace/spans.js';
import { RENDER_SLOT } from '../queue/format.js';
import { pipeCount, pipeName, pipeOrder, Slot, slotRecord } from '../queue/slots.js';

/** What happened from the end of the frame before to the end of this one. */
export interface FrameStatistics {
  /** Frames are numbered from 0. */
  readonly frame: number;
  /** On the render thread. */
  readonly wallMs: number;
  /** From when the game thread began the frame until the render thread ended it. */
  readonly latencyMs: number;
  readonly threads: readonly { readonly name: string; readonly busyMs: number }[];
  /** The render thread's queue, named `Render`, and then the pipes. A command counts where it ran. */
  readonly queues: readonly { readonly name: string; readonly commands: number; readonly batches: number }[];
  /** The frame's first 64 joins. `pipe` finished last, and is null when the render thread did not have to wait. */
  readonly joins: readonly { readonly pipe: string | null; readonly waitMs: number }[];
}

const Log = layout('written', 'writtenHigh', 'lock', 'ring');
const WRITTEN = (regions.frameLog + Log.written) >> 1;
const LOCK = regions.frameLog + Log.lock;
const RING_LENGTH = 4096;
const MAX_FRAMES = 120;
const MAX_JOINS = 64;

const wallCounter = defineSpan('frame', 'Frame ms');
const latencyCounter = defineSpan('frame', 'Latency ms');
const busyCounter = defineSpan('frame', 'Busy ms');
const heapCounters = ['Heap locks', 'Heap lock waits'].map((name) => defineSpan('frame', name));

declare module '../../base/locals.js' {
  interface Locals {
    /** On the render thread. */
    frameLog: {
      threads: number[];
      /** What `readTotals` gave when the last frame ended. */
      totals: number[];
      /** A slot and a wait for each join since. */
      joins: number[];
      /** What `heapLockCounts` gave when the last frame ended. */
      heapLocks: number[];
    };
  }
}

const cell = (index: number): number => (i32[regions.frameLog + Log.ring] >> 1) + (index % RING_LENGTH);

export function createFrameLog(): void {
  i32[regions.frameLog + Log.ring] = allocate(RING_LENGTH * 8);
}

export function noteJoin(slot: number, waitMs: number): void {
  const { joins } = locals.frameLog;
  if (joins.length < MAX_JOINS * 2) joins.push(slot, waitMs);
}

/** The time, each thread's busy time, and each slot's commands and batches. */
function readTotals(gameBusyMs: number): number[] {
  const time = now();
  const read = [time];
  for (const thread of locals.frameLog.threads)
    read.push(thread === GAME_THREAD ? gameBusyMs : time - idleMs(thread));
  for (let slot = RENDER_SLOT; slot <= pipeCount(); slot++) {
    read.push(f64[(slotRecord(slot) + Slot.commands) >> 1], f64[(slotRecord(slot) + Slot.batches) >> 1]);
  }
  return read;
}

/** Call as the first frame begins, so that it is not charged with what came before. */
export function beginFrameLog(gameBusyMs: number): void {
  const log = locals.frameLog;
  log.threads = threadsIn(presentThreads() | (1 << GAME_THREAD));
  log.totals = readTotals(gameBusyMs);
  log.joins.length = 0;
  log.heapLocks = heapLockCounts();
}

export function appendFrame(record: readonly number[]): void {
  lock(LOCK);
  for (const value of record) f64[cell(f64[WRITTEN]++)] = value;
  unlock(LOCK);
}

export function logFrame(frame: number, openedAt: number, gameBusyMs: number): void {
  const { threads, totals: before, joins, heapLocks } = locals.frameLog;
  const totals = readTotals(gameBusyMs);
  locals.frameLog.totals = totals;
  // Another thread's idle time is read while it runs, and may be a moment out of date.
  const grown = totals.map((total, index) => Math.max(total - (before[index] ?? 0), 0));
  const [time] = totals;
  const record = [frame, time - openedAt, joins.length, ...joins, ...grown];
  record.push(record.length + 1);
  joins.length = 0;
  if (locals.peer?.reportFrame) locals.peer.reportFrame(record);
  else appendFrame(record);

  wallCounter.sample(time, grown[0]);
  latencyCounter.sample(time, time - openedAt);
  threads.forEach((thread, index) => {
    busyCounter.sample(time, grown[1 + index], thread);
  });
  heapLockCounts().forEach((count, index) => {
    heapCounters[index].sample(time, (count - heapLocks[index]) >>> 0);
    heapLocks[index] = count;
  });
}

function decode([frame, latencyMs, joinNumbers, ...rest]: number[]): FrameStatistics {
  const waits = rest.splice(0, joinNumbers);
  const present = threadsIn(presentThreads());
  const [wallMs, ...busy] = rest.splice(0, 1 + present.length);
  return {
    frame,
    wallMs,
    latencyMs,
    threads: present.map((thread, index) => ({ name: threadName(thread), busyMs: busy[index] })),
    queues: [RENDER_SLOT, ...pipeOrder()].map((slot) => ({
      name: slot === RENDER_SLOT ? 'Render' : pipeName(slot),
      commands: rest[slot * 2] ?? 0,
      batches: rest[slot * 2 + 1] ?? 0,
    })),
    joins: Array.from({ length: joinNumbers / 2 }, (_, join) => ({
      pipe: waits[join * 2] === RENDER_SLOT ? null : pipeName(waits[join * 2]),
      waitMs: waits[join * 2 + 1],
    })),
  };
}

export function readFrameLog(): FrameStatistics[] {
  lock(LOCK);
  const written = f64[WRITTEN];
  const kept = Math.min(written, RING_LENGTH);
  const numbers = Array.from({ length: kept }, (_, index) => f64[cell(written - kept + index)]);
  unlock(LOCK);
  const frames: FrameStatistics[] = [];
  // The oldest record may be partly overwritten, and then claims more numbers than are left.
  for (let end = kept; numbers[end - 1] <= end && frames.length < MAX_FRAMES; end -= numbers[end - 1]) {
    frames.unshift(decode(numbers.slice(end - numbers[end - 1], end - 1)));
  }
  return frames;
}
