// The RHI allows any distance between rows of texels, and WebGPU wants each row of a buffer to start at a multiple of 256
// bytes.
import {
  type BufferTexelFields,
  blockBytes,
  type Choice,
  mipSize,
  type TextureFormat,
  textureFormats,
} from '../../rhi/driver/index.js';

const ROW_ALIGNMENT = 256;

/** Part of one level of a texture. Its rows are of blocks. */
export class Region {
  readonly textureInfo: { texture: GPUTexture; mipLevel: number; origin: number[]; aspect: Choice<'aspect'> };
  readonly size: number[];
  readonly format: TextureFormat;
  readonly blockBytes: number;

  constructor(
    texture: GPUTexture,
    mipLevel: number,
    origin: number[],
    size: number[],
    aspect: Choice<'aspect'> = 'all',
  ) {
    this.textureInfo = { texture, mipLevel, origin, aspect };
    this.size = size;
    this.format = texture.format as TextureFormat;
    this.blockBytes = blockBytes(this.format, aspect);
  }

  get rowBytes(): number {
    return (this.size[0] / textureFormats[this.format].blockWidth) * this.blockBytes;
  }

  get paddedRowBytes(): number {
    return Math.ceil(this.rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  }

  get rowsPerLayer(): number {
    return this.size[1] / textureFormats[this.format].blockHeight;
  }

  get rows(): number {
    return this.rowsPerLayer * this.size[2];
  }

  /** The same layers, whole. Not for compressed formats. */
  get wholeLayers(): Region {
    const { texture, mipLevel, origin, aspect } = this.textureInfo;
    const [width, height] = [texture.width, texture.height].map((side) => mipSize(side, mipLevel));
    return new Region(texture, mipLevel, [0, 0, origin[2]], [width, height, this.size[2]], aspect);
  }

  get isWholeLayers(): boolean {
    return this.wholeLayers.size.every((side, axis) => side === this.size[axis]);
  }

  paddedIn(buffer: GPUBuffer, offset = 0): GPUTexelCopyBufferInfo {
    return { buffer, offset, bytesPerRow: this.paddedRowBytes, rowsPerImage: this.rowsPerLayer };
  }

  /** Calls `copy` once if the buffer's rows are aligned, and otherwise for each row. */
  copyWithBuffer(
    buffer: GPUBuffer,
    [, offset, bytesPerRow, rowsPerImage]: BufferTexelFields,
    copy: (texels: GPUTexelCopyTextureInfo, bytes: GPUTexelCopyBufferInfo, size: number[]) => void,
  ): void {
    const { textureInfo, size, rowsPerLayer } = this;
    if (bytesPerRow % ROW_ALIGNMENT === 0) {
      copy(textureInfo, { buffer, offset, bytesPerRow, rowsPerImage }, size);
      return;
    }
    const { blockHeight } = textureFormats[this.format];
    const [x, y, z] = textureInfo.origin;
    for (let layer = 0; layer < size[2]; layer++) {
      for (let row = 0; row < rowsPerLayer; row++) {
        const texels = { ...textureInfo, origin: [x, y + row * blockHeight, z + layer] };
        copy(texels, { buffer, offset: offset + (layer * rowsPerImage + row) * bytesPerRow }, [
          size[0],
          blockHeight,
          1,
        ]);
      }
    }
  }
}

/** Copies `rows` rows of `rowBytes` between two layouts. */
export function copyRows(
  source: Uint8Array,
  sourceStride: number,
  target: Uint8Array,
  targetStride: number,
  { rows, rowBytes }: { readonly rows: number; readonly rowBytes: number },
): void {
  if (sourceStride === targetStride) {
    target.set(source.subarray(0, rows * rowBytes));
    return;
  }
  for (let row = 0; row < rows; row++)
    target.set(source.subarray(row * sourceStride, row * sourceStride + rowBytes), row * targetStride);
}
