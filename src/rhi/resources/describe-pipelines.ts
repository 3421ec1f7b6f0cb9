// Checks the descriptors of pipelines, and fills in their defaults.

import { rhiContext } from '../context.js';
import { fixedLimits } from '../descriptors.js';
import type { RenderPipelineDescription } from '../driver/pipeline-descriptions.js';
import { textureFormats, vertexFormats } from '../formats.js';
import type {
  BlendComponent,
  ColorTarget,
  ComputePipelineDescriptor,
  RenderPipelineDescriptor,
  StencilFace,
  VertexBufferLayout,
} from '../pipeline-descriptors.js';
import { pipelineKeys as keys } from '../pipeline-keys.js';
import type { Checker } from './checker.js';
import type { Fields } from './describe-data.js';
import { type GroupLayout, PipelineStages } from './describe-stages.js';
import {
  checkBytesPerSample,
  checkColorTargetFormat,
  checkDepthStencilFormat,
  requireCapability,
} from './format-checks.js';

/** A pipeline's fields, before the layouts that it implies have been created. */
export type PipelineDraft<Kind extends 'renderPipeline' | 'computePipeline'> = Omit<
  Fields<Kind>,
  'layout'
> & { layout: GroupLayout[] };

export function describeComputePipeline(
  check: Checker,
  descriptor: ComputePipelineDescriptor,
): PipelineDraft<'computePipeline'> {
  const stages = new PipelineStages(check, descriptor.layout);
  const compute = stages.describe('compute', descriptor.compute);
  return { compute, ...stages.finish() };
}

export function describeRenderPipeline(
  check: Checker,
  descriptor: RenderPipelineDescriptor,
): PipelineDraft<'renderPipeline'> {
  const { vertex, fragment, primitive, depthStencil, multisample } = descriptor;
  for (const part of ['primitive', 'depthStencil', 'multisample'] as const)
    if (descriptor[part]) check.keys(part, descriptor[part], keys[part]);
  const stages = new PipelineStages(check, descriptor.layout);
  const pipeline = {
    optional: Boolean(descriptor.optional),
    vertex: {
      ...stages.describe('vertex', vertex),
      buffers: describeVertexBuffers(check, vertex.buffers ?? []),
    },
    fragment: fragment ? stages.describe('fragment', fragment) : null,
    targets: check
      .slots(
        'fragment.targets',
        fragment ? fragment.targets : [],
        rhiContext().limits.maxColorAttachments,
        keys.target,
      )
      .map((target) => target && describeTarget(check, target)),
    primitive: {
      topology: check.choice('topology', primitive?.topology ?? 'triangle-list', 'topology'),
      stripIndexFormat: primitive?.topology?.endsWith('strip') ? (primitive.stripIndexFormat ?? null) : null,
      frontFace: check.oneOf('frontFace', primitive?.frontFace ?? 'ccw', ['ccw', 'cw']),
      cullMode: check.oneOf('cullMode', primitive?.cullMode ?? 'none', ['none', 'front', 'back']),
    },
    depthStencil: depthStencil ? describeDepthStencil(check, depthStencil) : null,
    multisample: {
      count: check.oneOf('multisample.count', multisample?.count ?? 1, [1, 4]),
      mask: check.integer('multisample.mask', multisample?.mask ?? 0xffffffff, 0, 0xffffffff),
      alphaToCoverageEnabled: Boolean(multisample?.alphaToCoverageEnabled),
    },
  };
  if (pipeline.targets.length === 0 && !depthStencil)
    check.fail('it draws to nothing. Give it a fragment target or depthStencil.');
  checkBytesPerSample(check, pipeline.targets);
  return { ...pipeline, ...stages.finish(pipeline) };
}

