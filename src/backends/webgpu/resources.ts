// Makes and destroys API objects. WebGPU reports a failure later, and an invalid object would void every command
// buffer that names it. So what the RHI cannot check beforehand (shaders, pipelines, large allocations) returns a
// promise, and is not used until that has settled.
import { quote, RenderpipeError } from '../../base/errors.js';
import {
  BufferUsage,
  type Description,
  type DescriptionOf,
  type GroupEntry,
  nameOf,
  TextureUsage,
  textureFormats,
} from '../../rhi/driver/index.js';
import { beginScopes, endScopes, isOutOfMemory } from './error-scopes.js';
import { type Objects, Texture } from './objects.js';

/** From this size on, an allocation waits for the device's answer. */
const LARGE_BYTES = 16 << 20;

/** Descriptions say "absent" with null, and WebGPU with undefined. */
function withoutNulls<Result>(fields: object): Result {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)) as Result;
}

/** Adds what the back end itself needs for first contents, mips and presenting. */
function textureUsage({ usage, format, sampleCount, mipLevelCount }: DescriptionOf<'texture'>): number {
  const { sampleType } = textureFormats[format];
  if (sampleType === 'depth' || sampleCount > 1) return usage;
  let needed = usage | TextureUsage.COPY_DST;
  if (sampleType !== 'float') return needed;
  if (mipLevelCount > 1) needed |= TextureUsage.TEXTURE_BINDING | TextureUsage.RENDER_ATTACHMENT;
  return usage & TextureUsage.COPY_SRC ? needed | TextureUsage.TEXTURE_BINDING : needed;
}

export class Resources {
  private readonly device: GPUDevice;
  private readonly objects: Objects;

  constructor(device: GPUDevice, objects: Objects) {
    this.device = device;
    this.objects = objects;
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
        return this.createShader(handle, description);
      case 'renderPipeline':
        return this.createRenderPipeline(handle, description);
      case 'computePipeline':
        return this.createComputePipeline(handle, description);
      case 'sampler': {
        const { magFilter, minFilter, mipmapFilter } = description;
        // Vulkan ignores anisotropy that the filters cannot use, where WebGPU refuses it.
        const isLinear = magFilter === 'linear' && minFilter === 'linear' && mipmapFilter === 'linear';
        const maxAnisotropy = isLinear ? description.maxAnisotropy : 1;
        objects.sampler.set(handle, device.createSampler(withoutNulls({ ...description, maxAnisotropy })));
        break;
      }
      case 'bindGroupLayout': {
        const entries = description.entries.map(withoutNulls<GPUBindGroupLayoutEntry>);
        return this.checked(handle, () =>
          objects.bindGroupLayout.set(handle, device.createBindGroupLayout({ label, entries })),
        );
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
      case 'querySet':
        objects.querySet.set(
          handle,
          device.createQuerySet({ label, type: 'timestamp', count: description.count }),
        );
    }
  }

  destroy(handle: number, { kind }: Description): void {
    const { objects } = this;
    if (kind === 'texture') objects.texture.get(handle).object.destroy();
    else if (kind === 'buffer' || kind === 'querySet') objects[kind].get(handle).destroy();
    objects[kind].set(handle, undefined);
  }

  /** Runs `make`, and rejects if the device refuses what it made. */
  private async checked(handle: number, make: () => void): Promise<void> {
    const { device } = this;
    const name = nameOf(handle);
    beginScopes(device);
    make();
    const error = await endScopes(device);
    if (error === null) return;
    if (isOutOfMemory(error)) {
      const advice = 'Make it smaller, or release other resources first.';
      throw new RenderpipeError('RP_OUT_OF_MEMORY', `the device has no room for ${name}. ${advice}`);
    }
    throw new RenderpipeError('RP_UNSUPPORTED', `WebGPU refuses ${name}: ${error.message.trim()}`);
  }

  private allocate(handle: number, bytes: number, make: () => void): Promise<void> | undefined {
    if (bytes >= LARGE_BYTES) return this.checked(handle, make);
    make();
  }

