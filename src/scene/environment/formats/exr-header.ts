// The headers of an OpenEXR file, one for each of its parts.
import { cutShort, damaged } from '../faults.js';

export const PixelType = { uint: 0, half: 1, float: 2 } as const;

/** As the codecs take it. */
export interface ExrChannel {
  name: string;
  pixelType: number;
  pLinear: number;
  reserved: number;
  xSampling: number;
  ySampling: number;
}

export interface Window {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface ExrPart {
  readonly channels: ExrChannel[];
  readonly compression: number;
  /** The pixels that are stored, and those that make the picture. */
  readonly dataWindow: Window;
  readonly displayWindow: Window;
  readonly tile: { readonly width: number; readonly height: number } | undefined;
  readonly isDeep: boolean;
  readonly isCubeMap: boolean;
  /** The x and y of red, green, blue and white, unless they are those of sRGB by default. */
  readonly chromaticities: readonly number[] | undefined;
  /** Where the offsets of its blocks start. */
  readonly table: number;
  /** In a file of several parts: the number that starts each of its blocks, and where its offsets end. */
  readonly multipart: { readonly number: number; readonly tableEnd: number } | undefined;
}

const Flag = { tiled: 0x200, deep: 0x800, multipart: 0x1000 } as const;
const MAX_NAME_BYTES = 255;
/** Of parts in a file, and of channels and attributes in a part. */
const MAX_COUNT = 4096;

/** Reads little-endian values in order, and never past the end. */
export class Cursor {
  at: number;
  private readonly bytes: Uint8Array;
  private readonly view: DataView;

  constructor(bytes: Uint8Array, at = 0) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = at;
  }

  /** Returns where the skipped bytes start. */
  skip(count: number): number {
    if (count < 0 || this.at + count > this.bytes.length) throw cutShort();
    this.at += count;
    return this.at - count;
  }

  take(count: number): Uint8Array {
    return this.bytes.subarray(this.skip(count), this.at);
  }

  byte(): number {
    return this.bytes[this.skip(1)];
  }

  int(): number {
    return this.view.getInt32(this.skip(4), true);
  }

  float(): number {
    return this.view.getFloat32(this.skip(4), true);
  }

  offset(): number {
    return Number(this.view.getBigUint64(this.skip(8), true));
  }

  name(): string {
    const start = this.at;
    while (this.byte() !== 0) if (this.at - start > MAX_NAME_BYTES) throw damaged('its header is damaged');
    return new TextDecoder().decode(this.bytes.subarray(start, this.at - 1));
  }

  /** Reads items up to the zero byte that ends their list. */
  list<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    while (this.bytes[this.at] !== 0)
      if (items.push(read()) > MAX_COUNT)
        throw damaged(`it has more than ${MAX_COUNT} parts, channels or attributes`);
    this.skip(1);
    return items;
  }
}

function readChannel(cursor: Cursor): ExrChannel {
  const [name, pixelType, pLinear] = [cursor.name(), cursor.int(), cursor.take(4)[0]];
  if (pixelType < PixelType.uint || pixelType > PixelType.float)
    throw damaged('a channel has an unknown type');
  return { name, pixelType, pLinear, reserved: 0, xSampling: cursor.int(), ySampling: cursor.int() };
}

function readWindow(cursor: Cursor): Window {
  const [left, top, right, bottom] = [cursor.int(), cursor.int(), cursor.int(), cursor.int()];
  return { left, top, width: right - left + 1, height: bottom - top + 1 };
}

function readAttributes(cursor: Cursor): Map<string, Cursor> {
  return new Map(
    cursor.list(() => {
      const name = cursor.name();
      // The name of a standard attribute decides its type.
      cursor.name();
      return [name, new Cursor(cursor.take(cursor.int()))];
    }),
  );
}

export function readParts(bytes: Uint8Array): ExrPart[] {
  const cursor = new Cursor(bytes, 4);
  const flags = cursor.int();
  const isMultipart = (flags & Flag.multipart) !== 0;
  const headers = isMultipart ? cursor.list(() => readAttributes(cursor)) : [readAttributes(cursor)];
  return headers.map((attributes, number) => {
    const required = (name: string): Cursor => {
      const value = attributes.get(name);
      if (!value) throw damaged(`its header has no ${name}`);
      return value;
    };
    // One of scanlineimage, tiledimage, deepscanline and deeptile.
    const kind = isMultipart ? String.fromCharCode(required('type').byte()) : '';
    const tiles = kind === 't' || flags & Flag.tiled ? required('tiles') : undefined;
    const channels = required('channels');
    const chromaticities = attributes.get('chromaticities');
    return {
      channels: channels.list(() => readChannel(channels)),
      compression: required('compression').byte(),
      dataWindow: readWindow(required('dataWindow')),
      displayWindow: readWindow(required('displayWindow')),
      tile: tiles && { width: tiles.int(), height: tiles.int() },
      isDeep: isMultipart ? kind === 'd' : (flags & Flag.deep) !== 0,
      isCubeMap: attributes.get('envmap')?.byte() === 1,
      chromaticities: chromaticities && Array.from({ length: 8 }, () => chromaticities.float()),
      table: cursor.skip(isMultipart ? 8 * required('chunkCount').int() : 0),
      multipart: isMultipart ? { number, tableEnd: cursor.at } : undefined,
    };
  });
}
