// Which pipe mode the frames ran in. A trace's metadata has only the one that was in force at its end.
import { type Frame, readings } from './frames.js';
import { isFrame } from './measures.js';
import type { Trace } from './read.js';

/** Frames that follow one another in one mode. */
export interface ModeRun {
  readonly pipeMode: number;
  readonly firstFrame: number;
  lastFrame: number;
}

/** Empty for a trace that does not record each frame's mode. */
export function pipeModesOf(trace: Trace, frames: readonly Frame[]): ModeRun[] {
  const modeAt = new Map(readings(trace, 'Pipe mode').map(({ time, value }) => [time, value]));
  const ended = new Set(frames.map(({ number }) => number));
  const runs: ModeRun[] = [];
  for (const { begin, count = 0 } of trace.spans.filter((span) => isFrame(span) && span.thread === 'Game')) {
    const [pipeMode, last] = [modeAt.get(begin), runs.at(-1)];
    if (pipeMode === undefined || !ended.has(count)) continue;
    if (last?.pipeMode === pipeMode) last.lastFrame = count;
    else runs.push({ pipeMode, firstFrame: count, lastFrame: count });
  }
  return runs;
}
