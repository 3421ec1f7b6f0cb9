// The frames that the render thread has no room for yet. It answers each message of frames when its GPU has room for
// another, and at most `frameLag + 1` are unanswered. Each answer lets all the waiting frames go as one message, less
// their needless passes. No change to the mirror is ever dropped, and frames keep their order.
import { RenderpipeError } from '../../../base/errors.js';
import type { Frame } from '../../protocol.js';
import { holdAnimationFrames } from './hold.js';
import type { Packet } from './outbox.js';
import { neededPasses, type Pass } from './passes.js';

/**
 * Past either of these, the page's animation frames are held back. The frames are those yet to be drawn beyond the
 * `frameLag + 1` that may be unanswered. A loop whose frames can be dropped has one, and a bake among them makes two.
 */
const HOLD = { frames: 2, bytes: 64 * 2 ** 20 };
/** Past either of these, a new frame is refused. Only frames that cannot be dropped are counted. */
const LIMIT = { frames: 1000, bytes: 512 * 2 ** 20 };

interface Queued extends Frame {
  transfers: Transferable[];
  bytes: number;
  passes: Pass[];
  isDecoding: boolean;
}

/** The counts of `info.bridge` that the queue keeps. */
interface Counts {
  sent: number;
  skipped: number;
}

const framesOf = (passes: Pass[]): number => new Set(passes.map(({ frame }) => frame)).size;

export class FrameQueue {
  readonly #post: (frames: Frame[], transfers: Transferable[]) => void;
  readonly #frameLag: number;
  readonly #counts: Counts;
  #queued: Queued[] = [];
  /** The queued passes that are still needed. */
  #needed: Pass[] = [];
  #backlog = { frames: 0, bytes: 0 };
  /** For each unanswered message: the count of frames up to its last, and how many of its own are drawn. */
  readonly #unanswered: { upTo: number; drawn: number }[] = [];
  #added = 0;
  #answered = 0;
  /** The count of frames when the animation loop began to wait. */
  #aheadOfLoop: number | undefined;
  #waits: { frames: number; resolve(): void; reject(error: unknown): void }[] = [];
  /** Set by `drain`. */
  #onDrained: (() => void) | undefined;

  constructor(post: (frames: Frame[], transfers: Transferable[]) => void, frameLag: number, counts: Counts) {
    this.#post = post;
    this.#frameLag = frameLag;
    this.#counts = counts;
  }

