// Follows the runtime's trace as it grows, and keeps what the threads did for the latest frames.
import { followTrace, type RecordedSpan } from '../../../trace/index.js';
import type { Interval } from '../../timeline/model.js';

/** The name of the span in which the page blocks on purpose. */
export const STALL = 'Stall';
/** How much of the trace stays for download. */
const KEPT_MS = 10_000;
const KEPT_FRAMES = 256;

/** In the order painted. */
export const kinds = ['page', 'stall', 'wait', 'join', 'task', 'command', 'rhi', 'batch', 'gate'] as const;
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

/** Some frames, from the page's first step to the canvas. */
export interface Excerpt extends Interval {
  readonly threads: readonly string[];
  readonly activities: readonly Activity[];
  readonly firstFrame: number;
  /** When the first frame's commands ran. */
  readonly replay: Interval;
}

const SYNC_KINDS: Record<string, Kind | undefined> = { Gate: 'gate', Join: 'join', 'Frame sync': 'wait' };

/** Its times count from when it was made, which must be before the runtime's first frame. */
export class Recorder {
  readonly #trace = followTrace({ keepMs: KEPT_MS });
  readonly #pipeOfCommand: Map<string, string>;
  /** When each frame was sent, replayed and presented. Frames do each once and in order, so counting numbers them. */
  readonly #sent = new Map<number, Interval>();
  readonly #replayed = new Map<number, Interval>();
  readonly #presented = new Map<number, Interval>();
  #replays = 0;
  #presents = 0;
  #latestSent = -1;
  #activities: Activity[] = [];
  /** The frame after which the page last stalled. */
  stalledFrame = -1;

  /**
   * `pipeOfCommand` is filled in as commands are seen inside batches. Give every recorder the same map, so that a
   * command keeps its pipe's colour in a runtime that has no pipes.
   */
  constructor(pipeOfCommand: Map<string, string>) {
    this.#pipeOfCommand = pipeOfCommand;
  }

  /** The frames that have reached the canvas. */
  get presentedFrames(): number {
    return this.#presents;
  }

  catchUp(): void {
    for (const span of this.#trace.read()) this.#add(span);
    const oldest = this.#presents - KEPT_FRAMES;
    for (const frames of [this.#sent, this.#replayed, this.#presented])
      for (const frame of frames.keys()) if (frame < oldest) frames.delete(frame);
    const since = this.#sent.get(oldest)?.begin ?? -Infinity;
    this.#activities = this.#activities.filter(({ end }) => end >= since);
  }

  /** Undefined until all of these frames have been presented. */
  excerpt(firstFrame: number, frames: number): Excerpt | undefined {
    const [sent, presented] = [this.#sent.get(firstFrame), this.#presented.get(firstFrame + frames - 1)];
    if (sent === undefined || presented === undefined) return undefined;
    const [begin, end] = [sent.begin, Math.max(presented.end, sent.end)];
    return {
      begin,
      end,
      firstFrame,
      threads: this.#trace.threads,
      activities: this.#activities.filter((activity) => activity.end >= begin && activity.begin <= end),
      // With no render thread, the page runs the commands inside its own frame.
      replay: this.#replayed.get(firstFrame) ?? sent,
    };
  }

  #add(span: RecordedSpan): void {
    const { thread, category, name, begin, end } = span;
    const add = (kind: Kind, pipe?: string, count = span.count) =>
      this.#activities.push({ thread, kind, name, begin, end, count, pipe });

    if (category === 'frame' && name === STALL) {
      this.stalledFrame = this.#latestSent;
      add('stall');
    } else if (category === 'frame' && thread === 'Game') {
      this.#latestSent = span.count ?? -1;
      this.#sent.set(this.#latestSent, span);
      add('page');
    } else if (category === 'frame') this.#replayed.set(this.#replays++, span);
    else if (category === 'rhi' && name === 'Present') {
      add('rhi', undefined, this.#presents);
      this.#presented.set(this.#presents++, span);
    } else if (category === 'rhi') add(name === 'Record' ? 'command' : 'rhi');
    else if (category === 'command') add('command', this.#pipeOfCommand.get(name));
    else if (category === 'task') add('task');
    else if (category === 'pipe') {
      this.#learnCommandsOf(span);
      add('batch', name);
    } else if (SYNC_KINDS[name]) add(SYNC_KINDS[name]);
  }

  /** A batch ends after its commands, so they are the activities that were added last. */
  #learnCommandsOf(batch: RecordedSpan): void {
    for (let index = this.#activities.length - 1; index >= 0; index--) {
      const { thread, begin, kind, name } = this.#activities[index];
      if (thread !== batch.thread || begin < batch.begin) return;
      if (kind === 'command') this.#pipeOfCommand.set(name, batch.name);
    }
  }
}
