// Follows the JSON pointers of glTF's object model to the members of our model.
import { quote } from '../core.js';
import type { ClipChannel, PropertyChannel } from '../model/index.js';
import type { FactorName, MaterialDraft } from './extensions/extension.js';
import { EXTENSIONS } from './extensions/index.js';
import { lightsOf } from './extensions/lights-punctual.js';
import { damaged, follow } from './faults.js';
import type { Materials } from './materials.js';
import type { Gltf } from './schema.js';

/** What a channel animates. Indices are the file's. */
export type Destination =
  | {
      readonly kind: 'transform';
      readonly index: number;
      readonly path: Exclude<ClipChannel['path'], 'weights'>;
    }
  /** All the morph weights of a node or a mesh, or the one at `weight`. */
  | {
      readonly kind: 'weights';
      readonly of: 'nodes' | 'meshes';
      readonly index: number;
      readonly weight?: number;
    }
  | ({ readonly kind: 'property'; readonly width: number } & Pick<
      PropertyChannel,
      'target' | 'index' | 'property'
    >)
  /** A property that the picture does not depend on. */
  | { readonly kind: 'unused' };

const UNUSED: Destination = { kind: 'unused' };

const MATERIAL_FACTORS = new Map<string, FactorName>([
  ['alphaCutoff', 'alphaCutoff'],
  ['emissiveFactor', 'emissive'],
  ['normalTexture/scale', 'normalScale'],
  ['occlusionTexture/strength', 'occlusionStrength'],
  ['pbrMetallicRoughness/baseColorFactor', 'baseColor'],
  ['pbrMetallicRoughness/metallicFactor', 'metallic'],
  ['pbrMetallicRoughness/roughnessFactor', 'roughness'],
  ...EXTENSIONS.flatMap(({ name, materialPointers = {} }) =>
    Object.entries(materialPointers).map(([path, member]) => [`extensions/${name}/${path}`, member] as const),
  ),
]);

const LIGHT_MEMBERS = new Map([
  ['color', 'color'],
  ['intensity', 'intensity'],
  ['range', 'range'],
  ['spot/innerConeAngle', 'innerConeAngle'],
  ['spot/outerConeAngle', 'outerConeAngle'],
]);

const CAMERA_MEMBERS = new Map([
  ['perspective/yfov', 'fov'],
  ['perspective/znear', 'near'],
  ['perspective/zfar', 'far'],
  ['orthographic/ymag', 'halfHeight'],
  ['orthographic/znear', 'near'],
  ['orthographic/zfar', 'far'],
]);

const PART =
  /^\/(nodes|meshes|materials|cameras|extensions\/KHR_lights_punctual\/lights)\/([^/]*)(?:\/(.*))?$/s;
const INDEX = /^(0|[1-9]\d*)$/;
const WEIGHTS = /^weights(?:\/(0|[1-9]\d*))?$/;
const TEXTURE_TRANSFORM = /^(.+)\/extensions\/KHR_texture_transform\/(offset|rotation|scale)$/;

/** Undefined for a pointer to what we do not read, or to what the file does not have. */
export function followPointer(
  gltf: Gltf,
  materials: Materials,
  pointer: string,
  owner: string,
): Destination | undefined {
  const malformed = (cause: string) => damaged(`the pointer ${quote(pointer)} of ${owner} ${cause}`);
  if (!pointer.startsWith('/')) throw malformed('does not start with "/"');
  const [, array, digits, path = ''] = PART.exec(pointer) ?? [];
  if (array === undefined) return undefined;
  if (!INDEX.test(digits)) throw malformed(`has ${quote(digits)} in place of an index`);
  const index = Number(digits);

  switch (array) {
    case 'nodes':
      follow(gltf.nodes, index, 'node', owner);
      if (path !== 'extensions/KHR_node_visibility/visible') return inNode(index, path);
      return { kind: 'property', target: 'nodes', index, property: 'visible', width: 1 };
    case 'meshes':
      follow(gltf.meshes, index, 'mesh', owner);
      return inWeights('meshes', index, path);
    case 'materials':
      return inMaterial(materials.draftOf(index, owner), gltf.materials[index], index, path);
    case 'cameras':
      return inCamera(follow(gltf.cameras, index, 'camera', owner).type, index, path);
    default: {
      follow(lightsOf(gltf), index, 'light', owner);
      const property = LIGHT_MEMBERS.get(path);
      if (property === undefined) return undefined;
      return { kind: 'property', target: 'lights', index, property, width: property === 'color' ? 3 : 1 };
    }
  }
}

/** The paths of a node are also those of a channel that has no pointer. */
export function inNode(index: number, path: string): Destination | undefined {
  const isTransform = path === 'translation' || path === 'rotation' || path === 'scale';
  return isTransform ? { kind: 'transform', index, path } : inWeights('nodes', index, path);
}

function inWeights(of: 'nodes' | 'meshes', index: number, path: string): Destination | undefined {
  const match = WEIGHTS.exec(path);
  return match
    ? { kind: 'weights', of, index, weight: match[1] === undefined ? undefined : Number(match[1]) }
    : undefined;
}

function inCamera(type: string, index: number, path: string): Destination | undefined {
  if (!path.startsWith(`${type}/`)) return undefined;
  // The picture's shape overrides the camera's.
  if (path === 'perspective/aspectRatio' || path === 'orthographic/xmag') return UNUSED;
  const property = CAMERA_MEMBERS.get(path);
  return property === undefined
    ? undefined
    : { kind: 'property', target: 'cameras', index, property, width: 1 };
}

function inMaterial(
  draft: MaterialDraft,
  stored: object,
  index: number,
  path: string,
): Destination | undefined {
  const to = (property: string, width: number): Destination => ({
    kind: 'property',
    target: 'materials',
    index,
    property,
    width,
  });
  // Specular-glossiness has taken the place of these.
  if (draft.specular && path.startsWith('pbrMetallicRoughness/')) return UNUSED;

  const [, texture, part] = TEXTURE_TRANSFORM.exec(path) ?? [];
  if (texture !== undefined) {
    const info = texture.split('/').reduce<unknown>((json, key) => Object(json)[key], stored);
    const [map] = Object.entries(draft.maps).find(([, each]) => each !== undefined && each === info) ?? [];
    return map === undefined ? undefined : to(`${map}.${part}`, part === 'rotation' ? 1 : 2);
  }
  const member = MATERIAL_FACTORS.get(path);
  const resting = member && draft[member];
  return member === undefined || resting === undefined
    ? undefined
    : to(member, Array.isArray(resting) ? resting.length : 1);
}
