// From a source to its filtered image, through the cache.
import { cached } from '#environment-cache';
import { host } from '#gltf-host';
import { KnownKeys, quote, RenderpipeError } from '../../core.js';
import { ModelFault, unreadable } from '../../gltf/faults.js';
import { unshared } from '../../gltf/files.js';
import { LIMITS } from '../../gltf/limits.js';
import { checkCount, refuse } from '../game/checks.js';
import type { EnvironmentImage, LoadEnvironmentOptions, Panorama } from './api.js';
import { checkLimit, MAX_SIDE, PanoramaFault } from './faults.js';
import type { PanoramaRows } from './formats/rows.js';
import { imageIn } from './image.js';

const optionKeys = new KnownKeys<LoadEnvironmentOptions>({ cache: 'flag' });

/** A panorama that has not been decoded. `shape` and `bytes` together are its content. */
interface Input {
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
  open(): Promise<PanoramaRows>;
}

const startsWith = (bytes: Uint8Array, ...magic: number[]): boolean =>
  magic.every((byte, index) => bytes[index] === byte);

async function openFile(bytes: Uint8Array): Promise<PanoramaRows> {
  if (startsWith(bytes, 0x23, 0x3f)) return (await import('./formats/radiance.js')).openRadiance(bytes);
  if (startsWith(bytes, 0x76, 0x2f, 0x31, 0x01)) return (await import('./formats/exr.js')).openExr(bytes);
  throw new PanoramaFault(
    'it is not a Radiance .hdr or OpenEXR .exr image. Save the panorama as one of those.',
  );
}

const fileInput = (bytes: Uint8Array): Input => ({ shape: [], bytes, open: () => openFile(bytes) });

async function readFile(place: string): Promise<Uint8Array> {
  const bytes = await host.read(place, 'the panorama', (size) =>
    checkLimit('its size in bytes', size, LIMITS.fileBytes),
  );
  if (bytes === undefined) throw unreadable('the panorama does not exist. Check the path.');
  return bytes;
}

function pixelsInput({ width, height, pixels }: Panorama): Input {
  checkCount("a panorama's width", width, MAX_SIDE);
  checkCount("a panorama's height", height, MAX_SIDE);
  const count = width * height;
  if (!(pixels instanceof Float32Array) || (pixels.length !== count * 3 && pixels.length !== count * 4))
    refuse(
      "a panorama's pixels",
      pixels,
      `a Float32Array of ${count * 3} or ${count * 4} numbers: RGB or RGBA for ${width} by ${height}`,
    );
  return {
    shape: [width, height],
    bytes: new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength),
    open: async () => (await import('./formats/rows.js')).rowsOf({ width, height, pixels }),
  };
}

function inputOf(source: unknown): Input {
  if (source instanceof Uint8Array) return fileInput(unshared(source));
  if (typeof source === 'object' && source !== null && 'pixels' in source)
    return pixelsInput(source as Panorama);
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `loadEnvironment takes ${host.sources}, a Uint8Array or { width, height, pixels }.`,
  );
}

export async function readEnvironment(
  source: unknown,
  options: LoadEnvironmentOptions,
): Promise<EnvironmentImage> {
  optionKeys.check(options, 'loadEnvironment()');
  const file = host.locate(source);
  try {
    const { shape, bytes, open } = file ? fileInput(await readFile(file.place)) : inputOf(source);
    const make = async (): Promise<Uint32Array> => {
      const rows = await open();
      return (await import('./filter/filter.js')).filterPanorama(rows);
    };
    return imageIn(await (options.cache === false ? make() : cached(shape, bytes, make)));
  } catch (error) {
    if (!(error instanceof ModelFault)) throw error;
    throw new RenderpipeError(
      error.code,
      `${file ? quote(file.place) : 'loadEnvironment()'}: ${error.message}`,
    );
  }
}
