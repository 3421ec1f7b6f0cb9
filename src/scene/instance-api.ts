// The public face of a scene's models, their instances and the clips that those play.
import type { Bounds, Model, ModelCamera, Vector3, Vector4 } from '../model/index.js';
import type { MaterialDefinition, MaterialOptions } from './materials/api.js';

// biome-ignore lint/suspicious/noExplicitAny: a plain `Material` or `SceneModel` must fit every definition.
type AnyValues = any;

/** A clip's index in the model, or its name. */
export type ClipName = number | string;

/** A node's index in the model, or its name. */
export type NodeName = number | string;

/** A variant's index in the model, or its name. */
export type VariantName = number | string;

/** A model whose meshes and textures are on the device. */
export interface SceneModel<Values = AnyValues> {
  /** What `addModel` was given. */
  readonly model: Model;
  /**
   * A tight box in the model's own coordinates: at rest, at one time of a clip, or without `time` over the
   * whole clip. Undefined for a model with nothing to see.
   */
  bounds(clip?: ClipName, time?: number): Bounds | undefined;
  /** The materials that it came with, in the order of `model.materials`. Changing one changes all its instances. */
  readonly materials: readonly Material<Values>[];
  /** One of those, by name or index. */
  material(which: number | string): Material<Values>;
  /** Draws with `material` in place of one of those, or of all. Null brings the model's own back. */
  setMaterial(material: Material | null, which?: number | string): void;
  /** Removes the model and its instances. */
  remove(): void;
}

/**
 * A definition with values for its parameters, in one scene.
 *
 * @example
 * const lava = scene.addMaterial(glowing, { color: [1, 0.2, 0] });
 * model.setMaterial(lava);
 * lava.setFor(rock, { color: [0, 0.4, 1] });
 */
export interface Material<Values = AnyValues> {
  /** The name in its model, or else that of its definition. */
  readonly name: string;
  /** What it is a material of. */
  readonly definition: MaterialDefinition;
  /** The material's own value of a parameter. */
  get<Name extends keyof Values & string>(name: Name): Values[Name];
  /** Changes the parameters given, and keeps the others. */
  set(values: Partial<Values>): void;
  /** Gives one instance its own values of these parameters, which cannot be textures. It stays in its instanced draw. */
  setFor(instance: Instance, values: Partial<Values>): void;
  /** Returns an instance to the material's own values. */
  clearFor(instance: Instance): void;
  /** Changes the options given, and keeps the others. */
  setOptions(options: MaterialOptions): void;
  /** Frees it, as soon as nothing draws with it. Calling it twice is harmless. */
  remove(): void;
}

/** Where an instance is. Properties that are left out keep their value. */
export interface Transform {
  /** In the world, or under a parent in that parent's space. At first the origin. */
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
  /** A hidden instance is not drawn, casts no shadow and gives no light, and nor do its children. Default: true. */
  readonly visible?: boolean;
  /** The layers that it is in, from 0 to 23. A view draws it if they share one. Default: `[0]`. */
  readonly layers?: readonly number[];
  /** Which of the model's `variants` gives it its materials. Default: null, for the primitives' own. */
  readonly variant?: VariantName | null;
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
  /** The clip layer to play in. Higher layers are applied over lower ones. Default: 0. */
  readonly layer?: number;
}

/** The options of `instance.blend`. What is left out keeps its value, if the layer has the clip already. */
export interface BlendOptions {
  /** Weights that add up to more than 1 count as shares, and with less the layers below show through. At first 1. */
  readonly weight?: number;
  /** Seconds over which the weight goes there. A new clip starts from 0. Default: 0. */
  readonly fade?: number;
  /** Where the clip stands at the scene's present time, in seconds. At first 0. */
  readonly time?: number;
  /** A new speed goes on from where the clip stands. At first 1. */
  readonly speed?: number;
  /** At first true. Otherwise the pose stays at the clip's ends. */
  readonly loop?: boolean;
  /** The clip layer to play in. Default: 0. */
  readonly layer?: number;
}

/** Nodes, each with all that hangs from it. Where both arrays have an ancestor of a node, the nearer one counts. */
export interface NodeMask {
  /** Default: the whole model. */
  readonly include?: readonly NodeName[];
  /** Default: none. */
  readonly exclude?: readonly NodeName[];
}

/** The options of `instance.setClipLayer`. What is left out keeps its value. */
export interface ClipLayerOptions {
  /** How much of the layer is applied, from 0 to 1. At first 1. */
  readonly weight?: number;
  /** Seconds over which the weight goes there. Default: 0. */
  readonly fade?: number;
  /** The nodes that it may change, each with all that hangs from it. At first null, for all. */
  readonly mask?: readonly NodeName[] | NodeMask | null;
  /** Adds how its clips differ from `reference` to the layers below, and does not replace those. At first false. */
  readonly additive?: boolean;
  /** The pose that an additive layer counts as no change. At first `start`: each clip's own at time 0. */
  readonly reference?: 'start' | 'rest' | { readonly clip: ClipName; readonly time?: number };
}

/** The options of `instance.setNode`. What is left out keeps its value, and null gives it back to the clips. */
export interface NodeOptions {
  /** In the space of the node's parent. */
  readonly position?: Vector3 | null;
  /** A quaternion: x, y, z, w. */
  readonly rotation?: Vector4 | null;
  /** For each axis, or one number for all. */
  readonly scale?: Vector3 | number | null;
  /** The weights of the morph targets of the node's mesh: in their order, or by name or index. */
  readonly morphs?: ArrayLike<number | null> | Readonly<Record<string, number | null>> | null;
  /**
   * Combines the values of this call with what the clips give: positions and weights are added, a rotation turns about
   * the node's own axes, and scales multiply. Default: false, which replaces it.
   */
  readonly additive?: boolean;
  /**
   * False hides the meshes, lights and attached instances of the node and of all that hangs from it. It takes the place
   * of the node's flag in the model and in its clips.
   */
  readonly visible?: boolean | null;
}

