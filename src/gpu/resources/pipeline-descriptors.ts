// The descriptors of pipelines, and the rules on them that only WebGPU has.
import { refuse } from '../errors.js';
import {
  type Convert,
  type Converted,
  dictionary,
  double,
  flag,
  float,
  i32,
  instance,
  label,
  nullable,
  oneOf,
  optional,
  record,
  sequence,
  text,
  u32,
  u64,
} from '../idl/convert.js';
import { compareFunction, indexFormat } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { GPUPipelineLayout } from './layouts.js';
import { GPUShaderModule } from './shader-module.js';

const explicitLayout = instance(GPUPipelineLayout);
const layout: Convert<GPUPipelineLayout | 'auto'> = (value, name) =>
  value === 'auto' ? value : explicitLayout(value, name);

const stage = {
  module: instance(GPUShaderModule),
  entryPoint: optional(text),
  constants: optional(record(double)),
};

const vertexFormat = oneOf(
  ...['uint8', 'sint8', 'unorm8', 'snorm8', 'uint16', 'sint16', 'unorm16', 'snorm16', 'float16'].flatMap(
    (type) => [type, `${type}x2`, `${type}x4`],
  ),
  ...['float32', 'uint32', 'sint32'].flatMap((type) => [type, `${type}x2`, `${type}x3`, `${type}x4`]),
  'unorm10-10-10-2',
  'unorm8x4-bgra',
);

const vertexBuffer = dictionary({
  arrayStride: u64,
  stepMode: optional(oneOf('vertex', 'instance')),
  attributes: sequence(dictionary({ format: vertexFormat, offset: u64, shaderLocation: u32 })),
});

const blendFactor = oneOf(
  'zero',
  'one',
  'src-alpha-saturated',
  ...['src', 'src-alpha', 'dst', 'dst-alpha', 'constant', 'src1', 'src1-alpha'].flatMap((factor) => [
    factor,
    `one-minus-${factor}`,
  ]),
);

const blendComponent = dictionary({
  operation: optional(oneOf('add', 'subtract', 'reverse-subtract', 'min', 'max'), 'add'),
  srcFactor: optional(blendFactor, 'one'),
  dstFactor: optional(blendFactor, 'zero'),
});

const target = dictionary({
  format: text,
  blend: optional(dictionary({ color: blendComponent, alpha: blendComponent })),
  writeMask: optional(u32),
});

const stencilOperation = optional(
  oneOf(
    'keep',
    'zero',
    'replace',
    'invert',
    'increment-clamp',
    'decrement-clamp',
    'increment-wrap',
    'decrement-wrap',
  ),
  'keep',
);

const stencilFace = optional(
  dictionary({
    compare: optional(compareFunction, 'always'),
    failOp: stencilOperation,
    depthFailOp: stencilOperation,
    passOp: stencilOperation,
  }),
  {},
);

const depthStencil = dictionary({
  format: text,
  depthWriteEnabled: optional(flag),
  depthCompare: optional(compareFunction),
  stencilFront: stencilFace,
  stencilBack: stencilFace,
  stencilReadMask: optional(u32),
  stencilWriteMask: optional(u32),
  depthBias: optional(i32),
  depthBiasSlopeScale: optional(float),
  depthBiasClamp: optional(float),
});

const primitive = dictionary({
  topology: optional(
    oneOf('point-list', 'line-list', 'line-strip', 'triangle-list', 'triangle-strip'),
    'triangle-list',
  ),
  stripIndexFormat: optional(indexFormat),
  frontFace: optional(oneOf('ccw', 'cw')),
  cullMode: optional(oneOf('none', 'front', 'back')),
  unclippedDepth: optional(flag),
});

export const computePipelineDescriptor = dictionary({ label, layout, compute: dictionary(stage) });

export const renderPipelineDescriptor = dictionary({
  label,
  layout,
  vertex: dictionary({ ...stage, buffers: optional(sequence(nullable(vertexBuffer)), []) }),
  fragment: optional(dictionary({ ...stage, targets: sequence(nullable(target)) })),
  primitive: optional(primitive, {}),
  depthStencil: optional(depthStencil),
  multisample: optional(
    dictionary({ count: optional(u32, 1), mask: optional(u32), alphaToCoverageEnabled: optional(flag) }),
    {},
  ),
});

type RenderPipeline = Converted<typeof renderPipelineDescriptor>;

function checkDepthStencil(owner: Owner, state: Converted<typeof depthStencil>, topology: string): void {
  const { format, depthWriteEnabled, depthCompare } = state;
  const { depth, stencil } = owner.traitsOf(format);
  const faces = [state.stencilFront, state.stencilBack];
  const usesStencil = faces.flatMap(Object.values).some((value) => value !== 'keep' && value !== 'always');
  if (usesStencil && !stencil) refuse(`${format} has no stencil. Leave stencilFront and stencilBack out.`);
  if (depth && depthWriteEnabled === undefined) refuse(`${format} needs depthWriteEnabled.`);
  const needsTest = depthWriteEnabled || faces.some(({ depthFailOp }) => depthFailOp !== 'keep');
  if (depth && needsTest && depthCompare === undefined) refuse(`${format} needs a depthCompare.`);
  if (
    (state.depthBias || state.depthBiasSlopeScale || state.depthBiasClamp) &&
    !topology.startsWith('triangle')
  )
    refuse(`a ${topology} takes no depth bias.`);
}

export function checkRenderPipeline(owner: Owner, pipeline: RenderPipeline): void {
  const { fragment, primitive, depthStencil, multisample } = pipeline;
  if (primitive.stripIndexFormat !== undefined && !primitive.topology.endsWith('strip'))
    refuse(`a ${primitive.topology} takes no stripIndexFormat.`);
  if (depthStencil !== undefined) checkDepthStencil(owner, depthStencil, primitive.topology);
  const blending = fragment?.targets.flatMap((target) => Object.values(target?.blend ?? {})) ?? [];
  for (const { operation, srcFactor, dstFactor } of blending) {
    if ((operation === 'min' || operation === 'max') && (srcFactor !== 'one' || dstFactor !== 'one'))
      refuse(`the blend operation "${operation}" needs both factors to be "one".`);
  }
  if (!multisample.alphaToCoverageEnabled) return;
  const first = fragment?.targets[0] && owner.traitsOf(fragment.targets[0].format);
  if (multisample.count === 1 || first?.channels !== 4 || first.sampleType !== 'float')
    refuse(
      'alphaToCoverageEnabled needs multisampling, and a first target with an alpha that can be blended.',
    );
}
