// Exporters often mark a material BLEND although all or most of it is opaque. Blending writes no depth, so
// such a mesh would show its far side through its near side. This finds how much of it really blends.
import {
  compressedOf,
  deferredOf,
  type Model,
  type ModelImage,
  type ModelPrimitive,
  memoize,
} from '../../model/index.js';
import type { AlphaMode } from '../render/proxies.js';

/** The alpha from which a blended surface is opaque. It takes in 254 of 255, which lossy textures make of 255. */
export const OPAQUE_ALPHA = 0.995;

type Range = readonly [low: number, high: number];

const ONE: Range = [1, 1];

function alphaRangeOf(arrays: readonly (Uint8Array | Float32Array)[], full: number): Range {
  let low = Infinity;
  let high = -Infinity;
  for (const rgba of arrays) {
    for (let at = 3; at < rgba.length; at += 4) {
      if (rgba[at] < low) low = rgba[at];
      if (rgba[at] > high) high = rgba[at];
    }
  }
  return [low / full, high / full];
}

function imageAlphaRange(image: ModelImage): Range {
  const deferred = deferredOf(image);
  if (deferred) return deferred.isOpaque ? ONE : [0, 1];
  // Reading the pixels of a compressed image decodes it.
  if (compressedOf(image)?.hasAlpha === false) return ONE;
  return alphaRangeOf([image.pixels, ...(image.mips ?? [])], 255);
}

/** Returns a function that says how to draw a primitive of the model, with its own material or with a variant's. */
export function alphaModeFinder({
  materials,
  images,
}: Model): (primitive: ModelPrimitive, material?: number) => AlphaMode {
  const imageRange = memoize(imageAlphaRange);
  const colorRange = memoize((colors: Float32Array) => alphaRangeOf([colors], 1));
  return ({ material: own, colors, targets }, material = own) => {
    const { alphaMode, baseColor, baseColorMap } = materials[material];
    if (alphaMode !== 'blend') return alphaMode;
    // A morph can take the alpha anywhere.
    if (targets.some((target) => target.colors?.some((offset, at) => at % 4 === 3 && offset !== 0)))
      return 'mixed';
    const texels = baseColorMap ? imageRange(images[baseColorMap.image]) : ONE;
    const vertices = colors ? colorRange(colors) : ONE;
    const [low, high] = [0, 1].map((end) => baseColor[3] * texels[end] * vertices[end]);
    if (low >= OPAQUE_ALPHA) return 'opaque';
    return high >= OPAQUE_ALPHA ? 'mixed' : 'blend';
  };
}
