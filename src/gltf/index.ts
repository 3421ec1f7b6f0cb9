import { host } from '#gltf-host';
import { KnownKeys, RenderpipeError } from '../core.js';
import { type Model, withDecodedImages } from '../model/index.js';
import { ModelFault } from './faults.js';
import { ModelFiles } from './files.js';
import { functionFolder } from './folder.js';
import type { ModelInfo } from './info/api.js';
import { type ModelLimits, resolveModelLimits } from './model-limits.js';

export type { ModelInfo, TextureSummary } from './info/api.js';
export { loadImage } from './load-image.js';
export type { ModelLimits } from './model-limits.js';

/** The options of `loadModel` and `readModelInfo`. */
export interface LoadModelOptions {
  /** What messages and labels call the model. By default, its path or URL. */
  readonly name?: string;
  /**
   * Where the buffers and images that the model names are looked for. By default, the folder of its path or URL.
   * Bytes have no such default, so a model given as bytes alone can read no file. A function is asked for each
   * file by its relative name, and answers undefined when it has none.
   */
  readonly folder?: string | ((name: string) => Promise<Uint8Array | undefined>);
  /**
   * A model can read only what is in its folder, once links are followed. `root` is a further folder that it may
   * read, such as the project above it: a path in Node, and a URL in a page. With a `folder` function it is
   * relative to the function's folder, as in '..', and '/' allows every name.
   */
  readonly root?: string;
  /**
   * The model to read from a zip that has several: its path in the zip, or the end of that, such as its name. A model
   * in a zip reads only from the zip, whatever `folder` and `root` say.
   */
  readonly entry?: string;
  /** Lower limits than the loader's own. */
  readonly limits?: ModelLimits;
}

const loadKeys = new KnownKeys<LoadModelOptions>({
  name: true,
  folder: true,
  root: true,
  entry: true,
  limits: true,
});

/**
 * Reads a glTF 2.0 model, as JSON, GLB or a zip of either, from bytes, or in Node a path or `file:` URL, or in a page
 * a URL. It needs no runtime, and in Node never uses the network. A model that cannot be drawn is refused with a
 * `RenderpipeError` that gives the cause.
 *
 * @example
 * const fox = await loadModel('models/Fox.glb');
 * const upload = await loadModel(bytes, { name: 'upload.glb' });
 * for (const warning of upload.warnings) console.warn(warning);
 */
export async function loadModel(
  source: string | URL | Uint8Array,
  options: LoadModelOptions = {},
): Promise<Model> {
  return withDecodedImages(await openModel(source, options));
}

/** As `loadModel`, but of its images only the headers are read. The studio decodes them as large as it needs them. */
export async function openModel(
  source: string | URL | Uint8Array,
  options: LoadModelOptions = {},
): Promise<Model> {
  loadKeys.check(options, 'loadModel()');
  return open('loadModel', source, options, importModel);
}

/**
 * Tells a model's size, triangles, textures, clips, variants, cameras and extensions. It takes what `loadModel` does,
 * needs no runtime and no GPU, and reads only the headers of images.
 *
 * @example
 * const { triangles, size, variants } = await readModelInfo('chair.zip');
 */
export async function readModelInfo(
  source: string | URL | Uint8Array,
  options: LoadModelOptions = {},
): Promise<ModelInfo> {
  loadKeys.check(options, 'readModelInfo()');
  return open('readModelInfo', source, options, async (...model) =>
    (await import('./info/index.js')).describeModel(...model),
  );
}

type Reader<Result> = (name: string, bytes: Uint8Array, files: ModelFiles) => Promise<Result>;

/** Every worker imports the scene, and only the game thread needs the parser and its libraries. */
const importModel: Reader<Model> = async (...model) => (await import('./import.js')).importModel(...model);

/** Finds a model's own bytes and its files for `read`, and puts its name to any fault. `call` is for messages. */
async function open<Result>(
  call: string,
  source: string | URL | Uint8Array,
  options: LoadModelOptions,
  read: Reader<Result>,
): Promise<Result> {
  const file = host.locate(source);
  if (file === undefined && !(source instanceof Uint8Array)) {
    throw new RenderpipeError('RP_BAD_ARGUMENT', `${call} takes ${host.sources} or a Uint8Array.`);
  }
  const { name = file?.place ?? 'model', folder = file?.folder, root, entry } = options;
  // An empty path, as from a variable that is not set, would open the working folder.
  if (root !== undefined && (typeof root !== 'string' || root === '')) {
    throw new RenderpipeError('RP_BAD_ARGUMENT', '--root and `root` take the name of a folder, as a string.');
  }
  if (entry !== undefined && (typeof entry !== 'string' || entry === '')) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      '--entry and `entry` take the path of a file in the zip, as a string.',
    );
  }
  const limits = resolveModelLimits(options.limits, `${call}()`);
  try {
    const files = new ModelFiles(
      typeof folder === 'string'
        ? await host.openFolder(folder, root)
        : folder && functionFolder(folder, root),
      limits,
    );
    return await read(name, await files.readModel(file?.place ?? (source as Uint8Array), entry), files);
  } catch (error) {
    throw error instanceof ModelFault ? error.in(name) : error;
  }
}

/** What `loadModelWithFiles` takes. Each option means what it does for `loadModel`. */
export type ModelWithFilesOptions = Pick<LoadModelOptions, 'root' | 'entry' | 'limits'>;

/** A model, and the bytes from which `loadModel` can make it again elsewhere. */
export interface ModelWithFiles {
  readonly model: Model;
  /** The model's own file. For a zip, its glTF or GLB entry. */
  readonly bytes: Uint8Array;
  /** The buffers and images that were read, by the name that a `folder` function is asked for. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

const withFilesKeys = new KnownKeys<ModelWithFilesOptions>({ root: true, entry: true, limits: true });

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
  if (host.locate(source) === undefined)
    throw new RenderpipeError('RP_BAD_ARGUMENT', 'loadModelWithFiles takes the path or URL of a model.');
  return open('loadModelWithFiles', source, options, async (name, bytes, files) => {
    const model = await withDecodedImages(await importModel(name, bytes, files));
    const named = [...files.named.values()];
    return { model, bytes, files: new Map(named.map(({ name, bytes }) => [name.path, bytes])) };
  });
}
