// The public face of a scene's models, their instances and the clips that those play.
import type { Bounds, Model, Vector3, Vector4 } from '../model/index.js';

/** A clip's index in the model, or its name. */
export type ClipName = number | string;

/** A model whose meshes and textures are on the device. */
export interface SceneModel {
  /** What `addModel` was given. */
  readonly model: Model;
  /**
   * A tight box in the model's own coordinates: at rest, at one time of a clip, or without `time` over the
   * whole clip. Undefined for a model with nothing to see.
   */
  bounds(clip?: ClipName, time?: number): Bounds | undefined;
  /** Removes the model and its instances. */
  remove(): void;
}

/** Where an instance is. Properties that are left out keep their value. */
export interface Transform {
  /** In the world. At first the origin. */
  readonly position?: Vector3;
  /** A quaternion: x, y, z, w. */
  readonly rotation?: Vector4;
  /** For each axis, or one number for all. At first 1. */
  readonly scale?: Vector3 | number;
}

/** The options of `scene.add` and `instance.set`. */
export interface InstanceOptions extends Transform {
  /** Multiplies every material's base colour. Linear. */
  readonly tint?: Vector3;
  /** Turn it off for a wide ground: the shadow map then covers less, and is sharper. Default: true. */
  readonly castsShadows?: boolean;
  /** A hidden instance is not drawn, casts no shadow and gives no light. Default: true. */
  readonly visible?: boolean;
  /** The layers that it is in, from 0 to 23. A view draws it if they share one. Default: `[0]`. */
  readonly layers?: readonly number[];
}

/** The options of `instance.play`. */
export interface PlayOptions {
  /** Where the clip stands at the scene's present time, in seconds. Default: 0. */
  readonly time?: number;
  /** Default: 1. Zero freezes the pose, and a negative speed plays backwards. */
  readonly speed?: number;
  /** Default: true. Otherwise the pose stays at the clip's ends. */
  readonly loop?: boolean;
  /** Seconds over which to cross-fade from what was playing. Default: 0. */
  readonly fade?: number;
}

/**
 * One copy of a model in a scene, which `scene.add` returns.
 *
 * @example
 * const fox = scene.add(scene.addModel(await loadModel('Fox.glb')), { position: [2, 0, 0] });
 * fox.play('Run', { fade: 0.2 });
 * await runtime.frame(() => {
 *   scene.time += 1 / 60;
 *   scene.render();
 * });
 */
export interface Instance {
  /** The model that it is a copy of. */
  readonly model: SceneModel;
  /** The group that it was added with, or null. */
  readonly group: InstanceGroup | null;
  /** Its index in that group, or 0 without one. */
  readonly index: number;
  /** Changes the options given, and keeps the others. */
  set(options: InstanceOptions): void;
  /** Plays a clip, or with null returns to the rest pose. */
  play(clip: ClipName | null, options?: PlayOptions): void;
  /** Moves the playing clip to `time` seconds, and ends any cross-fade. */
  seek(time: number): void;
  /** The world matrix of a node, by index or name, as it is posed now. Column-major. */
  nodeMatrix(node: number | string): Float64Array;
  /** Takes it out of the scene. Calling it twice is harmless. */
  remove(): void;
}

/** Values for many instances, one after another in each array. What is left out keeps its value. */
export interface GroupValues {
  /** Three numbers for each instance. Use a `Float64Array` far from the origin. */
  readonly positions?: ArrayLike<number>;
  /** A quaternion for each: x, y, z, w. */
  readonly rotations?: ArrayLike<number>;
  /** Three numbers for each. */
  readonly scales?: ArrayLike<number>;
  /** A linear colour for each. */
  readonly tints?: ArrayLike<number>;
  /** For all of them. */
  readonly castsShadows?: boolean;
  /** For all of them. */
  readonly visible?: boolean;
  /** For all of them. */
  readonly layers?: readonly number[];
}

/** The options of `scene.addMany`. */
export interface GroupOptions extends GroupValues {
  /** Default: as many as the arrays have values for. */
  readonly count?: number;
}

/** The options of `group.play`. */
export interface GroupPlayOptions extends PlayOptions {
  /** The instances that play it. Default: all. */
  readonly indices?: ArrayLike<number>;
  /** One for each of those, in place of `time`. */
  readonly times?: ArrayLike<number>;
  /** One for each of those, in place of `speed`. */
  readonly speeds?: ArrayLike<number>;
}

/**
 * Instances of one model that are changed together, which `scene.addMany` returns. Each keeps its index for good, and
 * calls pass over those that were removed. The arrays are copied.
 *
 * @example
 * const herd = scene.addMany(fox, { positions });
 * herd.play('Run', { times: Float32Array.from({ length: herd.count }, Math.random) });
 * herd.set({ indices: [3], positions: [0, 10, 0] });
 */
export interface InstanceGroup {
  /** The model that they are copies of. */
  readonly model: SceneModel;
  /** How many were added, removed ones included. */
  readonly count: number;
  /** Changes all of them, or those of `indices` in that order. */
  set(values: GroupValues & { readonly indices?: ArrayLike<number> }): void;
  /** Plays a clip, or with null returns to the rest pose. */
  play(clip: ClipName | null, options?: GroupPlayOptions): void;
  /** One of them as an ordinary instance: for a node's matrix, an anchor or a groom. It is the same object each time. */
  at(index: number): Instance;
  /** Takes all of them out of the scene, or those of `indices`. Removing one twice is harmless. */
  remove(indices?: ArrayLike<number>): void;
}
