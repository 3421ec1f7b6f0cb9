// Models come from the server, or from files that the user drops or picks.
import { RenderpipeError } from '../../index.js';
import { loadModel, type Model } from '../../scene/index.js';
import type { ServedModel } from './manifest.js';

/**
 * Allows a model to ask for any name. That is safe, because only files that the server or the user chose can be
 * found.
 */
const root = '/';

const bytesOf = async (source: Blob | Response) => new Uint8Array(await source.arrayBuffer());

export async function loadServed({ name, url, files }: ServedModel): Promise<Model> {
  const urls = new Map(files);
  const folder = async (file: string) => {
    const fileUrl = urls.get(file);
    return fileUrl === undefined ? undefined : bytesOf(await fetch(fileUrl));
  };
  return loadModel(url, { name, folder, root });
}

/** A drop has no folders, so a model's buffers and images are found by their last name alone. */
export async function loadDropped(files: readonly File[]): Promise<Model[]> {
  const models = files.length === 1 ? files : files.filter(({ name }) => /\.(glb|gltf|zip)$/i.test(name));
  if (models.length === 0)
    throw new RenderpipeError(
      'RP_BAD_MODEL',
      'none of those files is a .glb, .gltf or .zip. Drop a model with its files.',
    );
  const folder = async (path: string) => {
    const file = files.find(({ name }) => name === path.split('/').at(-1));
    return file && bytesOf(file);
  };
  return Promise.all(
    models.map(async (file) => loadModel(await bytesOf(file), { name: file.name, folder, root })),
  );
}
