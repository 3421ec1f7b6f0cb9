// The instances of a model live in *pages*, which the SkeletalMesh pipe creates and releases. A page has an *entry* for
// each instance: its records in the heap, and its deformed vertices or its deformation on the GPU. So one upload or
// dispatch serves many instances, and one instanced draw draws them.
import { BufferUsage, defineResource, device, heap, type Row, t } from '../../core.js';
import { InstancePlace, InstancePlay, Transform } from '../kernels/layouts.js';
import { MAX_INSTANCES } from '../limits.js';
import { isRefused } from '../owned.js';
import { packType } from '../packs.js';
import { bufferEntries, sharedLayoutsType } from '../render/layouts.js';
import { lossType, SkeletalMesh, unlessLost } from './pipe.js';
import { SkinJob } from './shaders.js';

/** Where a page's meshes are deformed. The first two of those that have any keep their vertices in a cache. */
export const FORMS = ['rigid', 'cpu', 'compute', 'vertex'] as const;
export type Form = (typeof FORMS)[number];

/** The largest uniform offset alignment that a device may ask for. */
export const JOB_BYTES = 256;

/** A model's skin source on the device. */
export const gpuSkinSources = defineResource({
  name: 'GpuSkinSource',
  pipe: SkeletalMesh,
  needs: 'nothing',
  fields: { arrays: t.buffer, jobs: t.buffer },
  init: {
    args: {
      loss: lossType,
      source: packType,
      meshCount: t.u32,
      deformationLength: t.u32,
      cacheLength: t.u32,
    },
    run(row, { loss, source, meshCount, deformationLength, cacheLength }) {
      const jobs = new Uint32Array((meshCount * JOB_BYTES) / 4);
      for (let mesh = 0, at = 0; mesh < meshCount; mesh++, at += JOB_BYTES / 4) {
        jobs[at + SkinJob.mesh] = mesh;
        jobs[at + SkinJob.deformationLength] = deformationLength;
        jobs[at + SkinJob.cacheLength] = cacheLength;
      }
      unlessLost(loss, () => {
        const contents = heap.view(source);
        row.arrays = device.createBuffer({ label: 'skin source', usage: BufferUsage.STORAGE, contents });
        row.jobs = device.createBuffer({ label: 'skin jobs', usage: BufferUsage.UNIFORM, contents: jobs });
      });
    },
  },
  release(row) {
    for (const buffer of [row.arrays, row.jobs]) if (buffer) device.release(buffer);
  },
});

export type GpuSkinSource = ReturnType<typeof gpuSkinSources.init>;

const description = {
  form: t.enum(...FORMS),
  capacity: t.u32,
  /** The row of the first entry's first part. */
  row: t.u32,
  rig: packType,
  /** 0 for a rigid page. */
  source: packType,
  scratchBytes: t.u32,
  partCount: t.u32,
  animatedPartCount: t.u32,
  lightCount: t.u32,
  /** The floats of an entry: of its cached vertices, if it has any, and of its deformation. */
  cacheLength: t.u32,
  deformationLength: t.u32,
  /** The work of posing an instance, and of skinning it here, in skinned vertices. */
  poseCost: t.u32,
  skinCost: t.u32,
};

const fields = {
  ...description,
  /** For all entries their `InstancePlace`, then their `InstancePlay`, and then the transforms of their lights. */
  records: t.block(Int32Array),
  cache: t.buffer,
  deformations: t.buffer,
  drawGroup: t.bindGroup,
  skinGroup: t.bindGroup,
  /** For the compute form: the entries below this may have a deformation that the cache does not show yet. */
  changedEntries: t.u32,
};
export type PageRow = Row<typeof fields>;

/** Where each kind of record starts in a page of one entry. */
export const PageRecords = {
  places: 0,
  plays: InstancePlace.length,
  lights: InstancePlace.length + InstancePlay.length,
};

export const instancePages = defineResource({
  name: 'InstancePage',
  pipe: SkeletalMesh,
  needs: 'nothing',
  capacity: MAX_INSTANCES,
  fields,
  init: {
    args: {
      page: t.struct(description),
      loss: lossType,
      layouts: sharedLayoutsType,
      gpuSource: t.optional(gpuSkinSources.table.handle),
    },
    run(page, { page: given, loss, layouts, gpuSource }) {
      Object.assign(page, given);
      const { form, capacity, lightCount, cacheLength, deformationLength } = given;
      const label = 'instance page';
      const usage = BufferUsage.STORAGE | BufferUsage.COPY_DST;
      unlessLost(loss, () => {
        page.records = heap.allocate(
          Int32Array,
          capacity * (PageRecords.lights + lightCount * Transform.length),
        );
        if (cacheLength > 0) {
          page.cache = device.createBuffer({
            label: 'skinned vertices',
            size: capacity * cacheLength * 4,
            usage,
          });
          page.drawGroup = device.createBindGroup({
            label,
            layout: layouts.cache,
            entries: bufferEntries(page.cache),
          });
        }
        if (gpuSource === undefined) return;
        const { arrays, jobs } = gpuSkinSources.table.get(gpuSource);
        page.deformations = device.createBuffer({
          label: 'skin poses',
          size: capacity * deformationLength * 4,
          usage,
        });
        if (form === 'vertex') {
          const entries = bufferEntries(arrays, page.deformations);
          page.drawGroup = device.createBindGroup({ label, layout: layouts.deform, entries });
        } else {
          const job = { binding: 3, buffer: jobs, size: SkinJob.length * 4 };
          const entries = [...bufferEntries(arrays, page.deformations, page.cache), job];
          page.skinGroup = device.createBindGroup({ label, layout: layouts.skinning, entries });
        }
      });
    },
  },
  release({ records, drawGroup, skinGroup, cache, deformations }) {
    for (const resource of [drawGroup, skinGroup, cache, deformations])
      if (resource) device.release(resource);
    if (records) heap.free(records);
  },
});

export type InstancePage = ReturnType<typeof instancePages.init>;

/** A bind group fails with any of its buffers. Call it only while the pipe is stopped. */
export function isPageRefused(handle: InstancePage): boolean {
  const { table } = instancePages;
  const index = table.indexOf(handle);
  return isRefused(table.columns.drawGroup[index]) || isRefused(table.columns.skinGroup[index]);
}
