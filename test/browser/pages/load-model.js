import { loadEnvironment, loadModel } from 'renderpipe/scene';

function shared(numbers) {
  const bytes = new Uint8Array(new SharedArrayBuffer(numbers.length));
  bytes.set(numbers);
  return bytes;
}

const outcomeOf = (loading) =>
  loading.then(
    ({ images }) => [...images[0].pixels],
    ({ message }) => message,
  );

/** Each resolves to the pixels of the first image, or to the message of the error. */
export const fromSharedMemory = (model, image) =>
  outcomeOf(loadModel(shared(model), { folder: async () => shared(image) }));

export const fromUrl = (url, options) => outcomeOf(loadModel(url, options));

export async function panoramaFromUrl(url) {
  const { scale, background } = await loadEnvironment(url);
  return { scale, background: { width: background.width, texels: [...background.texels] } };
}
