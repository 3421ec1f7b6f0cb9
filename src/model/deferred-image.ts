// An image whose header has been read, and that is decoded only when it is known how much of it a picture needs. Its
// `pixels` are empty, and a scene draws it white until it is given levels.
import { type CompressedImage, withLazyTexels } from './compressed-image.js';
import type { Model, ModelImage } from './model.js';

export type DecodedImage = Pick<ModelImage, 'pixels' | 'mips'> | CompressedImage;

export interface DecodeOptions {
  /**
   * For a caller that keeps only some levels. Pixels without alpha may then be RGB, and damage to a compressed level
   * shows only when that level is transcoded.
   */
  readonly isLean?: boolean;
}

export interface DeferredImage {
  /** Whether its header shows that it has no alpha. */
  readonly isOpaque: boolean;
  /** Each call decodes it anew. It rejects, and a compressed image throws, with an error that names the model. */
  decode(options?: DecodeOptions): Promise<DecodedImage>;
}

const deferredImages = new WeakMap<object, DeferredImage>();

/** Undefined for an image that is decoded. */
export const deferredOf = (image: object): DeferredImage | undefined => deferredImages.get(image);

export function deferImage(header: Omit<ModelImage, 'pixels'>, deferred: DeferredImage): ModelImage {
  const image = { ...header, pixels: new Uint8Array(0) };
  deferredImages.set(image, deferred);
  return image;
}

async function decodeImage(image: ModelImage): Promise<ModelImage> {
  const decoded = await deferredOf(image)?.decode();
  if (decoded === undefined) return image;
  const { name, width, height } = image;
  return 'pixels' in decoded
    ? { name, width, height, ...decoded }
    : withLazyTexels({ name, width, height }, decoded);
}

/** The same model with every image at its full size. */
export async function withDecodedImages(model: Model): Promise<Model> {
  return { ...model, images: await Promise.all(model.images.map(decodeImage)) };
}
