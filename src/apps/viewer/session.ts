// One runtime, with its canvas, scene and frame loop. Changing the threads or losing the device starts another.
import { type MountedCanvas, mountCanvas, webgpu } from '../../backends/webgpu/index.js';
import { device, type Runtime, type Settings, start, Worker } from '../../index.js';
import { type Camera, createScene } from '../../scene/index.js';
import { defineTraceSpan } from '../../trace/index.js';
import { closeQuietly } from '../setup/close.js';
import { ScenePlayer } from '../setup/player.js';
import type { BuiltScene, ScenePlan } from '../setup/scene-plan.js';
import type { ViewerFlags } from './manifest.js';
import { STALL } from './timeline/recorder.js';

const STALL_MS = 500;
/** After a hidden tab or a stall, the animation goes on from where it was. */
const LONGEST_STEP_MS = 250;

const stallSpan = defineTraceSpan('frame', STALL);

export class Session {
  readonly runtime: Runtime;
  readonly canvas: MountedCanvas;
  readonly device = device.info;
  #player: ScenePlayer | undefined;
  #time: number;
  #isStallWanted = false;
  #isClosed = false;

  private constructor(runtime: Runtime, parent: HTMLElement, flags: ViewerFlags) {
    this.runtime = runtime;
    this.canvas = mountCanvas(parent, { maxPixelRatio: this.device.type === 'software' ? 1 : 2 });
    this.#time = flags.time ?? 0;
  }

  static async open(
    parent: HTMLElement,
    flags: ViewerFlags,
    settings: Partial<Settings>,
    onError: (error: Error) => void,
  ): Promise<Session> {
    const runtime = await start({
      backend: webgpu(),
      worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
      settings: { ...settings, trace: true },
      onError,
    });
    return new Session(runtime, parent, flags);
  }

  /** Undefined until a scene is shown. */
  get player(): ScenePlayer | undefined {
    return this.#player;
  }

  /** Replaces the scene. The old one stays if the new one cannot be built. */
  show(plan: ScenePlan, camera?: Camera): void {
    const scene = createScene();
    let built: BuiltScene;
    try {
      built = plan.build(scene);
    } catch (error) {
      scene.dispose();
      throw error;
    }
    this.#player?.built.scene.dispose();
    this.#player = new ScenePlayer(built, camera);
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
    for (let before = performance.now(); ; ) {
      await new Promise(requestAnimationFrame);
      const player = this.#player;
      if (this.#isClosed) return;
      if (player === undefined) continue;
      const now = performance.now();
      this.#time += Math.min(now - before, LONGEST_STEP_MS) / 1000;
      before = now;
      const frameSync = this.runtime.frame(() => player.draw(this.canvas, this.#time));
      if (this.#isStallWanted) this.#block();
      await frameSync.catch((error) => {
        if (!this.#isClosed) throw error;
      });
    }
  }

  /** What went wrong has been shown already, so it never rejects. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await closeQuietly(this.runtime, this.#player?.built.scene);
  }

  #block(): void {
    this.#isStallWanted = false;
    const began = stallSpan.begin();
    for (const end = performance.now() + STALL_MS; performance.now() < end; );
    stallSpan.end(began);
  }
}
