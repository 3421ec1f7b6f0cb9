// One runtime, with its canvas, scene and frame loop. Changing the threads or losing the device starts another.
import { type MountedCanvas, mountCanvas, webgpu } from '../../backends/webgpu/index.js';
import { device, flush, type Runtime, type Settings, start, Worker } from '../../index.js';
import { type Camera, createScene, type EnvironmentImage } from '../../scene/index.js';
import type { Lighting } from '../../studio/staging.js';
import { defineTraceSpan } from '../../trace/index.js';
import type { ScenePlan } from '../setup/api.js';
import { closeQuietly } from '../setup/close.js';
import { ScenePlayer } from '../setup/player.js';
import { STALL } from './timeline/recorder.js';

const STALL_MS = 500;
/** While nothing is drawn, the session waits for the threads this often, to learn of a lost device. */
const IDLE_CHECK_MS = 1000;

const stallSpan = defineTraceSpan('frame', STALL);

/** What a session asks of the viewer, and tells it. */
export interface SessionHost {
  /** The scene's time for an animation frame. */
  timeAt(now: number): number;
  /** Whether the timeline is open. If not, nothing is traced, and a frame is drawn only when it would differ from the last. */
  isWatched(): boolean;
  /** An error that the runtime outlives. Each is told once for a scene, since it may come again in every frame. */
  onError(message: string): void;
  /** So many frames have been sent, and each has been presented by now, or never will be. */
  onSettled(frames: number): void;
}

export class Session {
  readonly runtime: Runtime;
  readonly canvas: MountedCanvas;
  readonly device = device.info;
  readonly #host: SessionHost;
  readonly #errors: Set<string>;
  #shown: { readonly plan: ScenePlan; readonly player: ScenePlayer } | undefined;
  /** What decided the last frame, or nothing when the scene has changed since. */
  #drawn = '';
  #settledAt = performance.now();
  #isTracing = false;
  #isTrying = false;
  #isStallWanted = false;
  #isClosed = false;

  private constructor(runtime: Runtime, parent: HTMLElement, host: SessionHost, errors: Set<string>) {
    this.runtime = runtime;
    this.canvas = mountCanvas(parent, { maxPixelRatio: this.device.type === 'software' ? 1 : 2 });
    this.#host = host;
    this.#errors = errors;
  }

  static async open(parent: HTMLElement, settings: Partial<Settings>, host: SessionHost): Promise<Session> {
    const errors = new Set<string>();
    const runtime = await start({
      backend: webgpu(),
      worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
      settings: { ...settings, trace: false },
      onError({ message }) {
        if (!errors.has(message)) host.onError(message);
        errors.add(message);
      },
    });
    return new Session(runtime, parent, host, errors);
  }

  /** Undefined until a scene is shown. */
  get player(): ScenePlayer | undefined {
    return this.#shown?.player;
  }

  /** Replaces the scene. The old one stays if the new one cannot be built or drawn. */
  async show(plan: ScenePlan, time: number, camera?: Camera): Promise<void> {
    if (this.#errors.size > 0) await this.#settle();
    const before = this.#shown;
    this.#drawn = '';
    this.#errors.clear();
    if (plan.takeOver && before && hasSameInstances(plan, before.plan)) {
      this.#shown = { plan, player: new ScenePlayer(plan.takeOver(before.player.built), camera) };
      return;
    }
    const scene = createScene();
    this.#isTrying = true;
    try {
      const player = new ScenePlayer(plan.build(scene), camera);
      this.#shown = { plan, player };
      await this.runtime.frame(() => player.draw(this.canvas, time));
      // It rejects if any work for the picture has failed, on any thread or on the GPU.
      await scene.readPixels();
    } catch (error) {
      this.#shown = before;
      scene.dispose();
      await this.#settle();
      this.#errors.clear();
      throw error;
    } finally {
      this.#isTrying = false;
    }
    before?.player.built.scene.dispose();
  }

  relight(lighting: Lighting, image: EnvironmentImage | undefined): void {
    this.player?.built.relight(lighting, image);
    this.#drawn = '';
  }

  /** Blocks the page just after it has sent the next frame. */
  stall(): void {
    this.#isStallWanted = true;
  }

  /**
   * Draws until closed, and rejects if the runtime fails. A hidden tab gets no animation frames, so all threads
   * sleep.
   */
  async run(): Promise<void> {
    try {
      for (;;) {
        const now = await new Promise<number>(requestAnimationFrame);
        if (this.#isClosed) return;
        if (!this.#isTrying) await this.#step(now);
      }
    } catch (error) {
      if (!this.#isClosed) throw error;
    }
  }

  /** Sends a frame, unless it would be the same as the last. Resolves to whether it did. */
  async draw(time: number): Promise<boolean> {
    const { player, canvas } = this;
    const state = JSON.stringify([time, canvas.width, canvas.height, player?.movedCamera]);
    if (player === undefined || (state === this.#drawn && !this.#host.isWatched())) return false;
    this.#drawn = state;
    await this.runtime.frame(() => player.draw(canvas, time));
    return true;
  }

  /** What went wrong has been shown already, so it never rejects. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await closeQuietly(this.runtime, this.player?.built.scene);
  }

  async #step(now: number): Promise<void> {
    const isWatched = this.#host.isWatched();
    const hasDrawn = await this.draw(this.#host.timeAt(now));
    // Not before the frame's wait has ended, or the trace would count the stall as a part of that.
    if (this.#isStallWanted && this.#isTracing) this.#block();
    const mayHaveLostFrames = this.#errors.size > 0;
    const isCheckDue = (!hasDrawn || mayHaveLostFrames) && now - this.#settledAt > IDLE_CHECK_MS;
    // The trace begins after a frame, or its first would be as long as the viewer had been idle.
    const isTraceDue = this.#isTracing !== isWatched;
    if (isCheckDue || isTraceDue) await this.#settle(isWatched);
  }

  async #settle(isTracing = this.#isTracing): Promise<void> {
    const { frames } = this.runtime.statistics();
    await flush();
    this.#settledAt = performance.now();
    if (this.#isClosed || this.runtime.statistics().frames !== frames) return;
    this.#isTracing = isTracing;
    this.runtime.set('trace', isTracing);
    this.#host.onSettled(frames);
  }

  #block(): void {
    this.#isStallWanted = false;
    const began = stallSpan.begin();
    for (const end = performance.now() + STALL_MS; performance.now() < end; );
    stallSpan.end(began);
  }
}

function hasSameInstances(one: ScenePlan, other: ScenePlan): boolean {
  const { subjects } = other;
  return (
    one.copies === other.copies &&
    one.subjects.length === subjects.length &&
    one.subjects.every((model, index) => model === subjects[index])
  );
}
