// Writes .hdr and .exr files, and reads back the background of a loaded one.
import { deflateSync } from 'node:zlib';

const bytesOf = (...parts) => Buffer.concat(parts.flat(Infinity).map((part) => Buffer.from(part)));

/** Every value is exact as RGBE and as a half float. Runs of four pixels give run-length coding some work. */
export const colorAt = (x, y) =>
  [16 + (x >> 2), 16 + y, x === 9 && y === 5 ? 200 : 8].map((value) => value / 16);

function rgbeOf(color) {
  const exponent = Math.floor(Math.log2(Math.max(...color))) + 1;
  return [...color.map((value) => value * 2 ** (8 - exponent)), exponent + 128];
}

function runsOf(items) {
  const runs = [];
  for (const item of items) {
    if (String(runs.at(-1)?.item) === String(item) && runs.at(-1).count < 127) runs.at(-1).count++;
    else runs.push({ item, count: 1 });
  }
  return runs;
}

const SCANLINES = {
  flat: (pixels) => pixels.flat(),
  runs: (pixels) => [
    ...[2, 2, pixels.length >> 8, pixels.length & 255],
    ...[0, 1, 2, 3].flatMap((channel) =>
      runsOf(pixels.map((pixel) => pixel[channel])).flatMap(({ item, count }) => [
        count > 1 ? 128 + count : 1,
        item,
      ]),
    ),
  ],
  oldRuns: (pixels) =>
    runsOf(pixels).flatMap(({ item, count }) => (count > 1 ? [...item, 1, 1, 1, count - 1] : item)),
};

export function hdrFile(width, height, options = {}) {
  const { coding = 'runs', header = ['#?RADIANCE', 'FORMAT=32-bit_rle_rgbe'], newline = '\n' } = options;
  const { resolution = `-Y ${height} +X ${width}`, color = colorAt } = options;
  const rows = Array.from({ length: height }, (_, y) =>
    Uint8Array.from(SCANLINES[coding](Array.from({ length: width }, (_, x) => rgbeOf(color(x, y))))),
  );
  return bytesOf([...header, '', resolution, ''].join(newline), rows);
}

export const ints = (...values) => new Uint8Array(Int32Array.from(values).buffer);
export const floats = (...values) => new Uint8Array(Float32Array.from(values).buffer);

/** For values that a half float holds exactly, and those that are not finite. */
function halfOf(value) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 0x7e00 : value > 0 ? 0x7c00 : 0xfc00;
  const [bits] = new Uint32Array(Float32Array.of(value).buffer);
  return value === 0 ? 0 : ((bits >>> 16) & 0x8000) | (((bits & 0x7fffffff) >> 13) - (112 << 10));
}

const TYPES = {
  uint: [0, (values) => Uint32Array.from(values)],
  half: [1, (values) => Uint16Array.from(values, halfOf)],
  float: [2, (values) => Float32Array.from(values)],
};

function zip(bytes) {
  const split = [...bytes.filter((_, i) => i % 2 === 0), ...bytes.filter((_, i) => i % 2 === 1)];
  const packed = deflateSync(Uint8Array.from(split, (byte, i) => (i ? byte - split[i - 1] + 128 : byte)));
  return packed.length < bytes.length ? packed : bytes;
}

/** Channels, as `{ name: [type, valueAt] }`, for the three colours of a layer. */
export const layerOf = (prefix, type, color = colorAt) =>
  Object.fromEntries([...'RGB'].map((name, index) => [prefix + name, [type, (x, y) => color(x, y)[index]]]));

/** A scanline image with ZIPS compression. `attributes` are `{ name: [type, bytes] }`, and replace the usual ones. */
export function exrFile(width, height, options = {}) {
  const {
    channels = layerOf('', 'half'),
    origin: [left, top] = [0, 0],
    flags = 0,
    sampling = 1,
    pack = zip,
  } = options;
  const names = Object.keys(channels).sort();
  const window = ['box2i', ints(left, top, left + width - 1, top + height - 1)];
  const list = names.map((name) => [`${name}\0`, ints(TYPES[channels[name][0]][0], 0, sampling, sampling)]);
  const attributes = {
    channels: ['chlist', bytesOf(list, '\0')],
    compression: ['compression', Uint8Array.of(2)],
    dataWindow: window,
    displayWindow: window,
    lineOrder: ['lineOrder', Uint8Array.of(0)],
    pixelAspectRatio: ['float', floats(1)],
    screenWindowCenter: ['v2f', floats(0, 0)],
    screenWindowWidth: ['float', floats(1)],
    ...options.attributes,
  };
  const header = bytesOf(
    ints(20000630, 2 | flags),
    Object.entries(attributes).map(([name, [type, bytes]]) => [
      `${name}\0${type}\0`,
      ints(bytes.length),
      bytes,
    ]),
    '\0',
  );
  const blocks = Array.from({ length: height }, (_, y) => {
    const lines = names.map((name) => {
      const [type, valueAt] = channels[name];
      return TYPES[type][1](Array.from({ length: width }, (_, x) => valueAt(x, y))).buffer;
    });
    const data = pack(bytesOf(lines));
    return bytesOf(ints(top + y, data.length), data);
  });
  let offset = header.length + 8 * height;
  const table = blocks.map(({ length }) => {
    offset += length;
    return ints(offset - length, 0);
  });
  return bytesOf(header, table, blocks);
}

/** The radiance of one pixel of a loaded panorama. */
export function backgroundAt({ scale, background }, x, y) {
  const texel = background.texels[(y + 1) * background.width + x + 1];
  return [0, 9, 18].map((shift) => ((texel >>> shift) & 511) * 2 ** ((texel >>> 27) - 24) * scale);
}
