// The render thread's side of GPU skinning. Poses are only stored when they arrive, because the pipe may not
// have made their page yet; the scene's next draw uploads them and runs the compute pass.

import {
  type BindGroupHandle,
  type BufferHandle,
  type ComputePassEncoder,
  defineCommand,
  device,
  t,
} from '../../core.js';
import type { GraphBuilder } from '../../render-graph/index.js';
import type { OwnVertices } from '../render/proxies.js';
import { type RenderExtension, type RenderScene, renderSceneOf } from '../render/render-scene.js';
import { BatchEntry } from './batch.js';
import { JOB_BYTES, type SkinPage, skinPages } from './gpu-resources.js';
import { WORKGROUP_SIZE } from './shaders.js';

const { table } = skinPages;

interface Page {
  readonly handle: SkinPage;
  readonly poseLength: number;
  /** 0 when the vertex shader skins. */
  readonly outputLength: number;
  readonly vertexCounts: readonly number[];
  readonly poses: Float32Array;
  /** How many entries there are up to the last one whose pose has changed since the last draw. */
  changedEntries: number;
}

class PageEntry implements OwnVertices {
  readonly page: Page;
  readonly index: number;
  readonly offset: number;

  constructor(page: Page, index: number) {
    this.page = page;
    this.index = index;
    this.offset = index * (page.outputLength * 4 || page.poseLength);
  }

  get buffer(): BufferHandle {
    return table.columns.cache[table.indexOf(this.page.handle)] as BufferHandle;
  }

  get group(): BindGroupHandle {
    return table.columns.group[table.indexOf(this.page.handle)] as BindGroupHandle;
  }
}

export class SkinPass implements RenderExtension {
  readonly pages = new Map<SkinPage, Page>();
  private readonly scene: RenderScene;

  constructor(scene: RenderScene) {
    this.scene = scene;
  }

  addPasses(builder: GraphBuilder): void {
    const changed = [...this.pages.values()].filter((page) => page.changedEntries > 0);
    if (changed.length === 0) return;
    const cached = changed.filter((page) => page.outputLength > 0).map((page) => ({ ...page }));
    builder.addPass({
      label: 'Skin poses',
      sideEffect: true,
      record(immediate) {
        for (const page of changed) {
          immediate.writeBuffer(
            table.get(page.handle).poses,
            0,
            page.poses.subarray(0, page.changedEntries * page.poseLength),
          );
          page.changedEntries = 0;
        }
      },
    });
    if (cached.length === 0) return;
    builder.addComputePass({
      label: 'Skin cache',
      sideEffect: true,
      record: (pass) => this.skin(pass, cached),
    });
  }

  private skin(pass: ComputePassEncoder, pages: readonly Page[]): void {
    const { renderer, layouts } = this.scene;
    pass.setPipeline(renderer.pipelines.forCompute('skinning', [layouts.skinning]));
    for (const { handle, vertexCounts, changedEntries } of pages) {
      vertexCounts.forEach((vertexCount, mesh) => {
        const groups = Math.ceil(vertexCount / WORKGROUP_SIZE);
        const layers = Math.ceil(groups / device.limits.maxComputeWorkgroupsPerDimension);
        pass.setBindGroup(0, table.get(handle).group, mesh * JOB_BYTES);
        pass.dispatchWorkgroups(Math.ceil(groups / layers), changedEntries, layers);
      });
    }
  }
}

export const addSkinPage = defineCommand({
  name: 'AddSkinPage',
  args: {
    scene: t.u32,
    page: table.handle,
    capacity: t.u32,
    poseLength: t.u32,
    outputLength: t.u32,
    vertexCounts: t.int32Array,
  },
  run({ scene, page, capacity, poseLength, outputLength, vertexCounts }) {
    renderSceneOf(scene)
      .extension(SkinPass)
      .pages.set(page, {
        handle: page,
        poseLength,
        outputLength,
        vertexCounts: [...vertexCounts],
        poses: new Float32Array(capacity * poseLength),
        changedEntries: 0,
      });
  },
});

export const removeSkinPage = defineCommand({
  name: 'RemoveSkinPage',
  args: { scene: t.u32, page: table.handle },
  run({ scene, page }) {
    renderSceneOf(scene).extension(SkinPass).pages.delete(page);
  },
});

export const attachSkinEntry = defineCommand({
  name: 'AttachSkinEntry',
  args: { scene: t.u32, proxy: t.u32, page: table.handle, entry: t.u32 },
  run({ scene, proxy, page, entry }) {
    const renderScene = renderSceneOf(scene);
    renderScene.proxy(proxy).vertices = new PageEntry(
      renderScene.extension(SkinPass).pages.get(page) as Page,
      entry,
    );
  },
});

/** The targets of its entries are proxies. */
export const pushPoses = defineCommand({
  name: 'PushPoses',
  args: { scene: t.u32, entries: t.int32Array, deformations: t.float32Array },
  run({ scene, entries, deformations }) {
    const renderScene = renderSceneOf(scene);
    for (let at = 0; at < entries.length; at += BatchEntry.length) {
      const { page, index } = renderScene.proxy(entries[at + BatchEntry.target]).vertices as PageEntry;
      const { poses, poseLength } = page;
      const from = entries[at + BatchEntry.start];
      for (let i = 0; i < poseLength; i++) poses[index * poseLength + i] = deformations[from + i];
      page.changedEntries = Math.max(page.changedEntries, index + 1);
    }
  },
});
