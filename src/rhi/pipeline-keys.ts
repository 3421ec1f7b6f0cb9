// The keys that the descriptors of shaders, layouts and pipelines may have. See descriptor-keys.ts.
import { KnownKeys } from '../base/keys.js';
import { HINT, resource, unless } from './descriptor-keys.js';
import { choices } from './descriptors.js';
import type {
  BindGroupLayoutDescriptor,
  BindGroupLayoutEntry,
  BlendComponent,
  ColorTarget,
  ComputePipelineDescriptor,
  ProgrammableStage,
  RenderPipelineDescriptor,
  ShaderDescriptor,
  StencilFace,
  VertexBufferLayout,
} from './pipeline-descriptors.js';

type Part<Descriptor, Key extends keyof Descriptor> = NonNullable<Descriptor[Key]>;

const stage = { module: true, entryPoint: true, constants: true } as const;

export const shaderKeys = new KnownKeys<ShaderDescriptor>(
  { ...resource, wgsl: true, spirv: true },
  { code: { advice: 'Give the source as wgsl.' }, compilationHints: HINT },
);

export const layoutKeys = {
  layout: new KnownKeys<BindGroupLayoutDescriptor>({ ...resource, entries: true }),
  entry: new KnownKeys<BindGroupLayoutEntry>(
    { binding: true, visibility: true, buffer: true, sampler: true, texture: true, storageTexture: true },
    { externalTexture: { advice: 'Write each video frame to a texture, and bind that.' } },
  ),
  buffer: new KnownKeys<Part<BindGroupLayoutEntry, 'buffer'>>({
    type: true,
    hasDynamicOffset: 'flag',
    minBindingSize: true,
  }),
  sampler: new KnownKeys<Part<BindGroupLayoutEntry, 'sampler'>>({ type: true }),
  texture: new KnownKeys<Part<BindGroupLayoutEntry, 'texture'>>({
    sampleType: true,
    viewDimension: true,
    multisampled: 'flag',
  }),
  storageTexture: new KnownKeys<Part<BindGroupLayoutEntry, 'storageTexture'>>({
    format: true,
    access: true,
    viewDimension: true,
  }),
};

export const pipelineKeys = {
  computePipeline: new KnownKeys<ComputePipelineDescriptor>({ ...resource, layout: true, compute: true }),
  renderPipeline: new KnownKeys<RenderPipelineDescriptor>({
    ...resource,
    optional: 'flag',
    layout: true,
    vertex: true,
    fragment: true,
    primitive: true,
    depthStencil: true,
    multisample: true,
  }),
  compute: new KnownKeys<ProgrammableStage>(stage),
  vertex: new KnownKeys<RenderPipelineDescriptor['vertex']>({ ...stage, buffers: true }),
  fragment: new KnownKeys<Part<RenderPipelineDescriptor, 'fragment'>>({ ...stage, targets: true }),
  vertexBuffer: new KnownKeys<VertexBufferLayout>({ arrayStride: true, stepMode: true, attributes: true }),
  attribute: new KnownKeys<VertexBufferLayout['attributes'][number]>({
    shaderLocation: true,
    offset: true,
    format: true,
  }),
  target: new KnownKeys<ColorTarget>({ format: true, blend: true, writeMask: true }),
  blend: new KnownKeys<Part<ColorTarget, 'blend'>>({ color: true, alpha: true }),
  blendComponent: new KnownKeys<BlendComponent>({ operation: true, srcFactor: true, dstFactor: true }),
  primitive: new KnownKeys<Part<RenderPipelineDescriptor, 'primitive'>>(
    { topology: true, stripIndexFormat: choices.indexFormat, frontFace: true, cullMode: true },
    {
      unclippedDepth: unless([false], 'Depth is always clipped. Clamp it in the vertex shader.'),
    },
  ),
  depthStencil: new KnownKeys<Part<RenderPipelineDescriptor, 'depthStencil'>>({
    format: true,
    depthWriteEnabled: 'flag',
    depthCompare: true,
    depthBias: true,
    depthBiasSlopeScale: true,
    depthBiasClamp: true,
    stencilFront: true,
    stencilBack: true,
    stencilReadMask: true,
    stencilWriteMask: true,
  }),
  stencilFace: new KnownKeys<StencilFace>({ compare: true, failOp: true, depthFailOp: true, passOp: true }),
  multisample: new KnownKeys<Part<RenderPipelineDescriptor, 'multisample'>>({
    count: true,
    mask: true,
    alphaToCoverageEnabled: 'flag',
  }),
};
