// The end of the game's frame: each instance that changed is posed, and the result sent as commands.
//
// The game thread writes the instance table and the array of changes, and workers only read them, while the game
// thread is inside `send`. In the async form they read a snapshot instead, for as long as they like. Each worker
// writes `gathered` only at the offsets that the changes give for its own range.
import {
  type Block,
  deferCleanup,
  defineLoop,
  heap,
  launchRecord,
  onStop,
  parallelRecord,
  setting,
  t,
} from '../../core.js';
import { Placement, Poser } from '../animation/poser.js';
import { deformationLengthOf, RigPart } from '../animation/rig.js';
import { ProxyUpdates } from '../render/commands.js';
import { ProxyState, placementOf } from '../render/proxies.js';
import { sharedFloats, sharedIntegers } from '../shared-array.js';
import { createCpuBatch } from '../skeletal/cpu.js';
import { createGpuBatch } from '../skeletal/gpu.js';
import { Change, ChangedRows, type InstanceRef, SAME_POSE } from './changed-rows.js';
import { instanceTable, poseInstance, Skinned } from './instance-table.js';
import { columnsIn, Snapshot } from './snapshot.js';

/** Fewer instances than this are not worth a task and a command list. */
const GRAIN = 64;
/** A page's own time is what matters most, so it always takes the async form. */
const IS_PAGE = 'document' in globalThis;

function createScratch() {
  return {
    poser: new Poser(),
    proxyUpdates: new ProxyUpdates(),
    cpuBatch: createCpuBatch(),
    gpuBatch: createGpuBatch(),
  };
}

type Scratch = ReturnType<typeof createScratch>;

/** A thread that waits for room in a queue runs other work meanwhile, which may be another scene's changes. */
const idleScratch: Scratch[] = [];

interface SendArgs {
  readonly scene: number;
  readonly time: number;
  readonly changes: Block<Int32Array>;
  readonly gathered?: Block<Float32Array>;
  readonly snapshot?: { readonly words: Block<Int32Array>; readonly firstRow: number; readonly rows: number };
}

function sendRange(args: SendArgs, begin: number, end: number): void {
  const scratch = idleScratch.pop() ?? createScratch();
  sendRangeWith(scratch, args, begin, end);
  idleScratch.push(scratch);
}

function sendRangeWith(scratch: Scratch, args: SendArgs, begin: number, end: number): void {
  const { poser, proxyUpdates, cpuBatch, gpuBatch } = scratch;
  const { snapshot } = args;
  const columns = snapshot ? columnsIn(heap.view(snapshot.words), snapshot.rows) : instanceTable.columns;
  const changes = heap.view(args.changes);
  const gathered = args.gathered && heap.view(args.gathered);
  const firstRow = snapshot?.firstRow ?? 0;
  const { values } = proxyUpdates;
  proxyUpdates.begin(args.scene);
  cpuBatch.begin(args.scene);
  gpuBatch.begin(args.scene);
  for (let change = begin * Change.length; change < end * Change.length; change += Change.length) {
    const row = changes[change + Change.row] - firstRow;
    const proxy = columns.proxy[row];
    const rig = poseInstance(poser, columns, row, args);

    const at = proxyUpdates.reserve(proxy, 0, ProxyState.placements);
    for (let i = 0; i < 3; i++) values[at + ProxyState.tint + i] = columns.tint[row * 3 + i];
    values[at + ProxyState.castsShadows] = columns.castsShadows[row];
    for (let part = 0; part * RigPart.length < rig.parts.length; part++) {
      poser.place(rig, part, values, proxyUpdates.reserve(proxy, placementOf(part), Placement.length));
    }

    const gatherAt = changes[change + Change.pose];
    if (columns.skinned[row] === Skinned.not || gatherAt === SAME_POSE) continue;
    const length = deformationLengthOf(rig);
    if (gathered && columns.skinned[row] === Skinned.onGpu) {
      for (let i = 0; i < length; i++) gathered[gatherAt + i] = poser.deformation[i];
    } else if (columns.skinned[row] === Skinned.onGpu) {
      gpuBatch.add(columns.skinTarget[row], poser.deformation, 0, length, 0);
    } else {
      cpuBatch.add(columns.skinTarget[row], poser.deformation, 0, length, columns.skinnedVertices[row]);
    }
  }
  cpuBatch.send();
  gpuBatch.send();
  proxyUpdates.send();
}

const sendArgs = {
  scene: t.u32,
  time: t.f64,
  changes: t.block(Int32Array),
  gathered: t.optional(t.block(Float32Array)),
  snapshot: t.optional(t.struct({ words: t.block(Int32Array), firstRow: t.u32, rows: t.u32 })),
};

