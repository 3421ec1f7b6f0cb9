// The compute form of GPU skinning. The pipe uploads deformations, and this fills the caches of their pages.
import { type ComputePassEncoder, type ComputePipelineHandle, device } from '../../core.js';
import type { GraphBuilder } from '../../render-graph/index.js';
import { type InstancePage, instancePages, JOB_BYTES, type PageRow } from './pages.js';
import { WORKGROUP_SIZE } from './shaders.js';

/** The pages of this form, with the number of vertices in each deformed mesh of their model. */
export type ComputedPages = Map<InstancePage, readonly number[]>;

function skin(pass: ComputePassEncoder, page: PageRow, vertexCounts: readonly number[]): void {
  vertexCounts.forEach((vertexCount, mesh) => {
    const groups = Math.ceil(vertexCount / WORKGROUP_SIZE);
    const layers = Math.ceil(groups / device.limits.maxComputeWorkgroupsPerDimension);
    pass.setBindGroup(0, page.skinGroup, mesh * JOB_BYTES);
    pass.dispatchWorkgroups(Math.ceil(groups / layers), page.changedEntries, layers);
  });
}

/** Call it only while the SkeletalMesh pipe is stopped. */
export function addSkinPass(
  builder: GraphBuilder,
  pages: ComputedPages,
  pipelineOf: () => ComputePipelineHandle,
): void {
  if (pages.size === 0) return;
  const changed = [...pages]
    .map(([handle, vertexCounts]) => ({ page: instancePages.table.get(handle), vertexCounts }))
    .filter(({ page }) => page.changedEntries > 0);
  if (changed.length === 0) return;
  const pipeline = pipelineOf();
  builder.addComputePass({
    label: 'Skin cache',
    sideEffect: true,
    async: true,
    record(pass) {
      pass.setPipeline(pipeline);
      for (const { page, vertexCounts } of changed) skin(pass, page, vertexCounts);
      for (const { page } of changed) page.changedEntries = 0;
    },
  });
}
