// What one pass draws: its rows in order, the draws over them, and the instance stream that the GPU gathers from them.
// All of it is kept until the view or the scene changes.
import {
  type BindGroupHandle,
  type BindGroupLayoutHandle,
  type BufferHandle,
  BufferUsage,
  type ComputePassEncoder,
  defineLoop,
  device,
  type ImmediateList,
  type Output,
  parallelFor,
  setting,
  t,
} from '../../core.js';
import { PassBit } from '../kernels/constants.js';
import { kernels } from '../kernels/kernels.js';
import { Draw, DrawList, SortItem } from '../kernels/layouts.js';
import { isRefused, Owned } from '../owned.js';
import { ROW_WORKGROUP_SIZE } from '../shaders/rows.js';
import { SharedArray } from '../shared-array.js';
import type { Batches } from './batches.js';
import type { Culler } from './culler.js';
import { bufferEntries, InstanceWords } from './layouts.js';

const SORT_COUNTS = 256;
/** Listing a row takes about this share of the time of skinning a vertex. */
const ROW_COST = 1 / 8;

/** But for `pass`, these are addresses. */
const jobFields = { pass: t.u32, frustum: t.u32, passed: t.u32, list: t.u32, draws: t.u32, scratch: t.u32 };
const listArgs = {
  segments: t.u32,
  count: t.u32,
  bounds: t.u32,
  merges: t.bool,
  jobs: t.array(t.struct(jobFields)),
};
export type ListJob = Output<typeof jobFields>;

function runJobs(
  { segments, count, bounds, merges, jobs }: Output<typeof listArgs>,
  begin: number,
  end: number,
): void {
  const { listRows, listBlendedRows } = kernels().run;
  for (const { pass, frustum, passed, list, draws, scratch } of jobs.slice(begin, end)) {
    if (pass === PassBit.blended)
      listBlendedRows(segments, count, frustum, bounds, passed, merges, list, draws, scratch);
    else listRows(segments, count, pass, passed, merges, list, draws);
  }
}

const listInTasks = defineLoop({ name: 'ListDraws', args: listArgs, run: runJobs });

/** Fills the lists side by side, each from the rows that its culler passed. */
export function fillLists(batches: Batches, bounds: number, jobs: ListJob[]): void {
  const { opaque, blended, shadow } = batches.mostRows;
  const rows = Math.max(opaque, blended, shadow) * jobs.length;
  const merges = setting('scene.instancing');
  const args = { segments: batches.segments.address, count: batches.segmentCount, bounds, merges, jobs };
  if (jobs.length > 1 && rows * ROW_COST >= 2 * setting('scene.skinTaskVertices'))
    parallelFor(listInTasks, jobs.length, args);
  else runJobs(args, 0, jobs.length);
}

/** What a gather reads besides its list. */
export interface GatherInputs {
  readonly layout: BindGroupLayoutHandle;
  readonly uniforms: BufferHandle;
  readonly rows: BufferHandle;
}

interface Stream {
  readonly capacity: number;
  readonly rows: BufferHandle;
  readonly list: BufferHandle;
  readonly instances: BufferHandle;
  readonly group: BindGroupHandle;
}

export class PassList {
  readonly pass: 'opaque' | 'blended' | 'shadow';
  readonly draws = new SharedArray();
  private readonly list = new SharedArray();
  private readonly scratch = new SharedArray();
  private readonly owned = new Owned();
  private stream: Stream | undefined;

  constructor(pass: PassList['pass']) {
    this.pass = pass;
  }

  get rowCount(): number {
    return this.list.words[DrawList.rowCount] ?? 0;
  }

  get drawCount(): number {
    return this.list.words[DrawList.drawCount] ?? 0;
  }

  /** Valid after `upload`, when there are rows. */
  get instances(): BufferHandle {
    return (this.stream as Stream).instances;
  }

  get isRefused(): boolean {
    return isRefused(this.stream?.group ?? 0);
  }

  clear(): void {
    this.list.words.fill(0, 0, DrawList.length);
  }

  /** Makes room for all that the pass could draw, and returns the job that fills it, if there is anything. */
  prepare(batches: Batches, culler: Culler): ListJob | undefined {
    const rows = batches.mostRows[this.pass];
    this.clear();
    if (rows === 0) return undefined;
    return {
      pass: PassBit[this.pass],
      frustum: culler.frustum.address,
      passed: culler.passed.address,
      list: this.list.reserve(DrawList.length + rows + 1).byteOffset,
      draws: this.draws.reserve(rows * Draw.length).byteOffset,
      scratch:
        this.pass === 'blended'
          ? this.scratch.reserve(SORT_COUNTS + 2 * rows * SortItem.length).byteOffset
          : 0,
    };
  }

  upload(immediate: ImmediateList, inputs: GatherInputs): void {
    const { rowCount } = this;
    if (rowCount === 0) return;
    if (this.stream?.rows !== inputs.rows || this.stream.capacity < rowCount) this.createStream(inputs);
    immediate.writeBuffer(
      (this.stream as Stream).list,
      0,
      this.list.words.subarray(0, DrawList.length + rowCount),
    );
  }

  gather(pass: ComputePassEncoder): void {
    if (this.rowCount === 0) return;
    pass.setBindGroup(0, (this.stream as Stream).group);
    pass.dispatchWorkgroups(Math.ceil(this.rowCount / ROW_WORKGROUP_SIZE));
  }

  /** It can be used again. */
  release(): void {
    this.owned.release();
    this.stream = undefined;
    for (const array of [this.draws, this.list, this.scratch]) array.free();
  }

  private createStream({ layout, uniforms, rows }: GatherInputs): void {
    const { owned, pass } = this;
    const { STORAGE, COPY_DST, VERTEX } = BufferUsage;
    // Few sizes, so that the buffers stay while the count changes.
    const capacity = Math.ceil(1.5 ** Math.ceil(Math.log(Math.max(this.rowCount, 64)) / Math.log(1.5)) + 1);
    this.stream = undefined;
    owned.release();
    const [list, instances] = [
      {
        label: `${pass} rows`,
        size: 16 * Math.ceil((DrawList.length + capacity) / 4),
        usage: STORAGE | COPY_DST,
      },
      { label: `${pass} instances`, size: 4 * capacity * InstanceWords.length, usage: STORAGE | VERTEX },
    ].map((descriptor) => owned.keep(device.createBuffer(descriptor)));
    const entries = bufferEntries(uniforms, rows, list, instances);
    const group = owned.keep(device.createBindGroup({ label: `${pass} rows`, layout, entries }));
    this.stream = { capacity, rows, list, instances, group };
  }
}
