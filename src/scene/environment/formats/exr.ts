// OpenEXR images, in scanlines or tiles. They are decoded one row of blocks at a time.
import { reasonOf } from '../../../gltf/faults.js';
import { checkLimit, checkSize, damaged, PanoramaFault } from '../faults.js';
import { blocksOf, type NextBlock } from './exr-blocks.js';
import { type Block, CODECS, type Codec, halfFloats } from './exr-codecs.js';
import { type ExrChannel, type ExrPart, PixelType, readParts } from './exr-header.js';
import { conversionFrom } from './primaries.js';
import type { PanoramaRows, RowSink } from './rows.js';

/** The most that one row of blocks may hold once it is decompressed. */
const MAX_BAND_BYTES = 256 * 2 ** 20;
const LARGEST_HALF = 65_504;

const bytesOf = ({ pixelType }: ExrChannel): number => (pixelType === PixelType.half ? 2 : 4);
const totalBytes = (channels: readonly ExrChannel[]): number =>
  channels.reduce((sum, channel) => sum + bytesOf(channel), 0);

const unsupported = (what: string, advice: string): PanoramaFault =>
  new PanoramaFault(`${what}, which is not supported. Save it ${advice}.`);

/** The channels that give red, green and blue. */
interface Layer {
  readonly part: ExrPart;
  readonly colors: readonly ExrChannel[];
  /** The lowest is taken. */
  readonly rank: number;
}

/** The layer with no name is the picture, and Blender calls it "Combined". Grey comes last. */
function layersOf(part: ExrPart): Layer[] {
  const named = new Map(part.channels.map((channel) => [channel.name.toUpperCase(), channel]));
  return [...named].flatMap(([name, channel]) => {
    if (name === 'Y') return { part, colors: [channel, channel, channel], rank: 3 };
    const [, layer, red] = /^(|.*\.)(R|RED)$/s.exec(name) ?? [];
    const [green, blue] = (red === 'R' ? ['G', 'B'] : ['GREEN', 'BLUE']).map((end) => named.get(layer + end));
    if (!red || !green || !blue) return [];
    return { part, colors: [channel, green, blue], rank: layer ? (layer.endsWith('COMBINED.') ? 1 : 2) : 0 };
  });
}

function codecOf({ channels, compression, isDeep, isCubeMap }: ExrPart): Codec {
  if (isDeep) throw unsupported('it is a deep image', 'as a flat one');
  if (isCubeMap) throw unsupported('it is a cube map', 'as an equirectangular panorama');
  if (channels.some(({ xSampling, ySampling }) => xSampling !== 1 || ySampling !== 1))
    throw unsupported('its chroma is subsampled', 'as RGB');
  const codec = CODECS[compression];
  if (!codec) {
    const name = compression === 10 || compression === 11 ? 'HTJ2K' : `method ${compression}`;
    throw unsupported(`it is compressed with ${name}`, 'with ZIP or PIZ');
  }
  // The library's PIZ takes every channel to be like the first, and knows no integers.
  const [{ pixelType }] = channels;
  const isUniform =
    pixelType !== PixelType.uint && channels.every((each) => bytesOf(each) === bytesOf(channels[0]));
  if (codec.name === 'PIZ' && !isUniform)
    throw unsupported('it has integers or mixed types under PIZ', 'with ZIP, or with colour alone');
  return codec;
}

function decompress(codec: Codec, block: Block): DataView {
  let bytes = block.data;
  try {
    // A block that compression would not shrink is stored as it is.
    if (bytes.length < block.size) bytes = codec.decompress(block);
  } catch (error) {
    throw damaged(`its ${codec.name} data cannot be decoded (${reasonOf(error)})`);
  }
  if (bytes.length !== block.size) throw damaged('a block of pixels has the wrong size');
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

class ExrRows implements PanoramaRows {
  readonly width: number;
  readonly height: number;
  private readonly nextBlock: NextBlock;
  private readonly layer: Layer;
  private readonly codec: Codec;
  private readonly blockWidth: number;
  private readonly blockHeight: number;
  /** An infinite half float is light that overflowed, so it was at least the largest one. */
  private readonly halves = halfFloats().map((value) => Math.min(value, LARGEST_HALF));

  constructor(layer: Layer, nextBlock: NextBlock) {
    const { dataWindow, displayWindow, tile, channels } = layer.part;
    this.nextBlock = nextBlock;
    this.layer = layer;
    this.codec = codecOf(layer.part);
    ({ width: this.width, height: this.height } = displayWindow);
    for (const { width, height } of [displayWindow, dataWindow]) checkSize(width, height);
    this.blockWidth = Math.min(tile?.width ?? Infinity, dataWindow.width);
    this.blockHeight = Math.min(tile?.height ?? this.codec.lines, dataWindow.height);
    checkSize(this.blockWidth, this.blockHeight);
    const lineBytes = dataWindow.width * Math.max(totalBytes(channels), 3 * Float32Array.BYTES_PER_ELEMENT);
    checkLimit('the size in bytes of one row of its blocks', this.blockHeight * lineBytes, MAX_BAND_BYTES);
  }

  decode(sink: RowSink): void {
    const { dataWindow: data, displayWindow: display, channels, tile, chromaticities } = this.layer.part;
    const convert = conversionFrom(chromaticities);
    const band = new Float32Array(3 * data.width * this.blockHeight);
    const row = new Float32Array(3 * display.width);
    const shift = data.left - display.left;
    const [first, end] = [Math.max(-shift, 0), Math.min(display.width - shift, data.width)];
    for (let top = 0; top < data.height; top += this.blockHeight) {
      const height = Math.min(this.blockHeight, data.height - top);
      for (let left = 0; left < data.width; left += this.blockWidth) {
        const width = Math.min(this.blockWidth, data.width - left);
        const size = width * height * totalBytes(channels);
        const place = tile ? [left / this.blockWidth, top / this.blockHeight, 0, 0] : [data.top + top];
        const block = { data: this.nextBlock(place), width, height, channels, size };
        this.copyColors(block, band.subarray(3 * left));
      }
      for (let line = 0; line < height && first < end; line++) {
        const y = data.top - display.top + top + line;
        if (y < 0 || y >= display.height) continue;
        row.set(
          band.subarray(3 * (line * data.width + first), 3 * (line * data.width + end)),
          3 * (first + shift),
        );
        convert?.(row);
        sink(y, row);
      }
    }
  }

  private copyColors(block: Block, band: Float32Array): void {
    const { halves, layer } = this;
    const { width, height, channels, size } = block;
    const view = decompress(this.codec, block);
    layer.colors.forEach((channel, color) => {
      const start = width * totalBytes(channels.slice(0, channels.indexOf(channel)));
      for (let line = 0; line < height; line++) {
        let from = start + (line * size) / height;
        let to = 3 * line * layer.part.dataWindow.width + color;
        const end = to + 3 * width;
        if (channel.pixelType === PixelType.half)
          for (; to < end; to += 3, from += 2) band[to] = halves[view.getUint16(from, true)];
        else if (channel.pixelType === PixelType.float)
          for (; to < end; to += 3, from += 4) band[to] = view.getFloat32(from, true);
        else for (; to < end; to += 3, from += 4) band[to] = view.getUint32(from, true);
      }
    });
  }
}

export function openExr(bytes: Uint8Array): PanoramaRows {
  const parts = readParts(bytes);
  const [layer] = parts.flatMap(layersOf).sort((a, b) => a.rank - b.rank);
  if (!layer) throw new PanoramaFault('it has no R, G and B channels, and no Y. Save it as RGB.');
  return new ExrRows(layer, blocksOf(bytes, parts, layer.part));
}
