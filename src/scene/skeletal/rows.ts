// A scene's rows, as the SkeletalMesh pipe keeps them: their boxes in the heap, and their records in a GPU buffer. An
// update uploads only the rows that changed, with their numbers, and a compute pass scatters them into place.
import {
  type Block,
  BufferUsage,
  defineCommand,
  defineResource,
  device,
  heap,
  type RhiList,
  type Row,
  type TaskEvent,
  t,
} from '../../core.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { GpuRow, PlacedRow, RowBounds } from '../kernels/layouts.js';
import { bufferEntries } from '../render/layouts.js';
import { createComputePipeline } from '../shaders/load.js';
import { ROW_WORKGROUP_SIZE, SCATTER_HEADER, scatterWgsl } from '../shaders/rows.js';
import { lossType, SkeletalMesh, unlessLost } from './pipe.js';

const description = { loss: lossType, layout: t.bindGroupLayout };
const fields = {
  ...description,
  /** The rows that there is room for. */
  capacity: t.u32,
  bounds: t.block(Int32Array),
  buffer: t.buffer,
  /** The extras of all instances, and the transforms that children hang from. */
  extras: t.block(Int32Array),
  /** Goes up whenever a row changes. */
  revision: t.u32,
  /** The updates that have begun since it was last emptied. One for which the pipe gets no RHI list never does. */
  updates: t.f64,
  changes: t.buffer,
  changesWords: t.u32,
  group: t.bindGroup,
  pipeline: t.computePipeline,
};
export type Rows = Row<typeof fields>;

const FEWEST_ROWS = 64;

export const mostRows = (): number =>
  Math.floor(device.limits.maxStorageBufferBindingSize / 4 / (GpuRow.length + 1) / FEWEST_ROWS - 1) *
  FEWEST_ROWS;

/** Leaves them as they were before the first update. */
function empty(rows: Rows): void {
  for (const resource of [rows.group, rows.buffer, rows.changes, rows.pipeline])
    if (resource) device.release(resource);
  for (const block of [rows.bounds, rows.extras]) if (block) heap.free(block);
  Object.assign(rows, {
    capacity: 0,
    updates: 0,
    bounds: 0,
    extras: 0,
    buffer: 0,
    changes: 0,
    changesWords: 0,
    group: 0,
    pipeline: 0,
  });
  rows.revision++;
}

export const sceneRows = defineResource({
  name: 'SceneRows',
  pipe: SkeletalMesh,
  needs: 'nothing',
  fields,
  init: { args: description, run: (rows, args) => void Object.assign(rows, args) },
  /** Starts afresh after a loss. */
  update: {
    run(rows) {
      empty(rows);
      heap.view(rows.loss).fill(0);
    },
  },
  release: empty,
});

export type SceneRows = ReturnType<typeof sceneRows.init>;

function dropGroup(rows: Rows): void {
  if (rows.group) device.release(rows.group);
  rows.group = 0 as never;
}

function reserveRows(rhi: RhiList, rows: Rows, count: number): void {
  const { capacity, bounds, buffer } = rows;
  if (count <= capacity) return;
  const larger = Math.min(Math.ceil(Math.max(count, capacity * 1.5) / FEWEST_ROWS) * FEWEST_ROWS, mostRows());
  rows.bounds = heap.allocate(Int32Array, (larger / 4) * RowBounds.length);
  if (bounds) {
    heap.view(rows.bounds).set(heap.view(bounds));
    heap.free(bounds);
  }
  const usage = BufferUsage.STORAGE | BufferUsage.COPY_SRC | BufferUsage.COPY_DST;
  rows.buffer = device.createBuffer({ label: 'scene rows', size: larger * GpuRow.length * 4, usage });
  rows.capacity = larger;
  dropGroup(rows);
  if (!buffer) return;
  try {
    rhi.copyBufferToBuffer(buffer, 0, rows.buffer, 0, capacity * GpuRow.length * 4);
  } finally {
    device.release(buffer);
  }
}

function reserveChanges(rows: Rows, words: number): void {
  if (words <= rows.changesWords) return;
  const old = rows.changes;
  const most = device.limits.maxStorageBufferBindingSize / 4;
  const larger = Math.floor(Math.min(Math.max(words, rows.changesWords * 1.5), most) / 4 + 0.75) * 4;
  const usage = BufferUsage.STORAGE | BufferUsage.COPY_DST;
  rows.changes = device.createBuffer({ label: 'changed rows', size: larger * 4, usage });
  rows.changesWords = larger;
  dropGroup(rows);
  if (old) device.release(old);
}

/** An upload of `count` rows, which kernels fill at these addresses. */
export class RowUpload {
  readonly bounds: number;
  readonly gpuRows: number;
  readonly rowNumbers: number;
  private readonly rows: Rows;
  private readonly count: number;
  private readonly block: Block<Int32Array>;

  /** `rowCount` is how many the scene has in all. */
  constructor(rhi: RhiList, rows: Rows, rowCount: number, count: number) {
    const words = SCATTER_HEADER + count * (GpuRow.length + 1);
    reserveRows(rhi, rows, Math.max(rowCount, 1));
    reserveChanges(rows, words);
    if (!rows.pipeline) rows.pipeline = createComputePipeline('scatter rows', scatterWgsl, rows.layout);
    rows.group ||= device.createBindGroup({
      label: 'changed rows',
      layout: rows.layout,
      entries: bufferEntries(rows.changes, rows.buffer),
    });
    rows.revision++;
    this.rows = rows;
    this.count = count;
    this.block = rhi.beginUpload(rows.changes, 0, Int32Array, words, { cleared: false });
    heap.view(this.block)[0] = count;
    this.bounds = addressOf(rows.bounds);
    this.gpuRows = addressOf(this.block) + SCATTER_HEADER * 4;
    this.rowNumbers = this.gpuRows + count * GpuRow.length * 4;
  }

  /** Call it last, since it may throw. `filled` is for rows that tasks are still writing. */
  end(rhi: RhiList, filled?: TaskEvent): void {
    rhi.endUpload(this.block, filled);
    if (this.count === 0) return;
    const pass = rhi.beginComputePass({ label: 'Scatter rows' });
    pass.setPipeline(this.rows.pipeline);
    pass.setBindGroup(0, this.rows.group);
    pass.dispatchWorkgroups(Math.ceil(this.count / ROW_WORKGROUP_SIZE));
    pass.end();
  }
}

export const placeRows = defineCommand({
  name: 'PlaceRows',
  args: { scene: sceneRows.table.handle, rowCount: t.u32, placed: t.float64Array },
  needs: 'rhi',
  run({ scene, rowCount, placed }, rhi) {
    const rows = sceneRows.table.get(scene);
    const count = (placed.length * 2) / PlacedRow.length;
    rows.updates++;
    unlessLost(rows.loss, () => {
      const { run } = kernels();
      const upload = new RowUpload(rhi, rows, rowCount, count);
      run.placeRows(placed.byteOffset, count, upload.bounds, upload.gpuRows, upload.rowNumbers);
      upload.end(rhi);
    });
  },
});

export const clearRows = defineCommand({
  name: 'ClearRows',
  args: { scene: sceneRows.table.handle, first: t.u32, count: t.u32 },
  run({ scene, first, count }) {
    const rows = sceneRows.table.get(scene);
    const end = Math.min(first + count, rows.capacity);
    if (first < end) kernels().run.clearRows(addressOf(rows.bounds), first, end - first);
    rows.revision++;
  },
});
