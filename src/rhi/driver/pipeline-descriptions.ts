// The descriptions of shaders, layouts and pipelines. See descriptions.ts.
import type { Address } from '../../memory/views.js';
import type { Choice, ShaderLimits } from '../descriptors.js';
import type { TextureFormat } from '../formats.js';
import type {
  BindGroupLayoutEntry,
  BlendComponent,
  RenderPipelineDescriptor,
  StencilFace,
  VertexBufferLayout,
} from '../pipeline-descriptors.js';
import type { Labelled } from './labelled.js';

export interface ShaderDescription extends Labelled<'shader'> {
  wgsl: string | null;
  /** In the shared heap for as long as the shader exists. Only its magic number has been checked. */
  spirv: { address: Address; words: number } | null;
}

type Filled<Part extends keyof BindGroupLayoutEntry> = Required<
  NonNullable<BindGroupLayoutEntry[Part]>
> | null;

export interface LayoutEntry {
  binding: number;
  visibility: number;
  buffer: Filled<'buffer'>;
  sampler: Filled<'sampler'>;
  texture: Filled<'texture'>;
  storageTexture: Filled<'storageTexture'>;
}

export interface BindGroupLayoutDescription extends Labelled<'bindGroupLayout'> {
  /** Under `device.restrict`, an automatic layout fits only its own pipeline, which this number stands for. */
  exclusiveTo?: number;
  /** In binding order. */
  entries: LayoutEntry[];
}

export interface StageDescription {
  module: number;
  /** Null only for a shader with no WGSL, and then it is the only one of its stage. */
  entryPoint: string | null;
  /** Empty for a shader with no WGSL. Each key is one of the shader's. */
  constants: Record<string, number>;
}

interface PipelineDescription {
  /** A group that the pipeline leaves out has a layout with no entries. */
  layout: number[];
  /** Why it does not fit its shaders, where the RHI has seen that itself. A back end gets no such pipeline. */
  fault: string | null;
  /** Those of `device.restrict`, which also asks for all of WebGPU's rules. Otherwise null. */
  limits: ShaderLimits | null;
  /** Under those rules: the least size of each buffer whose layout states none, by the index of its entry. */
  unstatedSizes: { group: number; entry: number; bytes: number }[];
}

export interface RenderPipelineDescription extends Labelled<'renderPipeline'>, PipelineDescription {
  optional: boolean;
  vertex: StageDescription & { buffers: (Required<VertexBufferLayout> | null)[] };
  fragment: StageDescription | null;
  /** The last is never null. */
  targets: ({
    format: TextureFormat;
    blend: { color: Required<BlendComponent>; alpha: Required<BlendComponent> } | null;
    writeMask: number;
  } | null)[];
  primitive: Required<Omit<NonNullable<RenderPipelineDescriptor['primitive']>, 'stripIndexFormat'>> & {
    stripIndexFormat: Choice<'indexFormat'> | null;
  };
  depthStencil:
    | (Required<NonNullable<RenderPipelineDescriptor['depthStencil']>> & {
        stencilFront: Required<StencilFace>;
        stencilBack: Required<StencilFace>;
      })
    | null;
  multisample: { count: number; mask: number; alphaToCoverageEnabled: boolean };
}

export interface ComputePipelineDescription extends Labelled<'computePipeline'>, PipelineDescription {
  compute: StageDescription;
}
