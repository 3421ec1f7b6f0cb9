// WebGPU skips an indirect dispatch whose counts are past the limit, where Vulkan may run for hours. So the counts go
// through a buffer of the device's own, in which a shader zeroes such ones.
import type { BindGroupHandle, BufferHandle, ComputePipelineHandle, OpenList } from '../../core.js';
import { GPUBufferUsage as Usage } from '../idl/enums.js';
import type { Owner } from '../owner.js';

export const COUNTS_BYTES = 12;

interface Guard {
  readonly counts: BufferHandle;
  readonly pipeline: ComputePipelineHandle;
  readonly group: BindGroupHandle;
}

const guards = new WeakMap<Owner, Guard>();

function createGuard(owner: Owner): Guard {
  const { rhi, limits } = owner;
  const label = 'Indirect counts';
  const wgsl = `
    @group(0) @binding(0) var<storage, read_write> counts: vec3u;
    @compute @workgroup_size(1) fn main() {
      if (any(counts > vec3u(${limits.maxComputeWorkgroupsPerDimension}))) { counts = vec3u(); }
    }`;
  const module = owner.keep(rhi.createShader({ label, wgsl }));
  const pipeline = owner.keep(rhi.createComputePipeline({ label, layout: 'auto', compute: { module } }));
  const usage = Usage.STORAGE | Usage.INDIRECT | Usage.COPY_DST;
  const counts = owner.keep(rhi.createBuffer({ label, size: COUNTS_BYTES, usage }));
  const entries = [{ binding: 0, buffer: counts }];
  const group = owner.keep(
    rhi.createBindGroup({ label, layout: rhi.getBindGroupLayout(pipeline, 0), entries }),
  );
  return { counts, pipeline, group };
}

/** Records the check, outside a pass, and returns the buffer to dispatch from. */
export function guardCounts(
  owner: Owner,
  list: OpenList,
  buffer: BufferHandle,
  offset: number,
): BufferHandle {
  if (!guards.has(owner)) guards.set(owner, createGuard(owner));
  const { counts, pipeline, group } = guards.get(owner) as Guard;
  list.copyBufferToBuffer(buffer, offset, counts, 0, COUNTS_BYTES);
  const pass = list.beginComputePass({ label: 'Indirect counts' });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(1);
  pass.end();
  return counts;
}