function describeVertexBuffers(
  check: Checker,
  given: readonly (VertexBufferLayout | null | undefined)[],
): RenderPipelineDescription['vertex']['buffers'] {
  const { maxVertexBuffers, maxVertexAttributes, maxVertexBufferArrayStride: maxStride } = fixedLimits;
  const buffers = check.array('vertex.buffers', given, maxVertexBuffers).map((buffer, slot) => {
    if (buffer == null) return null;
    check.keys(`vertex.buffers[${slot}]`, buffer, keys.vertexBuffer);
    const arrayStride = check.integer('arrayStride', buffer.arrayStride, 0, maxStride);
    if (arrayStride % 4 !== 0)
      check.fail(`an arrayStride of ${arrayStride} is misaligned. Use a multiple of 4.`);
    const attributes = check
      .objects('attributes', buffer.attributes, maxVertexAttributes, keys.attribute)
      .map((attribute) => {
        const shaderLocation = check.integer(
          'shaderLocation',
          attribute.shaderLocation,
          0,
          maxVertexAttributes - 1,
        );
        const format = check.keyOf(
          `the format at location ${shaderLocation}`,
          attribute.format,
          vertexFormats,
        );
        const bytes = vertexFormats[format];
        const offset = check.integer(
          `the offset at location ${shaderLocation}`,
          attribute.offset,
          0,
          (arrayStride || maxStride) - bytes,
        );
        if (offset % Math.min(bytes, 4) !== 0)
          check.fail(
            `the offset at location ${shaderLocation} is misaligned. Use a multiple of ${Math.min(bytes, 4)}.`,
          );
        return { shaderLocation, offset, format };
      });
    return {
      arrayStride,
      stepMode: check.oneOf('stepMode', buffer.stepMode ?? 'vertex', ['vertex', 'instance']),
      attributes,
    };
  });
  check.distinct(
    'shaderLocation',
    buffers.flatMap((buffer) => buffer?.attributes.map(({ shaderLocation }) => shaderLocation) ?? []),
  );
  return buffers;
}

function describeTarget(check: Checker, target: ColorTarget): RenderPipelineDescription['targets'][number] {
  const format = checkColorTargetFormat(check, "a target's format", target.format);
  const { sampleType } = textureFormats[format];
  const { blend } = target;
  if (blend) {
    requireCapability(
      check,
      format,
      sampleType === 'unfilterable-float' ? 'float32-blendable' : sampleType === 'float',
      'blended',
    );
    check.keys('blend', blend, keys.blend);
    for (const part of ['color', 'alpha'] as const)
      if (blend[part]) check.keys(`blend.${part}`, blend[part], keys.blendComponent);
  }
  const component = (given?: BlendComponent) => {
    const operation = check.choice('operation', given?.operation ?? 'add', 'blendOperation');
    const srcFactor = check.choice('srcFactor', given?.srcFactor ?? 'one', 'blendFactor');
    const dstFactor = check.choice('dstFactor', given?.dstFactor ?? 'zero', 'blendFactor');
    // These two use no factors. Vulkan ignores them, and WebGPU refuses any but 'one'.
    return operation === 'min' || operation === 'max'
      ? ({ operation, srcFactor: 'one', dstFactor: 'one' } as const)
      : { operation, srcFactor, dstFactor };
  };
  return {
    format,
    blend: blend ? { color: component(blend.color), alpha: component(blend.alpha) } : null,
    writeMask: check.integer('writeMask', target.writeMask ?? 0xf, 0, 0xf),
  };
}

function describeDepthStencil(
  check: Checker,
  given: NonNullable<RenderPipelineDescriptor['depthStencil']>,
): RenderPipelineDescription['depthStencil'] {
  const format = checkDepthStencilFormat(check, 'depthStencil.format', given.format);
  if (
    !textureFormats[format].depth &&
    (given.depthWriteEnabled || (given.depthCompare ?? 'always') !== 'always')
  )
    check.fail(`${format} has no depth to test or write. Leave depthCompare and depthWriteEnabled out.`);
  for (const side of ['stencilFront', 'stencilBack'] as const)
    if (given[side]) check.keys(side, given[side], keys.stencilFace);
  const face = (stencil?: StencilFace) => ({
    compare: check.choice('compare', stencil?.compare ?? 'always', 'compare'),
    failOp: check.choice('failOp', stencil?.failOp ?? 'keep', 'stencilOperation'),
    depthFailOp: check.choice('depthFailOp', stencil?.depthFailOp ?? 'keep', 'stencilOperation'),
    passOp: check.choice('passOp', stencil?.passOp ?? 'keep', 'stencilOperation'),
  });
  // With no stencil, Vulkan ignores these, and WebGPU refuses any but the defaults.
  const [stencilFront, stencilBack] = [face(given.stencilFront), face(given.stencilBack)].map((checked) =>
    textureFormats[format].stencil ? checked : face(),
  );
  return {
    format,
    depthWriteEnabled: Boolean(given.depthWriteEnabled),
    depthCompare: check.choice('depthCompare', given.depthCompare ?? 'always', 'compare'),
    depthBias: check.number('depthBias', given.depthBias ?? 0),
    depthBiasSlopeScale: check.number('depthBiasSlopeScale', given.depthBiasSlopeScale ?? 0),
    depthBiasClamp: check.number('depthBiasClamp', given.depthBiasClamp ?? 0),
    stencilFront,
    stencilBack,
    stencilReadMask: check.integer('stencilReadMask', given.stencilReadMask ?? 0xff, 0, 0xffffffff),
    stencilWriteMask: check.integer('stencilWriteMask', given.stencilWriteMask ?? 0xff, 0, 0xffffffff),
  };
}
