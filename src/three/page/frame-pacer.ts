// Decides when the page's calls are sent. All the calls of one event-loop task make one frame, which one command draws,
// so that the canvas never shows half a frame. The render thread answers each frame when the GPU has room for another.
// While too many are unanswered, a new frame is *deferred*: it replaces any earlier deferred one, and is sent when an
// answer comes. Changes are found by comparing with what was sent, so skipping a frame loses none.
import { createEvent, enqueue, heap, setting, wait } from '../../core.js';
import { drawFrame, setSteps } from '../commands.js';
import { type Buffers, type Reflected, Report, type Step, type Traits, type View } from '../protocol.js';
import type { Packet } from './outbox.js';
import { Tracker } from './tracker.js';

/** A call of `render` or of `clear`. */
export type Call = { view: View; scene: Reflected; camera: Reflected } | { view: View; buffers: Buffers };

/** Counts as of the last frame that the render thread has answered. */
export interface Info {
  /** As in three.js, over all the calls of the frame. */
  render: { frame: number; calls: number; triangles: number; points: number; lines: number };
  /** As in three.js: what the render thread has uploaded. */
  memory: { geometries: number; textures: number };
  /** Has no effect: the counts always cover a whole frame. */
  autoReset: boolean;
  /** Does nothing. */
  reset(): void;
  /** What has crossed to the render thread. */
  bridge: {
    /** Frames sent. */
    sent: number;
    /** Frames that a later one replaced while the render thread lagged. */
    skipped: number;
    /** Changes that the last frame carried. */
    updates: number;
    /** Objects and resources that the render thread has a copy of. */
    mirrored: number;
  };
}

/** How long a deferred frame of several draws waits for the application to render a newer one. */
const NEWER_FRAME_WAIT_MS = 100;

function isEqual(a: Reflected, b: Reflected): boolean {
  if (typeof a !== 'object' || a === null || typeof b !== 'object' || b === null) return a === b;
  if (a.length !== b.length) return false;
  for (const key in a) if (a[key] !== b[key] && !isEqual(a[key], b[key])) return false;
  return true;
}

export class FramePacer {
  readonly tracker: Tracker;
  readonly info: Info = {
    render: { frame: 0, calls: 0, triangles: 0, points: 0, lines: 0 },
    memory: { geometries: 0, textures: 0 },
    bridge: { sent: 0, skipped: 0, updates: 0, mirrored: 0 },
    autoReset: true,
    reset() {},
  };
  isLooping = false;
  isClosed = false;
  readonly #report = heap.allocate(Float64Array, Report.length);
  readonly #onError: (error: unknown) => void;
  readonly #unanswered = new Set<Promise<void>>();
  /** What happens to the calls of the current task. Undefined until its first call. */
  #taskMode: 'send' | 'defer' | undefined;
  #deferred: Call[] = [];
  #hasUnsentSteps = false;
  /** The passes of the last frame that was delivered. */
  #passes: Step[] = [];
  #newerFrameTimer: ReturnType<typeof setTimeout> | undefined;
  /**
   * The wait of the latest frame whose images are still being decoded. Later frames wait behind it, to keep their
   * order.
   */
  #waitForImages: Promise<unknown> | undefined;

  constructor(traits: Traits, onError: (error: unknown) => void) {
    this.#onError = onError;
    this.tracker = new Tracker(traits, () => this.sendSoon());
  }

