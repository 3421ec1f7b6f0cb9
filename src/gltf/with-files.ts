import { host } from '#gltf-host';
import { KnownKeys, RenderpipeError } from '../core.js';
import type { Model } from '../model/model.js';
import { ModelFault } from './faults.js';
import { ModelFiles } from './files.js';

/** What `loadModelWithFiles` takes. Both mean what they do for `loadModel`. */
export interface ModelWithFilesOptions {
  readonly root?: string;
  readonly plainMaterials?: boolean;
}

/** A model, and the bytes from which `loadModel` can make it again elsewhere. */
export interface ModelWithFiles {
  readonly model: Model;
  /** The model's own file. */
  readonly bytes: Uint8Array;
  /** The buffers and images that were read, by the name that a `folder` function is asked for. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

const withFilesKeys = new KnownKeys<ModelWithFilesOptions>({ root: true, plainMaterials: 'flag' });

/**
 * Loads a model from a path or URL as `loadModel` does, and keeps the files that this read, to serve, upload or archive
 * them. Unlike `model.files`, these leave out a file that the model names but does not use, which may lie anywhere.
 *
 * @example
 * const { bytes, files } = await loadModelWithFiles('models/Fox.gltf');
 * const same = await loadModel(bytes, { folder: async (name) => files.get(name), root: '/' });
 */
export async function loadModelWithFiles(
  source: string | URL,
  options: ModelWithFilesOptions = {},
): Promise<ModelWithFiles> {
  withFilesKeys.check(options, 'loadModelWithFiles()');
  const { root, plainMaterials = false } = options;
  const file = host.locate(source);
  if (file === undefined)
    throw new RenderpipeError('RP_BAD_ARGUMENT', 'loadModelWithFiles takes the path or URL of a model.');
  // An empty path, as from a variable that is not set, would open the working folder.
  if (root !== undefined && (typeof root !== 'string' || root === ''))
    throw new RenderpipeError('RP_BAD_ARGUMENT', '--root and `root` take the name of a folder, as a string.');
  try {
    const files = new ModelFiles(await host.openFolder(file.folder, root));
    const bytes = await files.readModel(file.place);
    const { importModel } = await import('./import.js');
    const model = await importModel(file.place, bytes, files, plainMaterials);
    const named = [...files.named.values()];
    return { model, bytes, files: new Map(named.map(({ name, bytes }) => [name.path, bytes])) };
  } catch (error) {
    throw error instanceof ModelFault ? error.in(file.place) : error;
  }
}
