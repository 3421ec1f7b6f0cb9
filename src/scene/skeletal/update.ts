// The SkeletalMesh pipe's work for a frame: it stores the records that changed, and then poses their instances.
//
// The pipe opens every upload itself, and then spreads the instances over nested tasks. Each instance writes only its
// own rows and its own part of each upload, so the tasks share nothing, and the result does not depend on the split.
// The one exception is a child, which reads the socket that its parent writes. It is in a later *wave*, and the tasks of
// a wave start after those of the one before have ended.
import {
  type Block,
  defineCommand,
  defineLoop,
  heap,
  launchFor,
  type RhiList,
  setting,
  type TaskEvent,
  t,
} from '../../core.js';
import { PART_COST } from '../animation/bake.js';
import { RigArray } from '../kernels/constants.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { GpuRow, InstancePlace, type InstancePlay, PoseJob, Transform } from '../kernels/layouts.js';
import { Records } from '../records.js';
import { type InstancePage, instancePages, PageRecords, type PageRow } from './pages.js';
import { type Loss, lossType, unlessLost } from './pipe.js';
import { type Rows, RowUpload, sceneRows } from './rows.js';

const { table } = instancePages;

/** Neighbouring entries of a page. `kind` is a value of `PageRecords` for a store, and has bits of `PoseWork` for a pose. */
export const EntryRun = { page: 0, first: 1, count: 2, kind: 3, length: 4 } as const;

/** Without `placesAll`, only time has passed, so the parts that no clip moves stay as they are. */
export const PoseWork = { deforms: 1, placesAll: 2, startsWave: 4 } as const;

/** Both kinds of record are this long. */
export const RECORD_WORDS: typeof InstancePlay.length = InstancePlace.length;

export const storeInstances = defineCommand({
  name: 'StoreInstances',
  args: { loss: lossType, runs: t.int32Array, records: t.float64Array },
  run({ loss, runs, records }) {
    unlessLost(loss, () => {
      const { doubles } = kernels();
      const { columns } = table;
      for (let at = 0, from = records.byteOffset / 8; at < runs.length; at += EntryRun.length) {
        const page = table.indexOf(runs[at + EntryRun.page] as InstancePage);
        const start =
          runs[at + EntryRun.kind] * columns.capacity[page] + runs[at + EntryRun.first] * RECORD_WORDS;
        const end = from + (runs[at + EntryRun.count] * RECORD_WORDS) / 2;
        doubles.copyWithin(addressOf(columns.records[page] as Block) / 8 + start / 2, from, end);
        from = end;
      }
    });
  },
});

/** A loop counts work in units of this many skinned vertices, so that the largest scene's count fits 32 bits. */
const COST_UNIT = 16;

const jobArgs = { loss: lossType, jobs: t.float64Array, time: t.f64, bounds: t.u32, scratchBytes: t.u32 };

/** Poses each instance whose work starts between two amounts. The jobs lie in the heap. */
const poseRange = defineLoop({
  name: 'PoseRange',
  args: jobArgs,
  run({ loss, jobs, time, bounds, scratchBytes }, begin, end) {
    const first = jobs[PoseJob.costBefore / 2];
    unlessLost(loss, () =>
      poseBetween(jobs, time, bounds, scratchBytes, first + begin * COST_UNIT, first + end * COST_UNIT),
    );
  },
});

function poseBetween(
  jobs: Float64Array,
  time: number,
  bounds: number,
  scratchBytes: number,
  from: number,
  until: number,
): void {
  const { words, run } = kernels();
  const costBefore = (job: number): number => jobs[(job * PoseJob.length + PoseJob.costBefore) / 2];
  const jobCount = (jobs.length * 2) / PoseJob.length;
  let first = 0;
  for (let last = jobCount - 1; first < last; ) {
    const middle = (first + last + 1) >> 1;
    if (costBefore(middle) <= from) first = middle;
    else last = middle - 1;
  }
  kernels().withScratch(scratchBytes, (scratch) => {
    for (let job = first; job < jobCount && costBefore(job) < until; job++) {
      const at = jobs.byteOffset / 4 + job * PoseJob.length;
      const cost = words[at + PoseJob.cost];
      const begin = Math.max(Math.ceil((from - costBefore(job)) / cost), 0);
      const end = Math.min(Math.ceil((until - costBefore(job)) / cost), words[at + PoseJob.count]);
      if (begin < end) run.poseInstances(at * 4, begin, end, time, bounds, scratch);
    }
  });
}

