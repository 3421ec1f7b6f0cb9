// Links for textures and their images. Elements cannot cross threads, so they go as bitmaps.
import { ColorManagement, NoColorSpace } from 'three';
import type { Reflected } from '../protocol.js';
import { Link } from './link.js';
import { type Shape, Snapshot } from './snapshot.js';
import type { Tracker } from './tracker.js';

const TEXTURE: Shape = {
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

/** Whether the browser must turn it into a bitmap, which then has the texture's flip built in. */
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

/** Stores a copy of `image` that can cross in `holder[key]`, now or before the frame is sent. */
function copyImage(image: Reflected, holder: Reflected, key: string | number, texture: TextureLink): void {
  const { outbox } = texture.tracker;
  const { moved } = outbox;
  const keep = (bitmap: ImageBitmap): void => {
    holder[key] = bitmap;
    moved.push(bitmap);
  };
  const refuse = ({ message }: Error): void =>
    texture.warn(
      'its image',
      `Give it one that is open, not empty, and from this origin or CORS: ${message}`,
    );

  if (Array.isArray(image)) {
    holder[key] = [];
    for (const [i, item] of image.entries()) copyImage(item, holder[key], i, texture);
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
    holder[key] = { isDataTexture: image.isDataTexture };
    copyImage(image.image, holder[key], 'image', texture);
  } else {
    const { data, width, height, depth, format, mipmaps } = image;
    holder[key] = { data: data && outbox.copy(data), width, height, depth, format };
    if (mipmaps) copyImage(mipmaps, holder[key], 'mipmaps', texture);
  }
}

/** A texture source, decoded in one way. Textures that share both share the pixels on the render thread too. */
class ImageLink extends Link {
  readonly users = new Set<number>();
  #version = 0;

  constructor(tracker: Tracker, variant: object) {
    super(tracker, variant, 'TextureSource');
  }

  scan(): void {}

  send(texture: TextureLink): void {
    const { version, data } = texture.object.source;
    if (version === this.#version) return;
    this.#version = version;
    const step = { op: 'image' as const, id: this.id, image: null };
    copyImage(data, step, 'image', texture);
    this.tracker.outbox.add(step);
  }
}

/** For each source, an object that stands for each way of decoding it. */
const variants = new WeakMap<object, Record<string, object>>();

export class TextureLink extends Link {
  readonly #snapshot = new Snapshot(TEXTURE);
  #image: ImageLink | undefined;
  #version = 0;

  constructor(tracker: Tracker, texture: Reflected, kind: string) {
    super(tracker, texture, kind);
    this.releaseOnDispose();
  }

  scan(): void {
    const { object: texture, tracker } = this;
    if (texture.isVideoTexture) texture.update();
    this.sendChanges(this.#snapshot);
    if (texture.version === this.#version || !isLoaded(texture.image) || !texture.source.dataReady) return;
    this.#version = texture.version;
    const isDecoded = needsDecoding(texture.image);
    const image = this.#useImage(isDecoded ? Object.values(decodingFor(texture)).join() : '');
    image.send(this);
    const flipY = texture.flipY && !isDecoded;
    const step = { op: 'upload' as const, id: this.id, source: image.id, flipY, mipmaps: null };
    copyImage(texture.mipmaps ?? [], step, 'mipmaps', this);
    tracker.outbox.add(step);
    texture.clearUpdateRanges();
    texture.clearLayerUpdates?.();
    texture.onUpdate?.(texture);
  }

  #useImage(decoding: string): ImageLink {
    const known = variants.get(this.object.source) ?? {};
    variants.set(this.object.source, known);
    known[decoding] ??= {};
    const variant = known[decoding];
    const image = (this.tracker.linkOf(variant) as ImageLink) ?? new ImageLink(this.tracker, variant);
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