/** The options of `instance.setParent`. */
export interface ParentOptions {
  /** The node or bone of the parent to follow. Default: the parent as a whole. */
  readonly node?: NodeName;
  /** Changes the position, rotation and scale so that it stays where it is now, but for shear. Default: false. */
  readonly keepWorld?: boolean;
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
  /** The instance that it hangs from, or null. */
  readonly parent: Instance | null;
  /** The name of the variant that it shows, or null. */
  readonly variant: string | null;
  /** Changes the options given, and keeps the others. */
  set(options: InstanceOptions): void;
  /** Plays a clip in place of all others in its layer. Null leaves the layers below, and so for layer 0 the rest pose. */
  play(clip: ClipName | null, options?: PlayOptions): void;
  /**
   * Plays a clip beside the others in its layer, or changes one that is playing there.
   *
   * @example
   * fox.blend('Walk', { weight: 1 - hurry });
   * fox.blend('Run', { weight: hurry });
   */
  blend(clip: ClipName, options?: BlendOptions): void;
  /** Moves the clips of a layer, by default 0, to `time` seconds, and ends their fades. */
  seek(time: number, options?: { readonly layer?: number }): void;
  /**
   * Says how the clips of a layer are applied to the layers below.
   *
   * @example
   * knight.setClipLayer(1, { mask: ['Spine'] });
   * knight.play('Wave', { layer: 1, fade: 0.2 });
   */
  setClipLayer(layer: number, options: ClipLayerOptions): void;
  /**
   * Moves, morphs or hides one of its nodes, after all clips and until it is changed again.
   *
   * @example
   * knight.setNode('Head', { rotation: [0, 0.26, 0, 0.97], additive: true });
   * knight.setNode('Face', { morphs: { Smile: 1 } });
   */
  setNode(node: NodeName, options: NodeOptions): void;
  /** Takes back all that `setNode` has set on a node, or without one on every node. */
  resetNode(node?: NodeName): void;
  /**
   * Hangs it from another instance, with which it then moves, is hidden and is removed. Null detaches it.
   *
   * @example
   * sword.setParent(knight, { node: 'Hand' });
   * sword.setParent(null, { keepWorld: true }); // let go
   */
  setParent(parent: Instance | null, options?: ParentOptions): void;
  /** Its own matrix in the world, under its parents as they are posed now. Column-major. */
  worldMatrix(): Float64Array;
  /** The world matrix of a node, by index or name, as it is posed now. Column-major. */
  nodeMatrix(node: NodeName): Float64Array;
  /** The camera that a node carries, with the lens that the clips give it now. `nodeMatrix` says where it is. */
  nodeCamera(node: NodeName): ModelCamera;
  /** Takes it and its descendants out of the scene. Calling it twice is harmless. */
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
  /** For all of them. */
  readonly variant?: VariantName | null;
  /** One for each, in place of `variant`. */
  readonly variants?: ArrayLike<VariantName | null>;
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

/** The options of `group.blend`. */
export interface GroupBlendOptions
  extends BlendOptions,
    Pick<GroupPlayOptions, 'indices' | 'times' | 'speeds'> {
  /** One for each instance, in place of `weight`. */
  readonly weights?: ArrayLike<number>;
}

/** The options of `group.setClipLayer`. */
export interface GroupClipLayerOptions extends ClipLayerOptions {
  /** The instances to change. Default: all. */
  readonly indices?: ArrayLike<number>;
  /** One for each of those, in place of `weight`. */
  readonly weights?: ArrayLike<number>;
}

/** The options of `group.setNode`. */
export interface GroupNodeOptions extends NodeOptions {
  /** The instances to change. Default: all. */
  readonly indices?: ArrayLike<number>;
  /** Three numbers for each of those, in place of `position`. */
  readonly positions?: ArrayLike<number>;
  /** A quaternion for each, in place of `rotation`. */
  readonly rotations?: ArrayLike<number>;
  /** Three numbers for each, in place of `scale`. */
  readonly scales?: ArrayLike<number>;
  /** For each, a weight for every morph target of the node, in place of `morphs`. */
  readonly morphWeights?: ArrayLike<number>;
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
  /** Plays a clip beside the others in its layer, or changes one that is playing there. */
  blend(clip: ClipName, options?: GroupBlendOptions): void;
  /** Says how the clips of a layer are applied to the layers below. */
  setClipLayer(layer: number, options: GroupClipLayerOptions): void;
  /** Moves, morphs or hides one node of each. */
  setNode(node: NodeName, options: GroupNodeOptions): void;
  /** Takes back all that `setNode` has set on a node, or without one on every node: for all, or those of `indices`. */
  resetNode(node?: NodeName, indices?: ArrayLike<number>): void;
  /**
   * Hangs them all from one instance, or each from the one with its index in a group of the same count.
   *
   * @example
   * swords.setParent(soldiers, { node: 'Hand' });
   */
  setParent(
    parent: Instance | InstanceGroup | null,
    options?: ParentOptions & { readonly indices?: ArrayLike<number> },
  ): void;
  /** One of them as an ordinary instance: for a node's matrix, an anchor or a groom. It is the same object each time. */
  at(index: number): Instance;
  /** Takes all of them out of the scene, or those of `indices`. Removing one twice is harmless. */
  remove(indices?: ArrayLike<number>): void;
}
