import { type Fields, onClose, RenderpipeError, requireSyncPoint } from '../../core.js';
import type { Bounds, Model, Vector3 } from '../../model/index.js';
import { Extent } from '../affine.js';
import type { Scene } from '../api.js';
import type { Cable, CableOptions, Emitter, EmitterOptions, Groom, GroomOptions } from '../built-in/api.js';
import { cable } from '../built-in/cable/cable.js';
import { groom } from '../built-in/groom/groom.js';
import { emitter } from '../built-in/particles/emitter.js';
import type { Component, ComponentDefinition } from '../components/api.js';
import { addComponent } from '../components/host.js';
import type {
  GroupOptions,
  Instance,
  InstanceGroup,
  InstanceOptions,
  Material,
  SceneModel,
} from '../instance-api.js';
import type { MaterialDefinition, MaterialOptions, Texture, TextureOptions } from '../materials/api.js';
import { AddedMaterial, checkDefinition } from '../materials/material.js';
import { standardMaterial } from '../materials/standard.js';
import { AddedTexture } from '../materials/texture.js';
import type { MeshOptions, SceneMesh } from '../meshes/api.js';
import { AddedMesh } from '../meshes/mesh.js';
import type { Pass, PassDefinition } from '../passes/api.js';
import type { Light, Picture, SceneOptions } from '../picture-api.js';
import type { Hit, LightPlacement, SceneLight, View, ViewOptions } from '../views/api.js';
import { Views } from '../views/views.js';
import { checkFinite, refuse, stale } from './checks.js';
import { addInstance } from './instance.js';
import { PlacedGroup } from './instance-group.js';
import { modelKeys, renderKeys } from './keys.js';
import { SceneContext } from './scene-context.js';
import { AddedModel } from './scene-model.js';

class GameScene implements Scene {
  private readonly context: SceneContext;
  private readonly models = new Set<AddedModel>();
  private readonly views: Views;
  private isDisposed = false;
  private readonly stopListening: () => void;

  constructor(options: SceneOptions) {
    const described = Views.describe(options);
    this.context = new SceneContext();
    this.views = new Views(this.context, this.models, described);
    this.stopListening = onClose(() => this.abandon());
  }

  get time(): number {
    return this.context.time;
  }

  set time(seconds: number) {
    this.context.time = checkFinite("the scene's time", seconds);
  }

  addModel<Parameters extends Fields>(
    model: Model,
    options: { readonly material?: MaterialDefinition<Parameters> } = {},
  ): SceneModel {
    this.checkLive();
    if (!Array.isArray(model?.nodes)) refuse('a model', model, 'what `await loadModel(file)` returns');
    modelKeys.check(options, 'addModel()');
    const definition = checkDefinition(options.material ?? standardMaterial);
    const added = new AddedModel(this.context, model, definition, (removed) => this.models.delete(removed));
    this.models.add(added);
    return added;
  }

  addMesh(options: MeshOptions): SceneMesh {
    this.checkLive();
    const added = new AddedMesh(this.context, options, (removed) => this.models.delete(removed));
    this.models.add(added);
    return added;
  }

  addMaterial<Parameters extends Fields>(
    definition: MaterialDefinition<Parameters>,
    values = {},
    options: MaterialOptions = {},
  ): Material {
    this.checkLive();
    requireSyncPoint('addMaterial()');
    return AddedMaterial.create(this.context.library, definition, values, options);
  }

  addTexture(image: Picture, options: TextureOptions = {}): Texture {
    this.checkLive();
    return AddedTexture.from(this.context.library, image, options);
  }

  addLight(light: Light & LightPlacement): SceneLight {
    this.checkLive();
    return this.views.lights.add(light);
  }

  addView(options: ViewOptions = {}): View {
    this.checkLive();
    return this.views.add(options);
  }

  addPass<Parameters extends Fields>(definition: PassDefinition<Parameters>, values = {}): Pass<Parameters> {
    this.checkLive();
    return this.views.main.addPass(definition, values);
  }

  add(model: SceneModel, options: InstanceOptions = {}): Instance {
    return addInstance(this.checkModel(model), options);
  }

  addMany(model: SceneModel, options: GroupOptions): InstanceGroup {
    return new PlacedGroup(this.checkModel(model), options);
  }

  addComponent<Options, Members>(
    definition: ComponentDefinition<Options, Members>,
    options = {} as Options,
  ): Component & Members {
    this.checkLive();
    return addComponent(this.context, definition, options) as Component & Members;
  }

  addCable(options: CableOptions): Cable {
    return this.addComponent(cable, options);
  }

  addGroom(instance: Instance, options: GroomOptions): Groom {
    return this.addComponent(groom, { instance, options });
  }

  addEmitter(options: EmitterOptions): Emitter {
    return this.addComponent(emitter, options);
  }

  set(options: SceneOptions): void {
    this.checkLive();
    this.views.set(options);
  }

  bounds(): Bounds | undefined {
    this.checkLive();
    this.context.updateVisibility();
    const extent = new Extent();
    for (const model of this.models) model.addInstanceBounds(extent);
    return extent.toBounds();
  }

  render(options: { readonly surface?: number; readonly warmUp?: boolean } = {}): void {
    this.checkLive();
    requireSyncPoint('render()');
    renderKeys.check(options, 'render()');
    const { surface, warmUp } = options;
    if (surface !== undefined) checkFinite('surface', surface);
    this.views.render(surface, Boolean(warmUp));
  }

  async readPixels(): Promise<Picture> {
    this.checkLive();
    return this.views.main.readPixels();
  }

  async pick(x: number, y: number): Promise<Hit | null> {
    this.checkLive();
    return this.views.pick(x, y);
  }

  project(point: Vector3): ReturnType<Scene['project']> {
    this.checkLive();
    return this.views.main.project(point);
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    for (const component of this.context.components) component.remove();
    for (const model of this.models) model.remove();
    this.views.removeAll();
    this.context.library.release();
    this.context.poser.release();
    this.context.link.close();
    this.stopListening();
  }

  /** Marks everything as removed, without a command or a release: those would go to the next runtime. */
  private abandon(): void {
    this.isDisposed = this.context.link.isClosed = true;
    this.context.library.abandon();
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
