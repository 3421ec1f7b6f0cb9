// The RHI's texture regions, as the structs of Vulkan's copies and blits.
import {
  blockBytes,
  type Choice,
  choices,
  describe,
  mipSize,
  type TextureDescription,
  textureFormats,
} from '../../../rhi/driver/index.js';
import type { Pointer } from '../api/scratch.js';
import { aspectMaskOf } from '../formats.js';
import { objectOf } from '../shared-words.js';

export function layersOf(
  texture: number,
  mipLevel: number,
  baseArrayLayer: number,
  layerCount: number,
  aspect?: Choice<'aspect'>,
) {
  return {
    aspectMask: aspectMaskOf(describe(texture, 'texture').format, aspect),
    mipLevel,
    baseArrayLayer,
    layerCount,
  };
}

export class Region {
  readonly image: Pointer;
  readonly subresource: ReturnType<typeof layersOf>;
  readonly offset: { x: number; y: number; z: number };
  /** Vulkan wants it to stop at the level's edge, even within a block. */
  readonly extent: { width: number; height: number; depth: number };
  /** Tightly packed: the bytes in a row of blocks, the rows in one layer, and all the bytes. */
  readonly rowBytes: number;
  readonly rows: number;
  readonly bytes: number;
  private readonly texture: TextureDescription;
  private readonly blockBytes: number;

  /** Takes a command's fields, which begin with `RegionFields`. */
  constructor([handle, mipLevel, x, y, layer, width, height, layers, aspectIndex]: readonly number[]) {
    const texture = describe(handle, 'texture');
    const { blockWidth, blockHeight } = textureFormats[texture.format];
    const aspect = choices.aspect[aspectIndex];
    const is3d = texture.dimension === '3d';
    this.texture = texture;
    this.image = objectOf(handle);
    this.subresource = layersOf(handle, mipLevel, is3d ? 0 : layer, is3d ? 1 : layers, aspect);
    this.offset = { x, y, z: is3d ? layer : 0 };
    this.extent = {
      width: Math.min(width, mipSize(texture.width, mipLevel) - x),
      height: Math.min(height, mipSize(texture.height, mipLevel) - y),
      depth: is3d ? layers : 1,
    };
    this.blockBytes = blockBytes(texture.format, aspect);
    this.rowBytes = (width / blockWidth) * this.blockBytes;
    this.rows = height / blockHeight;
    this.bytes = this.rowBytes * this.rows * layers;
  }

  /** A copy between the region and the texels at `bufferOffset`. */
  bufferCopy(bufferOffset: number, bytesPerRow = this.rowBytes, rowsPerImage = this.rows) {
    const { blockWidth, blockHeight } = textureFormats[this.texture.format];
    return {
      bufferOffset,
      bufferRowLength: (bytesPerRow / this.blockBytes) * blockWidth,
      bufferImageHeight: rowsPerImage * blockHeight,
      imageSubresource: this.subresource,
      imageOffset: this.offset,
      imageExtent: this.extent,
    };
  }

  /** Whether one extent describes both, as `vkCmdCopyImage` needs. */
  isShapedLike({ extent, texture }: Region): boolean {
    return (
      extent.width === this.extent.width &&
      extent.height === this.extent.height &&
      texture.dimension === this.texture.dimension
    );
  }
}

/** The corners of a whole level, as a blit takes them. */
export function cornersOf(
  { width, height, depth = 1 }: { width: number; height: number; depth?: number },
  mipLevel = 0,
) {
  return [{}, { x: mipSize(width, mipLevel), y: mipSize(height, mipLevel), z: mipSize(depth, mipLevel) }];
}
