import {
  type AddressMode,
  DEFAULT_MATERIAL,
  DEFAULT_SAMPLER,
  IDENTITY_UV_TRANSFORM,
  type ModelMaterial,
  type ModelSampler,
  type TextureMap,
  type UvTransform,
} from '../model/model.js';
import { describe, follow } from './faults.js';
import { DEFAULT_METALLIC_ROUGHNESS, type Gltf, type GltfSampler, type GltfTextureInfo } from './schema.js';
import { UsedParts } from './used-parts.js';

const ALPHA_MODES = { OPAQUE: 'opaque', MASK: 'mask', BLEND: 'blend' } as const;

const ADDRESS_MODES: Record<GltfSampler['wrapS'], AddressMode> = {
  10497: 'repeat',
  33071: 'clamp-to-edge',
  33648: 'mirror-repeat',
};

const FILTERS: Record<GltfSampler['minFilter'], Pick<ModelSampler, 'minFilter' | 'mipmapFilter'>> = {
  9728: { minFilter: 'nearest', mipmapFilter: 'none' },
  9729: { minFilter: 'linear', mipmapFilter: 'none' },
  9984: { minFilter: 'nearest', mipmapFilter: 'nearest' },
  9985: { minFilter: 'linear', mipmapFilter: 'nearest' },
  9986: { minFilter: 'nearest', mipmapFilter: 'linear' },
  9987: { minFilter: 'linear', mipmapFilter: 'linear' },
};

type Surface = typeof DEFAULT_METALLIC_ROUGHNESS & Pick<ModelMaterial, 'specular'>;

/** What a primitive needs to know of its material. */
export interface MaterialUse {
  readonly index: number;
  /** The file's TEXCOORD set for each of the model's two. */
  readonly uvSets: readonly number[];
  readonly normalUvSet?: 0 | 1;
}

/** Reads materials as primitives ask for them, and notes the images that they use. */
export class Materials {
  readonly list: ModelMaterial[] = [];
  readonly images = new UsedParts();
  readonly #gltf: Gltf;
  readonly #warnings: Set<string>;
  readonly #uses = new Map<number | undefined, MaterialUse>();
  /** The first image that was used with each buffer view or URI. Others with the same are not decoded again. */
  readonly #firstImages = new Map<number | string | undefined, number>();

  constructor(gltf: Gltf, warnings: Set<string>) {
    this.#gltf = gltf;
    this.#warnings = warnings;
  }

  use(source: number | undefined, from: string): MaterialUse {
    let use = this.#uses.get(source);
    if (!use) {
      const { material, uvSets } =
        source === undefined ? { material: DEFAULT_MATERIAL, uvSets: [0, 1] } : this.#read(source, from);
      use = { index: this.list.push(material) - 1, uvSets, normalUvSet: material.normalMap?.uvSet };
      this.#uses.set(source, use);
    }
    return use;
  }

  #read(source: number, from: string): { material: ModelMaterial; uvSets: number[] } {
    const stored = follow(this.#gltf.materials, source, 'material', from);
    const owner = describe('material', source, stored);
    const { normalTexture, occlusionTexture, emissiveTexture, extensions } = stored;
    const { specular, ...pbr } = this.#surfaceOf(stored);

    const textures = [
      pbr.baseColorTexture,
      normalTexture,
      pbr.metallicRoughnessTexture,
      emissiveTexture,
      occlusionTexture,
    ];
    const wanted = [...new Set(textures.flatMap((info) => (info ? [uvSetOf(info)] : [])))];
    const uvSets = wanted.every((set) => set < 2) ? [0, 1] : wanted.slice(0, 2);
    const map = (info?: GltfTextureInfo) => info && this.#map(info, uvSets, owner);

    const strength = extensions?.KHR_materials_emissive_strength?.emissiveStrength ?? 1;
    const [red, green, blue] = stored.emissiveFactor.map((channel) => channel * strength);
    const material: ModelMaterial = {
      name: stored.name,
      baseColor: pbr.baseColorFactor,
      metallic: pbr.metallicFactor,
      roughness: pbr.roughnessFactor,
      specular,
      emissive: [red, green, blue],
      normalScale: normalTexture?.scale ?? 1,
      occlusionStrength: occlusionTexture?.strength ?? 1,
      alphaMode: ALPHA_MODES[stored.alphaMode],
      alphaCutoff: stored.alphaCutoff,
      doubleSided: stored.doubleSided,
      unlit: extensions?.KHR_materials_unlit !== undefined,
      baseColorMap: map(pbr.baseColorTexture),
      metallicRoughnessMap: map(pbr.metallicRoughnessTexture),
      normalMap: map(normalTexture),
      occlusionMap: map(occlusionTexture),
      emissiveMap: map(emissiveTexture),
    };
    return { material, uvSets };
  }

