import {
  device,
  KnownKeys,
  RenderpipeError,
  type SamplerHandle,
  type TextureFormat,
  type TextureHandle,
  TextureUsage,
} from '../../core.js';
import {
  compressedOf,
  DEFAULT_SAMPLER,
  type ModelImage,
  type ModelSampler,
  type TranscodedFormat,
} from '../../model/index.js';
import { checkCount, refuse, stale } from '../game/checks.js';
import type { Picture } from '../picture-api.js';
import type { Texture, TextureOptions } from './api.js';
import { chooseFormat } from './block-formats.js';
import { makeMips } from './mips.js';

const ADDRESS_MODES = ['repeat', 'mirror-repeat', 'clamp-to-edge'] as const;
const FILTERS = ['nearest', 'linear'] as const;

const textureKeys = new KnownKeys<TextureOptions>({ colorSpace: ['srgb', 'linear'], sampler: true });
const samplerKeys = new KnownKeys<ModelSampler>({
  addressModeU: ADDRESS_MODES,
  addressModeV: ADDRESS_MODES,
  magFilter: FILTERS,
  minFilter: FILTERS,
  mipmapFilter: [...FILTERS, 'none'],
});

export const formatOf = (isSrgb: boolean): TextureFormat => (isSrgb ? 'rgba8unorm-srgb' : 'rgba8unorm');

type Texels = Omit<ModelImage, 'name'>;

/** The format that an image gets in place of the RGBA `format`, and its contents. A lone array has its mips generated. */
function contentsOf(
  image: Texels,
  format: TextureFormat,
  needsNoMips: boolean,
): [TextureFormat, Uint8Array | Uint8Array[]] {
  const compressed = compressedOf(image);
  if (!compressed) return [format, image.mips ? [image.pixels, ...image.mips] : image.pixels];
  const chosen = chooseFormat(
    needsNoMips ? { ...compressed, needsNoMips } : compressed,
    image.width,
    image.height,
  );
  // Not by way of `pixels`, which would stay in memory.
  const levels = compressed.transcode(chosen);
  if (chosen === 'rgba8unorm') return [format, levels.length > 1 ? levels : levels[0]];
  return [format === formatOf(true) ? `${chosen}-srgb` : chosen, levels];
}

/** `rgbaFormat` gives the colour space. A KTX2 image may get a block format of that space instead. */
export function uploadImage(
  label: string,
  image: Texels,
  rgbaFormat: TextureFormat,
  needsNoMips = false,
): TextureHandle {
  const [format, given] = contentsOf(image, rgbaFormat, needsNoMips);
  const makesMips = format === formatOf(false) && !Array.isArray(given) && device.info.type === 'software';
  const contents = makesMips
    ? makeMips({ width: image.width, height: image.height, pixels: given }, false)
    : given;
  return device.createTexture({
    label,
    size: [image.width, image.height],
    format,
    usage: TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_SRC,
    mipLevelCount: Array.isArray(contents) ? contents.length : 'full',
    contents,
  });
}

/** All that a texture holds. */
export interface TextureLevels {
  readonly format: TranscodedFormat;
  /** Of the first level. */
  readonly width: number;
  readonly height: number;
  readonly levels: readonly Uint8Array[];
}

export function uploadLevels(
  label: string,
  { format, width, height, levels }: TextureLevels,
  isSrgb: boolean,
): TextureHandle {
  return device.createTexture({
    label,
    size: [width, height],
    format: isSrgb ? `${format}-srgb` : format,
    usage: TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_SRC,
    mipLevelCount: levels.length,
    contents: levels,
  });
}

/** For a shader that names the binding of a texture which has no image. */
export const createWhiteTexture = (): TextureHandle =>
  uploadImage('white', { width: 1, height: 1, pixels: new Uint8Array(4).fill(255) }, formatOf(false));

function checkImage(image: Picture): Picture {
  if (typeof image !== 'object' || image === null) refuse('an image', image, '{ width, height, pixels }');
  const { width, height } = image;
  checkCount("an image's width", width, device.limits.maxTextureDimension2D);
  checkCount("an image's height", height, device.limits.maxTextureDimension2D);
  if (compressedOf(image)) return image;
  const { pixels } = image;
  const isBytes = ArrayBuffer.isView(pixels) && pixels.BYTES_PER_ELEMENT === 1;
  if (!isBytes || pixels.length !== width * height * 4)
    refuse(
      "an image's pixels",
      pixels,
      `a Uint8Array of ${width * height * 4} bytes: RGBA for ${width} by ${height}`,
    );
  return image;
}

/** A material or pass that has a texture, and must bind it again when its image is replaced. */
export interface TextureUser {
  rebind(keepsAlpha: boolean): void;
}

/** What textures need of their scene. */
interface TextureLibrary {
  readonly link: { checkSending(call: string): void };
  /** Those that are not freed yet. */
  readonly textures: Set<AddedTexture>;
  samplerFor(sampler: Partial<ModelSampler>): SamplerHandle;
}

