// The part of glTF's JSON that we read, with the format's defaults filled in. Everything past this file
// can trust types and enumerations, but not indices or ranges. Exporters bend rules that do no harm
// (a factor above 1, an empty array), so only what would break the importer is refused.
import * as v from 'valibot';
import { type ExtensibleKind, type Extension, extensionsSchema } from './extensions/extension.js';
import {
  attributes,
  name,
  number,
  numberOr,
  optionalArray,
  vector3,
  vector4,
  whole,
} from './schema-parts.js';
import { textureInfo } from './texture-info.js';

/** Extras may hold anything, so what does not follow the exporters' custom is passed over. */
const meshExtras = v.fallback(v.optional(v.object({ targetNames: v.array(name) })), undefined);

const buffer = v.object({ name, uri: v.optional(v.string()), byteLength: whole });

const bufferView = v.object({
  buffer: whole,
  byteOffset: v.optional(whole, 0),
  byteLength: whole,
  // Early exporters wrote a stride of 0 for packed data.
  byteStride: v.optional(
    v.pipe(
      whole,
      v.transform((stride) => stride || undefined),
    ),
  ),
});

const viewOffset = { bufferView: whole, byteOffset: v.optional(whole, 0) };

const accessor = v.object({
  name,
  bufferView: v.optional(whole),
  byteOffset: v.optional(whole, 0),
  componentType: v.picklist([5120, 5121, 5122, 5123, 5125, 5126]),
  normalized: v.optional(v.boolean(), false),
  count: whole,
  type: v.picklist(['SCALAR', 'VEC2', 'VEC3', 'VEC4', 'MAT2', 'MAT3', 'MAT4']),
  sparse: v.optional(
    v.object({
      count: whole,
      indices: v.object({ ...viewOffset, componentType: v.picklist([5121, 5123, 5125]) }),
      values: v.object(viewOffset),
    }),
  ),
});

const primitive = v.object({
  attributes,
  indices: v.optional(whole),
  material: v.optional(whole),
  mode: v.optional(v.picklist([0, 1, 2, 3, 4, 5, 6]), 4),
  targets: optionalArray(attributes),
});

const metallicRoughness = v.object({
  baseColorFactor: v.optional(vector4, [1, 1, 1, 1]),
  baseColorTexture: v.optional(textureInfo),
  metallicFactor: numberOr(1),
  roughnessFactor: numberOr(1),
  metallicRoughnessTexture: v.optional(textureInfo),
});

export const DEFAULT_METALLIC_ROUGHNESS = v.parse(metallicRoughness, {});

const material = v.object({
  name,
  pbrMetallicRoughness: v.optional(metallicRoughness),
  normalTexture: v.optional(textureInfo),
  occlusionTexture: v.optional(textureInfo),
  emissiveTexture: v.optional(textureInfo),
  emissiveFactor: v.optional(vector3, [0, 0, 0]),
  alphaMode: v.optional(v.picklist(['OPAQUE', 'MASK', 'BLEND']), 'OPAQUE'),
  alphaCutoff: numberOr(0.5),
  doubleSided: v.optional(v.boolean(), false),
});

const texture = v.object({ source: v.optional(whole), sampler: v.optional(whole) });

// Some exporters write 0 or -1 for a mode that they leave open.
const wrap = v.fallback(v.picklist([33071, 33648, 10497]), 10497);
const filter = v.picklist([9728, 9729, 9984, 9985, 9986, 9987]);
const sampler = v.object({
  magFilter: v.fallback(filter, 9729),
  minFilter: v.fallback(filter, 9987),
  wrapS: wrap,
  wrapT: wrap,
});

const image = v.object({ name, uri: v.optional(v.string()), bufferView: v.optional(whole) });

const node = v.object({
  name,
  children: optionalArray(whole),
  matrix: v.optional(v.pipe(v.array(number), v.length(16))),
  translation: v.optional(vector3, [0, 0, 0]),
  rotation: v.optional(vector4, [0, 0, 0, 1]),
  scale: v.optional(vector3, [1, 1, 1]),
  mesh: v.optional(whole),
  skin: v.optional(whole),
  camera: v.optional(whole),
  weights: v.optional(v.array(number)),
});

const skin = v.object({ name, joints: v.array(whole), inverseBindMatrices: v.optional(whole) });

const channelTarget = v.object({ node: v.optional(whole), path: v.string() });

const animationSampler = v.object({
  input: whole,
  output: whole,
  interpolation: v.optional(v.picklist(['STEP', 'LINEAR', 'CUBICSPLINE']), 'LINEAR'),
});

const depthRange = { znear: number, zfar: v.optional(number) };
const camera = v.variant('type', [
  v.object({ name, type: v.literal('perspective'), perspective: v.object({ yfov: number, ...depthRange }) }),
  v.object({
    name,
    type: v.literal('orthographic'),
    orthographic: v.object({ ymag: number, ...depthRange }),
  }),
]);

/** Read before the rest, which may be in a version or an extension that we do not know. */
export const headerSchema = v.object({
  asset: v.optional(v.object({ version: v.unknown(), minVersion: v.optional(v.unknown()) })),
  extensionsUsed: optionalArray(v.string()),
  extensionsRequired: optionalArray(v.string()),
});

/** The schema of a whole file, in which each kind of object may carry the extensions that have a schema for it. */
export function createGltfSchema(supported: readonly Extension[]) {
  const extensible = <Entries extends v.ObjectEntries>(kind: ExtensibleKind, entries: Entries) =>
    v.object({ ...entries, extensions: extensionsSchema(supported, kind) });
  const primitives = optionalArray(extensible('primitive', primitive.entries));
  const channels = optionalArray(
    v.object({ sampler: whole, target: extensible('channelTarget', channelTarget.entries) }),
  );
  return extensible('root', {
    asset: v.object({ generator: name, copyright: name }),
    extensionsUsed: optionalArray(v.string()),
    extensionsRequired: optionalArray(v.string()),
    buffers: optionalArray(buffer),
    bufferViews: optionalArray(extensible('bufferView', bufferView.entries)),
    accessors: optionalArray(accessor),
    meshes: optionalArray(v.object({ name, primitives, weights: optionalArray(number), extras: meshExtras })),
    materials: optionalArray(extensible('material', material.entries)),
    textures: optionalArray(extensible('texture', texture.entries)),
    samplers: optionalArray(sampler),
    images: optionalArray(image),
    nodes: optionalArray(extensible('node', node.entries)),
    skins: optionalArray(skin),
    animations: optionalArray(v.object({ name, channels, samplers: optionalArray(animationSampler) })),
    cameras: optionalArray(camera),
    scenes: optionalArray(v.object({ name, nodes: optionalArray(whole) })),
    scene: v.optional(whole),
  });
}

export type Gltf = v.InferOutput<ReturnType<typeof createGltfSchema>>;
export type GltfAccessor = Gltf['accessors'][number];
export type GltfAnimation = Gltf['animations'][number];
export type GltfBufferView = Gltf['bufferViews'][number];
export type GltfMaterial = Gltf['materials'][number];
export type GltfNode = Gltf['nodes'][number];
export type GltfPrimitive = Gltf['meshes'][number]['primitives'][number];
export type GltfSampler = Gltf['samplers'][number];
