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

export interface Manifest {
  readonly models: readonly ServedModel[];
  readonly flags: ViewerFlags;
  readonly settings: Partial<Settings>;
}
