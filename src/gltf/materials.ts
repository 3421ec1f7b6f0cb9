import {
  type AddressMode,
  DEFAULT_MATERIAL,
  DEFAULT_SAMPLER,
  type ModelMaterial,
  type ModelSampler,
  type TextureMap,
} from '../model/index.js';
import { jsonOf, type MapName, type MaterialDraft, type TextureInfo } from './extensions/extension.js';
import { EXTENSIONS } from './extensions/index.js';
import { uvSetOf, uvTransformOf } from './extensions/texture-transform.js';
import { describe, follow } from './faults.js';
import { DEFAULT_METALLIC_ROUGHNESS, type Gltf, type GltfMaterial, type GltfSampler } from './schema.js';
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

/** What a primitive needs to know of its material. */
export interface MaterialUse {
  readonly index: number;
  /** The file's TEXCOORD set for each of the model's two. */
  readonly uvSets: readonly number[];
  readonly normalUvSet?: 0 | 1;
}

/** Reads materials as primitives ask for them, and notes the images that they use. */
export class Materials {
  readonly used: ModelMaterial[] = [];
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
      use = { index: this.used.push(material) - 1, uvSets, normalUvSet: material.normalMap?.uvSet };
      this.#uses.set(source, use);
    }
    return use;
  }

  #read(source: number, from: string): { material: ModelMaterial; uvSets: number[] } {
    const stored = follow(this.#gltf.materials, source, 'material', from);
    const owner = describe('material', source, stored);
    const { maps, ...factors } = this.#draft(stored);

    // A model has two UV sets. Where the maps use more, those that matter most to the picture get theirs.
    const byImportance = [
      maps.baseColorMap,
      maps.normalMap,
      maps.metallicRoughnessMap,
      maps.emissiveMap,
      ...Object.values(maps),
    ];
    const wanted = [...new Set(byImportance.flatMap((info) => (info ? [uvSetOf(info)] : [])))];
    const uvSets = wanted.every((set) => set < 2) ? [0, 1] : wanted.slice(0, 2);
    const resolved: { [Name in MapName]?: TextureMap } = {};
    for (const [name, info] of Object.entries(maps))
      resolved[name as MapName] = info && this.#map(info, uvSets, owner);
    return { material: { ...factors, ...resolved }, uvSets };
  }

  /** Reads glTF's own properties, and then lets each extension that the material carries change them. */
  #draft(stored: GltfMaterial): MaterialDraft {
    const { pbrMetallicRoughness, normalTexture, occlusionTexture, emissiveTexture } = stored;
    const pbr = pbrMetallicRoughness ?? DEFAULT_METALLIC_ROUGHNESS;
    const draft: MaterialDraft = {
      name: stored.name,
      baseColor: pbr.baseColorFactor,
      metallic: pbr.metallicFactor,
      roughness: pbr.roughnessFactor,
      specular: undefined,
      emissive: [...stored.emissiveFactor],
      normalScale: normalTexture?.scale ?? 1,
      occlusionStrength: occlusionTexture?.strength ?? 1,
      alphaMode: ALPHA_MODES[stored.alphaMode],
      alphaCutoff: stored.alphaCutoff,
      doubleSided: stored.doubleSided,
      unlit: false,
      maps: {
        baseColorMap: pbr.baseColorTexture,
        metallicRoughnessMap: pbr.metallicRoughnessTexture,
        normalMap: normalTexture,
        occlusionMap: occlusionTexture,
        emissiveMap: emissiveTexture,
      },
    };
    for (const extension of EXTENSIONS) {
      const json = jsonOf(extension, 'material', stored);
      if (json === undefined) continue;
      extension.readMaterial?.(json, draft, {
        isRequired: this.#gltf.extensionsRequired.includes(extension.name),
        hasMetallicRoughness: pbrMetallicRoughness !== undefined,
      });
    }
    return draft;
  }

  #map(info: TextureInfo, uvSets: number[], owner: string): TextureMap | undefined {
    const { textures, images, samplers } = this.#gltf;
    const stored = follow(textures, info.index, 'texture', owner);
    const { sampler } = stored;
    const texture = `texture ${info.index}`;
    const image = imageOf(stored);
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
      transform: uvTransformOf(info),
    };
  }
}

/** The image that the first of a texture's extensions gives, or else its own. */
function imageOf(texture: Gltf['textures'][number]): number | undefined {
  for (const extension of EXTENSIONS) {
    const json = jsonOf(extension, 'texture', texture);
    const image = json === undefined ? undefined : extension.imageOf?.(json);
    if (image !== undefined) return image;
  }
  return texture.source;
}

function toSampler({ wrapS, wrapT, magFilter, minFilter }: GltfSampler): ModelSampler {
  return {
    addressModeU: ADDRESS_MODES[wrapS],
    addressModeV: ADDRESS_MODES[wrapT],
    magFilter: FILTERS[magFilter].minFilter,
    ...FILTERS[minFilter],
  };
}
