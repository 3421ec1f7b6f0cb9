// A model as plain data: what the importer and the demo generator produce, and what the scene draws.
// Conventions are glTF's: right-handed, +Y up, counter-clockwise fronts, column-major matrices,
// linear colours, texture rows from the top. Parts refer to one another by index into the model's arrays.
// Typed arrays may be shared between parts, so treat them as read-only.
import type { ModelMaterial } from './material.js';
import type { Vector3, Vector4 } from './vectors.js';

/** The parent of a root node. */
export const NO_PARENT = -1;

/** What morph targets and shaders call the UV sets. */
export const UV_NAMES = ['uv0', 'uv1', 'uv2', 'uv3', 'uv4', 'uv5', 'uv6', 'uv7'] as const;

/** The most UV sets that a primitive has, and so that the maps of one material can use. */
export const MAX_UV_SETS: number = UV_NAMES.length;

/**
 * A model as plain data, which `loadModel` returns and `scene.addModel` takes. Its parts refer to one another by index
 * into its arrays. Treat it as read-only, because parts may share their typed arrays.
 *
 * @example
 * const model = await loadModel('Fox.glb');
 * for (const { name, duration } of model.clips) console.log(name, duration);
 * for (const warning of model.warnings) console.warn(warning);
 */
export interface Model {
  /** The file's name, for messages and labels. */
  readonly name: string;
  /** The absolute path of the model's own file on disk, and of each file that it names and that exists, used or not. */
  readonly files?: readonly string[];
  /** The node hierarchy, depth first: a parent comes before its children. */
  readonly nodes: readonly ModelNode[];
  /** The meshes that the nodes use. */
  readonly meshes: readonly ModelMesh[];
  /** The materials that the meshes use. */
  readonly materials: readonly ModelMaterial[];
  /** The names of its variants, such as a product's colours. Each gives some primitives other materials. */
  readonly variants?: readonly string[];
  /** The decoded images that the materials use. */
  readonly images: readonly ModelImage[];
  /** The skins that the nodes use. */
  readonly skins: readonly ModelSkin[];
  /** The animations, in the file's order. */
  readonly clips: readonly ModelClip[];
  /** The lights that nodes can carry. */
  readonly lights: readonly ModelLight[];
  /** The cameras that nodes can carry. */
  readonly cameras: readonly ModelCamera[];
  /** What the file asks for and will not get, each as a code, a colon and one sentence. */
  readonly warnings: readonly string[];
}

/** A transform in the hierarchy, which may carry a mesh, a light and a camera. */
export interface ModelNode {
  /** Empty when the file gives none. */
  readonly name: string;
  /** An index into `nodes`, or -1 for a root. */
  readonly parent: number;
  /** At rest, in the parent's space. */
  readonly translation: Vector3;
  /** A unit quaternion: x, y, z, w. */
  readonly rotation: Vector4;
  /** Along the node's own axes, before the rotation. */
  readonly scale: Vector3;
  /** An index into `meshes`. */
  readonly mesh?: number;
  /**
   * An index into `skins`. It poses the mesh's primitives that have joints. They ignore this node's transform, except
   * that a mirroring one reverses their winding.
   */
  readonly skin?: number;
  /** Resting morph weights, one for each target. Present exactly when the mesh has targets. */
  readonly weights?: Float32Array;
  /**
   * A matrix of 16 floats for each copy of the mesh, applied before the node's transform. Never on a node with a skin.
   */
  readonly instances?: Float32Array;
  /** 3 floats for each of `instances`, which multiply its base colour. */
  readonly instanceColors?: Float32Array;
  /** False hides its mesh and light, and those of all nodes below it. Default: true. */
  readonly visible?: boolean;
  /** An index into `lights`. */
  readonly light?: number;
  /** An index into `cameras`. */
  readonly camera?: number;
}

