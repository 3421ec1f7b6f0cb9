/**
 * An equirectangular panorama of linear light. Its top row is +Y, and the middle of the image is +X, with +Z a quarter
 * of the width to the right.
 */
export interface Panorama {
  readonly width: number;
  readonly height: number;
  /** Red, green and blue for each pixel, row after row. A fourth number for each pixel is ignored. */
  readonly pixels: Float32Array;
}

/** The options of `loadEnvironment`. */
export interface LoadEnvironmentOptions {
  /** Whether Node looks for the result on disk, and keeps it there. Default: true. */
  readonly cache?: boolean;
}

/** Texels of an `EnvironmentImage`, in the format `rgb9e5ufloat`. */
export interface EnvironmentTexels {
  readonly width: number;
  readonly height: number;
  readonly texels: Uint32Array;
}

/**
 * A panorama that `loadEnvironment` has filtered for lighting. It is plain data, which any number of scenes may share
 * and `postMessage` can copy. Do not change it.
 */
export interface EnvironmentImage {
  /** A texel times this is the panorama's radiance. */
  readonly scale: number;
  /** The panorama as surfaces of each roughness reflect it. */
  readonly atlas: EnvironmentTexels;
  /** The panorama itself, with a border of one texel. */
  readonly background: EnvironmentTexels;
}
