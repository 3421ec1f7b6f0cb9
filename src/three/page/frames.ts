// Paces the page's frames. The calls of one task make one frame, which is drawn by one command, so that the canvas
// never shows half of it. With too many frames unanswered a frame is only remembered, in place of the one before,
// and is sent when an answer comes. Changes are found by comparing with what was sent, so skipping loses none.
import { createEvent, enqueue, heap, setting, wait } from '../../core.js';
import { drawFrame, setSteps } from '../commands.js';
import { type Buffers, type Reflected, Report, type Step, type Traits, type View } from '../protocol.js';
import type { Packet } from './outbox.js';
import { Tracker } from './tracker.js';

export type Call = { view: View; scene: Reflected; camera: Reflected } | { view: View; buffers: Buffers };

/** As of the last frame that the render thread has answered. */
export interface Info {
  render: { frame: number; calls: number; triangles: number; points: number; lines: number };
  memory: { geometries: number; textures: number };
  /** These two do nothing: the counts always cover a whole frame. */
  autoReset: boolean;
  reset(): void;
  bridge: {
    /** Frames sent, and frames that a later one replaced while the render thread lagged. */
    sent: number;
    skipped: number;
    /** Changes that the last frame carried. */
    updates: number;
    /** Objects and resources that the render thread holds. */
    mirrored: number;
  };
}

/** How long a remembered frame of several draws waits for the application to render a newer one. */
const PATIENCE_MS = 100;

function isEqual(a: Reflected, b: Reflected): boolean {
  if (typeof a !== 'object' || a === null || typeof b !== 'object' || b === null) return a === b;
  if (a.length !== b.length) return false;
  for (const key in a) if (a[key] !== b[key] && !isEqual(a[key], b[key])) return false;
  return true;
}

export class Frames {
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
  /** What this task's calls do. */
  #open: 'send' | 'remember' | undefined;
  #remembered: Call[] = [];
  #hasNews = false;
  /** The passes of the last frame that was delivered. */
  #passes: Step[] = [];
  #patience: ReturnType<typeof setTimeout> | undefined;
  /** The last frame that had to wait for its images. Later ones go behind it. */
  #heldUp: Promise<unknown> | undefined;

  constructor(traits: Traits, onError: (error: unknown) => void) {
    this.#onError = onError;
    this.tracker = new Tracker(traits, () => this.announce());
  }

  #hasRoom(): boolean {
    return this.#unanswered.size <= setting('frameLag');
  }

  add(call: Call): void {
    if (this.#open === undefined) {
      this.#open = this.#hasRoom() ? 'send' : 'remember';
      if (this.#remembered.length > 0) this.info.bridge.skipped++;
      // A request for new shadows must outlive the frame that made it.
      call.view.shadowMap.needsUpdate ||= this.#remembered.some(({ view }) => view.shadowMap.needsUpdate);
      this.#remembered = [];
      clearTimeout(this.#patience);
      queueMicrotask(() => this.#endTask());
    }
    if ('scene' in call) this.tracker.beginRender(call.scene, call.camera, this.#open === 'send');
    if (this.#open === 'send') this.#write(call);
    else this.#remembered.push(call);
  }

  /** Has releases and the like sent, even if no frame follows. */
  announce(): void {
    if (this.#hasNews) return;
    this.#hasNews = true;
    queueMicrotask(() => this.#catchUp());
  }

  #write(call: Call): void {
    if ('scene' in call) this.tracker.addDraw(call.scene, call.camera, call.view);
    else this.tracker.outbox.addPass({ op: 'clear', ...call });
  }

  #endTask(): void {
    const wasSending = this.#open === 'send';
    this.#open = undefined;
    if (wasSending) this.#send();
    else this.#catchUp();
  }

  #catchUp(isUrgent = false): void {
    if (this.isClosed || this.#open !== undefined || !this.#hasRoom()) return;
    if (this.#remembered.length === 0 && !this.#hasNews) return;
    clearTimeout(this.#patience);
    // What the application changed between its draws cannot be made again, so a frame of its own is better.
    if (!isUrgent && this.#remembered.filter((call) => 'scene' in call).length > 1) {
      this.#patience = setTimeout(() => this.#catchUp(true), PATIENCE_MS);
      return;
    }
    try {
      for (const call of this.#remembered.splice(0)) {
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
    this.#hasNews = false;
    const answered: Promise<void> = this.#deliver(packet)
      .catch((error) => this.isClosed || this.#onError(error))
      .then(() => {
        this.#unanswered.delete(answered);
        this.#catchUp();
      });
    this.#unanswered.add(answered);
  }

  async #deliver({ steps, moved, stream, decoding }: Packet): Promise<void> {
    if (decoding.length > 0 || this.#heldUp !== undefined) {
      stream = stream.slice();
      const heldUp = Promise.all([this.#heldUp, ...decoding]);
      this.#heldUp = heldUp;
      await heldUp;
      if (this.#heldUp === heldUp) this.#heldUp = undefined;
    }
    // The runtime may be another renderer's by now.
    if (this.isClosed) return;
    if (steps.length === 0 || !isEqual(steps, this.#passes)) {
      enqueue(setSteps, { steps, moved });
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
    this.#catchUp(true);
    await Promise.all(this.#unanswered);
  }
}
