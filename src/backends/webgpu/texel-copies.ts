// The RHI packs texels tightly, and WebGPU wants each row of a buffer to start at a multiple of 256 bytes.
import { mipSize, type RegionFields, textureFormats } from '../../rhi/driver/index.js';
import type { Texture } from './objects.js';

const ROW_ALIGNMENT = 256;

/** Part of one level of a texture. */
export class Region {
  readonly textureInfo: { texture: GPUTexture; mipLevel: number; origin: number[] };
  readonly size: number[];
  readonly texelBytes: number;

  constructor(texture: GPUTexture, mipLevel: number, origin: number[], size: number[], texelBytes: number) {
    this.textureInfo = { texture, mipLevel, origin };
    this.size = size;
    this.texelBytes = texelBytes;
  }

  static of({ object, description }: Texture, [, mipLevel, x, y, layer, ...size]: RegionFields): Region {
    return new Region(object, mipLevel, [x, y, layer], size, textureFormats[description.format].bytes);
  }

  get rowBytes(): number {
    return this.size[0] * this.texelBytes;
  }

  get paddedRowBytes(): number {
    return Math.ceil(this.rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  }

  get rows(): number {
    return this.size[1] * this.size[2];
  }

  /** The same layers, whole. */
  get wholeLayers(): Region {
    const { texture, mipLevel, origin } = this.textureInfo;
    const [width, height] = [texture.width, texture.height].map((side) => mipSize(side, mipLevel));
    return new Region(texture, mipLevel, [0, 0, origin[2]], [width, height, this.size[2]], this.texelBytes);
  }

  paddedIn(buffer: GPUBuffer, offset = 0): GPUTexelCopyBufferInfo {
    return { buffer, offset, bytesPerRow: this.paddedRowBytes, rowsPerImage: this.size[1] };
  }

  /** Calls `copy` once if the packed rows happen to be aligned, and otherwise for each row. */
  copyPacked(
    buffer: GPUBuffer,
    offset: number,
    copy: (texels: GPUTexelCopyTextureInfo, bytes: GPUTexelCopyBufferInfo, size: number[]) => void,
  ): void {
    const { textureInfo, size, rowBytes } = this;
    if (rowBytes === this.paddedRowBytes) {
      copy(textureInfo, this.paddedIn(buffer, offset), size);
      return;
    }
    const [x, y, layer] = textureInfo.origin;
    for (let row = 0; row < this.rows; row++) {
      const origin = [x, y + (row % size[1]), layer + Math.floor(row / size[1])];
      copy({ ...textureInfo, origin }, { buffer, offset: offset + row * rowBytes }, [size[0], 1, 1]);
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