/** The jobs of one command, and the uploads that they fill. */
class JobList {
  readonly jobs: Records;
  readonly uploads: Block<Float32Array>[] = [];
  /** The index of the first job of each wave but the first. */
  readonly waves: number[] = [];
  /** The event of the last tasks that were launched. */
  filled: TaskEvent | undefined;
  cost = 0;
  scratchBytes = 0;
  private readonly rhi: RhiList;
  private readonly rowUpload: RowUpload;
  private readonly extras: number;
  private rowsWritten = 0;

  constructor(rhi: RhiList, rowUpload: RowUpload, extras: number, count: number) {
    this.extras = extras;
    this.rhi = rhi;
    this.rowUpload = rowUpload;
    this.jobs = new Records(count * PoseJob.length);
  }

  add(page: PageRow, first: number, count: number, work: number): void {
    const { capacity, form } = page;
    const deforms = (work & PoseWork.deforms) !== 0;
    const partCount = work & PoseWork.placesAll ? page.partCount : page.animatedPartCount;
    const records = addressOf(page.records);
    const at = this.jobs.extend(PoseJob.length);
    const { words, doubles } = this.jobs;
    if (work & PoseWork.startsWave && at > 0) this.waves.push(at / PoseJob.length);
    words[at + PoseJob.extras] = this.extras;
    words[at + PoseJob.rig] = addressOf(page.rig);
    words[at + PoseJob.places] = records + 4 * (PageRecords.places * capacity + first * RECORD_WORDS);
    words[at + PoseJob.plays] = records + 4 * (PageRecords.plays * capacity + first * RECORD_WORDS);
    words[at + PoseJob.lights] =
      records + 4 * (PageRecords.lights * capacity + first * page.lightCount * Transform.length);
    words[at + PoseJob.entry] = first;
    words[at + PoseJob.row] = page.row + first;
    words[at + PoseJob.capacity] = capacity;
    words[at + PoseJob.count] = count;
    words[at + PoseJob.cacheLength] = page.cacheLength;
    words[at + PoseJob.gpuRows] = this.rowUpload.gpuRows + 4 * this.rowsWritten * GpuRow.length;
    words[at + PoseJob.rowNumbers] = this.rowUpload.rowNumbers + 4 * this.rowsWritten;
    words[at + PoseJob.parts] = work & PoseWork.placesAll ? RigArray.parts : RigArray.animatedParts;
    words[at + PoseJob.cost] = page.poseCost + partCount * PART_COST;
    if (deforms && form === 'cpu') {
      words[at + PoseJob.source] = addressOf(page.source);
      words[at + PoseJob.vertices] = this.beginUpload(page.cache, first, count, page.cacheLength);
      words[at + PoseJob.cost] += page.skinCost;
    } else if (deforms && form !== 'rigid') {
      words[at + PoseJob.deformations] = this.beginUpload(
        page.deformations,
        first,
        count,
        page.deformationLength,
      );
      page.changedEntries = Math.max(page.changedEntries, first + count);
    }
    doubles[(at + PoseJob.costBefore) / 2] = this.cost;
    this.cost += count * words[at + PoseJob.cost];
    this.rowsWritten += count * partCount;
    this.scratchBytes = Math.max(this.scratchBytes, page.scratchBytes);
  }

