// Makes mip levels on the CPU, as a device's blits would: each from the one before, sRGB colours in linear light, and
// with alpha as a channel like any other. Lavapipe's own blits round halves up, so that each level of a linear image is
// half a step brighter than the last, and a distant normal map leans by a degree or two.

export interface Level {
  readonly width: number;
  readonly height: number;
  /** RGBA, or RGB for an opaque image. */
  readonly pixels: Uint8Array;
}

export const sideAt = (side: number, level: number): number => Math.max(side >> level, 1);

export const levelCountOf = (width: number, height: number): number => 32 - Math.clz32(width | height);

/** How the bytes of a colour space are averaged. */
interface Transfer {
  /** From a byte to a whole number that is in proportion to its light. */
  readonly decode: Uint16Array;
  /** From the sum of four of those, plus 0 or 1 to break a tie, to the byte of their mean. */
  readonly encode: Uint8Array;
}

function createTransfer(full: number, toLight: (value: number) => number): Transfer {
  const decode = Uint16Array.from({ length: 256 }, (_, byte) => Math.round(full * toLight(byte / 255)));
  const encode = new Uint8Array(4 * full + 2);
  for (let byte = 1; byte < 256; byte++) {
    const [from, to] = [byte - 0.5, byte + 0.5].map((value) => Math.round(4 * full * toLight(value / 255)));
    encode.fill(byte, from + 1, to + 1);
  }
  return { decode, encode };
}

const srgbToLight = (value: number): number =>
  value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;

const transfers: Transfer[] = [];

function transferOf(isSrgb: boolean): Transfer {
  transfers[+isSrgb] ??= isSrgb
    ? createTransfer(2 ** 14, srgbToLight)
    : createTransfer(255, (value) => value);
  return transfers[+isSrgb];
}

const OPAQUE = 0xff << 24;

/** One row from two. Ties go up and down in turn, starting with `tie`. */
function halveRow(
  from: Uint8Array,
  top: number,
  bottom: number,
  channels: number,
  to: Int32Array,
  start: number,
  end: number,
  tie: number,
  { decode, encode }: Transfer,
): void {
  for (let out = start, a = top, c = bottom; out < end; out++, tie ^= 1) {
    const b = a + channels;
    const d = c + channels;
    const red = decode[from[a]] + decode[from[b]] + decode[from[c]] + decode[from[d]];
    const green = decode[from[a + 1]] + decode[from[b + 1]] + decode[from[c + 1]] + decode[from[d + 1]];
    const blue = decode[from[a + 2]] + decode[from[b + 2]] + decode[from[c + 2]] + decode[from[d + 2]];
    const alpha =
      channels === 3
        ? OPAQUE
        : ((from[a + 3] + from[b + 3] + from[c + 3] + from[d + 3] + 1 + tie) >> 2) << 24;
    to[out] = encode[red + tie] | (encode[green + tie] << 8) | (encode[blue + tie] << 16) | alpha;
    a = b + channels;
    c = d + channels;
  }
}

/** The same where a side is odd: each texel is a bilinear sample at its middle. */
function resampleRow(
  { pixels: from, width, height }: Level,
  channels: number,
  to: Int32Array,
  columns: number,
  row: number,
  { decode, encode }: Transfer,
): void {
  const y = ((row + 0.5) * height) / sideAt(height, 1) - 0.5;
  const down = y - Math.floor(y);
  const top = Math.floor(y) * width * channels;
  const below = height > 1 ? width * channels : 0;
  const beside = width > 1 ? channels : 0;
  for (let column = 0; column < columns; column++) {
    const x = ((column + 0.5) * width) / columns - 0.5;
    const right = x - Math.floor(x);
    const tie = (column ^ row) & 1;
    let texel = channels === 3 ? OPAQUE : 0;
    for (let channel = 0, at = top + Math.floor(x) * channels; channel < channels; channel++, at++) {
      const isColor = channel < 3;
      const a = isColor ? decode[from[at]] : from[at];
      const b = isColor ? decode[from[at + beside]] : from[at + beside];
      const c = isColor ? decode[from[at + below]] : from[at + below];
      const d = isColor ? decode[from[at + below + beside]] : from[at + below + beside];
      const mean = (a + (b - a) * right) * (1 - down) + (c + (d - c) * right) * down;
      const sum = ((4 * mean + 0.5) | 0) + tie;
      texel |= (isColor ? encode[sum] : (sum + 1) >> 2) << (8 * channel);
    }
    to[row * columns + column] = texel;
  }
}

/** No texel is written before those that it replaces were read, so `to` may be the level's own memory if it is 4 wide. */
function halve(level: Level, transfer: Transfer, to: Int32Array): void {
  const { width, height, pixels } = level;
  const channels = pixels.length / (width * height);
  const [columns, rows, stride] = [sideAt(width, 1), sideAt(height, 1), width * channels];
  for (let row = 0; row < rows; row++) {
    const top = 2 * row * stride;
    if ((width | height) & 1) resampleRow(level, channels, to, columns, row, transfer);
    else
      halveRow(
        pixels,
        top,
        top + stride,
        channels,
        to,
        row * columns,
        (row + 1) * columns,
        row & 1,
        transfer,
      );
  }
}

function toRgba({ width, height, pixels }: Level): Uint8Array {
  if (pixels.length === 4 * width * height) return pixels;
  const texels = new Int32Array(width * height);
  for (let out = 0, at = 0; out < texels.length; out++, at += 3)
    texels[out] = pixels[at] | (pixels[at + 1] << 8) | (pixels[at + 2] << 16) | OPAQUE;
  return new Uint8Array(texels.buffer);
}

export interface MipRange {
  /** Default: 0. */
  readonly first?: number;
  /** The level after the last. Default: all. */
  readonly end?: number;
  /** Lets the levels before `first` be written over the image's pixels, which spares their memory. */
  readonly mayOverwrite?: boolean;
}

/** Levels of an image, as RGBA. Each has the same bytes whichever of them are asked for. */
export function makeMips(image: Level, isSrgb: boolean, range: MipRange = {}): Uint8Array[] {
  const { first = 0, end = levelCountOf(image.width, image.height), mayOverwrite = false } = range;
  const levels = first === 0 ? [toRgba(image)] : [];
  for (let index = 1, level = image; index < end; index++) {
    const [width, height] = [sideAt(level.width, 1), sideAt(level.height, 1)];
    const { buffer, byteOffset } = level.pixels;
    const isInPlace = index < first && (mayOverwrite || index > 1) && width > 1 && byteOffset % 4 === 0;
    const to = isInPlace
      ? new Int32Array(buffer, byteOffset, width * height)
      : new Int32Array(width * height);
    halve(level, transferOf(isSrgb), to);
    level = { width, height, pixels: new Uint8Array(to.buffer, to.byteOffset, to.byteLength) };
    if (index >= first) levels.push(level.pixels);
  }
  return levels;
}
