// The public face of the scene. Everything here belongs to the game thread.
import type { Bounds, Model, Vector3 } from '../model/index.js';
import type { GroupOptions, Instance, InstanceGroup, InstanceOptions, SceneModel } from './instance-api.js';

/**
 * Models, a camera and lights, drawn into a picture. Changes cost almost nothing when they are made:
 * `render` sends them all to the other threads.
 */
export interface Scene {
  /** The clock that clips follow, in seconds. Poses depend on its value alone, not on how it got there. */
  time: number;

  /** Uploads a model's meshes and textures, once for any number of instances. */
  addModel(model: Model): SceneModel;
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
  /** The picture of the latest `render`. Later frames need not wait for it. */
  readPixels(): Promise<Picture>;
  /** Removes everything in it, and releases the picture. Calling it twice is harmless. */
  dispose(): void;
}

/** The options of `createScene` and `scene.set`. */
export interface SceneOptions {
  /** The picture's width in pixels. Default: 1280. */
  readonly width?: number;
  /** The picture's height in pixels. Default: 720. */
  readonly height?: number;
  /** Samples for each pixel. Default: 4. */
  readonly samples?: 1 | 4;
  /** `base-color` is factor x texture x vertex colour, with no light or tone mapping. Default: `lit`. */
  readonly view?: 'lit' | 'base-color';
  /** Default: a soft grey gradient. */
  readonly background?: Background;
  /** Default: at (0, 0, 5), looking at the origin. */
  readonly camera?: Camera;
  /** Added to the lights that models carry. Default: one sun that casts shadows. */
  readonly lights?: readonly Light[];
  /** Default: a neutral studio. */
  readonly environment?: Environment;
  /** The height of an invisible floor that shows only the shadows that fall on it. Default: null, for none. */
  readonly floor?: number | null;
  /** Between these distances from the eye, the lit view fades into the background. Default: null, for none. */
  readonly fog?: { readonly near: number; readonly far: number } | null;
}

/**
 * What shows behind the scene: nothing, a colour or a vertical gradient. Colours are sRGB from 0 to 1, and are not
 * tone mapped.
 */
export type Background = 'transparent' | Vector3 | { readonly top: Vector3; readonly bottom: Vector3 };

/** A perspective camera, or with `halfHeight` an orthographic one. */
export interface Camera {
  /** Where the camera is. */
  readonly eye: Vector3;
  /** The point that it looks at. */
  readonly target: Vector3;
  /** Default: +Y, or -Z when looking straight up or down. */
  readonly up?: Vector3;
  /** The vertical field of view, in degrees. Default: 45. */
  readonly fov?: number;
  /** Makes the camera orthographic: half the height of what it sees. */
  readonly halfHeight?: number;
  /** The distance to the near plane. By default nothing in front of the eye is cut off. */
  readonly near?: number;
  /** The distance to the far plane. By default nothing is too far. */
  readonly far?: number;
}

/**
 * A directional, point or spot light. `color` is linear, and white by default. `intensity` is in glTF's units: lux for
 * a directional light, and candela for the others. `range` is where it has faded out.
 */
export type Light = { readonly color?: Vector3; readonly intensity: number } & (
  | {
      readonly kind: 'directional';
      /** The way the light travels. */
      readonly direction: Vector3;
      /** At most one light casts shadows. Default: false. */
      readonly shadows?: boolean;
    }
  | { readonly kind: 'point'; readonly position: Vector3; readonly range?: number }
  | {
      readonly kind: 'spot';
      readonly position: Vector3;
      readonly direction: Vector3;
      readonly range?: number;
      /** The radians from the axis at which it starts to fade. Default: 0. */
      readonly innerConeAngle?: number;
      /** The radians from the axis at which it has faded out. Default: a quarter of pi. */
      readonly outerConeAngle?: number;
    }
);

/** The light that comes from all around, and that metal reflects. Colours are linear. */
export interface Environment {
  /** The colour from above. */
  readonly sky?: Vector3;
  /** The colour from the sides. */
  readonly horizon?: Vector3;
  /** The colour from below. */
  readonly ground?: Vector3;
  /** The brightness of the studio's soft lamps; 0 for outdoors. Default: 1. */
  readonly lamps?: number;
  /** Scales all of the above. Default: 1. */
  readonly intensity?: number;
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

/** What `scene.readPixels` resolves to. */
export interface Picture {
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
  /** 8-bit sRGB RGBA, not premultiplied, in rows from the top. */
  readonly pixels: Uint8Array;
}
