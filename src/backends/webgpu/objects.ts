// The API object behind each handle. They live on the executor, since WebGPU's objects cannot cross threads.
import { indexOf } from '../../memory/handles.js';
import { type TextureDescription, type TextureFormat, TextureUsage } from '../../rhi/driver/index.js';

export class Texture {
  readonly object: GPUTexture;
  readonly description: TextureDescription;
  private readonly views = new Map<number, GPUTextureView>();

  constructor(object: GPUTexture, description: TextureDescription) {
    this.object = object;
    this.description = description;
  }

  /** One level of one layer, to draw into or to sample. Of a 3D texture, the whole level. */
  view(mipLevel: number, layer: number, format = this.description.format): GPUTextureView {
    const { description, object } = this;
    const is3d = description.dimension === '3d';
    const baseArrayLayer = is3d ? 0 : layer;
    const key =
      (baseArrayLayer * description.mipLevelCount + mipLevel) * 2 + Number(format !== description.format);
    let view = this.views.get(key);
    if (view === undefined) {
      view = object.createView({
        ...this.viewedAs(format),
        dimension: is3d ? '3d' : '2d',
        baseMipLevel: mipLevel,
        mipLevelCount: 1,
        baseArrayLayer,
        arrayLayerCount: 1,
      });
      this.views.set(key, view);
    }
    return view;
  }

  /** An sRGB view of a storage texture cannot be one itself. */
  viewedAs(format: TextureFormat): GPUTextureViewDescriptor {
    return format === this.description.format
      ? {}
      : { format, usage: this.object.usage & ~TextureUsage.STORAGE_BINDING };
  }
}

/** WebGPU fixes the index format in a pipeline that draws strips. For lists, both are the same object. */
export type RenderPipeline = Readonly<Record<GPUIndexFormat, GPURenderPipeline>>;

export class ObjectTable<Item> {
  private readonly items: (Item | undefined)[] = [];

  get(handle: number): Item {
    return this.items[indexOf(handle)] as Item;
  }

  set(handle: number, item: Item | undefined): void {
    const index = indexOf(handle);
    // An array with a large hole becomes a hash table, and this one is read for every draw.
    while (this.items.length < index) this.items.push(undefined);
    this.items[index] = item;
  }
}

export class Objects {
  readonly buffer = new ObjectTable<GPUBuffer>();
  readonly texture = new ObjectTable<Texture>();
  readonly sampler = new ObjectTable<GPUSampler>();
  readonly shader = new ObjectTable<GPUShaderModule>();
  readonly bindGroupLayout = new ObjectTable<GPUBindGroupLayout>();
  readonly bindGroup = new ObjectTable<GPUBindGroup>();
  readonly renderPipeline = new ObjectTable<RenderPipeline>();
  readonly computePipeline = new ObjectTable<GPUComputePipeline>();
  readonly querySet = new ObjectTable<GPUQuerySet>();
  /** Each in an array of one, as `executeBundles` takes it. */
  readonly renderBundle = new ObjectTable<GPURenderBundle[]>();
}
