// Makes shaders, layouts and pipelines. Each returns a promise of the device's answer: see resources.ts.
import { quote, RenderpipeError } from '../../base/errors.js';
import {
  type CompilerMessage,
  compileError,
  type DescriptionOf,
  nameOf,
  STAND_IN_MODULE,
  STAND_IN_WGSL,
  type StageDescription,
} from '../../rhi/driver/index.js';
import { checked } from './error-scopes.js';
import type { Objects } from './objects.js';
import { withoutNulls } from './without-nulls.js';

/** Errors and their notes. Lines are counted here, since WebGPU ends one at more characters than `\n`. */
async function messagesOf(module: GPUShaderModule, source: string): Promise<CompilerMessage[]> {
  const { messages } = await module.getCompilationInfo();
  return [...messages]
    .filter(({ type, lineNum }) => type !== 'warning' && lineNum > 0)
    .map(({ offset, message }) => ({ line: source.slice(0, offset).split('\n').length, text: message }));
}

export class Pipelines {
  private readonly device: GPUDevice;
  private readonly objects: Objects;
  private standIn: GPUShaderModule | undefined;

  constructor(device: GPUDevice, objects: Objects) {
    this.device = device;
    this.objects = objects;
  }

  createBindGroupLayout(handle: number, description: DescriptionOf<'bindGroupLayout'>): Promise<void> {
    const { device, objects } = this;
    const entries = description.entries.map(withoutNulls<GPUBindGroupLayoutEntry>);
    return checked(device, handle, () =>
      objects.bindGroupLayout.set(
        handle,
        device.createBindGroupLayout({ label: description.label, entries }),
      ),
    );
  }

  async createShader(handle: number, { label, wgsl }: DescriptionOf<'shader'>): Promise<void> {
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
      throw compileError({ label, source: wgsl }, error.message.trim(), await messagesOf(module, wgsl));
    this.objects.shader.set(handle, module);
  }

  private stageOf({ module, entryPoint, constants }: StageDescription): GPUProgrammableStage {
    return { module: this.moduleOf(module), entryPoint: entryPoint ?? undefined, constants };
  }

  private moduleOf(handle: number): GPUShaderModule {
    if (handle !== STAND_IN_MODULE) return this.objects.shader.get(handle);
    this.standIn ??= this.device.createShaderModule({ label: 'Stand-in', code: STAND_IN_WGSL });
    return this.standIn;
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
    await checked(this.device, handle, () => {
      layout = this.device.createPipelineLayout({ bindGroupLayouts });
    });
    try {
      return await build(layout);
    } catch (cause) {
      const problem = (cause as Error).message.trim();
      throw new RenderpipeError('RP_BAD_SHADER', `${name} does not fit its shaders: ${problem}`, { cause });
    }
  }

  async createRenderPipeline(handle: number, description: DescriptionOf<'renderPipeline'>): Promise<void> {
    const { label, vertex, fragment, primitive, depthStencil, multisample } = description;
    const targets = description.targets.map((target) => target && withoutNulls<GPUColorTargetState>(target));
    // Vulkan biases only triangles, and WebGPU refuses a bias for anything else.
    const bias = primitive.topology.startsWith('triangle')
      ? {}
      : { depthBias: 0, depthBiasSlopeScale: 0, depthBiasClamp: 0 };
    const build = (layout: GPUPipelineLayout, stripIndexFormat?: GPUIndexFormat) =>
      this.device.createRenderPipelineAsync({
        label,
        layout,
        vertex: { ...this.stageOf(vertex), buffers: vertex.buffers } as GPUVertexState,
        fragment: fragment ? { ...this.stageOf(fragment), targets } : undefined,
        primitive: { ...primitive, stripIndexFormat },
        depthStencil: depthStencil ? { ...depthStencil, ...bias } : undefined,
        multisample,
      });
    const [uint16, uint32 = uint16] = await this.compile(handle, description.layout, (layout) =>
      Promise.all(
        primitive.topology.endsWith('strip') && primitive.stripIndexFormat === null
          ? [build(layout, 'uint16'), build(layout, 'uint32')]
          : [build(layout, primitive.stripIndexFormat ?? undefined)],
      ),
    );
    this.objects.renderPipeline.set(handle, { uint16, uint32 });
  }

  async createComputePipeline(handle: number, description: DescriptionOf<'computePipeline'>): Promise<void> {
    const { label } = description;
    const compute = this.stageOf(description.compute);
    const pipeline = await this.compile(handle, description.layout, (layout) =>
      this.device.createComputePipelineAsync({ label, layout, compute }),
    );
    this.objects.computePipeline.set(handle, pipeline);
  }
}
