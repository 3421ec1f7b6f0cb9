// The part of glTF's JSON that we read, with the format's defaults filled in. Everything past this file
// can trust types and enumerations, but not indices or ranges. Exporters bend rules that do no harm
// (a factor above 1, an empty list), so only what would break the importer is refused.
import * as v from 'valibot';
import { damaged, reasonOf } from './faults.js';

const number = v.pipe(v.number(), v.finite());
const whole = v.pipe(v.number(), v.integer(), v.minValue(0));
const name = v.fallback(v.string(), '');

const numberOr = (initial: number) => v.optional(number, initial);
const listOf = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);
const extensions = <Known extends v.ObjectEntries>(known: Known) => v.optional(v.partial(v.object(known)));
const vector2 = v.strictTuple([number, number]);
const vector3 = v.strictTuple([number, number, number]);
const vector4 = v.strictTuple([number, number, number, number]);

const buffer = v.object({ name, uri: v.optional(v.string()), byteLength: whole });

const meshoptView = v.object({
  buffer: whole,
  byteOffset: v.optional(whole, 0),
  byteLength: whole,
  byteStride: v.pipe(whole, v.minValue(1), v.maxValue(256)),
  count: whole,
  mode: v.picklist(['ATTRIBUTES', 'TRIANGLES', 'INDICES']),
  filter: v.optional(v.picklist(['NONE', 'OCTAHEDRAL', 'QUATERNION', 'EXPONENTIAL', 'COLOR']), 'NONE'),
});

const bufferView = v.pipe(
  v.object({
    buffer: whole,
    byteOffset: v.optional(whole, 0),
    byteLength: whole,
    byteStride: v.optional(whole),
    extensions: extensions({ EXT_meshopt_compression: meshoptView, KHR_meshopt_compression: meshoptView }),
  }),
  v.transform(({ extensions, byteStride, ...view }) => ({
    ...view,
    // Early exporters wrote a stride of 0 for packed data.
    byteStride: byteStride || undefined,
    meshopt: extensions?.KHR_meshopt_compression ?? extensions?.EXT_meshopt_compression,
  })),
);

const placeInView = { bufferView: whole, byteOffset: v.optional(whole, 0) };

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
      indices: v.object({ ...placeInView, componentType: v.picklist([5121, 5123, 5125]) }),
      values: v.object(placeInView),
    }),
  ),
});

const attributes = v.record(v.string(), whole);

const primitive = v.object({
  attributes,
  indices: v.optional(whole),
  material: v.optional(whole),
  mode: v.optional(v.picklist([0, 1, 2, 3, 4, 5, 6]), 4),
  targets: listOf(attributes),
  extensions: extensions({ KHR_draco_mesh_compression: v.object({ bufferView: whole, attributes }) }),
});

const mesh = v.object({ name, primitives: listOf(primitive), weights: listOf(number) });

const textureInfo = v.object({
  index: whole,
  texCoord: v.optional(whole, 0),
  scale: numberOr(1),
  strength: numberOr(1),
  extensions: extensions({
    KHR_texture_transform: v.object({
      offset: v.optional(vector2, [0, 0]),
      rotation: numberOr(0),
      scale: v.optional(vector2, [1, 1]),
      texCoord: v.optional(whole),
    }),
  }),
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
  extensions: extensions({
    KHR_materials_unlit: v.unknown(),
    KHR_materials_pbrSpecularGlossiness: v.object({
      diffuseFactor: v.optional(vector4, [1, 1, 1, 1]),
      diffuseTexture: v.optional(textureInfo),
      specularFactor: v.optional(vector3, [1, 1, 1]),
      glossinessFactor: numberOr(1),
      specularGlossinessTexture: v.optional(textureInfo),
    }),
    KHR_materials_emissive_strength: v.object({ emissiveStrength: numberOr(1) }),
  }),
});

const source = v.object({ source: v.optional(whole) });

const texture = v.object({
  ...source.entries,
  sampler: v.optional(whole),
  extensions: extensions({ EXT_texture_webp: source, EXT_texture_avif: source, KHR_texture_basisu: source }),
});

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
  children: listOf(whole),
  matrix: v.optional(v.pipe(v.array(number), v.length(16))),
  translation: v.optional(vector3, [0, 0, 0]),
  rotation: v.optional(vector4, [0, 0, 0, 1]),
  scale: v.optional(vector3, [1, 1, 1]),
  mesh: v.optional(whole),
  skin: v.optional(whole),
  camera: v.optional(whole),
  weights: v.optional(v.array(number)),
  extensions: extensions({
    KHR_lights_punctual: v.object({ light: whole }),
    EXT_mesh_gpu_instancing: v.object({ attributes }),
  }),
});

const skin = v.object({ name, joints: v.array(whole), inverseBindMatrices: v.optional(whole) });

const animation = v.object({
  name,
  channels: listOf(
    v.object({ sampler: whole, target: v.object({ node: v.optional(whole), path: v.string() }) }),
  ),
  samplers: listOf(
    v.object({
      input: whole,
      output: whole,
      interpolation: v.optional(v.picklist(['STEP', 'LINEAR', 'CUBICSPLINE']), 'LINEAR'),
    }),
  ),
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

const light = v.object({
  name,
  type: v.picklist(['directional', 'point', 'spot']),
  color: v.optional(vector3, [1, 1, 1]),
  intensity: numberOr(1),
  range: v.optional(number),
  spot: v.optional(v.object({ innerConeAngle: numberOr(0), outerConeAngle: numberOr(Math.PI / 4) }), {}),
});

/** Read before the rest, which may be in a version or an extension that we do not know. */
export const headerSchema = v.object({
  asset: v.optional(v.object({ version: v.unknown(), minVersion: v.optional(v.unknown()) })),
  extensionsUsed: listOf(v.string()),
  extensionsRequired: listOf(v.string()),
});

export const gltfSchema = v.object({
  extensionsRequired: listOf(v.string()),
  buffers: listOf(buffer),
  bufferViews: listOf(bufferView),
  accessors: listOf(accessor),
  meshes: listOf(mesh),
  materials: listOf(material),
  textures: listOf(texture),
  samplers: listOf(sampler),
  images: listOf(image),
  nodes: listOf(node),
  skins: listOf(skin),
  animations: listOf(animation),
  cameras: listOf(camera),
  scenes: listOf(v.object({ name, nodes: listOf(whole) })),
  scene: v.optional(whole),
  extensions: extensions({ KHR_lights_punctual: v.object({ lights: listOf(light) }) }),
});

export type Gltf = v.InferOutput<typeof gltfSchema>;
export type GltfAccessor = v.InferOutput<typeof accessor>;
export type GltfMeshopt = v.InferOutput<typeof meshoptView>;
export type GltfPrimitive = v.InferOutput<typeof primitive>;
export type GltfTextureInfo = v.InferOutput<typeof textureInfo>;
export type GltfSampler = v.InferOutput<typeof sampler>;
export type GltfNode = v.InferOutput<typeof node>;

export function conform<Schema extends v.GenericSchema>(
  schema: Schema,
  json: unknown,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const place = reasonOf(v.getDotPath(issue) ?? 'the top level').slice(0, 200);
  if (issue.received === 'undefined') throw damaged(`${place} is missing`);
  throw damaged(`${place} is wrong (${reasonOf(issue.message).slice(0, 200)})`);
}
