// The public face of the scene. Everything here belongs to the game thread.
import type { Fields } from '../core.js';
import type { Bounds, Model } from '../model/index.js';
import type { Cable, CableOptions, Emitter, EmitterOptions, Groom, GroomOptions } from './built-in/api.js';
import type { Component, ComponentDefinition } from './components/api.js';
import type {
  GroupOptions,
  Instance,
  InstanceGroup,
  InstanceOptions,
  Material,
  SceneModel,
} from './instance-api.js';
import type {
  MaterialDefinition,
  MaterialOptions,
  ParameterValues,
  Texture,
  TextureOptions,
} from './materials/api.js';
import type { StandardParameters } from './materials/standard.js';
import type { MeshOptions, SceneMesh } from './meshes/api.js';
import type { Light, Picture, SceneOptions } from './picture-api.js';
import type { LightPlacement, SceneLight, View, Viewing, ViewOptions } from './views/api.js';

/**
 * Models, a camera and lights, drawn into a picture. Changes cost almost nothing when they are made:
 * `render` sends them all to the other threads.
 */
export interface Scene extends Viewing {
  /** The clock that clips follow, in seconds. Poses depend on its value alone, not on how it got there. */
  time: number;

  /**
   * Uploads a model's meshes and textures, once for any number of instances. With a `material`, each of the model's
   * materials is made from that definition, and keeps the parameters that it shares with `standardMaterial`.
   */
  addModel<Parameters extends Fields = StandardParameters>(
    model: Model,
    options?: { readonly material?: MaterialDefinition<Parameters> },
  ): SceneModel<ParameterValues<Parameters>>;
  /**
   * Makes a model from arrays of numbers, which can be replaced later.
   *
   * @example
   * scene.add(scene.addMesh({ positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] }));
   */
  addMesh(options: MeshOptions): SceneMesh;
  /**
   * Makes a material, for `model.setMaterial`.
   *
   * @example
   * const glass = scene.addMaterial(standardMaterial, { baseColor: [0.6, 0.8, 1, 0.3] }, { alphaMode: 'blend' });
   */
  addMaterial<Parameters extends Fields>(
    definition: MaterialDefinition<Parameters>,
    values?: Partial<ParameterValues<NoInfer<Parameters>>>,
    options?: MaterialOptions,
  ): Material<ParameterValues<Parameters>>;
  /** Uploads an image, for materials and passes. */
  addTexture(image: Picture, options?: TextureOptions): Texture;
  /** Adds a light that can be changed on its own, beside those of the option `lights`. */
  addLight(light: Light & LightPlacement): SceneLight;
  /** Adds a further camera, with a picture of its own. */
  addView(options?: ViewOptions): View;
  /** Places a copy of a model that was added to this scene. */
  add(model: SceneModel, options?: InstanceOptions): Instance;
  /**
   * Places many copies of a model at once, from arrays of numbers.
   *
   * @example
   * const trees = scene.addMany(tree, { positions: Float32Array.of(0, 0, 0, 5, 0, 0, 10, 0, 2) });
   */
  addMany(model: SceneModel, options: GroupOptions): InstanceGroup;
  /**
   * Adds a component of a kind that `defineComponent` declared.
   *
   * @example
   * const wake = scene.addComponent(trail, { from: { instance: ship }, width: 0.5 });
   */
  addComponent<Options, Members>(
    definition: ComponentDefinition<Options, Members>,
    ...options: Record<never, never> extends Options
      ? [options?: NoInfer<Options>]
      : [options: NoInfer<Options>]
  ): Component & Members;
  /**
   * Hangs a rope from one anchor, or between two.
   *
   * @example
   * scene.addCable({ start: [0, 3, 0], end: { instance: knight, node: 'Hand' }, length: 4 });
   */
  addCable(options: CableOptions): Cable;
  /**
   * Grows strands of hair or fur on an instance's mesh. They are removed with the instance.
   *
   * @example
   * scene.addGroom(fox, { length: 6, strands: 2000, where: ([, y]) => y > 50 });
   */
  addGroom(instance: Instance, options: GroomOptions): Groom;
  /**
   * Adds a source of particles.
   *
   * @example
   * scene.addEmitter({ source: [0, 2, 0], velocity: [0, 5, 0], spread: 2, colors: [[1, 0, 0]] });
   */
  addEmitter(options: EmitterOptions): Emitter;
  /** Changes the options given, and keeps the others. */
  set(options: SceneOptions): void;
  /** A box around all instances as they are posed now, or undefined when there is nothing to see. */
  bounds(): Bounds | undefined;

  /**
   * Sends the changes and draws the scene, and shows it on a window's `surface` if one is given. Call it as
   * the last step inside `runtime.frame`. With `warmUp`, the device compiles all that the frame needs but draws next to
   * nothing, so the picture is of no use.
   */
  render(options?: { readonly surface?: number; readonly warmUp?: boolean }): void;
  /** Removes everything in it, and releases the picture. Calling it twice is harmless. */
  dispose(): void;
}
