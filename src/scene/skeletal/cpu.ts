// CPU skinning. Each instance has a vertex buffer, which the SkeletalMesh pipe creates, fills and releases.
import {
  type Block,
  type BufferHandle,
  BufferUsage,
  defineCommand,
  defineLoop,
  defineResource,
  device,
  heap,
  launchFor,
  setting,
  t,
} from '../../core.js';
import { withRoom } from '../growable.js';
import { MAX_INSTANCES } from '../limits.js';
import { type Pack, packType } from '../packs.js';
import { defineAttachVertices } from '../render/row-vertices.js';
import { BatchEntry, DeformationBatch } from './batch.js';
import { deform } from './deform.js';
import { SkeletalMesh, type Skinning, skinSources } from './pipe.js';

const description = { source: packType, floats: t.u32, vertexCount: t.u32 };

function createVertices(floats: number): BufferHandle {
  const usage = BufferUsage.VERTEX | BufferUsage.STORAGE | BufferUsage.COPY_DST;
  return device.createBuffer({ label: 'skinned vertices', size: floats * 4, usage });
}

const skinnedMeshes = defineResource({
  name: 'SkinnedMesh',
  pipe: SkeletalMesh,
  capacity: MAX_INSTANCES,
  fields: { ...description, vertices: t.buffer },
  init: {
    args: description,
    run(row, { source, floats, vertexCount }) {
      row.source = source;
      row.floats = floats;
      row.vertexCount = vertexCount;
      row.vertices = createVertices(floats);
    },
  },
  release(row) {
    if (row.vertices) device.release(row.vertices);
  },
});

const { table } = skinnedMeshes;
type SkinnedMesh = ReturnType<typeof table.allocate>;

const Job = { source: 0, deformation: 1, upload: 2, length: 3 } as const;

function runJobs(jobs: Int32Array, deformations: Float32Array, begin: number, end: number): void {
  for (let at = begin * Job.length; at < end * Job.length; at += Job.length) {
    const out = heap.view(jobs[at + Job.upload] as Block<Float32Array>);
    deform(skinSources.open(jobs[at + Job.source] as Pack), deformations, jobs[at + Job.deformation], out, 0);
  }
}

const skinInTasks = defineLoop({
  name: 'SkinVertices',
  args: { jobs: t.int32Array, deformations: t.float32Array },
  run({ jobs, deformations }, begin, end) {
    runJobs(jobs, deformations, begin, end);
  },
});

/** This thread's scratch array, kept so that a steady frame allocates nothing (benchmark: crowd-skinning). */
let jobs: Int32Array = new Int32Array(0);

const skinMeshes = defineCommand({
  name: 'SkinMeshes',
  args: { entries: t.int32Array, deformations: t.float32Array },
  needs: 'rhi',
  run({ entries, deformations }, rhi) {
    const { columns } = table;
    let count = 0;
    let vertices = 0;
    let firstError: unknown;
    jobs = withRoom(jobs, (entries.length / BatchEntry.length) * Job.length);
    for (let i = 0; i < entries.length; i += BatchEntry.length) {
      const at = count * Job.length;
      const row = table.indexOf(entries[i + BatchEntry.target] as SkinnedMesh);
      jobs[at + Job.source] = columns.source[row];
      jobs[at + Job.deformation] = entries[i + BatchEntry.start];
      try {
        // There may have been no resource to spare when the mesh was made.
        columns.vertices[row] ||= createVertices(columns.floats[row]);
        // Vertices are skinned straight into the RHI list's upload memory.
        jobs[at + Job.upload] = rhi.beginUpload(
          columns.vertices[row] as BufferHandle,
          0,
          Float32Array,
          columns.floats[row],
        );
        vertices += columns.vertexCount[row];
        count++;
      } catch (error) {
        // The rest are tried too, so that the RHI knows of each buffer that is left with an old pose.
        firstError ??= error;
      }
    }
    const grain = Math.ceil((count * setting('scene.skinTaskVertices')) / vertices);
    const spreads = count >= 2 * grain;
    if (!spreads) runJobs(jobs, deformations, 0, count);
    const filled = spreads
      ? launchFor(
          skinInTasks,
          count,
          { jobs: jobs.subarray(0, count * Job.length), deformations },
          { grain, nested: true },
        )
      : undefined;
    for (let i = 0; i < count; i++)
      rhi.endUpload(jobs[i * Job.length + Job.upload] as Block<Float32Array>, filled);
    if (firstError !== undefined) throw firstError;
  },
});

export function createCpuBatch(): DeformationBatch {
  return new DeformationBatch((_, entries, deformations) =>
    SkeletalMesh.enqueue(skinMeshes, { entries, deformations }),
  );
}

const attachVertices = defineAttachVertices(table);

export function skinOnCpu(scene: number, source: Pack, floats: number, vertexCount: number): Skinning {
  return {
    isOnGpu: false,
    shape: 'own',
    attach(proxy) {
      const mesh = skinnedMeshes.init({ source, floats, vertexCount });
      attachVertices(scene, proxy, mesh);
      return mesh;
    },
    detach: (mesh) => skinnedMeshes.release(mesh as SkinnedMesh),
    release() {},
  };
}
