// Trace events in shared memory. Each thread appends to its own chain of blocks, and publishes an event by
// storing the block's count, so that the game thread can export at any moment.
import { context } from '../base/context.js';
import { setting } from '../base/settings/values.js';
import { free, tryAllocate } from '../memory/heap.js';
import { type Address, f64, i32, layout, regions } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { Thread, threadRecord } from '../threads/table.js';

export const categories = ['frame', 'command', 'pipe', 'task', 'sync', 'rhi', 'dependency'] as const;
export type Category = (typeof categories)[number];

export const Phase = { span: 0, region: 1, flowStart: 2, flowEnd: 3, counter: 4, mark: 5 } as const;
/** Added to the phase of a span that goes on with the work of an earlier one. */
export const RESUMED = 0x80;

export interface TraceEvent {
  phase: number;
  resumed: boolean;
  category: Category;
  /** The id of its name, or a mark's kind. */
  name: number;
  time: number;
  /** When a span or region ended, a flow's or mark's id, or a counter's reading. */
  value: number;
  /** How many things a span covered, the thread that a counter is about, or a mark's number; else -1. */
  count: number;
  /** The slot of the pipe that a span worked or waited for, or 0. */
  pipe: number;
}

const Trace = layout('enabled', 'bytes', 'dropped', 'marks');
const Block = layout('next', 'count');
/** `kind` is the phase, and above its byte the category. */
const Event = layout('time', 'timeHigh', 'value', 'valueHigh', 'kind', 'pipe', 'name', 'count');
const BLOCK_EVENTS = 255;
const BLOCK_BYTES = (Block.words + BLOCK_EVENTS * Event.words) * 4;

declare module '../base/locals.js' {
  interface Locals {
    trace: TraceWriter;
  }
}

export function isTracing(category: number): boolean {
  return (i32[regions.trace + Trace.enabled] & (1 << category)) !== 0;
}

/** Call on the game thread when a trace setting has changed. */
export function applyTraceSettings(): void {
  const bits = categories.map((name, category) =>
    setting('trace') && setting(`trace.${name}`) ? 1 << category : 0,
  );
  const enabled = bits.reduce((mask, bit) => mask | bit);
  // A skipped number tells a reader that marks may be missing here.
  if (enabled !== i32[regions.trace + Trace.enabled]) nextMarkNumber();
  i32[regions.trace + Trace.enabled] = enabled;
}

export function nextMarkNumber(): number {
  return atomics.add(i32, regions.trace + Trace.marks, 1);
}

/** Appends to one thread's chain of blocks. */
export class TraceWriter {
  #last: Address = 0;
  readonly #thread: number | undefined;

  /** The default is the calling thread. */
  constructor(thread?: number) {
    this.#thread = thread;
  }

  get #first(): Address {
    return threadRecord(this.#thread ?? context.thread) + Thread.firstTraceBlock;
  }

  #addBlock(): boolean {
    const bytes = regions.trace + Trace.bytes;
    if (atomics.load(i32, bytes) + BLOCK_BYTES > setting('trace.limitBytes')) return false;
    const fresh = tryAllocate(BLOCK_BYTES, 'trace');
    if (fresh === 0) return false;
    atomics.add(i32, bytes, BLOCK_BYTES);
    i32.fill(0, fresh, fresh + Block.words);
    atomics.store(i32, this.#last === 0 ? this.#first : this.#last + Block.next, fresh);
    this.#last = fresh;
    return true;
  }

  /** The parameters are the fields of `TraceEvent`, with the category by index. */
  record(
    phase: number,
    category: number,
    name: number,
    time: number,
    value: number,
    count: number,
    pipe: number,
  ): void {
    if ((this.#last === 0 || i32[this.#last + Block.count] === BLOCK_EVENTS) && !this.#addBlock()) {
      countDropped(1);
      return;
    }
    const block = this.#last;
    const index = i32[block + Block.count];
    const event = block + Block.words + index * Event.words;
    f64[(event + Event.time) >> 1] = time;
    f64[(event + Event.value) >> 1] = value;
    i32[event + Event.kind] = phase | (category << 8);
    i32[event + Event.pipe] = pipe;
    i32[event + Event.name] = name;
    i32[event + Event.count] = count;
    atomics.store(i32, block + Block.count, index + 1);
  }

  /** Frees all its events. No other thread may be reading them. */
  clear(): void {
    for (let block = i32[this.#first]; block !== 0; block = i32[this.#first]) {
      i32[this.#first] = i32[block + Block.next];
      i32[regions.trace + Trace.bytes] -= BLOCK_BYTES;
      free(block);
    }
    this.#last = 0;
  }
}

export function countDropped(events: number): void {
  atomics.add(i32, regions.trace + Trace.dropped, events);
}

/** How many events found no room. */
export function droppedEvents(): number {
  return atomics.load(i32, regions.trace + Trace.dropped) >>> 0;
}

/**
 * For a trace that never ends: frees a thread's oldest blocks, as far as they ended before `time`, and returns how many
 * events went. A block with a successor is full, and its writer never looks at it again.
 */
export function forgetEventsBefore(thread: number, time: number): number {
  const first = threadRecord(thread) + Thread.firstTraceBlock;
  for (let forgotten = 0; ; forgotten += BLOCK_EVENTS) {
    const oldest = atomics.load(i32, first);
    const next = oldest === 0 ? 0 : atomics.load(i32, oldest + Block.next);
    const last = oldest + Block.words + (BLOCK_EVENTS - 1) * Event.words;
    if (next === 0 || f64[(last + Event.time) >> 1] >= time) return forgotten;
    atomics.store(i32, first, next);
    atomics.add(i32, regions.trace + Trace.bytes, -BLOCK_BYTES);
    free(oldest);
  }
}

/** A thread's events in the order recorded, but for the first `skip`. */
export function* eventsOf(thread: number, skip = 0): Generator<TraceEvent> {
  let from = atomics.load(i32, threadRecord(thread) + Thread.firstTraceBlock);
  for (; from !== 0; from = atomics.load(i32, from + Block.next)) {
    const count = atomics.load(i32, from + Block.count);
    const skipped = Math.min(skip, count);
    skip -= skipped;
    for (let index = skipped; index < count; index++) {
      const event = from + Block.words + index * Event.words;
      yield {
        phase: i32[event + Event.kind] & (RESUMED - 1),
        resumed: (i32[event + Event.kind] & RESUMED) !== 0,
        category: categories[i32[event + Event.kind] >> 8],
        name: i32[event + Event.name],
        time: f64[(event + Event.time) >> 1],
        value: f64[(event + Event.value) >> 1],
        count: i32[event + Event.count],
        pipe: i32[event + Event.pipe],
      };
    }
  }
}
