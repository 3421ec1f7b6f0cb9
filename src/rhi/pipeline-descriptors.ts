// What shaders, bind group layouts and pipelines are made from. Names, values and defaults are WebGPU's unless a comment
// says otherwise.
import type { BindGroupLayoutHandle, Choice, ResourceDescriptor, ShaderHandle } from './descriptors.js';
import type { SampleType, TextureFormat, VertexFormat } from './formats.js';

/** For `device.createShader`. Give either form of the code, or both: a back end takes the one that suits it. */
export interface ShaderDescriptor extends ResourceDescriptor {
  wgsl?: string;
  spirv?: Uint32Array;
}

/** One binding of a layout. It has exactly one of `buffer`, `sampler`, `texture` and `storageTexture`. */
export interface BindGroupLayoutEntry {
  binding: number;
  /** `ShaderStage` flags. */
  visibility: number;
  buffer?: {
    type?: 'uniform' | 'storage' | 'read-only-storage';
    hasDynamicOffset?: boolean;
    /** The fewest bytes that a bind group may bind here. */
    minBindingSize?: number;
  };
  sampler?: { type?: 'filtering' | 'non-filtering' | 'comparison' };
  texture?: { sampleType?: SampleType; viewDimension?: Choice<'viewDimension'>; multisampled?: boolean };
  storageTexture?: {
    format: TextureFormat;
    access?: 'write-only' | 'read-only' | 'read-write';
    viewDimension?: Exclude<Choice<'viewDimension'>, `cube${string}`>;
  };
}

/** For `device.createBindGroupLayout`. */
export interface BindGroupLayoutDescriptor extends ResourceDescriptor {
  entries: readonly BindGroupLayoutEntry[];
}

/** A shader module, and the function in it that a stage runs. */
export interface ProgrammableStage {
  module: ShaderHandle;
  /** By default, the module's only entry point of this stage. */
  entryPoint?: string;
  /** Values for the WGSL's overrides: by `@id` for one that has it, and otherwise by name. */
  constants?: Readonly<Record<string, number | boolean>>;
}

/**
 * One layout for each group, with null for a group that is left out. Or 'auto', to have them made from the bindings that
 * the WGSL uses: see `device.getBindGroupLayout`. A bind group fits any layout with the same entries as its own.
 */
export type PipelineLayout = readonly (BindGroupLayoutHandle | null | undefined)[] | 'auto';

/** How a pipeline reads one vertex buffer. Strides and offsets are bytes. */
export interface VertexBufferLayout {
  arrayStride: number;
  stepMode?: 'vertex' | 'instance';
  attributes: readonly { shaderLocation: number; offset: number; format: VertexFormat }[];
}

export interface BlendComponent {
  operation?: Choice<'blendOperation'>;
  srcFactor?: Choice<'blendFactor'>;
  dstFactor?: Choice<'blendFactor'>;
}

/** The format of one color attachment, and how a pipeline writes to it. */
export interface ColorTarget {
  format: TextureFormat;
  blend?: { color: BlendComponent; alpha: BlendComponent };
  /** Bits 0 to 3 are red, green, blue and alpha. */
  writeMask?: number;
}

export interface StencilFace {
  compare?: Choice<'compare'>;
  failOp?: Choice<'stencilOperation'>;
  depthFailOp?: Choice<'stencilOperation'>;
  passOp?: Choice<'stencilOperation'>;
}

/** For `device.createRenderPipeline`. */
export interface RenderPipelineDescriptor extends ResourceDescriptor {
  /** Not in WebGPU. If the pipeline cannot be built, its draws draw nothing, and their passes still run. */
  optional?: boolean;
  layout: PipelineLayout;
  vertex: ProgrammableStage & { buffers?: readonly (VertexBufferLayout | null | undefined)[] };
  fragment?: ProgrammableStage & { targets: readonly (ColorTarget | null)[] };
  /** Strips restart at the largest index. */
  primitive?: {
    topology?: Choice<'topology'>;
    /** The one format that indexed strips may have. By default, either. */
    stripIndexFormat?: Choice<'indexFormat'>;
    frontFace?: 'ccw' | 'cw';
    cullMode?: 'none' | 'front' | 'back';
  };
  depthStencil?: {
    format: TextureFormat;
    depthWriteEnabled?: boolean;
    depthCompare?: Choice<'compare'>;
    depthBias?: number;
    depthBiasSlopeScale?: number;
    depthBiasClamp?: number;
    stencilFront?: StencilFace;
    stencilBack?: StencilFace;
    stencilReadMask?: number;
    stencilWriteMask?: number;
  };
  multisample?: { count?: 1 | 4; mask?: number; alphaToCoverageEnabled?: boolean };
}

/** For `device.createComputePipeline`. */
export interface ComputePipelineDescriptor extends ResourceDescriptor {
  layout: PipelineLayout;
  compute: ProgrammableStage;
}
