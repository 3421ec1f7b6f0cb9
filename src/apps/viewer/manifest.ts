// What `renderpipe view --web` tells the page: the models to fetch, and the flags and settings to start with.
import type { Settings } from '../../index.js';
import type { SceneFlags } from '../setup/flags.js';

export const MANIFEST_PATH = 'manifest.json';

export interface ServedModel {
  readonly name: string;
  readonly url: string;
  /** The buffers and images that the model names. */
  readonly files: [name: string, url: string][];
}

/** The page's own layout decides the size. */
export type ViewerFlags = Omit<SceneFlags, 'size'>;

/** The flags that hold for any model, and so stay when the user opens another. */
export function lookFlagsOf(flags: ViewerFlags) {
  const { samples, view, background, environmentRotation, exposure, toneMapping, shadow } = flags;
  return { samples, view, background, environmentRotation, exposure, toneMapping, shadow };
}

export interface Manifest {
  readonly models: readonly ServedModel[];
  /** The URL of a panorama. */
  readonly environment?: string;
  readonly flags: ViewerFlags;
  readonly settings: Partial<Settings>;
}
