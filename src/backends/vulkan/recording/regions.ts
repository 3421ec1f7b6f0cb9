// The RHI's texture regions, as the structs of Vulkan's copies and blits.
import { describe, mipSize, textureFormats } from '../../../rhi/driver/index.js';
import { mainAspect } from '../formats.js';

export function layersOf(texture: number, mipLevel: number, baseArrayLayer: number, layerCount: number) {
  return {
    aspectMask: mainAspect(describe(texture, 'texture').format),
    mipLevel,
    baseArrayLayer,
    layerCount,
  };
}

/** The bytes in a region. It takes a command's fields, which begin with `RegionFields`. */
export function bytesIn([texture, , , , , width, height, layers]: readonly number[]): number {
  return textureFormats[describe(texture, 'texture').format].bytes * width * height * layers;
}

/** A copy between the region and tightly packed texels at `bufferOffset`. */
export function bufferImageCopy(region: readonly number[], bufferOffset: number) {
  const [texture, mipLevel, x, y, layer, width, height, layers] = region;
  return {
    bufferOffset,
    imageSubresource: layersOf(texture, mipLevel, layer, layers),
    imageOffset: { x, y },
    imageExtent: { width, height, depth: 1 },
  };
}

/** The corners of a whole level, as a blit takes them. */
export function cornersOf({ width, height }: { width: number; height: number }, mipLevel = 0) {
  return [{}, { x: mipSize(width, mipLevel), y: mipSize(height, mipLevel), z: 1 }];
}
