// GIF89a. An opaque frame holds only the pixels that changed, so what stands still cannot flicker and takes no room.
// GIF has no way to make a pixel transparent again but to clear a frame's box, so a transparent frame holds all its own.
import type { Picture } from '../../scene/index.js';
import { Dither } from './dither.js';
import type { Encoder, EncoderOptions } from './encoder.js';
import { imageData } from './lzw.js';
import { OutputFile } from './output-file.js';
import { type Histogram, MAX_COLORS, Palette } from './palette.js';

const TRANSPARENT = MAX_COLORS;
/** In place of a colour, for a pixel that is less than half covered. */
const CLEAR = -1;
const MAX_SAMPLES = 1 << 16;
const BLOCK = { extension: 0x21, image: 0x2c, trailer: 0x3b, graphicControl: 0xf9, application: 0xff };
const DISPOSAL = { keep: 1 << 2, clear: 2 << 2 };
const HAS_TRANSPARENCY = 1;
const TABLE_OF_256 = 0x87;
const EIGHT_BITS_A_CHANNEL = 0x70;

const words = (...values: number[]) => values.flatMap((value) => [value & 255, value >> 8]);
const LOOP_FOREVER = [
  BLOCK.extension,
  BLOCK.application,
  11,
  ...Buffer.from('NETSCAPE2.0'),
  3,
  1,
  ...words(0),
  0,
];

function readColors(pixels: Uint8Array, isTransparent: boolean, colors: Int32Array): void {
  for (let pixel = 0, at = 0; pixel < colors.length; pixel++, at += 4) {
    const isClear = isTransparent && pixels[at + 3] < 128;
    colors[pixel] = isClear ? CLEAR : pixels[at] | (pixels[at + 1] << 8) | (pixels[at + 2] << 16);
  }
}

/** Takes one pixel from each run, at an uneven place, so that no column or pattern is always missed. */
function histogramOf(colors: Int32Array): Histogram {
  const histogram = new Map<number, number>();
  let covered = 0;
  for (let at = 0; at < colors.length; at++) if (colors[at] !== CLEAR) covered++;
  const run = Math.ceil(covered / MAX_SAMPLES);
  for (let start = 0; covered > 0 && start + run <= colors.length; start += run) {
    const color = colors[start + ((Math.imul(start, 0x9e3779b1) >>> 16) % run)];
    if (color !== CLEAR) histogram.set(color, (histogram.get(color) ?? 0) + 1);
  }
  return histogram;
}

/** The box around the pixels that differ. A frame cannot be empty, so with none it is the first pixel. */
function changedBox(colors: Int32Array, before: Int32Array, width: number) {
  let [left, right, top, bottom] = [width, 0, -1, 0];
  for (let y = 0, at = 0; at < colors.length; y++) {
    for (let x = 0; x < width; x++, at++) {
      if (colors[at] === before[at]) continue;
      if (x < left) left = x;
      if (x > right) right = x;
      if (top < 0) top = y;
      bottom = y;
    }
  }
  return top < 0
    ? { left: 0, top: 0, width: 1, height: 1 }
    : { left, top, width: right - left + 1, height: bottom - top + 1 };
}

function colorTable({ colors }: Palette): Buffer {
  const table = Buffer.alloc(3 * 256);
  for (const [index, color] of colors.entries()) table.writeUIntLE(color, 3 * index, 3);
  return table;
}

export async function openGif(path: string, options: EncoderOptions): Promise<Encoder> {
  const { width, height, frames, isTransparent, delayOf } = options;
  const file = await OutputFile.open(path);
  const palette = new Palette();
  const dither = new Dither(palette);
  let colors = new Int32Array(width * height);
  /** The colours that the canvas was drawn from, as the next frame finds it. */
  let canvas = new Int32Array(width * height).fill(CLEAR);
  let globalTable: Buffer;

  function indicesOf(box: ReturnType<typeof changedBox>): Uint8Array {
    const indices = new Uint8Array(box.width * box.height);
    for (let y = box.top, to = 0; to < indices.length; y++) {
      for (let x = box.left, at = y * width + x; x < box.left + box.width; x++, at++) {
        indices[to++] = colors[at] === canvas[at] ? TRANSPARENT : dither.indexAt(colors[at], x, y);
      }
    }
    return indices;
  }

  function encode({ pixels }: Picture, frame: number): Buffer {
    readColors(pixels, isTransparent, colors);
    if (palette.adapt(histogramOf(colors))) dither.reset();
    const table = colorTable(palette);
    const parts: (number[] | Uint8Array)[] = [];
    if (frame === 0) {
      globalTable = table;
      const screen = [...words(width, height), TABLE_OF_256 | EIGHT_BITS_A_CHANNEL, TRANSPARENT, 0];
      parts.push(Buffer.from('GIF89a'), screen, table, frames > 1 ? LOOP_FOREVER : []);
    }
    const box = frame === 0 ? { left: 0, top: 0, width, height } : changedBox(colors, canvas, width);
    const control =
      (isTransparent ? DISPOSAL.clear : DISPOSAL.keep) | (isTransparent || frame > 0 ? HAS_TRANSPARENCY : 0);
    parts.push(
      [BLOCK.extension, BLOCK.graphicControl, 4, control, ...words(delayOf(frame)), TRANSPARENT, 0],
      [BLOCK.image, ...words(box.left, box.top, box.width, box.height)],
      table.equals(globalTable) ? [0] : [TABLE_OF_256, ...table],
      imageData(indicesOf(box)),
      frame === frames - 1 ? [BLOCK.trailer] : [],
    );
    if (!isTransparent) [canvas, colors] = [colors, canvas];
    return Buffer.concat(parts.map((part) => (Array.isArray(part) ? Uint8Array.from(part) : part)));
  }

  return {
    add: (picture, frame) => file.append(encode(picture, frame)),
    finish: () => file.finish(),
    abort: () => file.abort(),
  };
}