  /** A file that carries both models, and does not insist on the older, is drawn with the newer. */
  #surfaceOf({ pbrMetallicRoughness, extensions }: Gltf['materials'][number]): Surface {
    const older = extensions?.KHR_materials_pbrSpecularGlossiness;
    const insists = this.#gltf.extensionsRequired.includes('KHR_materials_pbrSpecularGlossiness');
    if (!older || (pbrMetallicRoughness && !insists))
      return pbrMetallicRoughness ?? DEFAULT_METALLIC_ROUGHNESS;
    return {
      baseColorFactor: older.diffuseFactor,
      baseColorTexture: older.diffuseTexture,
      metallicFactor: 0,
      roughnessFactor: 1 - older.glossinessFactor,
      metallicRoughnessTexture: older.specularGlossinessTexture,
      specular: older.specularFactor,
    };
  }

  #map(info: GltfTextureInfo, uvSets: number[], owner: string): TextureMap | undefined {
    const { textures, images, samplers } = this.#gltf;
    const { extensions, sampler, source } = follow(textures, info.index, 'texture', owner);
    const texture = `texture ${info.index}`;
    const image =
      extensions?.EXT_texture_webp?.source ??
      extensions?.EXT_texture_avif?.source ??
      extensions?.KHR_texture_basisu?.source ??
      source;
    if (image === undefined) {
      this.#warnings.add(`${texture} has no image in a supported format, and is ignored.`);
      return undefined;
    }
    const { bufferView, uri } = follow(images, image, 'image', texture);
    const uvSet = uvSets.indexOf(uvSetOf(info));
    if (uvSet !== 0 && uvSet !== 1) {
      this.#warnings.add(`${owner} uses more than two UV sets, so ${texture} is ignored.`);
      return undefined;
    }
    const first = this.#firstImages.get(bufferView ?? uri) ?? image;
    this.#firstImages.set(bufferView ?? uri, first);
    return {
      image: this.images.use(first),
      sampler:
        sampler === undefined ? DEFAULT_SAMPLER : toSampler(follow(samplers, sampler, 'sampler', texture)),
      uvSet,
      transform: transformOf(info),
    };
  }
}

function uvSetOf(info: GltfTextureInfo): number {
  return info.extensions?.KHR_texture_transform?.texCoord ?? info.texCoord;
}

function transformOf(info: GltfTextureInfo): UvTransform {
  const transform = info.extensions?.KHR_texture_transform;
  if (!transform) return IDENTITY_UV_TRANSFORM;
  const { offset, rotation, scale } = transform;
  const [sin, cos] = [Math.sin(rotation), Math.cos(rotation)];
  return [cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1]];
}

function toSampler({ wrapS, wrapT, magFilter, minFilter }: GltfSampler): ModelSampler {
  return {
    addressModeU: ADDRESS_MODES[wrapS],
    addressModeV: ADDRESS_MODES[wrapT],
    magFilter: FILTERS[magFilter].minFilter,
    ...FILTERS[minFilter],
  };
}
