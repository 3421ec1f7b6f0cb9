import { enqueue, onClose, RenderpipeError, requireSyncPoint, syncScope } from '../../core.js';
import type { Bounds, Model } from '../../model/index.js';
import { Extent } from '../affine.js';
import type {
  Cable,
  CableOptions,
  Emitter,
  EmitterOptions,
  Groom,
  GroomOptions,
  Picture,
  Scene,
  SceneOptions,
} from '../api.js';
import { SimulatedCable } from '../cable/cable.js';
import { StrandGroom } from '../groom/groom.js';
import type { GroupOptions, Instance, InstanceGroup, InstanceOptions, SceneModel } from '../instance-api.js';
import { ParticleEmitter } from '../particles/emitter.js';
import { drawScene, readPicture } from '../render/commands.js';
import type { Frame } from '../render/frame.js';
import { checkFinite, refuse, stale } from './checks.js';
import { addInstance } from './instance.js';
import { PlacedGroup } from './instance-group.js';
import { renderKeys } from './keys.js';
import { applyOptions, defaultFrame } from './options.js';
import { SceneContext } from './scene-context.js';
import { AddedModel } from './scene-model.js';

/** A draw, and how far the scene's rows had come by then. */
interface Drawn {
  readonly frame: Frame;
  readonly renewals: number;
  readonly updates: number;
}

function lackedDeviceMemory(error: unknown): boolean {
  if (!(error instanceof RenderpipeError)) return false;
  return [error, ...(error.others ?? [])].some(({ code }) => code === 'RP_OUT_OF_MEMORY');
}

class GameScene implements Scene {
  private readonly context: SceneContext;
  private readonly models = new Set<AddedModel>();
  private frame: Frame;
  private drawn: Drawn | undefined;
  /**
   * The first picture since a renewal that failed for want of device memory, which may have cost the rows an update.
   * Once that is reported, the RHI takes the next write to them for a repair. So it can no longer fail the pictures that
   * were drawn, with updates of their own, before the game thread knew.
   */
  private shortage: { readonly drawn: Drawn; readonly error: unknown } | undefined;
  private isDisposed = false;
  private readonly stopListening: () => void;

  constructor(options: SceneOptions) {
    this.frame = applyOptions(defaultFrame(), options);
    this.context = new SceneContext();
    this.stopListening = onClose(() => this.abandon());
  }

  get time(): number {
    return this.context.time;
  }

  set time(seconds: number) {
    this.context.time = checkFinite("the scene's time", seconds);
  }

  addModel(model: Model): SceneModel {
    this.checkLive();
    if (!Array.isArray(model?.nodes)) refuse('a model', model, 'what `await loadModel(file)` returns');
    const added = new AddedModel(this.context, model, (removed) => this.models.delete(removed));
    this.models.add(added);
    return added;
  }

  add(model: SceneModel, options: InstanceOptions = {}): Instance {
    return addInstance(this.checkModel(model), options);
  }

  addMany(model: SceneModel, options: GroupOptions): InstanceGroup {
    return new PlacedGroup(this.checkModel(model), options);
  }

  addCable(options: CableOptions): Cable {
    this.checkLive();
    return new SimulatedCable(this.context, options);
  }

  addGroom(instance: Instance, options: GroomOptions): Groom {
    this.checkLive();
    return new StrandGroom(this.context, instance, options);
  }

  addEmitter(options: EmitterOptions): Emitter {
    this.checkLive();
    return new ParticleEmitter(this.context, options);
  }

  set(options: SceneOptions): void {
    this.checkLive();
    this.frame = applyOptions(this.frame, options);
  }

  bounds(): Bounds | undefined {
    this.checkLive();
    const extent = new Extent();
    for (const model of this.models) model.addInstanceBounds(extent);
    return extent.toBounds();
  }

  render(options: { readonly surface?: number } = {}): void {
    this.checkLive();
    requireSyncPoint('render()');
    renderKeys.check(options, 'render()');
    const { surface } = options;
    if (surface !== undefined) checkFinite('surface', surface);
    const { context, frame } = this;
    context.send(frame);
    const { renewals, updates } = context.link;
    syncScope(() => enqueue(drawScene, { scene: context.id, updates, frame, surface }));
    this.drawn = { frame, renewals, updates };
  }

  async readPixels(): Promise<Picture> {
    this.checkLive();
    const { drawn } = this;
    if (!drawn)
      throw new RenderpipeError('RP_BAD_SCOPE', 'the scene has no picture yet. Call `scene.render()` first.');
    const { width, height } = drawn.frame;
    let pixels: Picture['pixels'];
    try {
      pixels = await enqueue(readPicture, { scene: this.context.id });
    } catch (error) {
      this.context.changes.isSuspect = true;
      if (lackedDeviceMemory(error) && this.shortage?.drawn.renewals !== drawn.renewals)
        this.shortage = { drawn, error };
      throw error;
    }
    const { shortage } = this;
    if (shortage?.drawn.renewals === drawn.renewals && shortage.drawn.updates < drawn.updates)
      throw shortage.error;
    return { width, height, pixels };
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    for (const component of this.context.components) component.remove();
    for (const model of this.models) model.remove();
    this.context.poser.release();
    this.context.link.close();
    this.stopListening();
  }

  /** Marks everything as removed, without a command or a release: those would go to the next runtime. */
  private abandon(): void {
    this.isDisposed = this.context.isClosed = true;
    this.context.components.clear();
    for (const model of this.models) {
      model.isRemoved = true;
      model.store.abandon();
    }
  }

  private checkModel(model: SceneModel): AddedModel {
    this.checkLive();
    if (!(model instanceof AddedModel) || model.context !== this.context) {
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        'that model is not in this scene. Pass what `scene.addModel` returned.',
      );
    }
    model.checkLive();
    return model;
  }

  private checkLive(): void {
    this.context.checkOpen();
    if (this.isDisposed) stale('this scene was disposed');
  }
}

/**
 * Makes an empty scene on the running runtime, which needs a back end. Call it on the game thread. The worker file
 * must import 'renderpipe/scene' too.
 *
 * @example
 * const runtime = await start({ backend: vulkan(), worker });
 * const scene = createScene({ width: 640, height: 360, camera: { eye: [200, 100, 80], target: [0, 36, 0] } });
 * scene.add(scene.addModel(await loadModel('Fox.glb')));
 * await runtime.frame(() => scene.render());
 * const { width, height, pixels } = await scene.readPixels();
 * scene.dispose();
 * await runtime.close();
 */
export function createScene(options: SceneOptions = {}): Scene {
  return new GameScene(options);
}
