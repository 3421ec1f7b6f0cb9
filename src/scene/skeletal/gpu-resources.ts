// What GPU skinning keeps on the device. The SkeletalMesh pipe creates and releases all of it.
//
// The instances of a model live in *pages*. A page has an entry for the pose of each, and in the compute form
// room for its vertices, so one dispatch skins a whole page and one instanced draw can draw it.
import { BufferUsage, defineResource, device, t } from '../../core.js';
import { packType, wordsOf } from '../packs.js';
import { SkeletalMesh } from './pipe.js';
import { SkinJob } from './shaders.js';

/** The largest uniform offset alignment that a device may ask for. */
export const JOB_BYTES = 256;

export const gpuSkinSources = defineResource({
  name: 'GpuSkinSource',
  pipe: SkeletalMesh,
  fields: { arrays: t.buffer, jobs: t.buffer },
  init: {
    args: { source: packType, meshCount: t.u32, poseLength: t.u32, outputLength: t.u32 },
    run(row, { source, meshCount, poseLength, outputLength }) {
      row.arrays = device.createBuffer({
        label: 'skin source',
        usage: BufferUsage.STORAGE,
        contents: wordsOf(source),
      });
      const jobs = new Uint32Array((meshCount * JOB_BYTES) / 4);
      for (let mesh = 0, at = 0; mesh < meshCount; mesh++, at += JOB_BYTES / 4) {
        jobs[at + SkinJob.mesh] = mesh;
        jobs[at + SkinJob.poseLength] = poseLength;
        jobs[at + SkinJob.outputLength] = outputLength;
      }
      row.jobs = device.createBuffer({ label: 'skin jobs', usage: BufferUsage.UNIFORM, contents: jobs });
    },
  },
  release(row) {
    for (const buffer of [row.arrays, row.jobs]) if (buffer) device.release(buffer);
  },
});

export const skinPages = defineResource({
  name: 'SkinPage',
  pipe: SkeletalMesh,
  fields: { poses: t.buffer, cache: t.buffer, group: t.bindGroup },
  init: {
    /** Without `cacheBytes` the page is for the vertex shader. */
    args: {
      source: gpuSkinSources.table.handle,
      layout: t.bindGroupLayout,
      poseBytes: t.u32,
      cacheBytes: t.u32,
    },
    run(row, { source, layout, poseBytes, cacheBytes }) {
      const { STORAGE, COPY_DST, VERTEX } = BufferUsage;
      const { arrays, jobs } = gpuSkinSources.table.get(source);
      row.poses = device.createBuffer({ label: 'skin poses', size: poseBytes, usage: STORAGE | COPY_DST });
      const entries = [
        { binding: 0, buffer: arrays },
        { binding: 1, buffer: row.poses },
      ];
      if (cacheBytes > 0)
        row.cache = device.createBuffer({ label: 'skin cache', size: cacheBytes, usage: STORAGE | VERTEX });
      const outputs = [
        { binding: 2, buffer: row.cache },
        { binding: 3, buffer: jobs, size: SkinJob.length * 4 },
      ];
      row.group = device.createBindGroup({
        label: 'skin page',
        layout,
        entries: cacheBytes > 0 ? [...entries, ...outputs] : entries,
      });
    },
  },
  release(row) {
    for (const resource of [row.group, row.poses, row.cache]) if (resource) device.release(resource);
  },
});

export type SkinPage = ReturnType<typeof skinPages.table.allocate>;
