// Links for textures and their images. Image, canvas and video elements cannot cross threads, so they go as bitmaps.
import { ColorManagement, NoColorSpace } from 'three';
import type { Reflected } from '../protocol.js';
import { Link, type LinkTable } from './link.js';
import { type PropertySet, Snapshot } from './snapshot.js';

const TEXTURE: PropertySet = {
  keys: [
    ...['name', 'mapping', 'channel', 'wrapS', 'wrapT', 'wrapR', 'magFilter', 'minFilter', 'anisotropy'],
    ...[
      'format',
      'internalFormat',
      'type',
      'normalized',
      'colorSpace',
      'premultiplyAlpha',
      'unpackAlignment',
    ],
    ...['offset', 'repeat', 'center', 'rotation', 'matrixAutoUpdate', 'matrix'],
    ...['generateMipmaps', 'mipmapsAutoUpdate', 'pmremVersion', 'isArrayTexture', 'isCubeTexture'],
  ],
};

/** Textures whose pixels only a GPU context has. */
export function livesOnGpu(texture: Reflected): boolean {
  const { isRenderTargetTexture, isDepthTexture, isFramebufferTexture, isExternalTexture } = texture;
  const { isStorageTexture, isHTMLTexture } = texture;
  return Boolean(
    isRenderTargetTexture ||
      isDepthTexture ||
      isFramebufferTexture ||
      isExternalTexture ||
      isStorageTexture ||
      isHTMLTexture,
  );
}

/** Whether the image must become an ImageBitmap to cross. The texture's flipY is then applied to the bitmap. */
function needsDecoding(image: Reflected | null | undefined): boolean {
  if (Array.isArray(image)) return image.some(needsDecoding);
  if (!image || image instanceof ImageBitmap || image.isTexture) return false;
  return image.constructor !== Object && (image instanceof ImageData || !ArrayBuffer.isView(image.data));
}

function isLoaded(image: Reflected | null | undefined): boolean {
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

/**
 * Sets `target[key]` to a copy of `image` that can cross threads: at once, or when it is decoded, before the frame is
 * sent.
 */
function copyImage(image: Reflected, target: Reflected, key: string | number, texture: TextureLink): void {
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
  } else if (needsDecoding(image)) {
    const decoded = createImageBitmap(image as ImageBitmapSource, decodingFor(texture.object));
    // A tainted bitmap fails this trial move, and would otherwise fail the whole frame's message.
    const tried = decoded.then((bitmap) => keep(structuredClone(bitmap, { transfer: [bitmap] })));
    outbox.decoding.push(tried.catch(refuse));
  } else if (image instanceof ImageBitmap) {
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
class ImageLink extends Link {
  readonly users = new Set<number>();
  #version = 0;

  constructor(links: LinkTable, variant: object) {
    super(links, variant, 'TextureSource');
  }

  scan(): void {}

  send(texture: TextureLink): void {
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

export class TextureLink extends Link {
  readonly #snapshot = new Snapshot(TEXTURE);
  #image: ImageLink | undefined;
  #version = 0;

  constructor(links: LinkTable, texture: Reflected, kind: string) {
    super(links, texture, kind);
    this.releaseOnDispose();
  }

  scan(): void {
    const { object: texture, links } = this;
    if (texture.isVideoTexture) texture.update();
    this.#snapshot.sendChanges(this);
    if (texture.version === this.#version || !isLoaded(texture.image) || !texture.source.dataReady) return;
    this.#version = texture.version;
    const isDecoded = needsDecoding(texture.image);
    const image = this.#useImage(isDecoded ? Object.values(decodingFor(texture)).join() : '');
    image.send(this);
    const flipY = texture.flipY && !isDecoded;
    const step = { op: 'upload' as const, id: this.id, source: image.id, flipY, mipmaps: null };
    copyImage(texture.mipmaps ?? [], step, 'mipmaps', this);
    links.outbox.add(step);
    texture.clearUpdateRanges();
    texture.clearLayerUpdates?.();
    texture.onUpdate?.(texture);
  }

  #useImage(decoding: string): ImageLink {
    const known = variants.get(this.object.source) ?? {};
    variants.set(this.object.source, known);
    known[decoding] ??= {};
    const variant = known[decoding];
    const image = (this.links.linkOf(variant) as ImageLink) ?? new ImageLink(this.links, variant);
    if (image !== this.#image) this.#leaveImage();
    image.users.add(this.id);
    this.#image = image;
    return image;
  }

  #leaveImage(): void {
    this.#image?.users.delete(this.id);
    if (this.#image?.users.size === 0) this.#image.release();
  }

  override release(): void {
    super.release();
    this.#leaveImage();
  }
}
