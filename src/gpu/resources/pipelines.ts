// Pipelines. The auxiliary thread compiles them, so the plain calls return as soon as the async ones.
import { RenderpipeError } from '../../base/errors.js';
import type {
  ComputePipelineHandle,
  Device,
  PipelineLayout,
  RenderPipelineDescriptor,
  RenderPipelineHandle,
} from '../../core.js';
import { type GPUError, GPUPipelineError, GPUValidationError, refuse } from '../errors.js';
import { u32 } from '../idl/convert.js';
import type { Owner, Scope } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';
import { GPUBindGroupLayout, type GPUPipelineLayout, LayoutState } from './layouts.js';
import {
  checkRenderPipeline,
  computePipelineDescriptor,
  renderPipelineDescriptor,
} from './pipeline-descriptors.js';
import type { GPUShaderModule } from './shader-module.js';

type PipelineHandle = RenderPipelineHandle | ComputePipelineHandle;

class PipelineState<Handle extends PipelineHandle> extends State<Handle> {
  /** An async call rejects in place of reporting. */
  isQuiet = false;
  /** Undefined with `layout: 'auto'`. */
  groups: (LayoutState | undefined)[] | undefined;

  protected override report(error: GPUError, scope: Scope, isInTurn: boolean): void {
    if (!this.isQuiet) super.report(error, scope, isInTurn);
  }

  layoutOf(layout: GPUPipelineLayout | 'auto'): PipelineLayout {
    if (layout === 'auto') return layout;
    layout[STATE].requireValid(this.owner);
    this.groups = layout[STATE].groups.map((group) => group?.[STATE]);
    return this.groups.map((group) => group && this.use(group));
  }

  stageOf<Stage extends { module: GPUShaderModule }>(stage: Stage) {
    return { ...stage, module: this.use(stage.module[STATE]) };
  }
}

/** With a reference for the caller. Past the last group, WebGPU has empty layouts. */
function layoutAt(rhi: Device, pipeline: PipelineHandle, index: number) {
  try {
    const handle = rhi.getBindGroupLayout(pipeline, index);
    rhi.retain(handle);
    return handle;
  } catch (error) {
    if (!(error instanceof RenderpipeError && error.code === 'RP_OUT_OF_BOUNDS')) throw error;
    return rhi.createBindGroupLayout({ entries: [] });
  }
}

class GPUPipelineBase<Handle extends PipelineHandle> extends GPUObjectBase<PipelineState<Handle>> {
  getBindGroupLayout(given: number): GPUBindGroupLayout {
    const pipeline = this[STATE];
    const index = u32(given, 'the index');
    const state = new LayoutState(pipeline.owner, 'bind group layout', '');
    const layout = new GPUBindGroupLayout(state);
    state.entries = pipeline.groups && (pipeline.groups[index]?.entries ?? []);
    state.build(layout, 'getBindGroupLayout()', (rhi) => {
      if (index >= rhi.limits.maxBindGroups) refuse(`the index ${index} is past maxBindGroups.`);
      return layoutAt(rhi, state.use(pipeline), index);
    });
    return layout;
  }
}

export class GPURenderPipeline extends GPUPipelineBase<RenderPipelineHandle> {}
export class GPUComputePipeline extends GPUPipelineBase<ComputePipelineHandle> {}

export function createComputePipeline(
  owner: Owner,
  descriptor: unknown,
  isQuiet = false,
): GPUComputePipeline {
  const { label, layout, compute } = computePipelineDescriptor(descriptor, 'the descriptor');
  const state = new PipelineState<ComputePipelineHandle>(owner, 'compute pipeline', label);
  const pipeline = new GPUComputePipeline(state);
  state.isQuiet = isQuiet;
  state.build(pipeline, 'createComputePipeline()', (rhi) =>
    rhi.createComputePipeline({ label, layout: state.layoutOf(layout), compute: state.stageOf(compute) }),
  );
  return pipeline;
}

export function createRenderPipeline(owner: Owner, descriptor: unknown, isQuiet = false): GPURenderPipeline {
  const given = renderPipelineDescriptor(descriptor, 'the descriptor');
  const { label, layout, vertex, fragment, depthStencil } = given;
  for (const target of [...(fragment?.targets ?? []), depthStencil])
    if (target) owner.traitsOf(target.format);
  const state = new PipelineState<RenderPipelineHandle>(owner, 'render pipeline', label);
  const pipeline = new GPURenderPipeline(state);
  state.isQuiet = isQuiet;
  state.build(pipeline, 'createRenderPipeline()', (rhi) => {
    checkRenderPipeline(owner, given);
    return rhi.createRenderPipeline({
      ...given,
      layout: state.layoutOf(layout),
      vertex: state.stageOf(vertex),
      fragment: fragment && state.stageOf(fragment),
    } as RenderPipelineDescriptor);
  });
  return pipeline;
}

export async function whenBuilt<Pipeline extends GPUObjectBase>(pipeline: Pipeline): Promise<Pipeline> {
  const state = pipeline[STATE];
  await state.owner.host.builds.settled();
  const { error, owner } = state;
  if (error === undefined || owner.isLost) return pipeline;
  throw new GPUPipelineError(error.message, {
    reason: error instanceof GPUValidationError ? 'validation' : 'internal',
  });
}