/** Primitives that a node draws together. */
export interface ModelMesh {
  /** Empty when the file gives none. */
  readonly name: string;
  /** All have the same number of morph targets. */
  readonly primitives: readonly ModelPrimitive[];
  /** The names of the morph targets, where the file gives them in `extras.targetNames`. */
  readonly targetNames?: readonly string[];
}

/** How indices are grouped into elements. The loader converts strips, fans and loops to these. */
export type Topology = 'triangle-list' | 'line-list' | 'point-list';

/** Indexed geometry with one material. Each attribute has its own tightly packed array. */
export interface ModelPrimitive {
  /** How `indices` are grouped. */
  readonly topology: Topology;
  /** An index into `materials`. */
  readonly material: number;
  /** An index into `materials` for each of the model's `variants`. Absent if none of them changes this primitive. */
  readonly variantMaterials?: readonly number[];
  /** At least 1. In a loaded model, an index names every vertex. */
  readonly vertexCount: number;
  /** Never empty, a whole number of elements, and all below `vertexCount`. */
  readonly indices: Uint32Array;
  /** 3 floats for each vertex. */
  readonly positions: Float32Array;
  /** 3 floats. Without them triangles are shaded flat, and lines and points are unlit. */
  readonly normals?: Float32Array;
  /**
   * 4 floats; the bitangent is cross(normal, xyz) * w. Generated for triangles that have normals and a
   * normal map or anisotropy, but no tangents.
   */
  readonly tangents?: Float32Array;
  /** Up to 8 sets of 2 floats. A map whose set is missing is sampled at (0, 0). */
  readonly uvs: readonly Float32Array[];
  /** 4 floats: linear RGBA. */
  readonly colors?: Float32Array;
  /** Four influences for each set. Over all sets, a vertex's weights add up to 1. */
  readonly jointSets: readonly JointSet[];
  /** The morph targets. */
  readonly targets: readonly MorphTarget[];
  /** Of `positions`, before morphs and skinning. */
  readonly bounds: Bounds;
}

/** Four skinning influences for each vertex: glTF's JOINTS_n and WEIGHTS_n. */
export interface JointSet {
  /** 4 for each vertex, each an index into the `joints` of every skin that poses this mesh. */
  readonly joints: Uint16Array;
  /** The weight of each of `joints`. */
  readonly weights: Float32Array;
}

/** `uv0` to `uv7`: 2 floats, added to that UV set. */
type UvOffsets = { readonly [Name in (typeof UV_NAMES)[number]]?: Float32Array };

/** A blend shape, as offsets for each vertex: 3 floats, unless said otherwise. It has only its primitive's attributes. */
export interface MorphTarget extends UvOffsets {
  /** Makes the target sparse: the offsets are for these vertices alone, which ascend, and the others do not move. */
  readonly vertices?: Uint32Array;
  /** Added to the positions, times the weight. */
  readonly positions?: Float32Array;
  /** Added to the normals, times the weight. */
  readonly normals?: Float32Array;
  /** Added to the tangents' xyz, times the weight. */
  readonly tangents?: Float32Array;
  /** 4 floats, added to the colours. */
  readonly colors?: Float32Array;
}

/** The attributes that a morph target can have, with the floats of each for one vertex. */
export const TARGET_WIDTHS = {
  positions: 3,
  normals: 3,
  tangents: 3,
  uv0: 2,
  uv1: 2,
  uv2: 2,
  uv3: 2,
  uv4: 2,
  uv5: 2,
  uv6: 2,
  uv7: 2,
  colors: 4,
} as const;
export type TargetAttribute = keyof typeof TARGET_WIDTHS;
export const TARGET_ATTRIBUTES = Object.keys(TARGET_WIDTHS) as readonly TargetAttribute[];

/** An axis-aligned box. */
export interface Bounds {
  /** The corner with the lowest coordinates. */
  readonly min: Vector3;
  /** The corner with the highest coordinates. */
  readonly max: Vector3;
}

