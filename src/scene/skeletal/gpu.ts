// The game thread's side of GPU skinning: it gives each instance an entry in one of its model's pages.
import { device, enqueue, quote, RenderpipeError, setting } from '../../core.js';
import type { PreparedModel } from '../geometry/prepare.js';
import { type Pack, wordsOf } from '../packs.js';
import type { SharedLayouts } from '../render/layouts.js';
import { DeformationBatch } from './batch.js';
import { addSkinPage, attachSkinEntry, pushPoses, removeSkinPage } from './gpu-pass.js';
import { gpuSkinSources, type SkinPage, skinPages } from './gpu-resources.js';
import type { Skinning } from './pipe.js';

const MAX_PAGE_BYTES = 32 * 2 ** 20;
const MAX_PAGE_ENTRIES = 4096;

export function createGpuBatch(): DeformationBatch {
  return new DeformationBatch((scene, entries, deformations) =>
    enqueue(pushPoses, { scene, entries, deformations }),
  );
}

export function skinOnGpu(
  scene: number,
  layouts: SharedLayouts,
  prepared: PreparedModel,
  pack: Pack,
  poseLength: number,
): Skinning {
  const isCached = setting('scene.gpuSkin') === 'compute';
  const outputLength = isCached ? prepared.deformedFloats : 0;
  const bytes = Math.max(wordsOf(pack).byteLength, outputLength * 4);
  if (bytes > device.limits.maxStorageBufferBindingSize) {
    throw new RenderpipeError(
      'RP_UNSUPPORTED',
      `skinning ${quote(prepared.model.name)} on the GPU needs a storage buffer of ${bytes} bytes, and ` +
        `the device allows ${device.limits.maxStorageBufferBindingSize}. Set scene.skin to cpu.`,
    );
  }
  const vertexCounts = Int32Array.from(prepared.deformers, ({ geometry }) => geometry.primitive.vertexCount);
  const source = gpuSkinSources.init({
    source: pack,
    meshCount: vertexCounts.length,
    poseLength,
    outputLength,
  });
  const mostEntries = Math.min(
    MAX_PAGE_ENTRIES,
    Math.ceil(MAX_PAGE_BYTES / 4 / Math.max(outputLength, poseLength)),
  );
  const pages: SkinPage[] = [];
  const unused: { page: SkinPage; entry: number }[] = [];
  const used = new Map<number, (typeof unused)[number]>();

  /** Each page is twice the last, so that one character wastes nothing and a crowd needs few. */
  function addPage(): void {
    const capacity = Math.min(2 ** pages.length, mostEntries);
    const layout = isCached ? layouts.skinning : layouts.deform;
    const page = skinPages.init({
      source,
      layout,
      poseBytes: capacity * poseLength * 4,
      cacheBytes: capacity * outputLength * 4,
    });
    pages.push(page);
    enqueue(addSkinPage, { scene, page, capacity, poseLength, outputLength, vertexCounts });
    for (let entry = capacity - 1; entry >= 0; entry--) unused.push({ page, entry });
  }

  return {
    isOnGpu: true,
    shape: isCached ? 'own' : 'shader',
    attach(proxy) {
      if (unused.length === 0) addPage();
      const [place] = unused.splice(-1);
      used.set(proxy, place);
      enqueue(attachSkinEntry, { scene, proxy, ...place });
      return proxy;
    },
    detach(proxy) {
      unused.push(used.get(proxy) as (typeof unused)[number]);
      used.delete(proxy);
    },
    release() {
      for (const page of pages) {
        enqueue(removeSkinPage, { scene, page });
        skinPages.release(page);
      }
      gpuSkinSources.release(source);
    },
  };
}
