// Follows the runtime's trace as it grows, and keeps the latest frames as bars.
import { GAME_THREAD } from '../../../base/context.js';
import { now } from '../../../platform/clock.js';
import { nameOf } from '../../../threads/names.js';
import { presentThreads, threadsIn } from '../../../threads/table.js';
import { eventsOf, forgetEventsBefore, Phase, type TraceEvent } from '../../../trace/buffer.js';

export const STALL = 'Stall';
/** How much of the trace stays for download. */
const KEPT_MS = 10_000;
const KEPT_FRAMES = 256;

/** In the order painted. */
export const kinds = ['page', 'stall', 'wait', 'join', 'task', 'command', 'rhi', 'batch', 'gate'] as const;
export type Kind = (typeof kinds)[number];

export interface Bar {
  readonly thread: number;
  readonly kind: Kind;
  readonly name: string;
  readonly begin: number;
  readonly end: number;
  /** The commands of a batch, or the number of a frame; else -1. */
  readonly count: number;
  /** For a batch, and for a command that has been seen in one. */
  pipe?: string;
}

interface Stretch {
  readonly begin: number;
  readonly end: number;
}

/** Some frames, from the page's first step to the canvas. */
export interface Excerpt extends Stretch {
  readonly threads: readonly number[];
  readonly bars: readonly Bar[];
  readonly firstFrame: number;
  /** When the first frame's commands ran. */
  readonly replay: Stretch;
}

const SYNC_KINDS: Record<string, Kind | undefined> = { Gate: 'gate', Join: 'join', 'Frame sync': 'wait' };

/** The trace does not say which pipe a command was meant for, so that is learnt from the batches that hold it. */
const pipeOfCommand = new Map<string, string>();

export class Recorder {
  readonly #threads = threadsIn(presentThreads());
  readonly #seen = new Map<number, number>();
  readonly #names = new Map<number, string>();
  /** Each frame passes these three once, in order, so their counts number the frames. */
  readonly #sent = new Map<number, Stretch>();
  readonly #replayed = new Map<number, Stretch>();
  readonly #presented = new Map<number, Stretch>();
  #replays = 0;
  #presents = 0;
  #latestSent = -1;
  #bars: Bar[] = [];
  /** The frame after which the page last stalled. */
  stalledFrame = -1;

  /** The frames that have reached the canvas. */
  get presentedFrames(): number {
    return this.#presents;
  }

  catchUp(): void {
    for (const thread of this.#threads) {
      let seen = this.#seen.get(thread) ?? 0;
      const firstNew = this.#bars.length;
      for (const event of eventsOf(thread, seen)) {
        seen++;
        if (event.phase === Phase.span) this.#add(thread, event, firstNew);
      }
      this.#seen.set(thread, seen - forgetEventsBefore(thread, now() - KEPT_MS));
    }
    const oldest = this.#presents - KEPT_FRAMES;
    for (const frames of [this.#sent, this.#replayed, this.#presented])
      for (const frame of frames.keys()) if (frame < oldest) frames.delete(frame);
    const since = this.#sent.get(oldest)?.begin ?? 0;
    this.#bars = this.#bars.filter(({ end }) => end >= since);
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
      threads: this.#threads,
      bars: this.#bars.filter((bar) => bar.end >= begin && bar.begin <= end),
      // With no render thread, the page runs the commands inside its own frame.
      replay: this.#replayed.get(firstFrame) ?? sent,
    };
  }

  #add(
    thread: number,
    { category, name: id, time: begin, value: end, count }: TraceEvent,
    firstNew: number,
  ): void {
    if (!this.#names.has(id)) this.#names.set(id, nameOf(id));
    const name = this.#names.get(id) as string;
    const add = (kind: Kind, pipe?: string, number = count) =>
      this.#bars.push({ thread, kind, name, begin, end, count: number, pipe });

    if (category === 'frame' && name === STALL) {
      this.stalledFrame = this.#latestSent;
      add('stall');
    } else if (category === 'frame' && thread === GAME_THREAD) {
      this.#latestSent = count;
      this.#sent.set(count, { begin, end });
      add('page');
    } else if (category === 'frame') this.#replayed.set(this.#replays++, { begin, end });
    else if (category === 'rhi' && name === 'Present') {
      add('rhi', undefined, this.#presents);
      this.#presented.set(this.#presents++, { begin, end });
    } else if (category === 'rhi') add(name === 'Record' ? 'command' : 'rhi');
    else if (category === 'command') add('command', pipeOfCommand.get(name));
    else if (category === 'task') add('task');
    else if (category === 'pipe') {
      // A batch ends after its commands, so they are the bars just before it.
      for (let at = this.#bars.length - 1; at >= firstNew && this.#bars[at].begin >= begin; at--)
        if (this.#bars[at].kind === 'command') pipeOfCommand.set(this.#bars[at].name, name);
      add('batch', name);
    } else if (SYNC_KINDS[name]) add(SYNC_KINDS[name]);
  }
}