  /** Kernels write straight into the RHI list's upload memory. */
  private beginUpload(buffer: PageRow['cache'], first: number, count: number, length: number): number {
    const block = this.rhi.beginUpload(buffer, first * length * 4, Float32Array, count * length, {
      cleared: false,
    });
    this.uploads.push(block);
    return addressOf(block);
  }
}

/** Launches a loop for each wave that is worth sharing. The waves between those run in order, in one task. */
function launchJobs(list: JobList, loss: Loss, bounds: number, time: number, grain: number): void {
  const { jobs, scratchBytes } = list;
  const jobCount = jobs.length / PoseJob.length;
  const costBefore = (job: number): number =>
    job < jobCount ? jobs.doubles[(job * PoseJob.length + PoseJob.costBefore) / 2] : list.cost;
  let launched = 0;
  const launchUpTo = (end: number, isShared: boolean): void => {
    if (end === launched) return;
    const some = jobs.doubles.subarray((launched * PoseJob.length) / 2, (end * PoseJob.length) / 2);
    const count = Math.ceil((costBefore(end) - costBefore(launched)) / COST_UNIT);
    const after = list.filled === undefined ? undefined : [list.filled];
    const options = { grain: isShared ? Math.ceil(grain / COST_UNIT) : count, nested: true, after };
    list.filled = launchFor(poseRange, count, { loss, jobs: some, time, bounds, scratchBytes }, options);
    launched = end;
  };
  let first = 0;
  for (const end of [...list.waves, jobCount]) {
    if (costBefore(end) - costBefore(first) >= 2 * grain) {
      launchUpTo(first, false);
      launchUpTo(end, true);
    }
    first = end;
  }
  launchUpTo(jobCount, false);
}

/** Runs the jobs here, or launches the tasks that do. */
function runJobs(list: JobList, loss: Loss, bounds: number, time: number): void {
  const { jobs, cost, scratchBytes } = list;
  const grain = setting('scene.skinTaskVertices');
  if (cost >= 2 * grain) {
    launchJobs(list, loss, bounds, time, grain);
    return;
  }
  const block = heap.from(jobs.doubles);
  try {
    poseBetween(heap.view(block), time, bounds, scratchBytes, 0, cost);
  } finally {
    heap.free(block);
  }
}

function poseRuns(rhi: RhiList, rows: Rows, rowCount: number, runs: Int32Array, time: number): void {
  let changedRows = 0;
  for (let at = 0; at < runs.length; at += EntryRun.length) {
    const page = table.indexOf(runs[at + EntryRun.page] as InstancePage);
    const { partCount, animatedPartCount } = table.columns;
    const parts = runs[at + EntryRun.kind] & PoseWork.placesAll ? partCount : animatedPartCount;
    changedRows += runs[at + EntryRun.count] * parts[page];
  }
  const rowUpload = new RowUpload(rhi, rows, rowCount, changedRows);
  const list = new JobList(
    rhi,
    rowUpload,
    rows.extras && addressOf(rows.extras),
    runs.length / EntryRun.length,
  );
  try {
    for (let at = 0; at < runs.length; at += EntryRun.length) {
      const page = table.get(runs[at + EntryRun.page] as InstancePage);
      list.add(page, runs[at + EntryRun.first], runs[at + EntryRun.count], runs[at + EntryRun.kind]);
    }
    runJobs(list, rows.loss, rowUpload.bounds, time);
  } finally {
    for (const block of list.uploads) rhi.endUpload(block, list.filled);
    rowUpload.end(rhi, list.filled);
  }
}

export const poseInstances = defineCommand({
  name: 'PoseInstances',
  args: { scene: sceneRows.table.handle, rowCount: t.u32, time: t.f64, runs: t.int32Array },
  needs: 'rhi',
  run({ scene, rowCount, time, runs }, rhi) {
    const rows = sceneRows.table.get(scene);
    rows.updates++;
    unlessLost(rows.loss, () => poseRuns(rhi, rows, rowCount, runs, time));
  },
});