/** A decoded image. */
export interface ModelImage {
  /** For labels: the image's name, or else its file or its number. */
  readonly name: string;
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
  /** The top level: 8-bit RGBA, not premultiplied. A KTX2 image is decoded only if this is read. */
  readonly pixels: Uint8Array;
  /** The smaller levels, where the file brings its own. Otherwise they are generated. */
  readonly mips?: readonly Uint8Array[];
}

/** The joints that deform a mesh. */
export interface ModelSkin {
  /** Empty when the file gives none. */
  readonly name: string;
  /** The node of each joint. */
  readonly joints: Uint32Array;
  /** 16 floats for each joint: from the mesh's space to the joint's, in the bind pose. */
  readonly inverseBindMatrices: Float32Array;
}

/** An animation. */
export interface ModelClip {
  /** Empty when the file gives none. */
  readonly name: string;
  /** The time of the last key, in seconds. It may be 0. */
  readonly duration: number;
  /** What it animates. */
  readonly channels: readonly ClipChannel[];
  /** What it animates besides the nodes' transforms and weights. */
  readonly properties?: readonly PropertyChannel[];
}

/** The keys of one property of a material, light or camera, or of a node's visibility. */
export interface PropertyChannel extends Pick<ClipChannel, 'interpolation' | 'times'> {
  /** The model's array that has the part. */
  readonly target: 'materials' | 'lights' | 'cameras' | 'nodes';
  /** An index into that array. */
  readonly index: number;
  /**
   * The part's member, such as `baseColor`, `intensity`, `fov` or `visible`. Those of a material's map are written like
   * `normalMap.offset`, and `rotation` and `scale`.
   */
  readonly property: string;
  /** For each key, as many floats as the member has; a flag is 0 or 1. A cubic key has three such values. */
  readonly values: Float32Array;
}

/** The keys of one property of one node. */
export interface ClipChannel {
  /** An index into `nodes`. */
  readonly node: number;
  /** The property that it drives. */
  readonly path: 'translation' | 'rotation' | 'scale' | 'weights';
  /** How values between keys are found. `cubic` is a Hermite spline. */
  readonly interpolation: 'step' | 'linear' | 'cubic';
  /** At least one key. Never decreasing, but neighbours may be equal. */
  readonly times: Float32Array;
  /**
   * For each key, 3 floats, 4 for a rotation, or one for each morph target. A cubic key has three
   * such values: in-tangent, value, out-tangent.
   */
  readonly values: Float32Array;
}

/** A punctual light. It sits at its node and shines along the node's -Z. */
export interface ModelLight {
  /** Empty when the file gives none. */
  readonly name: string;
  /** glTF's `type` of light. */
  readonly kind: 'directional' | 'point' | 'spot';
  /** Linear RGB. */
  readonly color: Vector3;
  /** Lux for a directional light, candela for the others. */
  readonly intensity: number;
  /** The distance at which it has faded out, or Infinity. */
  readonly range: number;
  /** For a spot: the radians from its axis at which it starts to fade. */
  readonly innerConeAngle: number;
  /** For a spot: the radians from its axis at which it has faded out. */
  readonly outerConeAngle: number;
}

/** Looks along its node's -Z, with +Y up. `fov` is vertical, in radians; `far` may be Infinity. */
export type ModelCamera = { readonly name: string; readonly near: number; readonly far: number } & (
  | { readonly kind: 'perspective'; readonly fov: number }
  | { readonly kind: 'orthographic'; readonly halfHeight: number }
);

/** The box around positions of 3 floats each. */
export function boundsOf(positions: ArrayLike<number>): Bounds {
  const min: [number, number, number] = [Infinity, Infinity, Infinity];
  const max: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  for (let i = 0; i < positions.length; i += 3) {
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis], positions[i + axis]);
      max[axis] = Math.max(max[axis], positions[i + axis]);
    }
  }
  return { min, max };
}
