// A model as plain data: what the importer and the demo generator produce, and what the scene draws.
// Conventions are glTF's: right-handed, +Y up, counter-clockwise fronts, column-major matrices,
// linear colours, texture rows from the top. Parts refer to one another by index into the model's lists.
// Typed arrays may be shared between parts, so treat them as read-only.

export type Vector3 = readonly [number, number, number];
export type Vector4 = readonly [number, number, number, number];

/** The parent of a root node. */
export const NO_PARENT = -1;

export interface Model {
  /** The file's name, for messages and labels. */
  readonly name: string;
  /** The absolute path of the model's own file on disk, and of each file that it names and that exists, used or not. */
  readonly files?: readonly string[];
  /** Depth first, so one pass computes world transforms. */
  readonly nodes: readonly ModelNode[];
  readonly meshes: readonly ModelMesh[];
  readonly materials: readonly ModelMaterial[];
  readonly images: readonly ModelImage[];
  readonly skins: readonly ModelSkin[];
  /** In the file's order. */
  readonly clips: readonly ModelClip[];
  readonly lights: readonly ModelLight[];
  readonly cameras: readonly ModelCamera[];
  /** What the file asks for and will not get, one sentence each. */
  readonly warnings: readonly string[];
}

export interface ModelNode {
  readonly name: string;
  readonly parent: number;
  readonly translation: Vector3;
  /** A unit quaternion: x, y, z, w. */
  readonly rotation: Vector4;
  readonly scale: Vector3;
  readonly mesh?: number;
  /** Poses those primitives of the mesh that have joints. Of this node's own transform, only a mirroring counts. */
  readonly skin?: number;
  /** Resting morph weights, one for each target. Present exactly when the mesh has targets. */
  readonly weights?: Float32Array;
  /** 16 floats for each copy of the mesh, drawn at world x matrix. Never on a node with a skin. */
  readonly instances?: Float32Array;
  /** 3 floats for each of `instances`, which multiply its base colour. */
  readonly instanceColors?: Float32Array;
  readonly light?: number;
  readonly camera?: number;
}

export interface ModelMesh {
  readonly name: string;
  /** All have the same number of morph targets. */
  readonly primitives: readonly ModelPrimitive[];
}

/** Strips, fans and loops arrive as lists. */
export type Topology = 'triangle-list' | 'line-list' | 'point-list';

export interface ModelPrimitive {
  readonly topology: Topology;
  readonly material: number;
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
   * normal map but no tangents.
   */
  readonly tangents?: Float32Array;
  /** 0, 1 or 2 sets of 2 floats. A map whose set is missing is sampled at (0, 0). */
  readonly uvs: readonly Float32Array[];
  /** 4 floats: linear RGBA. */
  readonly colors?: Float32Array;
  /** Four influences for each set. Over all sets, a vertex's weights add up to 1. */
  readonly jointSets: readonly JointSet[];
  readonly targets: readonly MorphTarget[];
  /** Of `positions`, before morphs and skinning. */
  readonly bounds: Bounds;
}

export interface JointSet {
  /** 4 for each vertex, each an index into the `joints` of every skin that poses this mesh. */
  readonly joints: Uint16Array;
  readonly weights: Float32Array;
}

/** Offsets of 3 floats for each vertex. Normals and tangents appear only where the primitive has them. */
export interface MorphTarget {
  /** Makes the target sparse: the offsets are for these vertices alone, which ascend, and the others do not move. */
  readonly vertices?: Uint32Array;
  readonly positions?: Float32Array;
  readonly normals?: Float32Array;
  readonly tangents?: Float32Array;
}

export interface Bounds {
  readonly min: Vector3;
  readonly max: Vector3;
}

export interface ModelMaterial {
  readonly name: string;
  readonly baseColor: Vector4;
  readonly metallic: number;
  readonly roughness: number;
  /**
   * The reflectance of a specular-glossiness material. Its base colour is the diffuse one, its roughness is
   * 1 - glossiness, and its `metallicRoughnessMap` is sRGB reflectance with glossiness in alpha.
   */
  readonly specular?: Vector3;
  /** Already multiplied by the emissive strength, so it may exceed 1. */
  readonly emissive: Vector3;
  readonly normalScale: number;
  readonly occlusionStrength: number;
  readonly alphaMode: 'opaque' | 'mask' | 'blend';
  readonly alphaCutoff: number;
  readonly doubleSided: boolean;
  readonly unlit: boolean;
  /** sRGB. One image may serve as an sRGB map and as a linear one. */
  readonly baseColorMap?: TextureMap;
  /** Linear: roughness in green, metalness in blue. */
  readonly metallicRoughnessMap?: TextureMap;
  /** Linear, in tangent space. */
  readonly normalMap?: TextureMap;
  /** Linear, in red. */
  readonly occlusionMap?: TextureMap;
  /** sRGB. */
  readonly emissiveMap?: TextureMap;
}

