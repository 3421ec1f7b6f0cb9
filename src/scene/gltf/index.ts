import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { RenderpipeError } from '../../runtime/index.js';
import type { Model } from '../model.js';
import { ModelFault } from './faults.js';
import { ModelFiles } from './files.js';

export interface LoadModelOptions {
  /** What messages and labels call the model. By default, its path. */
  readonly name?: string;
  /**
   * Where the buffers and images that the model names are looked for. By default, the folder of its path.
   * Bytes have no such default, so a model given as bytes alone can read no file.
   */
  readonly folder?: string;
}

/**
 * Reads a glTF 2.0 model, as JSON or GLB, from a path, a `file:` URL or bytes. It needs no runtime and never
 * uses the network. A model that cannot be drawn is refused with a `RenderpipeError` that gives the cause.
 */
export async function loadModel(
  source: string | URL | Uint8Array,
  options: LoadModelOptions = {},
): Promise<Model> {
  const isFileUrl = source instanceof URL && source.protocol === 'file:';
  const input = isFileUrl ? fileURLToPath(source) : source;
  const isPath = typeof input === 'string';
  if (!isPath && !(input instanceof Uint8Array)) {
    throw new RenderpipeError('RP_BAD_ARGUMENT', 'loadModel takes a path, a file: URL or a Uint8Array.');
  }
  const { name = isPath ? input : 'model', folder = isPath ? dirname(input) : undefined } = options;
  const files = new ModelFiles(folder);
  try {
    if (isPath && /^https?:\/\//i.test(input)) {
      throw new ModelFault(
        'RP_FILE_UNREADABLE',
        'nothing is fetched from the network. Download the model first.',
      );
    }
    const bytes = isPath ? await files.readPath(input, 'the model') : input;
    // Every worker imports the scene, and only the game thread needs the parser and its libraries.
    const { importModel } = await import('./import.js');
    return await importModel(name, bytes, files);
  } catch (error) {
    throw error instanceof ModelFault ? error.in(name) : error;
  }
}
