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

/** Halves go to the even neighbour, which keeps the mean. */
const quarter = (sum: number): number => (sum + 1 + ((sum >> 2) & 1)) >> 2;

const srgbToLight = (byte: number): number =>
  byte <= 0.04045 * 255 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4;

/** White as a whole amount of light. Four times this fits 16 bits. */
const WHITE = 2 ** 14 - 1;
/** From an sRGB byte to its light, and from the sum of four lights to the byte of their mean. */
const LIGHT = new Int32Array(256);
const SRGB = new Uint8Array(4 * WHITE + 1);

function fillTables(): void {
  for (let byte = 0; byte < 256; byte++) {
    LIGHT[byte] = Math.round(WHITE * srgbToLight(byte));
    SRGB.fill(
      byte,
      Math.ceil(4 * WHITE * srgbToLight(Math.max(byte - 0.5, 0))),
      Math.ceil(4 * WHITE * srgbToLight(byte + 0.5)),
    );
  }
}

const OPAQUE = 0xff << 24;
const EVEN_BYTES = 0x00ff00ff;

function meanOfSrgb(a: number, b: number, c: number, d: number): number {
  const red = LIGHT[a & 255] + LIGHT[b & 255] + LIGHT[c & 255] + LIGHT[d & 255];
  const green = LIGHT[(a >> 8) & 255] + LIGHT[(b >> 8) & 255] + LIGHT[(c >> 8) & 255] + LIGHT[(d >> 8) & 255];
  const blue =
    LIGHT[(a >> 16) & 255] + LIGHT[(b >> 16) & 255] + LIGHT[(c >> 16) & 255] + LIGHT[(d >> 16) & 255];
  const alpha = (a >>> 24) + (b >>> 24) + (c >>> 24) + (d >>> 24);
  return SRGB[red] | (SRGB[green] << 8) | (SRGB[blue] << 16) | (quarter(alpha) << 24);
}

/** Averages two channels at a time, side by side in a word. */
function meanOfPairs(a: number, b: number, c: number, d: number): number {
  const sums = (a & EVEN_BYTES) + (b & EVEN_BYTES) + (c & EVEN_BYTES) + (d & EVEN_BYTES);
  return ((sums + 0x10001 + ((sums >> 2) & 0x10001)) >> 2) & EVEN_BYTES;
}

/** Makes one row of the next level from two. It reads a texel as a word, so one of RGB brings a byte of its neighbour. */
function halveRow(
  from: DataView,
  top: number,
  channels: number,
  to: Int32Array,
  start: number,
  columns: number,
  isSrgb: boolean,
): void {
  const stride = 2 * columns * channels;
  const alpha = channels === 3 ? OPAQUE : 0;
  const shift = 32 - 8 * channels;
  for (let out = start, at = top; out < start + columns; out++, at += 2 * channels) {
    const right = at + 2 * channels - 4;
    const a = from.getInt32(at, true) | alpha;
    const b = (from.getInt32(right, true) >> shift) | alpha;
    const c = from.getInt32(at + stride, true) | alpha;
    const d = (from.getInt32(right + stride, true) >> shift) | alpha;
    if (((a ^ b) | (a ^ c) | (a ^ d)) === 0) to[out] = a;
    else if (isSrgb) to[out] = meanOfSrgb(a, b, c, d);
    else to[out] = meanOfPairs(a, b, c, d) | (meanOfPairs(a >> 8, b >> 8, c >> 8, d >> 8) << 8);
  }
}

/** The same where a side is odd: each texel is a bilinear sample at its middle. */
function resampleRow(
  { pixels: from, width, height }: Level,
  channels: number,
  to: Int32Array,
  row: number,
  isSrgb: boolean,
): void {
  const columns = sideAt(width, 1);
  const y = ((row + 0.5) * height) / sideAt(height, 1) - 0.5;
  const down = y - Math.floor(y);
  const top = Math.floor(y) * width * channels;
  const below = height > 1 ? width * channels : 0;
  const beside = width > 1 ? channels : 0;
  for (let column = 0; column < columns; column++) {
    const x = ((column + 0.5) * width) / columns - 0.5;
    const right = x - Math.floor(x);
    let texel = channels === 3 ? OPAQUE : 0;
    for (let channel = 0, at = top + Math.floor(x) * channels; channel < channels; channel++, at++) {
      const isLight = isSrgb && channel < 3;
      const a = isLight ? LIGHT[from[at]] : from[at];
      const b = isLight ? LIGHT[from[at + beside]] : from[at + beside];
      const c = isLight ? LIGHT[from[at + below]] : from[at + below];
      const d = isLight ? LIGHT[from[at + below + beside]] : from[at + below + beside];
      const mean = (a + (b - a) * right) * (1 - down) + (c + (d - c) * right) * down;
      const sum = (4 * mean + 0.5) | 0;
      texel |= (isLight ? SRGB[sum] : quarter(sum)) << (8 * channel);
    }
    to[row * columns + column] = texel;
  }
}

/** No texel is written over one that is still to be read, so `to` may be the memory of a level that is at least 4 wide. */
function halve(level: Level, isSrgb: boolean, to: Int32Array): void {
  const { width, height, pixels } = level;
  const from = new DataView(pixels.buffer, pixels.byteOffset, pixels.length);
  const channels = pixels.length / (width * height);
  const columns = sideAt(width, 1);
  if (isSrgb && LIGHT[255] === 0) fillTables();
  for (let row = 0; row < sideAt(height, 1); row++) {
    if ((width | height) & 1) resampleRow(level, channels, to, row, isSrgb);
    else halveRow(from, 2 * row * width * channels, channels, to, row * columns, columns, isSrgb);
  }
}

function widen(from: DataView, to: Int32Array, start: number, end: number): void {
  for (let out = start, at = 3 * start; out < end; out++, at += 3) to[out] = from.getInt32(at, true) | OPAQUE;
}

function toRgba({ width, height, pixels }: Level): Uint8Array {
  if (pixels.length === 4 * width * height) return pixels;
  const texels = new Int32Array(width * height);
  const from = new DataView(pixels.buffer, pixels.byteOffset, pixels.length);
  const last = texels.length - 1;
  for (let out = 0; out < last; out += width) widen(from, texels, out, Math.min(out + width, last));
  // A word would reach past the end.
  texels[last] = from.getUint16(3 * last, true) | (pixels[3 * last + 2] << 16) | OPAQUE;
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
    halve(level, isSrgb, to);
    level = { width, height, pixels: new Uint8Array(to.buffer, to.byteOffset, to.byteLength) };
    if (index >= first) levels.push(level.pixels);
  }
  return levels;
}