  /**
   * Whether the animation loop may make a frame now. With no room it waits only for the frames that were ahead of it, or
   * else other callers, such as picking at each move of the pointer, could keep it waiting for ever.
   */
  takeTurn(): boolean {
    this.#aheadOfLoop ??= this.#added;
    const hasRoom = this.#unanswered.length + this.#queued.length <= this.#frameLag;
    if (!hasRoom && this.#answered < this.#aheadOfLoop) return false;
    this.#aheadOfLoop = undefined;
    return true;
  }

  get isIdle(): boolean {
    return this.#answered === this.#added;
  }

  requireRoom(): void {
    const { frames, bytes } = this.#backlog;
    if (frames < LIMIT.frames && bytes < LIMIT.bytes) return;
    const waiting =
      frames < LIMIT.frames
        ? `${LIMIT.bytes / 2 ** 20} MiB of changes`
        : `${LIMIT.frames} frames that later ones depend on`;
    throw new RenderpipeError(
      'RP_QUEUE_FULL',
      `the render thread is behind by ${waiting}, so this call was not made. ` +
        'Draw from renderer.setAnimationLoop(), which waits for it, or await renderer.finished() now and then.',
    );
  }

  add({ steps, stream, transfers, bytes, decoding }: Packet, passes: Pass[], mayRepeat: boolean): void {
    const isDecoding = decoding.length > 0;
    const frame = { steps, stream, mayRepeat, transfers, bytes, passes, isDecoding };
    this.#added++;
    this.#queued.push(frame);
    if (isDecoding) {
      void Promise.all(decoding).then(() => {
        frame.isDecoding = false;
        this.#send();
      });
    }
    this.#send();
    if (this.#queued.length === 0) return;
    this.#needed = neededPasses([...new Set([...this.#needed, ...passes])]);
    this.#measure();
  }

  answer(): void {
    this.#answered = this.#unanswered.shift()?.upTo ?? this.#answered;
    while (this.#waits[0]?.frames <= this.#answered) this.#waits.shift()?.resolve();
    if (this.#queued.length > 0) this.#send();
  }

  #send(): void {
    if (this.#unanswered.length > this.#frameLag && this.#onDrained === undefined) return;
    // A frame that is not ready must not make others needless, or a slow decoder would keep every frame from showing.
    const firstUnready = this.#queued.findIndex(({ isDecoding }) => isDecoding);
    const ready = this.#queued.splice(0, firstUnready < 0 ? this.#queued.length : firstUnready);
    if (ready.length > 0) {
      this.#unanswered.push({ upTo: this.#added - this.#queued.length, drawn: this.#dropNeedless(ready) });
      const transfers: Transferable[] = [];
      const frames = ready.map(({ steps, stream, mayRepeat, transfers: own }) => {
        for (const transfer of own) transfers.push(transfer);
        transfers.push(stream.buffer as ArrayBuffer);
        return { steps, stream, mayRepeat };
      });
      this.#post(frames, transfers);
      if (this.#needed.length > 0 || this.#backlog.bytes > 0) {
        this.#needed = neededPasses(this.#queued.flatMap(({ passes }) => passes));
        this.#measure();
      }
    }
    if (this.#queued.length === 0) this.#onDrained?.();
  }

  /** Returns how many of the frames still draw. */
  #dropNeedless(frames: Queued[]): number {
    if (frames.length === 1) {
      const drawn = Math.min(1, frames[0].passes.length);
      this.#counts.sent += drawn;
      return drawn;
    }
    const passes = frames.flatMap(({ passes }) => passes);
    const needed = new Set(neededPasses(passes));
    for (const pass of passes) if (!needed.has(pass)) pass.drop();
    const drawn = framesOf([...needed]);
    this.#counts.sent += drawn;
    this.#counts.skipped += framesOf(passes) - drawn;
    return drawn;
  }

  #measure(): void {
    let [bytes, largest] = [0, 0];
    for (const frame of this.#queued) {
      bytes += frame.bytes;
      largest = Math.max(largest, frame.bytes);
    }
    // The largest is left out, so that no scene is too big to load.
    this.#backlog = { frames: framesOf(this.#needed), bytes: bytes - largest };
    const undrawn = this.#unanswered.reduce((sum, { drawn }) => sum + drawn, this.#backlog.frames);
    const isLate = this.#backlog.frames > 0 && undrawn > this.#frameLag + 1 + HOLD.frames;
    holdAnimationFrames(this, isLate || this.#backlog.bytes > HOLD.bytes);
  }

  /** Resolves when the frames so far have been answered. */
  finished(): Promise<void> {
    if (this.isIdle) return Promise.resolve();
    return new Promise((resolve, reject) => this.#waits.push({ frames: this.#added, resolve, reject }));
  }

  /** Sends the frames without waiting for room, and then calls back, once. */
  drain(callback: () => void): void {
    this.#onDrained = () => {
      this.#onDrained = () => {};
      callback();
    };
    this.#send();
  }

  /** No more answers will come. With an error, the waits reject. */
  end(error?: unknown): void {
    this.#queued = [];
    this.#needed = [];
    this.#unanswered.length = 0;
    this.#answered = this.#added;
    this.#measure();
    for (const { resolve, reject } of this.#waits.splice(0)) error === undefined ? resolve() : reject(error);
    this.#onDrained?.();
  }
}
