// The public face of the scene. Everything here belongs to the game thread.
import type { Fields } from '../core.js';
import type { Bounds, Model, Vector3 } from '../model/index.js';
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
   * the last step inside `runtime.frame`.
   */
  render(options?: { readonly surface?: number }): void;
  /** Removes everything in it, and releases the picture. Calling it twice is harmless. */
  dispose(): void;
}

/** A point in the world, or one that follows a node of an instance: by default its first. */
export type Anchor =
  Vector3 | { readonly instance: Instance; readonly node?: number | string; readonly offset?: Vector3 };

/** What a cable's ends are tied to. An end that is null, or whose instance has been removed, hangs free. */
export interface CableEnds {
  /** The anchor of the first end. */
  readonly start?: Anchor | null;
  /** The anchor of the last end. */
  readonly end?: Anchor | null;
}

/** The options of `scene.addCable`. */
export interface CableOptions extends CableEnds {
  /** The anchor of the first end. */
  readonly start: Anchor;
  /** The length at rest. The rope stretches when its ends are further apart. */
  readonly length: number;
  /** Default: a hundredth of the length. */
  readonly radius?: number;
  /** From 1 to 1,024. Default: 24. */
  readonly segments?: number;
  /** Linear. Default: that of hemp. */
  readonly color?: Vector3;
  /** Default: 9.81 down. */
  readonly gravity?: Vector3;
}

/** A rope that swings as the scene's time advances. */
export interface Cable {
  /** Ties or frees the ends given. */
  attach(ends: CableEnds): void;
  /** x, y and z of each joint between segments, ends included, as last drawn. */
  points(): Float64Array;
  /** Takes it out of the scene. Calling it twice is harmless. */
  remove(): void;
}

/** Picks triangles of a model. */
export interface SurfaceOptions {
  /** A node with a mesh. Default: the first. */
  readonly node?: number | string;
  /** Which primitive of that mesh. Default: 0. */
  readonly primitive?: number;
  /** Keeps the triangles whose middle, in the mesh's own coordinates and at rest, passes. Default: all. */
  readonly where?: (position: Vector3) => boolean;
}

/** The options of `scene.addGroom`. Lengths are in the units of the mesh, so the strands grow and shrink with it. */
export interface GroomOptions extends SurfaceOptions {
  /** The length of the longest strands. */
  readonly length: number;
  /** How many there are, from 1 to 100,000. Default: 500. */
  readonly strands?: number;
  /** A strand's width at its root. Default: a twelfth of the length. */
  readonly width?: number;
  /** Linear. Default: brown. */
  readonly color?: Vector3;
  /** How far the tips hang, as a share of the length. Default: 0.4. */
  readonly droop?: number;
  /** How far the tips swing, as a share of the length. Default: 0.25. */
  readonly sway?: number;
}

/** Hair or fur that follows the skin and morphs of a mesh. */
export interface Groom {
  /** The level of detail last drawn: 0, 1 or 2. Each has half the strands of the one before. */
  readonly level: number;
  /** Takes it out of the scene. Calling it twice is harmless. */
  remove(): void;
}

/** The options of `scene.addEmitter`. Directions and lengths are in world space. */
export interface EmitterOptions {
  /** Where particles are born: at a point, or all over a mesh as it is posed. A mesh takes its emitter with it when removed. */
  readonly source: Anchor | ({ readonly surfaceOf: Instance } & SurfaceOptions);
  /** How many are alive at any time, from 1 to 1,000,000. Default: 200. */
  readonly count?: number;
  /** How long each lives, in seconds. Default: 2. */
  readonly lifetime?: number;
  /** The velocity at birth. Default: none. */
  readonly velocity?: Vector3;
  /** The most speed that is added at birth, in a random direction. Default: 1. */
  readonly spread?: number;
  /** Default: 9.81 down. */
  readonly gravity?: Vector3;
  /** The rate at which air slows them, for each second. Default: 0. */
  readonly drag?: number;
  /** The side of each tumbling square. Default: 0.05. */
  readonly size?: number;
  /** Linear; the particles take them in turn. Default: white. */
  readonly colors?: readonly Vector3[];
  /** Ignores the lights and casts no shadow. Default: false. */
  readonly glows?: boolean;
}

/** A source of particles, which a compute pass moves. */
export interface Emitter {
  /** A hidden emitter is not simulated. */
  visible: boolean;
  /** Resolves when its pipe has taken all that was sent for it so far. */
  settled(): Promise<void>;
  /** Takes it out of the scene. Calling it twice is harmless. */
  remove(): void;
}
