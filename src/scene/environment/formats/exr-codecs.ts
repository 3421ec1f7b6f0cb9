// OpenEXR's compression methods. scripts/build-environment.js puts the library's code into this module.
//
// The library's own reader would hold the whole image as floats, and takes neither tiles, parts, layers nor a data
// window away from the origin. So only its codecs are used, by path, and its version is pinned.
import { decompressB44 } from 'hdrify/dist/exr/decompressB44.js';
import { decompressDwa } from 'hdrify/dist/exr/decompressDwa.js';
import { decompressPiz } from 'hdrify/dist/exr/decompressPiz.js';
import { decompressPxr24 } from 'hdrify/dist/exr/decompressPxr24.js';
import { decompressRleBlock } from 'hdrify/dist/exr/decompressRle.js';
import { decompressZip } from 'hdrify/dist/exr/decompressZip.js';
import { getHalfToFloatLut } from 'hdrify/dist/exr/halfFloat.js';
import type { ExrChannel } from './exr-header.js';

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

/** By the number in the header. */
export const CODECS: readonly Codec[] = [
  { name: 'no', lines: 1, decompress: ({ data }) => data },
  { name: 'RLE', lines: 1, decompress: ({ data, size }) => decompressRleBlock(data, size) },
  { name: 'ZIPS', lines: 1, decompress: ({ data }) => decompressZip(data) },
  { name: 'ZIP', lines: 16, decompress: ({ data }) => decompressZip(data) },
  { name: 'PIZ', lines: 32, decompress: byChannels(decompressPiz) },
  { name: 'PXR24', lines: 16, decompress: byChannels(decompressPxr24) },
  { name: 'B44', lines: 32, decompress: byChannels(decompressB44) },
  { name: 'B44A', lines: 32, decompress: byChannels(decompressB44) },
  { name: 'DWAA', lines: 32, decompress: byChannels(decompressDwa) },
  { name: 'DWAB', lines: 256, decompress: byChannels(decompressDwa) },
];

/** The value of each half float, by its bits. */
export const halfFloats = (): Float32Array => getHalfToFloatLut();
