// The device's calls for shaders, layouts and pipelines. device-api.ts documents them.
import { context, MAX_THREADS } from '../../base/context.js';
import { isStrict } from '../context.js';
import type {
  BindGroupLayoutHandle,
  ComputePipelineHandle,
  RenderPipelineHandle,
  ResourceDescriptor,
  ShaderHandle,
} from '../descriptors.js';
import type {
  BindGroupLayoutDescriptor,
  ComputePipelineDescriptor,
  RenderPipelineDescriptor,
  ShaderDescriptor,
} from '../pipeline-descriptors.js';
import { layoutKeys, pipelineKeys, shaderKeys } from '../pipeline-keys.js';
import { bytesOf, Checker } from './checker.js';
import { Creation } from './create.js';
import type { Fields } from './describe-data.js';
import { describeBindGroupLayout } from './describe-layouts.js';
import { describeComputePipeline, describeRenderPipeline, type PipelineDraft } from './describe-pipelines.js';
import { changeCount, lookUp } from './lifetime.js';

const SPIRV_MAGIC = 0x07230203;

let strictPipelines = 0;

export function createShader(descriptor: ShaderDescriptor): ShaderHandle {
  const creation = new Creation('shader', descriptor, shaderKeys);
  const { wgsl, spirv } = descriptor;
  if (wgsl === undefined ? spirv === undefined : typeof wgsl !== 'string') {
    creation.check.fail('it has no code. Give wgsl as a string, spirv as a Uint32Array, or both.');
  }
  if (spirv !== undefined && !(spirv instanceof Uint32Array && spirv[0] === SPIRV_MAGIC)) {
    creation.check.fail(
      'spirv does not start as SPIR-V does. Give the whole module as a Uint32Array.',
      'RP_BAD_SHADER',
    );
  }
  return creation.finish({
    wgsl: wgsl ?? null,
    spirv: spirv
      ? { address: creation.storeContents([bytesOf(spirv, creation.name)]), words: spirv.length }
      : null,
  });
}

export function createBindGroupLayout(descriptor: BindGroupLayoutDescriptor): BindGroupLayoutHandle {
  const creation = new Creation('bindGroupLayout', descriptor, layoutKeys.layout);
  return creation.finish(describeBindGroupLayout(creation.check, descriptor));
}

export function createRenderPipeline(descriptor: RenderPipelineDescriptor): RenderPipelineHandle {
  const creation = new Creation('renderPipeline', descriptor, pipelineKeys.renderPipeline);
  return finishPipeline(creation, descriptor, describeRenderPipeline(creation.check, descriptor));
}

export function createComputePipeline(descriptor: ComputePipelineDescriptor): ComputePipelineHandle {
  const creation = new Creation('computePipeline', descriptor, pipelineKeys.computePipeline);
  return finishPipeline(creation, descriptor, describeComputePipeline(creation.check, descriptor));
}

/** Creates the layouts that the descriptor implies, and leaves the pipeline with the only reference to each. */
function finishPipeline<Kind extends 'renderPipeline' | 'computePipeline', Handle extends number>(
  creation: Creation<Kind>,
  { label, ignoreHolds }: ResourceDescriptor,
  draft: PipelineDraft<Kind>,
): Handle {
  const implied: number[] = [];
  const exclusiveTo = isStrict() ? ++strictPipelines * MAX_THREADS + context.thread : undefined;
  try {
    const layout = draft.layout.map((entries, index) => {
      if (typeof entries === 'number') return entries;
      const descriptor = { label: `${label ?? 'pipeline'}, group ${index}`, ignoreHolds };
      const handle = new Creation('bindGroupLayout', descriptor).finish({ entries, exclusiveTo });
      implied.push(handle);
      return handle;
    });
    return creation.finish({ ...draft, layout } as unknown as Fields<Kind>);
  } finally {
    for (const handle of implied) changeCount('release', handle);
  }
}

export function getBindGroupLayout(
  handle: RenderPipelineHandle | ComputePipelineHandle,
  index: number,
): BindGroupLayoutHandle {
  const pipeline = lookUp(
    handle,
    lookUp(handle).kind === 'computePipeline' ? 'computePipeline' : 'renderPipeline',
  );
  const { layout, fault } = pipeline.description;
  const check = new Checker(String(pipeline));
  if (layout.length === 0 && fault !== null) check.fail(fault, 'RP_BAD_SHADER');
  if (layout.length === 0)
    check.fail('it takes no bind group, so it has no layout to get.', 'RP_OUT_OF_BOUNDS');
  return layout[
    check.integer("a group's index", index, 0, layout.length - 1, 'RP_OUT_OF_BOUNDS')
  ] as BindGroupLayoutHandle;
}
