// Finds the frames of a trace.
import { isFrame } from './measures.js';
import type { Trace } from './read.js';

export const readings = (trace: Trace, name: string) =>
  trace.counters.filter((counter) => counter.name === name);

/** From when the render thread ended the frame before to when it ended this one, in milliseconds. */
export interface Frame {
  readonly number: number;
  readonly begin: number;
  readonly end: number;
  /** From when the game thread began the frame to `end`. */
  readonly latencyMs: number;
}

/** Each frame that the render thread ended. */
export function framesOf(trace: Trace): Frame[] {
  const latencies = new Map(readings(trace, 'Latency ms').map(({ time, value }) => [time, value]));
  const marks = trace.spans.filter((span) => isFrame(span) && span.thread === renderThreadOf(trace));
  let mark = 0;
  return readings(trace, 'Frame ms').map(({ time, value }, index) => {
    while (marks[mark + 1]?.begin < time) mark++;
    return {
      number: marks[mark]?.count ?? index,
      begin: time - value,
      end: time,
      latencyMs: latencies.get(time) ?? 0,
    };
  });
}

export const renderThreadOf = (trace: Trace): string =>
  trace.threads.includes('Render') ? 'Render' : 'Game';
