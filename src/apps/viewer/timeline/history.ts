// What the threads did for the latest frames, as it stood at one moment. The timeline keeps one while it is paused.
import type { Interval } from '../../timeline/model.js';

/** In the order painted. */
export const kinds = ['frame', 'wait', 'join', 'stall', 'task', 'command', 'rhi', 'batch', 'gate'] as const;
export type Kind = (typeof kinds)[number];

/** A span of the trace, as the viewer classes it. */
export interface Activity extends Interval {
  readonly thread: string;
  readonly kind: Kind;
  readonly name: string;
  /** The commands of a batch, or the number of a frame. */
  readonly count: number | undefined;
  /** For a batch, and for a command that has been seen in one. */
  readonly pipe: string | undefined;
}

/** Some frames, from the game thread's first step to the canvas. */
export interface Excerpt extends Interval {
  readonly threads: readonly string[];
  readonly activities: readonly Activity[];
  readonly firstFrame: number;
  /** When the first frame's commands ran. */
  readonly replay: Interval;
}

/** When each frame was sent, replayed and presented, by its number. */
export type FrameTimes = Record<'sent' | 'replayed' | 'presented', Map<number, Interval>>;

export interface History extends FrameTimes {
  readonly threads: readonly string[];
  readonly activities: readonly Activity[];
}

/** So many frames up to `lastFrame`, or as many of them as are known. Undefined unless that has been presented. */
export function excerptOf(history: History, lastFrame: number, frames: number): Excerpt | undefined {
  const { threads, activities, sent, replayed, presented } = history;
  const firstFrame = Math.max(lastFrame - frames + 1, Math.min(...sent.keys()));
  const [first, last, present] = [sent.get(firstFrame), sent.get(lastFrame), presented.get(lastFrame)];
  if (first === undefined || last === undefined || present === undefined) return undefined;
  const [begin, end] = [first.begin, Math.max(present.end, last.end)];
  return {
    begin,
    end,
    firstFrame,
    threads,
    activities: activities.filter((activity) => activity.end >= begin && activity.begin <= end),
    // With no render thread, the game thread runs the commands inside its own frame.
    replay: replayed.get(firstFrame) ?? first,
  };
}
