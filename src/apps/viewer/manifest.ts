// What `renderpipe view --web` tells the page: the models to fetch, and the flags and settings to start with.
import type { Settings } from '../../index.js';
import type { ModelInfo } from '../../scene/index.js';
import type { CheckedOptions } from '../../studio/options.js';

export const MANIFEST_PATH = 'manifest.json';

export interface ServedFile {
  readonly name: string;
  /** As the command line had it. */
  readonly path: string;
  readonly url: string;
}

export interface ServedModel extends ServedFile {
  /** The buffers and images that the model names. */
  readonly files: [name: string, url: string][];
  readonly info: ModelInfo;
}

/** The page's own layout decides the size. They have a `time`, so the camera frames the whole clip. */
export type ViewerFlags = CheckedOptions;

export interface Manifest {
  readonly models: readonly ServedModel[];
  readonly panorama?: ServedFile;
  /** The flags with which the models were read. */
  readonly root?: string;
  readonly entry?: string;
  readonly flags: ViewerFlags;
  readonly settings: Partial<Settings>;
}
