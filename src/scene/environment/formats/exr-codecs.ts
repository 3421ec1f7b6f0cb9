// OpenEXR's compression methods. scripts/build-environment.js puts the library's code into this module.
//
// The library's own reader would hold the whole image as floats, and takes neither tiles, parts, layers nor a data
// window away from the origin. So only its codecs are used, by path, and its version is pinned.
import { decompressB44 } from 'hdrify/dist/exr/decompressB44.js';
import { decompressDwa } from 'hdrify/dist/exr/decompressDwa.js';
import { decompressPiz } from 'hdrify/dist/exr/decompressPiz.js';
import { decompressRleBlock } from 'hdrify/dist/exr/decompressRle.js';
import { decompressZip } from 'hdrify/dist/exr/decompressZip.js';
import { getHalfToFloatLut } from 'hdrify/dist/exr/halfFloat.js';
import { type ExrChannel, PixelType } from './exr-header.js';
import { limitInflation, unzlibSync } from './inflate.js';

/** A rectangle of pixels. Decompressed, it has `size` bytes: line after line, and in a line channel after channel. */
export interface Block {
  readonly data: Uint8Array;
  readonly width: number;
  readonly height: number;
  readonly channels: ExrChannel[];
  readonly size: number;
}

export interface Codec {
  readonly name: string;
  /** The height of a block, in a file that has no tiles. */
  readonly lines: number;
  decompress(block: Block): Uint8Array;
}

const byChannels =
  (decompress: typeof decompressDwa): Codec['decompress'] =>
  ({ data, width, channels, height }) =>
    decompress(data, width, channels, data.length, height);

const zip: Codec['decompress'] = ({ data, size }) => {
  limitInflation(size);
  return decompressZip(data);
};

/**
 * A channel's line is a plane for each byte of the differences between its samples, highest first, and a float has lost
 * its last byte. The library's version fails on an odd count of half floats.
 */
const pxr24: Codec['decompress'] = ({ data, width, height, channels, size }) => {
  limitInflation(size);
  const planes = unzlibSync(data);
  const result = new DataView(new ArrayBuffer(size));
  let [from, to] = [0, 0];
  for (let line = 0; line < height; line++) {
    for (const { pixelType } of channels) {
      const isHalf = pixelType === PixelType.half;
      const count = isHalf ? 2 : pixelType === PixelType.float ? 3 : 4;
      for (let x = 0, sample = 0; x < width; x++, to += isHalf ? 2 : 4) {
        for (let plane = 0; plane < count; plane++)
          sample = (sample + (planes[from + plane * width + x] << (24 - 8 * plane))) | 0;
        if (isHalf) result.setUint16(to, sample >>> 16, true);
        else result.setInt32(to, sample, true);
      }
      from += count * width;
    }
  }
  if (from !== planes.length) throw new Error('a block has the wrong size');
  return new Uint8Array(result.buffer);
};

/** A DWA block starts with its version and the sizes of its streams, in 64 bits each, and the library trusts them. */
const DWA_FIELDS = 10;

const dwa: Codec['decompress'] = (block) => {
  const { data, width, height, size } = block;
  // Streams hold whole squares of 8 pixels, and run-length coding may lengthen one.
  const limit = 2 * (size / (width * height)) * (width + 7) * (height + 7) + 1024;
  const header = new DataView(data.buffer, data.byteOffset, data.length);
  for (let field = 1; field < DWA_FIELDS; field++)
    if (header.getBigUint64(8 * field, true) > limit) throw new Error('a block holds more than its pixels');
  limitInflation(limit);
  return byChannels(decompressDwa)(block);
};

/** By the number in the header. */
export const CODECS: readonly Codec[] = [
  { name: 'no', lines: 1, decompress: ({ data }) => data },
  { name: 'RLE', lines: 1, decompress: ({ data, size }) => decompressRleBlock(data, size) },
  { name: 'ZIPS', lines: 1, decompress: zip },
  { name: 'ZIP', lines: 16, decompress: zip },
  { name: 'PIZ', lines: 32, decompress: byChannels(decompressPiz) },
  { name: 'PXR24', lines: 16, decompress: pxr24 },
  { name: 'B44', lines: 32, decompress: byChannels(decompressB44) },
  { name: 'B44A', lines: 32, decompress: byChannels(decompressB44) },
  { name: 'DWAA', lines: 32, decompress: dwa },
  { name: 'DWAB', lines: 256, decompress: dwa },
];

/** The value of each half float, by its bits. */
export const halfFloats = (): Float32Array => getHalfToFloatLut();