const sendChanges = defineLoop({ name: 'SendChanges', args: sendArgs, run: sendRange });

/** A loop of one index, so that a worker makes the command lists and wakes the others, and not the game thread. */
const spreadChanges = defineLoop({
  name: 'SpreadChanges',
  args: { ...sendArgs, count: t.u32, grain: t.u32 },
  run: (args) => parallelRecord(sendChanges, args.count, args, { grain: args.grain }),
});

/** The instances of one scene that have changed since it was last drawn. */
export class Changes {
  /** Raise it when a row changes in anything but its position and rotation. */
  revision = 0;
  private readonly scene: number;
  private readonly changed = new ChangedRows();
  private readonly sharedChanges = sharedIntegers();
  private readonly gathered = sharedFloats();
  /** The rows whose deformations are in `gathered`, in its order, and the length of each. */
  private readonly waitingRows: number[] = [];
  private readonly waitingLengths: number[] = [];
  private waitingCount = 0;
  private readonly gpuBatch = createGpuBatch();
  private readonly snapshots: Snapshot[] = [];
  private readonly stopListening = onStop(() => this.pushGathered());

  constructor(scene: number) {
    this.scene = scene;
  }

  mark(item: InstanceRef, isPoseChanged: boolean): void {
    this.changed.mark(item, isPoseChanged);
  }

  forget(item: InstanceRef): void {
    this.changed.forget(item);
  }

  /** Stop the pipes next: that is when the gathered deformations are pushed. */
  send(time: number): void {
    const { scene, changed } = this;
    const { count, nodeCount } = changed;
    if (count === 0) return;
    this.pushGathered();
    const fewest = setting('scene.minParallelUpdates');
    if ((IS_PAGE || setting('scene.updates') === 'async') && Math.max(count, nodeCount) >= fewest) {
      this.sendAsync(time, Math.ceil((count * Math.max(GRAIN, fewest)) / Math.max(count, nodeCount)));
      return;
    }
    changed.moveTo(this.sharedChanges.reserve(count * Change.length));
    const waitingCount = this.assignGatheredOffsets(count);
    const args = { scene, time, changes: this.sharedChanges.block, gathered: this.gathered.block };
    if (count >= fewest) parallelRecord(sendChanges, count, args, { grain: GRAIN });
    else sendRange(args, 0, count);
    this.waitingCount = waitingCount;
  }

  private sendAsync(time: number, grain: number): void {
    const { changed, scene, snapshots } = this;
    const { count } = changed;
    const snapshot = snapshots.find(({ isFree }) => isFree) ?? snapshots[snapshots.push(new Snapshot()) - 1];
    snapshot.take(changed, this.revision);
    const { changes, words, firstRow, rows } = snapshot;
    const args = {
      scene,
      time,
      changes: changes.block,
      snapshot: { words: words.block, firstRow, rows },
      count,
      grain,
    };
    snapshot.reader = launchRecord(spreadChanges, 1, args);
  }

  /** Replaces each gathered length in the changes by an offset in `gathered`, and returns how many there were. */
  private assignGatheredOffsets(count: number): number {
    const changes = this.sharedChanges.values;
    let gatheredLength = 0;
    let waitingCount = 0;
    for (let at = 0; at < count * Change.length; at += Change.length) {
      const length = changes[at + Change.pose];
      if (length <= 0) continue;
      changes[at + Change.pose] = gatheredLength;
      gatheredLength += length;
      this.waitingRows[waitingCount] = changes[at + Change.row];
      this.waitingLengths[waitingCount++] = length;
    }
    this.gathered.reserve(gatheredLength);
    return waitingCount;
  }

  release(): void {
    this.pushGathered();
    this.stopListening();
    this.sharedChanges.free();
    this.gathered.free();
    for (const snapshot of this.snapshots) deferCleanup(() => snapshot.free());
  }

  /** Finishes the last `send`, by sending the deformations that it gathered for GPU skinning. */
  pushGathered(): void {
    const { waitingCount, gpuBatch } = this;
    if (waitingCount === 0) return;
    this.waitingCount = 0;
    gpuBatch.begin(this.scene);
    for (let i = 0, at = 0; i < waitingCount; i++) {
      const target = instanceTable.columns.skinTarget[this.waitingRows[i]];
      gpuBatch.add(target, this.gathered.values, at, this.waitingLengths[i], 0);
      at += this.waitingLengths[i];
    }
    gpuBatch.send();
  }
}
