// The textures of one model. An image is uploaded once in each colour space, however it is sampled.
import { device, type SamplerHandle, type TextureHandle } from '../../core.js';
import { deferredOf, type Model, type ModelImage, memoize, type TextureMap } from '../../model/index.js';
import type { MaterialLibrary } from './library.js';
import { AddedTexture, formatOf, type TextureLevels, uploadImage, uploadLevels } from './texture.js';

/** What a deferred image is drawn with in one colour space. */
export interface ImageLevels {
  readonly image: ModelImage;
  readonly isSrgb: boolean;
  readonly levels: TextureLevels;
}

/** One image in one colour space. */
interface Uploaded {
  readonly image: ModelImage;
  readonly isSrgb: boolean;
  readonly textures: Map<SamplerHandle, AddedTexture>;
  /** Of the levels that a deferred image was given. With its size, this tells them from any others. */
  givenBytes: number;
}

const bytesOf = (given: TextureLevels | undefined): number =>
  given?.levels.reduce((sum, { length }) => sum + length, 0) ?? 0;

export class ModelTextures {
  private readonly library: MaterialLibrary;
  private readonly model: Model;
  private readonly all: Uploaded[] = [];
  private readonly spacesOf = memoize((_image: ModelImage): Uploaded[] => []);

  constructor(library: MaterialLibrary, model: Model) {
    this.library = library;
    this.model = model;
  }

  /** What its deferred images take on the device. */
  get givenBytes(): number {
    return this.all.reduce((sum, { givenBytes }) => sum + givenBytes, 0);
  }

  textureFor(map: TextureMap, isSrgb: boolean): AddedTexture {
    const { library } = this;
    const image = this.model.images[map.image];
    const spaces = this.spacesOf(image);
    if (spaces[+isSrgb] === undefined) {
      spaces[+isSrgb] = { image, isSrgb, textures: new Map(), givenBytes: 0 };
      this.all.push(spaces[+isSrgb]);
    }
    const { textures } = spaces[+isSrgb];
    const sampler = library.samplerFor(map.sampler ?? {});
    if (!textures.has(sampler)) {
      const [other] = textures.values();
      const shown = other ? retained(other.image) : this.uploadFirst(image, isSrgb);
      textures.set(sampler, new AddedTexture(library, shown, sampler, formatOf(isSrgb)));
    }
    return textures.get(sampler) as AddedTexture;
  }

  /** Has the deferred images show these levels, and those that are not among them white. What is so already stays. */
  give(given: readonly ImageLevels[]): void {
    const wanted = new Map(given.map(({ image, isSrgb, levels }) => [this.spacesOf(image)[+isSrgb], levels]));
    for (const uploaded of this.all) {
      const { image, isSrgb, textures } = uploaded;
      const [levels, [first]] = [wanted.get(uploaded), textures.values()];
      const isSame = uploaded.givenBytes === bytesOf(levels) && first.width === (levels?.width ?? 1);
      if (!deferredOf(image) || (isSame && !device.hasFailed(first.image.handle))) continue;
      const shown = levels
        ? {
            handle: uploadLevels(this.labelOf(image), levels, isSrgb),
            width: levels.width,
            height: levels.height,
          }
        : this.white();
      // Until all of them have it, it is like no levels that can be given.
      uploaded.givenBytes = -1;
      try {
        for (const texture of textures.values()) texture.replace(retained(shown), true);
      } finally {
        device.release(shown.handle);
      }
      uploaded.givenBytes = bytesOf(levels);
    }
  }

  remove(): void {
    for (const { textures } of this.all) for (const texture of textures.values()) texture.remove();
  }

  private labelOf(image: ModelImage): string {
    return `${this.model.name}: ${image.name}`;
  }

  private white(): AddedTexture['image'] {
    return retained({ handle: this.library.whiteTexture(), width: 1, height: 1 });
  }

  private uploadFirst(image: ModelImage, isSrgb: boolean): AddedTexture['image'] {
    if (deferredOf(image)) return this.white();
    const { width, height } = image;
    return { handle: uploadImage(this.labelOf(image), image, formatOf(isSrgb)), width, height };
  }
}

function retained<Image extends { readonly handle: TextureHandle }>(image: Image): Image {
  device.retain(image.handle);
  return image;
}
