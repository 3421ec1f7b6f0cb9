// A process's runtime, and its one scene, which keeps the pipelines that it has compiled. Calls take turns at the scene,
// one frame at a time.
//
// The runtime reports a failure to whoever waits next, and a lack of memory is no one call's fault. So such errors never go
// to a call: they end the process, and the studio tries each of its calls again, alone.
import { type ErrorCode, flush, RenderpipeError, type Runtime, start } from '../../core.js';
import type { AddedModel } from '../../scene/game/scene-model.js';
import { createScene, type Model, type Picture, type Scene } from '../../scene/index.js';
import { backendNamed, workerFor } from '../backends.js';
import type { Moment } from '../moments.js';
import type { CheckedOptions } from '../options.js';
import type { Setup } from '../protocol.js';
import { addModel, type Staging } from '../staging.js';
import { warmUpMaterials } from '../warm-up.js';
import type { Call } from './call.js';
import { Step } from './meter.js';
import { Turns } from './turns.js';

/** What the scene throws at once for a model or an option that it refuses, whatever else it holds. */
const REFUSALS: readonly ErrorCode[] = [
  'RP_BAD_ARGUMENT',
  'RP_MODEL_TOO_LARGE',
  'RP_UNSUPPORTED',
  'RP_UNSUPPORTED_MODEL',
];

type OnBroken = (error: unknown) => Promise<never>;

export class Renderer {
  readonly scene: Scene = createScene();
  /** About what the targets of the latest frame take. The scene keeps them. */
  targetBytes = 0;
  readonly #runtime: Runtime;
  readonly #onBroken: OnBroken;
  readonly #turns = new Turns();
  #isWarm = false;

  private constructor(runtime: Runtime, onBroken: OnBroken) {
    this.#runtime = runtime;
    this.#onBroken = onBroken;
  }

  static async start({ backend, settings }: Setup, onBroken: OnBroken): Promise<Renderer> {
    const runtime = await start({
      backend: backendNamed(backend),
      worker: workerFor(backend),
      // A picture is one frame, so further threads would have nothing to overlap. It has too few draws to pay for
      // building the accelerator. The studio has its own timeouts.
      settings: { threads: 'none', 'vulkan.accelerator': false, stallMs: 0, ...settings },
      onError: onBroken,
    });
    return new Renderer(runtime, onBroken);
  }

  /** Runs synchronous work on the scene. */
  run<Result>(call: Call, work: () => Result | Promise<Result>, then?: Step): Promise<Result> {
    const guarded = (): Result | Promise<Result> => {
      try {
        return work();
      } catch (error) {
        if (error instanceof RenderpipeError && REFUSALS.includes(error.code)) throw error;
        return this.#onBroken(error);
      }
    };
    return call.block(guarded, then);
  }

  add(call: Call, model: Model): Promise<AddedModel> {
    return this.run(call, () => addModel(this.scene, model));
  }

  /** Resolves when its memory is free. It never rejects. */
  async remove(added: AddedModel): Promise<void> {
    const remove = async (): Promise<void> => {
      added.remove();
      await flush();
    };
    await this.#turns.take(new AbortController().signal, remove).catch(this.#onBroken);
  }

  /** Has the device compile while the first picture's images are decoded. Later ones find most shaders compiled. */
  async warmUp(call: Call, staging: Staging, moment: Moment, options: CheckedOptions): Promise<void> {
    if (this.#isWarm) return;
    this.#isWarm = true;
    const work = (): Promise<void> => {
      try {
        staging.enter();
        return warmUpMaterials(this.#runtime, staging, moment, options).catch(this.#onBroken);
      } finally {
        staging.leave();
      }
    };
    await this.#turns.take(call.signal, () => this.run(call, work, Step.device));
  }

  /** `upload` gives the textures the sizes that this frame needs. */
  draw(call: Call, staging: Staging, moment: Moment, upload: () => void): Promise<Picture> {
    const { scene } = this;
    const draw = (): Promise<Picture> => {
      try {
        upload();
        staging.enter();
        staging.seek(moment);
        const sent = this.#runtime.frame(() => scene.render());
        return Promise.all([sent, scene.readPixels()]).then(([, picture]) => picture, this.#onBroken);
      } finally {
        staging.leave();
      }
    };
    return this.#turns.take(call.signal, async () => {
      const picture = await this.run(call, draw, Step.device);
      this.targetBytes = 16 * picture.pixels.length;
      return picture;
    });
  }

  async close(): Promise<void> {
    this.scene.dispose();
    await this.#runtime.close();
  }
}
