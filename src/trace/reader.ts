// Reads the trace on the game thread while the other threads go on writing it. buffer.ts has the protocol.
import { requireGameThread, threadName } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { KnownKeys, show } from '../base/keys.js';
import { i32 } from '../memory/views.js';
import { now } from '../platform/clock.js';
import { nameOf } from '../threads/names.js';
import { presentThreads, threadsIn } from '../threads/table.js';
import { eventsOf, forgetEventsBefore, Phase } from './buffer.js';
import type { TraceCategory } from './custom-span.js';

/** A span that has ended. Times are in milliseconds from the call of `followTrace`, and negative before it. */
export interface RecordedSpan {
  /** One of the reader's `threads`. */
  readonly thread: string;
  readonly category: TraceCategory;
  readonly name: string;
  readonly begin: number;
  readonly end: number;
  /** The number of a frame, the commands in a batch, or what was given to `TraceSpan.end`. */
  readonly count: number | undefined;
}

/** What `followTrace` takes. */
export interface TraceReaderOptions {
  /**
   * Makes each `read` free the events that are older than this, so that a trace that never ends does not fill up.
   * They are then gone for `runtime.trace()` and for other readers too. By default nothing is freed.
   */
  readonly keepMs?: number;
}

/** Reads the trace of one runtime, on its game thread. */
export interface TraceReader {
  /** The names of the runtime's threads, such as `Game`, `Render`, `RHI` and `Worker 1`. */
  readonly threads: readonly string[];
  /** The spans that no earlier call returned: thread by thread, and on each thread in the order that they ended. */
  read(): RecordedSpan[];
}

const readerKeys = new KnownKeys<TraceReaderOptions>({ keepMs: true });

/**
 * How many of each thread's events have been freed. A runtime's readers share it, and it ends with that runtime's
 * heap.
 */
const freedByHeap = new WeakMap<ArrayBufferLike, number[]>();

/**
 * Follows the trace of the running runtime, as for a live profiler. The setting `trace` must be on.
 *
 * @example
 * const runtime = await start({ worker, settings: { trace: true } });
 * const reader = followTrace({ keepMs: 10_000 });
 * await runtime.frame(() => {});
 * for (const { thread, name, begin, end } of reader.read()) console.log(thread, name, end - begin);
 */
export function followTrace(options: TraceReaderOptions = {}): TraceReader {
  readerKeys.check(options, 'followTrace()');
  const { keepMs = Infinity } = options;
  if (typeof keepMs !== 'number' || !(keepMs >= 0))
    throw new RenderpipeError('RP_BAD_ARGUMENT', `keepMs cannot be ${show(keepMs)}. Use a number from 0 up.`);
  requireGameThread('followTrace()');

  const origin = now();
  const threads = threadsIn(presentThreads());
  const freed = freedByHeap.get(i32.buffer) ?? threads.map(() => 0);
  freedByHeap.set(i32.buffer, freed);
  /** How many of each thread's events this reader is past, freed ones included. */
  const passed = threads.map(() => 0);
  const names: string[] = [];

  function read(): RecordedSpan[] {
    if (freedByHeap.get(i32.buffer) !== freed)
      throw new RenderpipeError('RP_CLOSED', "this trace's runtime was closed. Call followTrace() again.");
    requireGameThread('read()');
    const spans: RecordedSpan[] = [];
    const keepFrom = now() - keepMs;
    threads.forEach((thread, index) => {
      passed[index] = Math.max(passed[index], freed[index]);
      for (const event of eventsOf(thread, passed[index] - freed[index])) {
        passed[index]++;
        if (event.phase !== Phase.span) continue;
        names[event.name] ??= nameOf(event.name);
        spans.push({
          thread: threadName(thread),
          category: event.category,
          name: names[event.name],
          begin: event.time - origin,
          end: event.value - origin,
          count: event.count < 0 ? undefined : event.count,
        });
      }
      freed[index] += forgetEventsBefore(thread, keepFrom);
    });
    return spans;
  }

  return { threads: threads.map(threadName), read };
}