interface Image {
  readonly handle: TextureHandle;
  readonly width: number;
  readonly height: number;
}

/** It is freed when it has been removed and has no user. */
export class AddedTexture implements Texture {
  readonly library: TextureLibrary;
  readonly sampler: SamplerHandle;
  image: Image;
  isRemoved = false;
  /** Undefined for one that the scene or the user's own code draws. */
  private readonly format: TextureFormat | undefined;
  private needsNoMips = false;
  private readonly users = new Set<TextureUser>();

  /** Takes over a reference to the image's handle. */
  constructor(library: TextureLibrary, image: Image, sampler: SamplerHandle, format?: TextureFormat) {
    this.library = library;
    this.image = image;
    this.sampler = sampler;
    this.format = format;
    library.textures.add(this);
  }

  static from(library: TextureLibrary, image: Picture, options: TextureOptions): AddedTexture {
    const { width, height } = checkImage(image);
    textureKeys.check(options, 'addTexture()');
    samplerKeys.check(options.sampler ?? {}, 'sampler');
    const sampler = library.samplerFor(options.sampler ?? DEFAULT_SAMPLER);
    const format = formatOf(options.colorSpace !== 'linear');
    const needsNoMips = options.sampler?.mipmapFilter === 'none';
    const handle = uploadImage('texture', image, format, needsNoMips);
    const texture = new AddedTexture(library, { handle, width, height }, sampler, format);
    texture.needsNoMips = needsNoMips;
    return texture;
  }

  get width(): number {
    return this.image.width;
  }

  get height(): number {
    return this.image.height;
  }

  /** Whether it has an image that only `update` changes. */
  get isUploaded(): boolean {
    return this.format !== undefined;
  }

  get isSrgb(): boolean {
    return this.format === formatOf(true);
  }

  update(image: Picture): void {
    this.library.link.checkSending('texture.update()');
    if (this.isRemoved) stale('this texture was removed from its scene');
    if (this.format === undefined)
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        'a view draws this texture, so it takes no image. Use `scene.addTexture`.',
      );
    const { width, height } = checkImage(image);
    this.replace({ handle: uploadImage('texture', image, this.format, this.needsNoMips), width, height });
  }

  /** Takes over a reference to the image's handle. With `keepsAlpha`, what a model found its alpha to be still holds. */
  replace(image: Image, keepsAlpha = false): void {
    const old = this.image;
    this.image = image;
    try {
      for (const user of this.users) user.rebind(keepsAlpha);
    } finally {
      device.release(old.handle);
    }
  }

  remove(): void {
    this.isRemoved = true;
    this.freeIfUnused();
  }

  addUser(user: TextureUser): void {
    this.users.add(user);
  }

  removeUser(user: TextureUser): void {
    this.users.delete(user);
    this.freeIfUnused();
  }

  private freeIfUnused(): void {
    if (this.isRemoved && this.users.size === 0 && this.library.textures.delete(this))
      device.release(this.image.handle);
  }
}

/** A texture parameter's value. A handle of the RHI has a reference of its user's. */
export type BoundTexture = AddedTexture | TextureHandle;

export const handleOf = (texture: BoundTexture): TextureHandle =>
  typeof texture === 'number' ? texture : texture.image.handle;

/** The textures of one material or pass, by the names of their parameters. */
export class TextureSet {
  bound: ReadonlyMap<string, BoundTexture> = new Map();
  private readonly library: TextureLibrary;
  private readonly user: TextureUser;

  constructor(library: TextureLibrary, user: TextureUser) {
    this.library = library;
    this.user = user;
  }

  /** What `bound` would be with the values of those names. It is the same map if none of them differs. */
  with(names: readonly string[], values: Readonly<Record<string, unknown>>): TextureSet['bound'] {
    const given = names.filter(
      (name) => values[name] !== undefined && values[name] !== (this.bound.get(name) ?? null),
    );
    if (given.length === 0) return this.bound;
    const changed = new Map(this.bound);
    for (const name of given) {
      if (values[name] === null) changed.delete(name);
      else changed.set(name, this.check(name, values[name]));
    }
    return changed;
  }

  become(bound: TextureSet['bound']): void {
    const [before, after] = [new Set(this.bound.values()), new Set(bound.values())];
    for (const texture of after) {
      if (before.has(texture)) continue;
      if (typeof texture === 'number') device.retain(texture);
      else texture.addUser(this.user);
    }
    for (const texture of before) {
      if (after.has(texture)) continue;
      if (typeof texture === 'number') device.release(texture);
      else texture.removeUser(this.user);
    }
    this.bound = bound;
  }

  private check(name: string, value: unknown): BoundTexture {
    if (typeof value === 'number' && device.isLive(value as TextureHandle)) return value as TextureHandle;
    if (!(value instanceof AddedTexture) || value.library !== this.library)
      return refuse(
        name,
        value,
        "a texture from this scene's `addTexture`, a live handle of the RHI, or null",
      );
    if (!this.library.textures.has(value)) stale(`the texture given as ${name} was removed from its scene`);
    return value;
  }
}
