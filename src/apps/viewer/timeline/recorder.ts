// Follows the runtime's trace as it grows, and keeps what the threads did for the latest frames.
import { followTrace, type RecordedSpan } from '../../../trace/index.js';
import type { Activity, FrameTimes, History, Kind } from './history.js';

/** The name of the span in which the page blocks on purpose. */
export const STALL = 'Stall';
/** How much of the trace stays for download. */
export const KEPT_MS = 10_000;
const KEPT_FRAMES = 256;

const SYNC_KINDS: Record<string, Kind | undefined> = { Gate: 'gate', Join: 'join', 'Frame sync': 'wait' };

/** Its times count from when it was made. */
export class Recorder {
  readonly #trace = followTrace({ keepMs: KEPT_MS });
  readonly #origin = performance.now();
  readonly #pipeOfCommand: Map<string, string>;
  readonly #frames: FrameTimes = { sent: new Map(), replayed: new Map(), presented: new Map() };
  /** A present has no number in the trace. Frames are presented once each and in order, so counting numbers them. */
  #nextPresented = 0;
  #latestSent = -1;
  #activities: Activity[] = [];
  latestPresented = -1;
  /** The frame after which the page last stalled. */
  stalledFrame = -1;

  /**
   * `pipeOfCommand` is filled in as commands are seen inside batches. Give every recorder the same map, so that a
   * command keeps its pipe's colour in a runtime that has no pipes.
   */
  constructor(pipeOfCommand: Map<string, string>) {
    this.#pipeOfCommand = pipeOfCommand;
  }

  get now(): number {
    return performance.now() - this.#origin;
  }

  catchUp(): void {
    for (const span of this.#trace.read()) this.#add(span);
    const oldest = this.#nextPresented - KEPT_FRAMES;
    for (const frames of Object.values(this.#frames))
      for (const frame of frames.keys()) if (frame < oldest) frames.delete(frame);
    const [first] = this.#frames.sent.values();
    const since = first?.begin ?? Infinity;
    this.#activities = this.#activities.filter(({ end }) => end >= since);
  }

  /** Puts the count right after frames that failed or were not traced. Call it when none is on its way. */
  settle(framesSent: number): void {
    this.catchUp();
    this.#nextPresented = framesSent;
  }

  history(): History {
    const { sent, replayed, presented } = this.#frames;
    return {
      threads: this.#trace.threads,
      activities: [...this.#activities],
      sent: new Map(sent),
      replayed: new Map(replayed),
      presented: new Map(presented),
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
      this.#frames.sent.set(this.#latestSent, span);
      add('frame');
    } else if (category === 'frame') this.#frames.replayed.set(span.count ?? -1, span);
    else if (category === 'rhi' && name === 'Present') {
      this.latestPresented = this.#nextPresented++;
      this.#frames.presented.set(this.latestPresented, span);
      add('rhi', undefined, this.latestPresented);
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
