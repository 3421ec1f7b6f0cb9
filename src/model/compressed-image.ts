// An image that came block-compressed. A model is loaded apart from any device, so the choice of a format waits for the
// upload. The compressed form is kept beside the image and not in it, so the image stays plain data: a copy of it is an
// ordinary RGBA image.
import type { ModelImage } from './model.js';

/** What an image can be transcoded to, by WebGPU's names. Each has an sRGB twin with the same bytes. */
export type TranscodedFormat =
  | 'rgba8unorm'
  | 'astc-4x4-unorm'
  | 'bc1-rgba-unorm'
  | 'bc3-rgba-unorm'
  | 'bc7-rgba-unorm'
  | 'etc2-rgb8unorm'
  | 'etc2-rgba8unorm';

export interface CompressedImage {
  /** ETC1S is a subset of ETC, and UASTC one of ASTC. */
  readonly codec: 'etc1s' | 'uastc';
  readonly hasAlpha: boolean;
  readonly levelCount: number;
  /** Whether it is known that nothing samples its mips, so that none need be generated for it. */
  readonly needsNoMips?: boolean;
  /** The levels from `first` up to `end`, by default all, in new arrays. */
  transcode(format: TranscodedFormat, first?: number, end?: number): Uint8Array[];
}

type Texels = Pick<ModelImage, 'pixels' | 'mips'>;

const compressedImages = new WeakMap<object, CompressedImage>();

/** Undefined for an image that has only its pixels. */
export const compressedOf = (image: object): CompressedImage | undefined => compressedImages.get(image);

/** Gives `owner` a member that is made when it is first read. */
function defineLazily<Value>(
  owner: object,
  name: keyof Texels,
  make: () => Value,
  onRead?: () => void,
): void {
  let value: Value | undefined;
  Object.defineProperty(owner, name, {
    enumerable: true,
    configurable: true,
    get() {
      onRead?.();
      value ??= make();
      return value;
    },
    set(given: Value) {
      compressedImages.delete(owner);
      value = given;
    },
  });
}

/** Adds `pixels` and `mips` to a model's image. They take no time or memory until they are read. */
export function withLazyTexels<Image extends object>(
  image: Image,
  compressed: CompressedImage,
): Image & Texels {
  defineLazily(image, 'pixels', () => compressed.transcode('rgba8unorm', 0, 1)[0]);
  if (compressed.levelCount > 1) defineLazily(image, 'mips', () => compressed.transcode('rgba8unorm', 1));
  compressedImages.set(image, compressed);
  return image as Image & Texels;
}

/** The same for a picture, which has no mips. A program may paint on its pixels, so once read they are all that counts. */
export function withLazyPixels<Image extends object>(
  image: Image,
  compressed: CompressedImage,
): Image & Pick<Texels, 'pixels'> {
  defineLazily(
    image,
    'pixels',
    () => compressed.transcode('rgba8unorm', 0, 1)[0],
    () => compressedImages.delete(image),
  );
  compressedImages.set(image, compressed);
  return image as Image & Texels;
}
