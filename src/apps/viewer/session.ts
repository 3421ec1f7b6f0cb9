// One runtime, with its canvas, scene and frame loop. Changing the threads or losing the device starts another.
import { type MountedCanvas, mountCanvas, webgpu } from '../../backends/webgpu/index.js';
import { device, type Runtime, type Settings, start, Worker } from '../../index.js';
import { type Camera, createScene } from '../../scene/index.js';
import { Orbit } from '../../studio/orbit.js';
import { defineSpan } from '../../trace/spans.js';
import type { Cast, Stage } from '../setup/setup.js';
import type { ViewerFlags } from './manifest.js';
import { Recorder, STALL } from './timeline/recorder.js';

export const STALL_MS = 500;
/** After a hidden tab or a stall, the animation goes on from where it was. */
const LONGEST_STEP_MS = 250;

const stallSpan = defineSpan('frame', STALL);

export class Session {
  readonly runtime: Runtime;
  readonly canvas: MountedCanvas;
  readonly recorder = new Recorder();
  readonly device = device.info;
  readonly #flags: ViewerFlags;
  #stage: Stage | undefined;
  #orbit: Orbit | undefined;
  #time: number;
  #isStallWanted = false;
  #isClosed = false;

  private constructor(runtime: Runtime, parent: HTMLElement, flags: ViewerFlags) {
    this.runtime = runtime;
    this.canvas = mountCanvas(parent, { maxPixelRatio: this.device.type === 'software' ? 1 : 2 });
    this.#flags = flags;
    this.#time = flags.time;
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

  /** Where the user has put the camera, if anywhere. */
  get movedCamera(): Camera | undefined {
    return this.#orbit?.camera;
  }

  /** The scene before stays when the new one cannot be built. */
  show(cast: Cast, camera?: Camera): void {
    const { samples, view } = this.#flags;
    const scene = createScene({ samples, view });
    let stage: Stage;
    try {
      // The viewer plays every clip, whatever flags a dropped model comes with.
      stage = cast.stage(scene, true);
    } catch (error) {
      scene.dispose();
      throw error;
    }
    this.#stage?.scene.dispose();
    this.#stage = stage;
    this.#orbit = camera && new Orbit(camera);
  }

  orbit(): Orbit | undefined {
    this.#orbit ??= this.#stage && new Orbit(this.#stage.camera);
    return this.#orbit;
  }

  resetCamera(): void {
    this.#orbit = undefined;
  }

  /** Blocks the page just after it has sent the next frame. */
  stall(): void {
    this.#isStallWanted = true;
  }

  /** Draws until closed, and rejects if the runtime fails. A hidden tab gets no animation frames, so all threads sleep. */
  async run(): Promise<void> {
    for (let before = performance.now(); ; ) {
      await new Promise(requestAnimationFrame);
      const stage = this.#stage;
      if (this.#isClosed) return;
      if (stage === undefined) continue;
      const now = performance.now();
      this.#time += Math.min(now - before, LONGEST_STEP_MS) / 1000;
      before = now;
      const frameSync = this.runtime.frame(() => this.#draw(stage));
      if (this.#isStallWanted) this.#block();
      await frameSync.catch((error) => {
        if (!this.#isClosed) throw error;
      });
    }
  }

  /** What went wrong has been shown already, so it never rejects. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const dispose = async () => this.#stage?.scene.dispose();
    await dispose()
      .finally(() => this.runtime.close())
      .catch(() => {});
  }

  #draw({ scene, seek, camera }: Stage): void {
    const { width, height, surface } = this.canvas;
    scene.set({ width, height, camera });
    seek(this.#time);
    if (this.#orbit) scene.set({ camera: this.#orbit.camera });
    scene.render({ surface });
  }

  #block(): void {
    this.#isStallWanted = false;
    const began = stallSpan.begin();
    for (const end = performance.now() + STALL_MS; performance.now() < end; );
    stallSpan.end(began);
  }
}
