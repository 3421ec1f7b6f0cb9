// The API object behind each handle. They live on the executor, since WebGPU's objects cannot cross threads.
import { indexOf } from '../../memory/handles.js';
import { type TextureDescription, textureFormats } from '../../rhi/driver/index.js';

export class Texture {
  readonly object: GPUTexture;
  readonly description: TextureDescription;
  private readonly views = new Map<number, GPUTextureView>();

  constructor(object: GPUTexture, description: TextureDescription) {
    this.object = object;
    this.description = description;
  }

  get isDepth(): boolean {
    return textureFormats[this.description.format].sampleType === 'depth';
  }

  /** One level of one layer, to draw into or to sample. */
  view(mipLevel: number, layer: number): GPUTextureView {
    const key = layer * this.description.mipLevelCount + mipLevel;
    let view = this.views.get(key);
    if (view === undefined) {
      view = this.object.createView({
        dimension: '2d',
        baseMipLevel: mipLevel,
        mipLevelCount: 1,
        baseArrayLayer: layer,
        arrayLayerCount: 1,
      });
      this.views.set(key, view);
    }
    return view;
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
}
