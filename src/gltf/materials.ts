import {
  type AddressMode,
  DEFAULT_MATERIAL,
  DEFAULT_SAMPLER,
  IDENTITY_UV_PARTS,
  IDENTITY_UV_TRANSFORM,
  type ModelMaterial,
  type ModelSampler,
  memoize,
  type TextureMap,
  uvTransformFrom,
} from '../model/index.js';
import { jsonOf, type MapName, type MaterialDraft, type TextureInfo } from './extensions/extension.js';
import { EXTENSIONS } from './extensions/index.js';
import { transformPartsOf, uvSetOf } from './extensions/texture-transform.js';
import { describe, follow } from './faults.js';
import { DEFAULT_METALLIC_ROUGHNESS, type Gltf, type GltfMaterial, type GltfSampler } from './schema.js';
import { sharedTangentFrame, type TangentFrame } from './tangent-frames.js';
import { UsedParts } from './used-parts.js';
import { layOutUvSets, type UvLayout } from './uv-sets.js';
import type { Warnings } from './warnings.js';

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

/** What a primitive needs to know of its materials. */
export interface MaterialUse {
  /** The model's index of each. */
  readonly indices: readonly number[];
  readonly uvLayout: UvLayout;
  /** The places in that layout which their maps sample. */
  readonly sampledUvSets: ReadonlySet<number>;
  /** What tangents must follow, if any are to be generated. */
  readonly tangentFrame?: TangentFrame;
}

/** The member of a material that an animated property is in: `normalMap` for `normalMap.offset`. */
export const memberOf = (property: string): string => property.split('.')[0];

const uvSetsOf = ({ maps }: MaterialDraft): number[] =>
  Object.values(maps).flatMap((info) => (info ? [uvSetOf(info)] : []));

/** Reads materials as primitives ask for them, and notes the images that they use. */
export class Materials {
  readonly used: ModelMaterial[] = [];
  readonly images = new UsedParts();
  /** The file's images that a map samples with mips. */
  readonly mipmapped = new Set<number>();
  readonly #gltf: Gltf;
  readonly #warnings: Warnings;
  /** For a material of the file, its index in `used` for each placing of its UV sets. There is nearly always one. */
  readonly #copies = memoize((_source: number | undefined) => new Map<string, number>());
  /** For a material of the file, the properties that clips animate, and the members that those are in. */
  readonly #animated = memoize((_source: number | undefined) => new Set<string>());
  readonly #drafts = memoize((source: number) => this.#draft(this.#gltf.materials[source]));
  /** The first image that was used with each buffer view or URI. Others with the same are not decoded again. */
  readonly #firstImages = new Map<number | string | undefined, number>();

  constructor(gltf: Gltf, warnings: Warnings) {
    this.#gltf = gltf;
    this.#warnings = warnings;
  }

  /** The file's materials that are used, in its order. */
  get sources(): number[] {
    return [...this.#gltf.materials.keys()].filter((source) => this.#copies(source).size > 0);
  }

  /** A material of the file, without counting it as used. */
  draftOf(source: number, from: string): MaterialDraft {
    follow(this.#gltf.materials, source, 'material', from);
    return this.#drafts(source);
  }

  /** Notes that a clip animates a factor or a map's transform. It must be called before the material is used. */
  animate(source: number, property: string): void {
    this.#animated(source).add(property).add(memberOf(property));
  }

  /** The model's indices of a material of the file. None if nothing draws it. */
  indicesOf(source: number): number[] {
    return [...this.#copies(source).values()];
  }

  /** Takes all the materials that one primitive can have. Undefined stands for the default material. */
  use(sources: readonly (number | undefined)[], from: string): MaterialUse {
    const distinct = [...new Set(sources)];
    const drafts = distinct.flatMap((source) => {
      if (source === undefined) return [];
      const draft = this.draftOf(source, from);
      // A material that is past the limit by itself is refused by its own name.
      layOutUvSets(uvSetsOf(draft), describe('material', source, draft));
      return [draft];
    });
    const sampled = drafts.flatMap(uvSetsOf);
    const uvLayout = layOutUvSets(sampled, `${from}, with the materials of all its variants,`);
    const indices = new Map(distinct.map((source) => [source, this.#indexOf(source, uvLayout)]));
    return {
      indices: sources.map((source) => indices.get(source) as number),
      uvLayout,
      sampledUvSets: new Set(sampled.map((set) => uvLayout.indexOf(set))),
      tangentFrame: sharedTangentFrame(
        [...indices].map(([source, index]) => ({
          material: this.used[index],
          animated: this.#animated(source),
        })),
      ),
    };
  }

  #indexOf(source: number | undefined, uvLayout: UvLayout): number {
    const sets = source === undefined ? [] : uvSetsOf(this.#drafts(source));
    const placing = sets.map((set) => uvLayout.indexOf(set)).join();
    const copies = this.#copies(source);
    const index =
      copies.get(placing) ??
      this.used.push(source === undefined ? DEFAULT_MATERIAL : this.#read(source, uvLayout)) - 1;
    copies.set(placing, index);
    return index;
  }

  #read(source: number, uvLayout: UvLayout): ModelMaterial {
    const { maps, emissive, emissiveStrength = 1, ...factors } = this.#drafts(source);
    const owner = describe('material', source, factors);
    const animated = this.#animated(source);
    const resolved: { [Name in MapName]?: TextureMap } = {};
    for (const [name, info] of Object.entries(maps)) {
      const map = info && this.#map(info, uvLayout, animated.has(name), owner);
      if (map) resolved[name as MapName] = map;
    }
    if (animated.has('emissive') || animated.has('emissiveStrength'))
      return { ...factors, ...resolved, emissive, emissiveStrength };
    const [red, green, blue] = emissive.map((channel) => channel * emissiveStrength);
    return { ...factors, ...resolved, emissive: [red, green, blue] };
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
      emissiveStrength: 1,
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

  #map(info: TextureInfo, uvLayout: UvLayout, isAnimated: boolean, owner: string): TextureMap | undefined {
    const { textures, images, samplers } = this.#gltf;
    const stored = follow(textures, info.index, 'texture', owner);
    const { sampler } = stored;
    const texture = `texture ${info.index}`;
    const image = imageOf(stored);
    if (image === undefined) {
      this.#warnings.add(
        'RP_TEXTURE_IGNORED',
        `${texture} has no image in a supported format, and is ignored.`,
      );
      return undefined;
    }
    const { bufferView, uri } = follow(images, image, 'image', texture);
    const parts = transformPartsOf(info);
    const first = this.#firstImages.get(bufferView ?? uri) ?? image;
    this.#firstImages.set(bufferView ?? uri, first);
    const sampling =
      sampler === undefined ? DEFAULT_SAMPLER : toSampler(follow(samplers, sampler, 'sampler', texture));
    if (sampling.mipmapFilter !== 'none') this.mipmapped.add(first);
    return {
      image: this.images.use(first),
      sampler: sampling,
      uvSet: uvLayout.indexOf(uvSetOf(info)),
      transform: parts ? uvTransformFrom(parts) : IDENTITY_UV_TRANSFORM,
      ...(isAnimated && { transformParts: parts ?? IDENTITY_UV_PARTS }),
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
