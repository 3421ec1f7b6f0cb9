// Uploads a model's materials: a bind group for each, with the textures and samplers that it names.
import { type BindGroupLayoutHandle, BufferUsage, device, TextureUsage } from '../../core.js';
import {
  DEFAULT_SAMPLER,
  IDENTITY_UV_TRANSFORM,
  type Model,
  type ModelImage,
  type ModelMaterial,
  type ModelSampler,
  memoize,
} from '../../model/index.js';
import type { Owned } from '../owned.js';
import type { AlphaMode, Mesh } from '../render/proxies.js';
import { MAPS, MaterialStruct } from '../shaders/structs.js';
import { OPAQUE_ALPHA } from './opacity.js';

/** A material as some primitives draw it. */
export type DrawnMaterial = Omit<ModelMaterial, 'alphaMode'> & { readonly alphaMode: AlphaMode };

export type DeviceMaterial = Pick<Mesh, 'material' | 'isLit' | 'maps' | 'alphaMode' | 'doubleSided'>;

/** A multiple of any device's uniform offset alignment. */
const MATERIAL_BYTES = Math.ceil((MaterialStruct.floats * 4) / 256) * 256;
/** Stands in for a map that a material lacks. */
const WHITE: ModelImage = { name: 'white', width: 1, height: 1, pixels: Uint8Array.of(255, 255, 255, 255) };
/** The opacity above which a blended surface casts a shadow. */
const SHADOW_CUTOFF = 0.5;

function alphaUniformsOf({ alphaMode, alphaCutoff }: DrawnMaterial): number[] {
  return {
    opaque: [0, 0, 1],
    mask: [alphaCutoff, alphaCutoff, 1],
    blend: [1, SHADOW_CUTOFF, 1],
    mixed: [OPAQUE_ALPHA, SHADOW_CUTOFF, 0],
  }[alphaMode];
}

function writeUniforms(values: Float32Array, material: DrawnMaterial): void {
  const { at } = MaterialStruct;
  const { metallic, roughness, normalMap, normalScale, occlusionStrength } = material;
  values.set(material.baseColor, at.baseColor);
  if (!material.unlit) values.set(material.emissive, at.emissive);
  if (material.specular) values.set([...material.specular, 1], at.specular);
  values.set([metallic, roughness, normalMap ? normalScale : 0, occlusionStrength], at.surface);
  values.set(alphaUniformsOf(material), at.alpha);
  MAPS.forEach((name, index) => {
    const { transform: [a, b, c, d, e, f] = IDENTITY_UV_TRANSFORM, uvSet = 0 } = material[name] ?? {};
    values.set([a, b, c, uvSet, d, e, f], at.transforms + index * 8);
  });
}

function isSrgb({ specular }: DrawnMaterial, map: (typeof MAPS)[number]): boolean {
  return map === 'metallicRoughnessMap'
    ? specular !== undefined
    : map === 'baseColorMap' || map === 'emissiveMap';
}

function createSampler({ mipmapFilter, ...filters }: ModelSampler) {
  if (mipmapFilter !== 'none') return device.createSampler({ label: 'material', ...filters, mipmapFilter });
  // Above 0, so that minification is still told from magnification.
  return device.createSampler({ label: 'material', ...filters, mipmapFilter: 'nearest', lodMaxClamp: 0.25 });
}

/** Returns a function that uploads a material, by index, when it is first asked for. */
export function materialUploader(
  model: Pick<Model, 'name' | 'images'> & { readonly materials: readonly DrawnMaterial[] },
  layout: BindGroupLayoutHandle,
  owned: Owned,
): (index: number) => DeviceMaterial {
  const [linearTexture, srgbTexture] = (['rgba8unorm', 'rgba8unorm-srgb'] as const).map((format) =>
    memoize(({ name, width, height, pixels, mips }: ModelImage) =>
      owned.keep(
        device.createTexture({
          label: `${model.name}: ${name}`,
          size: [width, height],
          format,
          usage: TextureUsage.TEXTURE_BINDING,
          mipLevelCount: mips ? 1 + mips.length : 'full',
          contents: mips ? [pixels, ...mips] : pixels,
        }),
      ),
    ),
  );
  const samplerFor = memoize((json: string) => owned.keep(createSampler(JSON.parse(json))));
  const values = new Float32Array((Math.max(model.materials.length, 1) * MATERIAL_BYTES) / 4);
  model.materials.forEach((material, index) => {
    writeUniforms(values.subarray((index * MATERIAL_BYTES) / 4), material);
  });
  const buffer = owned.keep(
    device.createBuffer({ label: `${model.name}: materials`, usage: BufferUsage.UNIFORM, contents: values }),
  );

  return memoize((index: number) => {
    const material = model.materials[index];
    const { alphaMode, doubleSided, unlit } = material;
    const mapEntries = MAPS.flatMap((name, position) => {
      const map = material[name];
      const textureOf = map && isSrgb(material, name) ? srgbTexture : linearTexture;
      return [
        { binding: 1 + position * 2, texture: textureOf(map ? model.images[map.image] : WHITE) },
        { binding: 2 + position * 2, sampler: samplerFor(JSON.stringify(map?.sampler ?? DEFAULT_SAMPLER)) },
      ];
    });
    const uniforms = { binding: 0, buffer, offset: index * MATERIAL_BYTES, size: MaterialStruct.floats * 4 };
    const group = device.createBindGroup({
      label: `${model.name}: ${material.name}`,
      layout,
      entries: [uniforms, ...mapEntries],
    });
    const hasDetail = !unlit && MAPS.some((name) => name !== 'baseColorMap' && material[name]);
    const maps = hasDetail ? 'all' : material.baseColorMap ? 'base' : 'none';
    return { material: owned.keep(group), isLit: !unlit, maps, alphaMode, doubleSided };
  });
}
