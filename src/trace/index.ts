// The entry point "renderpipe/trace": a program's own spans in the trace, and reading the trace while it is recorded.
// Tracing itself needs only the setting `trace`, so a program that does neither never loads this.
import { requireRuntime } from '../base/context.js';
import { droppedEvents } from './buffer.js';
import { TRACE_FORMAT, TRACE_VERSION } from './format.js';
import { Mark, Strand } from './marks.js';

export { defineTraceSpan, type TraceCategory, type TraceSpan } from './custom-span.js';
export { followTrace, type RecordedSpan, type TraceReader, type TraceReaderOptions } from './reader.js';

/**
 * What `runtime.trace()` writes in its file's `metadata`. A reader should refuse a version above the one that it
 * knows.
 */
export const traceFile = { format: TRACE_FORMAT, version: TRACE_VERSION } as const;

/** Names the numbers in a trace file's `marks`, for a reader that follows its dependencies. */
export const traceMarks = { kinds: Mark, strands: Strand } as const;

/** How many events the running trace has had no room for. The setting `trace.limitBytes` gives it more. */
export function droppedTraceEvents(): number {
  requireRuntime('droppedTraceEvents()');
  return droppedEvents();
}
