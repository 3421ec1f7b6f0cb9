// Radiance's picture format (Ward 1991): lines of text, and then pixels of three mantissas and one exponent.
import { quote } from '../../../core.js';
import { checkSize, cutShort, damaged, PanoramaFault } from '../faults.js';
import type { PanoramaRows } from './rows.js';

const MAX_HEADER_BYTES = 1 << 16;
const RESOLUTION = /^[ \t]*([-+])([XY])[ \t]+(\d+)[ \t]+([-+])([XY])[ \t]+(\d+)[ \t]*\r?\n/m;

/**
 * What a mantissa is multiplied by, for each exponent. Radiance itself adds half a step to the mantissa, but then
 * neither 0 nor 1 comes back as it was saved.
 */
const STEPS = Float64Array.from({ length: 256 }, (_, exponent) => (exponent ? 2 ** (exponent - 136) : 0));

/** Reads one scanline after another into `rgbe`, whichever way each is stored. */
class Scanlines {
  readonly rgbe: Uint8Array;
  private readonly bytes: Uint8Array;
  private at: number;

  constructor(bytes: Uint8Array, start: number, width: number) {
    this.bytes = bytes;
    this.at = start;
    this.rgbe = new Uint8Array(width * 4);
  }

  next(): void {
    const { bytes, at } = this;
    const width = this.rgbe.length / 4;
    if (width < 8 || bytes[at] !== 2 || bytes[at + 1] !== 2 || bytes[at + 2] >= 128) {
      this.readPixels();
      return;
    }
    if (at + 4 > bytes.length) throw cutShort();
    if (bytes[at + 2] * 256 + bytes[at + 3] !== width) throw damaged('a scanline has the wrong length');
    this.at += 4;
    for (let channel = 0; channel < 4; channel++) this.readRuns(channel);
  }

  private readRuns(channel: number): void {
    const { bytes, rgbe } = this;
    let { at } = this;
    for (let to = channel; to < rgbe.length; ) {
      if (at >= bytes.length) throw cutShort();
      const code = bytes[at++];
      const end = to + 4 * (code > 128 ? code - 128 : code);
      if (code === 0 || end > rgbe.length + channel) throw damaged('a run does not fit its scanline');
      if (code > 128) for (const value = bytes[at++]; to < end; to += 4) rgbe[to] = value;
      else for (; to < end; to += 4) rgbe[to] = bytes[at++];
    }
    if (at > bytes.length) throw cutShort();
    this.at = at;
  }

  /** Whole pixels. In old files (1, 1, 1, n) repeats the last one, and several in a row are the digits of a count. */
  private readPixels(): void {
    const { bytes, rgbe } = this;
    let { at } = this;
    for (let to = 0, unit = 1; to < rgbe.length; at += 4) {
      if (at + 4 > bytes.length) throw cutShort();
      if (to > 0 && bytes[at] === 1 && bytes[at + 1] === 1 && bytes[at + 2] === 1) {
        const end = to + 4 * unit * bytes[at + 3];
        if (!(end <= rgbe.length)) throw damaged('a run does not fit its scanline');
        for (; to < end; to++) rgbe[to] = rgbe[to - 4];
        unit *= 256;
      } else {
        for (let byte = 0; byte < 4; byte++) rgbe[to++] = bytes[at + byte];
        unit = 1;
      }
    }
    this.at = at;
  }
}

function toFloats(rgbe: Uint8Array, row: Float32Array, isMirrored: boolean): void {
  const stride = isMirrored ? -3 : 3;
  for (let from = 0, to = isMirrored ? row.length - 3 : 0; from < rgbe.length; from += 4, to += stride) {
    const step = STEPS[rgbe[from + 3]];
    row[to] = rgbe[from] * step;
    row[to + 1] = rgbe[from + 1] * step;
    row[to + 2] = rgbe[from + 2] * step;
  }
}

export function openRadiance(bytes: Uint8Array): PanoramaRows {
  // One character for each byte, so that a place in the text is a place in the file.
  const text = new TextDecoder('latin1').decode(bytes.subarray(0, MAX_HEADER_BYTES));
  const resolution = RESOLUTION.exec(text);
  if (!resolution || resolution[2] === resolution[5]) throw damaged('its header gives no size');
  const [line, ySign, firstAxis, rows, xSign, , columns] = resolution;
  const format = /^FORMAT=[ \t]*(\S{1,40})/m.exec(text.slice(0, resolution.index))?.[1] ?? '32-bit_rle_rgbe';
  if (format !== '32-bit_rle_rgbe')
    throw new PanoramaFault(`its pixels are ${quote(format)}, which is not supported. Save it as RGBE.`);
  if (firstAxis === 'X')
    throw new PanoramaFault('it is stored in columns, which is not supported. Save it in rows, as -Y +X.');
  const [width, height] = [Number(columns), Number(rows)];
  checkSize(width, height);
  const start = resolution.index + line.length;
  if (start + 4 * height > bytes.length) throw cutShort();
  return {
    width,
    height,
    decode(sink) {
      const scanlines = new Scanlines(bytes, start, width);
      const row = new Float32Array(width * 3);
      for (let y = 0; y < height; y++) {
        scanlines.next();
        toFloats(scanlines.rgbe, row, xSign === '-');
        sink(ySign === '-' ? y : height - 1 - y, row);
      }
    },
  };
}