  private createTexture(handle: number, description: DescriptionOf<'texture'>): Promise<void> | undefined {
    const { label, width, height, layers, format, mipLevelCount, sampleCount } = description;
    const usage = textureUsage(description);
    const make = () => {
      const size = [width, height, layers];
      const object = this.device.createTexture({ label, size, format, usage, mipLevelCount, sampleCount });
      this.objects.texture.set(handle, new Texture(object, description));
    };
    // WebGPU has fewer multisampled formats than Vulkan.
    if (sampleCount > 1) return this.checked(handle, make);
    return this.allocate(handle, width * height * layers * (textureFormats[format].bytes || 4), make);
  }

  private boundResource({ buffer, sampler, texture }: GroupEntry): GPUBindingResource {
    const { objects } = this;
    if (buffer) return { ...buffer, buffer: objects.buffer.get(buffer.buffer) };
    if (!texture) return objects.sampler.get(sampler as number);
    const { texture: handle, ...range } = texture;
    const { object, isDepth } = objects.texture.get(handle);
    return object.createView({ ...range, aspect: isDepth ? 'depth-only' : 'all' });
  }

  private async createShader(handle: number, { label, wgsl }: DescriptionOf<'shader'>): Promise<void> {
    const { device } = this;
    if (wgsl === null) {
      throw new RenderpipeError(
        'RP_UNSUPPORTED',
        `shader ${quote(label)} has only SPIR-V, which WebGPU does not take. Give its WGSL too.`,
      );
    }
    device.pushErrorScope('validation');
    const module = device.createShaderModule({ label, code: wgsl });
    const error = await device.popErrorScope();
    if (error)
      throw new RenderpipeError(
        'RP_BAD_SHADER',
        `shader ${quote(label)} does not compile:\n${error.message.trim()}`,
      );
    this.objects.shader.set(handle, module);
  }

  /** Builds a pipeline off the GPU's own thread, where the browser can. */
  private async compile<Pipeline>(
    handle: number,
    groups: readonly number[],
    build: (layout: GPUPipelineLayout) => Promise<Pipeline>,
  ): Promise<Pipeline> {
    const name = nameOf(handle);
    const bindGroupLayouts = groups.map((group) => this.objects.bindGroupLayout.get(group));
    let layout!: GPUPipelineLayout;
    await this.checked(handle, () => {
      layout = this.device.createPipelineLayout({ bindGroupLayouts });
    });
    try {
      return await build(layout);
    } catch (cause) {
      const problem = (cause as Error).message.trim();
      throw new RenderpipeError('RP_BAD_SHADER', `${name} does not fit its shaders: ${problem}`, { cause });
    }
  }

  private async createRenderPipeline(
    handle: number,
    description: DescriptionOf<'renderPipeline'>,
  ): Promise<void> {
    const { label, vertex, fragment, primitive, depthStencil, multisample } = description;
    const { shader } = this.objects;
    const targets = description.targets.map(withoutNulls<GPUColorTargetState>);
    // Vulkan biases only triangles, and WebGPU refuses a bias for anything else.
    const bias = primitive.topology.startsWith('triangle')
      ? {}
      : { depthBias: 0, depthBiasSlopeScale: 0, depthBiasClamp: 0 };
    const build = (layout: GPUPipelineLayout, stripIndexFormat?: GPUIndexFormat) =>
      this.device.createRenderPipelineAsync({
        label,
        layout,
        vertex: { ...vertex, module: shader.get(vertex.module) } as GPUVertexState,
        fragment: fragment ? { ...fragment, module: shader.get(fragment.module), targets } : undefined,
        primitive: { ...primitive, stripIndexFormat },
        depthStencil: depthStencil ? { ...depthStencil, ...bias } : undefined,
        multisample,
      });
    const [uint16, uint32 = uint16] = await this.compile(handle, description.layout, (layout) =>
      Promise.all(
        primitive.topology.endsWith('strip')
          ? [build(layout, 'uint16'), build(layout, 'uint32')]
          : [build(layout)],
      ),
    );
    this.objects.renderPipeline.set(handle, { uint16, uint32 });
  }

  private async createComputePipeline(
    handle: number,
    description: DescriptionOf<'computePipeline'>,
  ): Promise<void> {
    const { label } = description;
    const compute = { ...description.compute, module: this.objects.shader.get(description.compute.module) };
    const pipeline = await this.compile(handle, description.layout, (layout) =>
      this.device.createComputePipelineAsync({ label, layout, compute }),
    );
    this.objects.computePipeline.set(handle, pipeline);
  }
}
