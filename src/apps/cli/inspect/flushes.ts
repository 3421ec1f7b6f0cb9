// Finds the flushes inside frames. A flush stops the pipes and does not start them again, so the rest of its frame's pipe
// commands run on the render thread.
import { isFrame, isSync, lengthOf, outermost, sum } from './measures.js';
import type { Span } from './read.js';

export interface FlushInFrame {
  readonly frame: number;
  /** How many pipes stayed off until the frame's end. */
  readonly pipes: number;
  /** The pipes' commands that then ran on the render thread; null when commands were not traced. */
  readonly commands: number | null;
  readonly commandsMs: number | null;
}

/**
 * The flush that left pipes off to the frame's end, if any. It follows how many are recording through the frame's
 * spans.
 */
function lastingFlush(steps: readonly Span[]): { flush: Span; pipes: number } | undefined {
  let [recording, most, lastStopped] = [0, 0, 0];
  let found: { flush: Span; pipes: number } | undefined;
  for (const step of steps) {
    if (step.name === 'Start') {
      recording += step.count ?? 0;
      most = Math.max(most, recording);
      if (found) found.pipes = Math.min(found.pipes, most - recording);
      if (found?.pipes === 0) found = undefined;
    } else if (step.name === 'Stop') {
      lastStopped = step.count ?? 0;
      recording = Math.max(recording - lastStopped, 0);
    } else if (step.name === 'Flush' && lastStopped > 0) {
      // The stop just before a flush is its own.
      found ??= { flush: step, pipes: lastStopped };
    }
  }
  return found;
}

/** A flush after which the frame sent the pipes nothing did no harm, and is left out. */
export function findFlushes(spans: readonly Span[]): FlushInFrame[] {
  if (!spans.some(isSync('Flush'))) return [];
  const inFrames = (members: readonly Span[]) => {
    const frames = new Map<number | undefined, Span[]>();
    let frame: Span | undefined;
    for (const span of members) {
      if (isFrame(span)) {
        frame = span;
        frames.set(span.count, []);
      } else if (frame !== undefined && span.begin < frame.end) frames.get(frame.count)?.push(span);
    }
    return frames;
  };
  const game = inFrames(
    spans.filter((span) => span.thread === 'Game' && (isFrame(span) || span.category === 'sync')),
  );
  const onRender = spans.filter(({ thread }) => thread === 'Render');
  const bodies = new Set(
    outermost(onRender.filter(({ category }) => category === 'pipe' || category === 'command')),
  );
  const isTurnedAway = (span: Span) =>
    bodies.has(span) && span.category === 'command' && span.pipe !== undefined;
  const render = inFrames(onRender.filter((span) => isFrame(span) || isTurnedAway(span)));
  const tracesCommands = spans.some(({ category }) => category === 'command');

  return [...game].flatMap(([frame = 0, steps]): FlushInFrame[] => {
    const found = lastingFlush(steps);
    if (found === undefined) return [];
    if (!tracesCommands) return [{ frame, pipes: found.pipes, commands: null, commandsMs: null }];
    const late = (render.get(frame) ?? []).filter(({ begin }) => begin >= found.flush.begin);
    if (late.length === 0) return [];
    return [{ frame, pipes: found.pipes, commands: late.length, commandsMs: sum(late, lengthOf) }];
  });
}
