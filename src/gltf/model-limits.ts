// The limits that a caller can lower. This file needs neither the parser nor the scene.
import { KnownKeys, quote, RenderpipeError } from '../core.js';
import { LIMITS } from './limits.js';

/**
 * Lower limits than the loader's own, for models that you do not trust. A model that is over one is refused with
 * `RP_MODEL_TOO_LARGE`, before memory is taken for it.
 *
 * @example
 * await loadModel(upload, { limits: { triangles: 5e6, textureSize: 8192 } });
 */
export interface ModelLimits {
  /**
   * The triangles that are drawn: a mesh counts once for each node and instance that places it. Lines and points
   * together are held to the same number. Default: no limit.
   */
  readonly triangles?: number;
  /** The longer side of an image, in pixels. Default: 16,384. */
  readonly textureSize?: number;
  /** The pixels of all images. Default: 2^31. */
  readonly texturePixels?: number;
  /** The bytes of the model's file and of those that it reads, or of its zip. Default: 4 GiB. */
  readonly fileBytes?: number;
  /** The bytes that are unpacked from a zip. Entries that the model does not use stay packed. Default: `fileBytes`. */
  readonly unzippedBytes?: number;
  /** The files and folders in a zip. Default: 100,000. */
  readonly zipEntries?: number;
}

export type ResolvedLimits = Required<ModelLimits>;

/** The default of each limit, which is also the most that it can be. */
export const HIGHEST_LIMITS: ResolvedLimits = {
  triangles: Infinity,
  textureSize: LIMITS.imageSide,
  texturePixels: LIMITS.pixelsOfAllImages,
  fileBytes: LIMITS.bytesOfAllFiles,
  unzippedBytes: LIMITS.bytesOfAllFiles,
  zipEntries: LIMITS.zipEntries,
};

export const modelLimitKeys = new KnownKeys<ModelLimits>({
  triangles: true,
  textureSize: true,
  texturePixels: true,
  fileBytes: true,
  unzippedBytes: true,
  zipEntries: true,
});

/** Fills in the defaults, or throws `RP_BAD_ARGUMENT`. `owner` names the call, such as `loadModel()`. */
export function resolveModelLimits(limits: ModelLimits = {}, owner: string): ResolvedLimits {
  modelLimitKeys.check(limits, `the limits of ${owner}`);
  const resolve = (name: keyof ModelLimits): number => {
    const [value, highest]: [unknown, number] = [limits[name], HIGHEST_LIMITS[name]];
    if (value === undefined) return name === 'unzippedBytes' ? resolve('fileBytes') : highest;
    if (typeof value === 'number' && value >= 1 && value <= highest) return value;
    const range = highest === Infinity ? 'of 1 or more' : `from 1 to ${highest.toLocaleString('en')}`;
    const given = typeof value === 'string' ? quote(value) : typeof value === 'number' ? value : typeof value;
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `${owner}: the limit \`${name}\` must be a number ${range}, and is ${given}.`,
    );
  };
  const names = Object.keys(HIGHEST_LIMITS) as (keyof ModelLimits)[];
  return Object.fromEntries(names.map((name) => [name, resolve(name)])) as ResolvedLimits;
}
