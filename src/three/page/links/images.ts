// The images of textures. Image, canvas and video elements cannot cross threads, so they go as bitmaps.
import { ColorManagement, NoColorSpace } from 'three';
import type { Reflected } from '../../protocol.js';
import { Link, type LinkTable } from './link.js';
import { readBack } from './read-back.js';

/** Whether the image must become an ImageBitmap to cross. The texture's flipY is then applied to the bitmap. */
export function needsDecoding(image: Reflected | null | undefined): boolean {
  if (Array.isArray(image)) return image.some(needsDecoding);
  if (!image || image instanceof ImageBitmap || image.isTexture) return false;
  return image.constructor !== Object && (image instanceof ImageData || !ArrayBuffer.isView(image.data));
}

export function isLoaded(image: Reflected | null | undefined): boolean {
  if (Array.isArray(image)) return image.length > 0 && image.every(isLoaded);
  if (image instanceof HTMLVideoElement) return image.readyState >= image.HAVE_CURRENT_DATA;
  return Boolean(image) && image?.complete !== false;
}

/** WebGL ignores its unpack settings for a bitmap, so they are applied while decoding. */
function decodingFor({ flipY, premultiplyAlpha, colorSpace }: Reflected): ImageBitmapOptions {
  const { workingColorSpace } = ColorManagement;
  const keepsColours =
    colorSpace === NoColorSpace ||
    ColorManagement.getPrimaries(colorSpace) === ColorManagement.getPrimaries(workingColorSpace);
  return {
    imageOrientation: flipY ? 'flipY' : 'from-image',
    premultiplyAlpha: premultiplyAlpha ? 'premultiply' : 'none',
    colorSpaceConversion: keepsColours ? 'none' : 'default',
  };
}

const pixelBytes = (image: Reflected): number =>
  4 *
    (image.videoWidth ?? image.displayWidth ?? image.width) *
    (image.videoHeight ?? image.displayHeight ?? image.height) || 0;

/**
 * Sets `target[key]` to a copy of `image` that can cross threads: at once, or when it is decoded, before the frame is
 * sent.
 */
export function copyImage(image: Reflected, target: Reflected, key: string | number, texture: Link): void {
  const { outbox } = texture.links;
  const { transfers } = outbox;
  const keep = (bitmap: ImageBitmap): void => {
    target[key] = bitmap;
    transfers.push(bitmap);
  };
  const refuse = ({ message }: Error): void =>
    texture.warn(
      'its image',
      `Give it one that is open, not empty, and from this origin or CORS: ${message}`,
    );

  if (Array.isArray(image)) {
    target[key] = [];
    for (const [i, item] of image.entries()) copyImage(item, target[key], i, texture);
  } else if (image === texture.links.host?.renderer.domElement) {
    // The frame would wait for a picture that comes after it.
    texture.warn(
      "its image, which is the renderer's own canvas,",
      'Use renderer.copyFramebufferToTexture().',
    );
  } else if (needsDecoding(image)) {
    outbox.bytes += pixelBytes(image);
    const decoding = decodingFor(texture.object);
    target[key] = readBack(image, decoding) ?? null;
    if (target[key] !== null) return;
    const decoded = createImageBitmap(image as ImageBitmapSource, decoding);
    // A tainted bitmap fails this trial move, and would otherwise fail the whole frame's message.
    const tried = decoded.then((bitmap) => keep(structuredClone(bitmap, { transfer: [bitmap] })));
    outbox.decoding.push(tried.catch(refuse));
  } else if (image instanceof ImageBitmap) {
    outbox.bytes += pixelBytes(image);
    try {
      keep(structuredClone(image));
    } catch (error) {
      refuse(error as Error);
    }
  } else if (image.isTexture) {
    // The faces of a cube of data are textures, and so can its mip levels be.
    target[key] = { isDataTexture: image.isDataTexture };
    copyImage(image.image, target[key], 'image', texture);
  } else {
    const { data, width, height, depth, format, mipmaps } = image;
    target[key] = { data: data && outbox.copy(data), width, height, depth, format };
    if (mipmaps) copyImage(mipmaps, target[key], 'mipmaps', texture);
  }
}

/**
 * A texture source with one set of decoding options. Textures that share both share their pixels on the render thread
 * too.
 */
export class ImageLink extends Link {
  readonly users = new Set<number>();
  #version: number | undefined;

  constructor(links: LinkTable, variant: object) {
    super(links, variant, { kind: 'Source' });
  }

  scan(): void {}

  send(texture: Link): void {
    const { version, data } = texture.object.source;
    if (version === this.#version) return;
    this.#version = version;
    const step = { op: 'image' as const, id: this.id, image: null };
    copyImage(data, step, 'image', texture);
    this.links.outbox.add(step);
  }
}

/**
 * For each source, a key object for each set of decoding options. The link table needs an object to find an ImageLink
 * by.
 */
const variants = new WeakMap<object, Record<string, object>>();

/** The link of a texture's image, as that texture decodes it. */
export function imageLinkOf({ links, object: texture }: Link): ImageLink {
  const decoding = needsDecoding(texture.image) ? Object.values(decodingFor(texture)).join() : '';
  const known = variants.get(texture.source) ?? {};
  variants.set(texture.source, known);
  known[decoding] ??= {};
  return (links.existing(known[decoding]) as ImageLink | undefined) ?? new ImageLink(links, known[decoding]);
}
