// What `renderpipe view --web` tells the page: the models to fetch, and the flags and settings to start with.
import type { Settings } from '../../index.js';
import type { CheckedOptions } from '../../studio/options.js';

export const MANIFEST_PATH = 'manifest.json';

export interface ServedModel {
  readonly name: string;
  readonly url: string;
  /** The buffers and images that the model names. */
  readonly files: [name: string, url: string][];
}

/** The page's own layout decides the size. They have a `time`, so the camera frames the whole clip. */
export type ViewerFlags = CheckedOptions;

/** The flags that hold for any model, and so stay when the user opens another. */
export function lookFlagsOf(flags: ViewerFlags): ViewerFlags {
  const { animation, variant, copies, eye, target, fov, camera, ...look } = flags;
  return { ...look, time: 0 };
}

export interface Manifest {
  readonly models: readonly ServedModel[];
  /** The URL of a panorama. */
  readonly environment?: string;
  readonly flags: ViewerFlags;
  readonly settings: Partial<Settings>;
}