export interface TextureMap {
  readonly image: number;
  readonly sampler: ModelSampler;
  readonly uvSet: 0 | 1;
  readonly transform: UvTransform;
}

/** Two rows `[a, b, c, d, e, f]`: the map is sampled at (a u + b v + c, d u + e v + f). */
export type UvTransform = readonly [number, number, number, number, number, number];

export type AddressMode = 'repeat' | 'mirror-repeat' | 'clamp-to-edge';

export interface ModelSampler {
  readonly addressModeU: AddressMode;
  readonly addressModeV: AddressMode;
  readonly magFilter: 'nearest' | 'linear';
  readonly minFilter: 'nearest' | 'linear';
  /** 'none' samples the top level alone. */
  readonly mipmapFilter: 'nearest' | 'linear' | 'none';
}

export interface ModelImage {
  readonly name: string;
  readonly width: number;
  readonly height: number;
  /** The top level: 8-bit RGBA, not premultiplied. */
  readonly pixels: Uint8Array;
  /** The smaller levels, where the file brings its own. Otherwise they are generated. */
  readonly mips?: readonly Uint8Array[];
}

export interface ModelSkin {
  readonly name: string;
  /** The node of each joint. */
  readonly joints: Uint32Array;
  /** 16 floats for each joint. */
  readonly inverseBindMatrices: Float32Array;
}

export interface ModelClip {
  /** Empty when the file gives none. */
  readonly name: string;
  /** The time of the last key, in seconds. It may be 0. */
  readonly duration: number;
  readonly channels: readonly ClipChannel[];
}

export interface ClipChannel {
  readonly node: number;
  readonly path: 'translation' | 'rotation' | 'scale' | 'weights';
  readonly interpolation: 'step' | 'linear' | 'cubic';
  /** At least one key. Never decreasing, but neighbours may be equal. */
  readonly times: Float32Array;
  /**
   * For each key, 3 floats, 4 for a rotation, or one for each morph target. A cubic key holds three
   * such values: in-tangent, value, out-tangent.
   */
  readonly values: Float32Array;
}

/** Sits at its node and shines along the node's -Z. */
export interface ModelLight {
  readonly name: string;
  readonly kind: 'directional' | 'point' | 'spot';
  readonly color: Vector3;
  /** Lux for a directional light, candela for the others. */
  readonly intensity: number;
  /** Infinity when the light has none. */
  readonly range: number;
  /** Radians from the axis, for a spot. */
  readonly innerConeAngle: number;
  readonly outerConeAngle: number;
}

/** Looks along its node's -Z, with +Y up. `fov` is vertical, in radians; `far` may be Infinity. */
export type ModelCamera = { readonly name: string; readonly near: number; readonly far: number } & (
  | { readonly kind: 'perspective'; readonly fov: number }
  | { readonly kind: 'orthographic'; readonly halfHeight: number }
);

export const IDENTITY_UV_TRANSFORM: UvTransform = [1, 0, 0, 0, 1, 0];

export const DEFAULT_SAMPLER: ModelSampler = {
  addressModeU: 'repeat',
  addressModeV: 'repeat',
  magFilter: 'linear',
  minFilter: 'linear',
  mipmapFilter: 'linear',
};

/** glTF's default material. */
export const DEFAULT_MATERIAL: ModelMaterial = {
  name: 'default',
  baseColor: [1, 1, 1, 1],
  metallic: 1,
  roughness: 1,
  emissive: [0, 0, 0],
  normalScale: 1,
  occlusionStrength: 1,
  alphaMode: 'opaque',
  alphaCutoff: 0.5,
  doubleSided: false,
  unlit: false,
};

export function boundsOf(positions: Float32Array): Bounds {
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
