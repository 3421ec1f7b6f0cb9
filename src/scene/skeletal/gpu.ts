// The game thread's side of GPU skinning: it deals out the slots of a model's pages.
import { device, enqueue, quote, RenderpipeError, setting } from '../../core.js';
import type { PreparedModel } from '../geometry/prepare.js';
import { type Pack, wordsOf } from '../packs.js';
import type { SharedLayouts } from '../render/layouts.js';
import { DeformationBatch } from './batch.js';
import { addSkinPage, attachSkinSlot, pushPoses, removeSkinPage } from './gpu-pass.js';
import { gpuSkinSources, type SkinPage, skinPages } from './gpu-resources.js';
import type { Skinning } from './pipe.js';

const MAX_PAGE_BYTES = 32 * 2 ** 20;
const MAX_PAGE_SLOTS = 4096;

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
  const mostSlots = Math.min(
    MAX_PAGE_SLOTS,
    Math.ceil(MAX_PAGE_BYTES / 4 / Math.max(outputLength, poseLength)),
  );
  const pages: SkinPage[] = [];
  const unused: { page: SkinPage; slot: number }[] = [];
  const used = new Map<number, (typeof unused)[number]>();

  /** Each page is twice the last, so that one character wastes nothing and a crowd needs few. */
  function addPage(): void {
    const slots = Math.min(2 ** pages.length, mostSlots);
    const layout = isCached ? layouts.skinning : layouts.deform;
    const page = skinPages.init({
      source,
      layout,
      poseBytes: slots * poseLength * 4,
      cacheBytes: slots * outputLength * 4,
    });
    pages.push(page);
    enqueue(addSkinPage, { scene, page, slots, poseLength, outputLength, vertexCounts });
    for (let slot = slots - 1; slot >= 0; slot--) unused.push({ page, slot });
  }

  return {
    isOnGpu: true,
    shape: isCached ? 'own' : 'shader',
    attach(proxy) {
      if (unused.length === 0) addPage();
      const [place] = unused.splice(-1);
      used.set(proxy, place);
      enqueue(attachSkinSlot, { scene, proxy, ...place });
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
