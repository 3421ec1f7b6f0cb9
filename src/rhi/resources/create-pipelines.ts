// The device's calls for shaders, layouts and pipelines. device-api.ts documents them.
import type {
  BindGroupLayoutHandle,
  ComputePipelineHandle,
  RenderPipelineHandle,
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
import { describeBindGroupLayout } from './describe-layouts.js';
import { describeComputePipeline, describeRenderPipeline } from './describe-pipelines.js';
import { lookUp } from './lifetime.js';

const SPIRV_MAGIC = 0x07230203;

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
  return creation.finish(describeRenderPipeline(creation.check, descriptor));
}

export function createComputePipeline(descriptor: ComputePipelineDescriptor): ComputePipelineHandle {
  const creation = new Creation('computePipeline', descriptor, pipelineKeys.computePipeline);
  return creation.finish(describeComputePipeline(creation.check, descriptor));
}

export function getBindGroupLayout(
  handle: RenderPipelineHandle | ComputePipelineHandle,
  index: number,
): BindGroupLayoutHandle {
  const pipeline = lookUp(
    handle,
    lookUp(handle).kind === 'computePipeline' ? 'computePipeline' : 'renderPipeline',
  );
  const { layout } = pipeline.description;
  const check = new Checker(String(pipeline));
  if (layout.length === 0)
    check.fail('it takes no bind group, so it has no layout to get.', 'RP_OUT_OF_BOUNDS');
  return layout[
    check.integer("a group's index", index, 0, layout.length - 1, 'RP_OUT_OF_BOUNDS')
  ] as BindGroupLayoutHandle;
}
