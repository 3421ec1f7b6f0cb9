// Which images the materials of a model sample, and how.
import {
  deferredOf,
  IDENTITY_UV_TRANSFORM,
  type Model,
  type ModelImage,
  type ModelPrimitive,
  memoize,
  type PropertyChannel,
  type TextureMap,
} from '../../model/index.js';
import { variantNumberOf } from '../../scene/game/variants.js';
import { mapsOf } from '../../scene/materials/from-model.js';
import type { MapName } from '../../scene/materials/maps.js';
import type { Mapping } from './footprints.js';

/** What of a model is shown. */
export interface Showing {
  /** By name or index. Default: the primitives' own materials. */
  readonly variant?: string | number | null | undefined;
  /** `base-color` needs no other map. Default: `lit`. */
  readonly view?: 'lit' | 'base-color' | undefined;
}

/** One map of one material. */
export interface MapUse {
  readonly image: ModelImage;
  readonly isSrgb: boolean;
  readonly map: TextureMap;
  /** Maps that lie alike have the same object. */
  readonly mapping: Mapping;
}

/** The least size that each axis of an animated scale has. */
function leastScaleOf(rest: readonly number[], channels: readonly PropertyChannel[]): number[] {
  // A spline may pass anywhere between its keys.
  if (channels.some(({ interpolation }) => interpolation === 'cubic')) return [0, 0];
  return rest.map((scale, axis) => {
    let least = Math.abs(scale);
    for (const { values } of channels)
      for (let at = axis; at < values.length; at += 2) least = Math.min(least, values[at] * Math.sign(scale));
    return Math.max(least, 0);
  });
}

/** For a map that clips move, one that stretches no more than it ever does. */
function matrixOf(map: TextureMap, image: ModelImage, channelsOf: (part: string) => PropertyChannel[]) {
  const longer = Math.max(image.width, image.height);
  const [across, down] = [image.width / longer, image.height / longer];
  const [scales, turns] = [channelsOf('scale'), channelsOf('rotation')];
  if (scales.length + turns.length > 0) {
    const [u, v] = leastScaleOf(map.transformParts?.scale ?? [0, 0], scales);
    return [u * Math.min(across, down), 0, 0, v * Math.min(across, down)] as const;
  }
  const [a, b, , d, e] = map.transform ?? IDENTITY_UV_TRANSFORM;
  return [a * across, b * across, d * down, e * down] as const;
}

/** Returns a function that gives the maps with deferred images that a primitive is drawn with. */
export function mapUseFinder(
  model: Model,
  { variant = null, view }: Showing,
): (primitive: ModelPrimitive) => readonly MapUse[] {
  const number = variantNumberOf(model, variant);
  const channelsOf = memoize((_key: string): PropertyChannel[] => []);
  for (const channel of model.clips.flatMap(({ properties = [] }) => properties))
    if (channel.target === 'materials') channelsOf(`${channel.index} ${channel.property}`).push(channel);
  const mappingFor = memoize((json: string): Mapping => JSON.parse(json));

  const usesOf = memoize((index: number): MapUse[] => {
    const material = model.materials[index];
    const isGlass = Boolean(material.transmission) || channelsOf(`${index} transmission`).length > 0;
    const shapesShadow = (name: MapName, image: ModelImage): boolean =>
      isGlass || (name === 'baseColorMap' && material.alphaMode !== 'opaque' && !deferredOf(image)?.isOpaque);
    return mapsOf(material).flatMap(({ name, map, isSrgb }) => {
      const image = model.images[map.image];
      if (!deferredOf(image) || (view === 'base-color' && name !== 'baseColorMap')) return [];
      const mapping: Mapping = {
        uvSet: map.uvSet,
        matrix: matrixOf(map, image, (part) => channelsOf(`${index} ${name}.${part}`)),
        castsShadows: view !== 'base-color' && shapesShadow(name, image),
        isDoubleSided: material.doubleSided,
      };
      return [{ image, isSrgb, map, mapping: mappingFor(JSON.stringify(mapping)) }];
    });
  });
  return ({ material, variantMaterials }) => usesOf(variantMaterials?.[number - 1] ?? material);
}