  #hasRoom(): boolean {
    return this.#unanswered.size <= setting('frameLag');
  }

  add(call: Call): void {
    if (this.#taskMode === undefined) {
      this.#taskMode = this.#hasRoom() ? 'send' : 'defer';
      if (this.#deferred.length > 0) this.info.bridge.skipped++;
      // A request for new shadows must outlive the frame that made it.
      call.view.shadowMap.needsUpdate ||= this.#deferred.some(({ view }) => view.shadowMap.needsUpdate);
      this.#deferred = [];
      clearTimeout(this.#newerFrameTimer);
      queueMicrotask(() => this.#endTask());
    }
    if ('scene' in call) this.tracker.beginRender(call.scene, call.camera, this.#taskMode === 'send');
    if (this.#taskMode === 'send') this.#write(call);
    else this.#deferred.push(call);
  }

  /** Sends what is in the outbox, such as releases, even if no frame follows. */
  sendSoon(): void {
    if (this.#hasUnsentSteps) return;
    this.#hasUnsentSteps = true;
    queueMicrotask(() => this.#sendDeferred());
  }

  #write(call: Call): void {
    if ('scene' in call) this.tracker.addDraw(call.scene, call.camera, call.view);
    else this.tracker.outbox.addPass({ op: 'clear', ...call });
  }

  #endTask(): void {
    const wasSending = this.#taskMode === 'send';
    this.#taskMode = undefined;
    if (wasSending) this.#send();
    else this.#sendDeferred();
  }

  #sendDeferred(isUrgent = false): void {
    if (this.isClosed || this.#taskMode !== undefined || !this.#hasRoom()) return;
    if (this.#deferred.length === 0 && !this.#hasUnsentSteps) return;
    clearTimeout(this.#newerFrameTimer);
    // Replaying several draws would lose what the application changed between them, so wait for it to render again.
    if (!isUrgent && this.#deferred.filter((call) => 'scene' in call).length > 1) {
      this.#newerFrameTimer = setTimeout(() => this.#sendDeferred(true), NEWER_FRAME_WAIT_MS);
      return;
    }
    try {
      for (const call of this.#deferred.splice(0)) {
        if ('scene' in call) this.tracker.beginRender(call.scene, call.camera, true);
        this.#write(call);
      }
    } catch (error) {
      this.#onError(error);
    }
    this.#send();
  }

  #send(): void {
    if (this.isClosed) return;
    const packet = this.tracker.endFrame();
    const { bridge } = this.info;
    if (packet.steps.some((step) => 'view' in step)) {
      bridge.sent++;
      bridge.updates = this.tracker.outbox.updates;
    }
    this.tracker.outbox.updates = 0;
    this.#hasUnsentSteps = false;
    const answered: Promise<void> = this.#deliver(packet)
      .catch((error) => this.isClosed || this.#onError(error))
      .then(() => {
        this.#unanswered.delete(answered);
        this.#sendDeferred();
      });
    this.#unanswered.add(answered);
  }

  async #deliver({ steps, transfers, stream, decoding }: Packet): Promise<void> {
    if (decoding.length > 0 || this.#waitForImages !== undefined) {
      stream = stream.slice();
      const waitForImages = Promise.all([this.#waitForImages, ...decoding]);
      this.#waitForImages = waitForImages;
      await waitForImages;
      if (this.#waitForImages === waitForImages) this.#waitForImages = undefined;
    }
    // The runtime may be another renderer's by now.
    if (this.isClosed) return;
    if (steps.length === 0 || !isEqual(steps, this.#passes)) {
      enqueue(setSteps, { steps, transfers });
      this.#passes = steps.filter((step) => 'view' in step);
    }
    const answered = createEvent();
    enqueue(drawFrame, { stream, isLooping: this.isLooping, report: this.#report, answered });
    await wait(answered);
    if (!this.isClosed) this.#readReport();
  }

  #readReport(): void {
    const { render, memory, bridge } = this.info;
    const report = heap.view(this.#report);
    render.frame = report[Report.frame];
    render.calls = report[Report.calls];
    render.triangles = report[Report.triangles];
    render.points = report[Report.points];
    render.lines = report[Report.lines];
    memory.geometries = report[Report.geometries];
    memory.textures = report[Report.textures];
    bridge.mirrored = report[Report.mirrored];
  }

  /** Resolves when the calls made so far have been drawn. */
  async finished(): Promise<void> {
    await undefined;
    await Promise.all(this.#unanswered);
    this.#sendDeferred(true);
    await Promise.all(this.#unanswered);
  }
}
