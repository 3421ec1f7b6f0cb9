// Links for textures, and for render targets.
import type { Reflected } from '../../protocol.js';
import { copyImage, type ImageLink, imageLinkOf, isLoaded, needsDecoding } from './images.js';
import { Link, type LinkTable } from './link.js';
import { PlainLink } from './plain.js';
import { type PropertySet, Snapshot } from './snapshot.js';
import { WatchedSnapshot } from './watched-snapshot.js';

const TEXTURE_KEYS = [
  ...['name', 'mapping', 'channel', 'wrapS', 'wrapT', 'wrapR', 'magFilter', 'minFilter', 'anisotropy'],
  ...['format', 'internalFormat', 'type', 'normalized', 'colorSpace', 'premultiplyAlpha', 'unpackAlignment'],
  ...['offset', 'repeat', 'center', 'rotation', 'matrixAutoUpdate', 'compareFunction', 'pmremVersion'],
  ...['generateMipmaps', 'mipmapsAutoUpdate', 'isArrayTexture', 'isCubeTexture', 'isCubeDepthTexture'],
  'isPMREMTexture',
];
const ON_GPU_KEYS = [
  ...TEXTURE_KEYS,
  'isRenderTargetTexture',
  'flipY',
  'version',
  'source',
  'mipmaps',
  'renderTarget',
];
const MATRIX: PropertySet = { keys: ['matrix'] };

/** The render target of each attached texture. Applications often keep only the texture, whose pixels the target owns. */
const owners = new WeakMap<object, object>();

/** Textures whose pixels are made on the GPU. */
export const livesOnGpu = (texture: Reflected): boolean =>
  Boolean(texture.isRenderTargetTexture || texture.isDepthTexture || texture.isFramebufferTexture);

/** What all textures have. Each subclass says where the pixels come from. */
export abstract class TextureLink extends Link {
  /** Whether a pass has written to it, so that the passes which read it depend on that one. */
  isSurface = false;
  readonly #snapshot: WatchedSnapshot;
  #matrix: Snapshot | undefined;

  constructor(links: LinkTable, texture: Reflected, kind: string, keys: string[]) {
    super(links, texture, { kind });
    this.#snapshot = new WatchedSnapshot(this, { keys: keys.filter((key) => key in texture) }, ['version']);
  }

  override visit(): void {
    if (this.isSurface) this.links.surfaces.add(this.id);
    super.visit();
  }

  scan(): void {
    const { object: texture } = this;
    const { mayBeSet } = this.#snapshot;
    this.#snapshot.sendChanges();
    if (mayBeSet) {
      this.#matrix = texture.matrixAutoUpdate ? undefined : (this.#matrix ?? new Snapshot(MATRIX));
      // A plain renderer does so when it draws, and raycasts rely on that.
      if (texture.matrixAutoUpdate) texture.updateMatrix();
    }
    this.#matrix?.sendChanges(this);
    this.sendPixels(mayBeSet);
  }

  protected abstract sendPixels(mayBeSet: boolean): void;
}

/** A texture with an image on the page. */
export class ImageTextureLink extends TextureLink {
  #image: ImageLink | undefined;
  #version: number | undefined;
  #isLoading = false;
  readonly #isVideo: boolean;

  constructor(links: LinkTable, texture: Reflected, kind: string) {
    super(links, texture, kind, TEXTURE_KEYS);
    // A BatchedMesh reads its textures' data, even if that has never been uploaded.
    this.#version = texture.isDataTexture ? undefined : 0;
    this.#isVideo = texture.isVideoTexture === true;
    // WebGLRenderer decodes a video's colours in the shader.
    if (this.#isVideo && links.traits.isWebGl) this.set('isVideoTexture', true);
    this.releaseOnDispose();
  }

  protected sendPixels(mayBeSet: boolean): void {
    if (!mayBeSet && !this.#isLoading && !this.#isVideo) return;
    const { object: texture, links } = this;
    if (this.#isVideo) texture.update();
    if (texture.version === this.#version) return;
    this.#isLoading = !isLoaded(texture.image) && !texture.isCompressedTexture;
    if (this.#isLoading) return;
    this.#version = texture.version;
    const image = imageLinkOf(this);
    if (image !== this.#image) this.#leaveImage();
    image.users.add(this.id);
    this.#image = image;
    image.send(this);
    const flipY = texture.flipY && !needsDecoding(texture.image);
    const [isReady, isDue] = [texture.source.dataReady, texture.version > 0];
    const step = {
      op: 'upload' as const,
      id: this.id,
      source: image.id,
      flipY,
      mipmaps: null,
      isReady,
      isDue,
    };
    copyImage(texture.mipmaps ?? [], step, 'mipmaps', this);
    links.outbox.add(step);
    texture.clearUpdateRanges?.();
    texture.clearLayerUpdates?.();
    if (isDue) texture.onUpdate?.(texture);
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

/** A texture that is drawn or copied to. Its image is only a size. */
export class GpuTextureLink extends TextureLink {
  constructor(links: LinkTable, texture: Reflected, kind: string) {
    super(links, texture, kind, ON_GPU_KEYS);
    this.isSurface = true;
    this.forwardDispose();
  }

  override scan(): void {
    const { links } = this;
    const { source } = this.object;
    // Textures that share a source can share their pixels.
    if (links.existing(source) === undefined)
      new PlainLink(links, source, { kind: 'Source' }, { keys: ['data'] });
    super.scan();
  }

  protected sendPixels(): void {}
}

const TARGET_KEYS = [
  ...[
    'width',
    'height',
    'depth',
    'viewport',
    'scissor',
    'scissorTest',
    'textures',
    'depthTexture',
    'samples',
  ],
  ...['depthBuffer', 'stencilBuffer', 'resolveColorBuffer', 'resolveDepthBuffer', 'resolveStencilBuffer'],
  ...['storeMultisampledColorBuffer', 'storeMultisampledDepthBuffer', 'storeMultisampledStencilBuffer'],
  ...['multiview', 'useArrayDepthTexture', 'isXRRenderTarget', 'isCubeRenderTarget', 'isRenderTarget3D'],
  ...['isWebGLCubeRenderTarget', 'isWebGL3DRenderTarget', 'isWebGLArrayRenderTarget'],
];

export class TargetLink extends Link {
  readonly #snapshot = new Snapshot({ keys: TARGET_KEYS });

  constructor(links: LinkTable, target: Reflected, kind: string) {
    super(links, target, { kind });
    this.forwardDispose();
  }

  scan(): void {
    const { links, object: target } = this;
    // To reach a target from one of its textures is not to read the others.
    const { surfaces } = links;
    links.surfaces = new Set();
    this.#snapshot.sendChanges(this);
    links.surfaces = surfaces;
    for (const texture of target.textures) this.#attach(texture);
    if (target.depthTexture) this.#attach(target.depthTexture);
  }

  #attach(texture: Reflected): void {
    const link = this.links.existing(texture);
    if (link instanceof TextureLink) link.isSurface = true;
    owners.set(texture, this.object);
  }
}
