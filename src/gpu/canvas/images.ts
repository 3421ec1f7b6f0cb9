// Decoded images, which Node lacks: `ImageData`, `ImageBitmap` and `createImageBitmap`.
import { isUint8Array, isUint8ClampedArray } from 'node:util/types';
import { dictionary, i32, oneOf, optional, u32 } from '../idl/convert.js';

/** RGBA bytes in sRGB, row by row from the top, with straight alpha. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array | Uint8ClampedArray;
}

const PIXELS = Symbol('pixels');

const bitmapOptions = dictionary({
  imageOrientation: optional(oneOf('from-image', 'flipY', 'none'), 'from-image'),
  // A bitmap keeps straight alpha whatever this says, and a copy converts it as its target asks.
  premultiplyAlpha: optional(oneOf('none', 'premultiply', 'default')),
  colorSpaceConversion: optional(oneOf('none', 'default'), 'default'),
  resizeWidth: optional(u32),
  resizeHeight: optional(u32),
  resizeQuality: optional(oneOf('pixelated', 'low', 'medium', 'high'), 'low'),
});

const KERNELS = { pixelated: 'nearest', low: 'linear', medium: 'cubic', high: 'lanczos3' } as const;

export const invalidState = (message: string): DOMException => new DOMException(message, 'InvalidStateError');

export class ImageData implements Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray;
  readonly colorSpace = 'srgb';

  /** `width, height` for transparent black, or `data, width, height?`. */
  constructor(first: number | Uint8ClampedArray, second: number, third?: number) {
    const hasData = ArrayBuffer.isView(first);
    this.width = u32(hasData ? second : first, 'the width');
    this.height = hasData ? (third ?? Math.floor(first.length / 4 / this.width)) : u32(second, 'the height');
    this.data = hasData ? first : new Uint8ClampedArray(this.width * this.height * 4);
    if (!(this.data.length > 0 && this.data.length === this.width * this.height * 4))
      throw new DOMException(
        `${this.data.length} bytes are not ${this.width}x${this.height} pixels.`,
        'IndexSizeError',
      );
  }
}

export class ImageBitmap {
  [PIXELS]: Pixels | undefined;

  constructor(pixels: Pixels) {
    this[PIXELS] = pixels;
  }

  get width(): number {
    return this[PIXELS]?.width ?? 0;
  }

  get height(): number {
    return this[PIXELS]?.height ?? 0;
  }

  close(): void {
    this[PIXELS] = undefined;
  }
}

/** Takes any library's `ImageData` too. Undefined for what is no image. */
export function pixelsOf(source: unknown): Pixels | undefined {
  if (source instanceof ImageBitmap) {
    if (source[PIXELS] === undefined) throw invalidState('The ImageBitmap has been closed.');
    return source[PIXELS];
  }
  const { width, height, data } = Object(source) as Pixels;
  const isBytes = isUint8Array(data) || isUint8ClampedArray(data);
  return isBytes && data.length === width * height * 4 ? { width, height, data } : undefined;
}

/** What lies outside `pixels` is transparent black. */
export function crop(
  { width, height, data }: Pixels,
  [x, y, across, down]: readonly number[],
  flips: boolean,
): Pixels {
  const cropped = new Uint8Array(across * down * 4);
  const [left, right] = [Math.max(x, 0), Math.min(x + across, width)];
  for (let row = Math.max(y, 0); left < right && row < Math.min(y + down, height); row++) {
    const target = flips ? down - 1 - (row - y) : row - y;
    cropped.set(
      data.subarray((row * width + left) * 4, (row * width + right) * 4),
      (target * across + left - x) * 4,
    );
  }
  return { width: across, height: down, data: cropped };
}

async function decode(blob: Blob, keepsColors: boolean): Promise<Pixels> {
  const { default: sharp } = await import('sharp');
  try {
    const image = sharp(await blob.arrayBuffer(), { autoOrient: true, ignoreIcc: keepsColors });
    const { data, info } = await image
      .toColourspace('srgb')
      .ensureAlpha()
      .raw()
      .toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, data };
  } catch (cause) {
    throw invalidState(`The image cannot be decoded: ${(cause as Error).message}`);
  }
}

export async function sharpOf({ width, height, data }: Pixels) {
  const { default: sharp } = await import('sharp');
  return sharp(data, { raw: { width, height, channels: 4 } });
}

function rectangleOf(given: unknown[]): number[] {
  const [x, y, width, height] = given.map((value) => i32(value, 'the rectangle'));
  if (width === 0 || height === 0) throw new RangeError('The rectangle is empty.');
  return [Math.min(x, x + width), Math.min(y, y + height), Math.abs(width), Math.abs(height)];
}

/** As in a browser: `source, options?` or `source, x, y, width, height, options?`. */
export async function createImageBitmap(source: unknown, ...rest: unknown[]): Promise<ImageBitmap> {
  const rectangle = rest.length >= 4 ? rectangleOf(rest.slice(0, 4)) : undefined;
  const options = bitmapOptions(rest[rectangle ? 4 : 0], 'the options');
  const whole =
    source instanceof Blob
      ? await decode(source, options.colorSpaceConversion === 'none')
      : (pixelsOf(source) ?? (await (source as { readPixels?(): Promise<Pixels> })?.readPixels?.()));
  if (whole === undefined)
    throw new TypeError('The source must be a Blob, an ImageData, an ImageBitmap or a canvas.');
  const pixels = crop(
    whole,
    rectangle ?? [0, 0, whole.width, whole.height],
    options.imageOrientation === 'flipY',
  );
  const { resizeWidth, resizeHeight } = options;
  if (resizeWidth === undefined && resizeHeight === undefined) return new ImageBitmap(pixels);
  if (resizeWidth === 0 || resizeHeight === 0) throw invalidState('An image cannot be resized to nothing.');
  const width = resizeWidth ?? Math.ceil((pixels.width * (resizeHeight as number)) / pixels.height);
  const height = resizeHeight ?? Math.ceil((pixels.height * width) / pixels.width);
  const resized = (await sharpOf(pixels)).resize(width, height, {
    fit: 'fill',
    kernel: KERNELS[options.resizeQuality],
  });
  return new ImageBitmap({ width, height, data: await resized.raw().toBuffer() });
}
