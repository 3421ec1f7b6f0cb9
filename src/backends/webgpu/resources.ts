// Makes and destroys API objects. WebGPU reports a failure later, and an invalid object would void every command
// buffer that names it. So what the RHI cannot check beforehand (shaders, pipelines, large allocations) returns a
// promise, and is not used until that has settled.
import {
  BufferUsage,
  type Description,
  type DescriptionOf,
  type GroupEntry,
  isDepthOrStencil,
  levelBytes,
  TextureUsage,
  textureFormats,
} from '../../rhi/driver/index.js';
import { createBundle } from './bundles.js';
import { checked } from './error-scopes.js';
import { type Objects, Texture } from './objects.js';
import { Pipelines } from './pipelines.js';
import { withoutNulls } from './without-nulls.js';

/** From this size on, an allocation waits for the device's answer. */
const LARGE_BYTES = 16 << 20;

/** Adds what the back end itself needs for first contents, mips and presenting. */
function textureUsage(
  { usage, format, sampleCount, mipLevelCount }: DescriptionOf<'texture'>,
  { features }: GPUDevice,
): number {
  const { sampleType, renderable } = textureFormats[format];
  if (isDepthOrStencil(format) || sampleCount > 1) return usage;
  let needed = usage | TextureUsage.COPY_DST;
  if (sampleType !== 'float' || !(typeof renderable === 'string' ? features.has(renderable) : renderable))
    return needed;
  if (mipLevelCount > 1) needed |= TextureUsage.TEXTURE_BINDING | TextureUsage.RENDER_ATTACHMENT;
  return usage & TextureUsage.COPY_SRC ? needed | TextureUsage.TEXTURE_BINDING : needed;
}

export class Resources {
  private readonly device: GPUDevice;
  private readonly objects: Objects;
  private readonly pipelines: Pipelines;

  constructor(device: GPUDevice, objects: Objects) {
    this.device = device;
    this.objects = objects;
    this.pipelines = new Pipelines(device, objects);
  }

  create(handle: number, description: Description): Promise<void> | undefined {
    const { device, objects } = this;
    const { label } = description;
    switch (description.kind) {
      case 'buffer': {
        const { size, usage } = description;
        return this.allocate(handle, size, () =>
          objects.buffer.set(
            handle,
            device.createBuffer({ label, size, usage: usage | BufferUsage.COPY_DST }),
          ),
        );
      }
      case 'texture':
        return this.createTexture(handle, description);
      case 'shader':
        return this.pipelines.createShader(handle, description);
      case 'bindGroupLayout':
        return this.pipelines.createBindGroupLayout(handle, description);
      case 'renderPipeline':
        return this.pipelines.createRenderPipeline(handle, description);
      case 'computePipeline':
        return this.pipelines.createComputePipeline(handle, description);
      case 'sampler': {
        const { magFilter, minFilter, mipmapFilter } = description;
        // Vulkan ignores anisotropy that the filters cannot use, where WebGPU refuses it.
        const isLinear = magFilter === 'linear' && minFilter === 'linear' && mipmapFilter === 'linear';
        const maxAnisotropy = isLinear ? description.maxAnisotropy : 1;
        objects.sampler.set(handle, device.createSampler(withoutNulls({ ...description, maxAnisotropy })));
        break;
      }
      case 'bindGroup': {
        const layout = objects.bindGroupLayout.get(description.layout);
        const entries = description.entries.map((entry) => ({
          binding: entry.binding,
          resource: this.boundResource(entry),
        }));
        objects.bindGroup.set(handle, device.createBindGroup({ label, layout, entries }));
        break;
      }
      case 'renderBundle':
        objects.renderBundle.set(handle, [createBundle(device, objects, description)]);
        break;
      case 'querySet':
        objects.querySet.set(
          handle,
          device.createQuerySet({ label, type: description.type, count: description.count }),
        );
    }
  }

  destroy(handle: number, { kind }: Description): void {
    const { objects } = this;
    if (kind === 'texture') objects.texture.get(handle).object.destroy();
    else if (kind === 'buffer' || kind === 'querySet') objects[kind].get(handle).destroy();
    objects[kind].set(handle, undefined);
  }

  private allocate(handle: number, bytes: number, make: () => void): Promise<void> | undefined {
    if (bytes >= LARGE_BYTES) return checked(this.device, handle, make);
    make();
  }

  private createTexture(handle: number, description: DescriptionOf<'texture'>): Promise<void> | undefined {
    const { label, dimension, width, height, depth, layers, format, viewFormat, mipLevelCount, sampleCount } =
      description;
    const usage = textureUsage(description, this.device);
    const make = () => {
      const size = [width, height, depth * layers];
      const viewFormats = viewFormat === null ? [] : [viewFormat];
      const object = this.device.createTexture({
        label,
        size,
        dimension,
        format,
        viewFormats,
        usage,
        mipLevelCount,
        sampleCount,
      });
      this.objects.texture.set(handle, new Texture(object, description));
    };
    // WebGPU has fewer multisampled formats than Vulkan.
    if (sampleCount > 1) return checked(this.device, handle, make);
    return this.allocate(handle, levelBytes(description, 0) || width * height * layers * 4, make);
  }

  private boundResource({ buffer, sampler, texture }: GroupEntry): GPUBindingResource {
    const { objects } = this;
    if (buffer) return { ...buffer, buffer: objects.buffer.get(buffer.buffer) };
    if (!texture) return objects.sampler.get(sampler as number);
    const { texture: handle, format, ...range } = texture;
    const viewed = objects.texture.get(handle);
    return viewed.object.createView({ ...range, ...viewed.viewedAs(format) });
  }
}
