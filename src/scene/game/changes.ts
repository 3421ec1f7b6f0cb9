// The end of the game's frame: each instance that changed is posed, and the result sent as commands.
//
// The game thread writes the instance table and the list of changes, and workers only read them, while the game
// thread is inside `send`. In the async form they read a snapshot instead, for as long as they like. Each worker
// writes `gathered` only at the places that the list gives for its own range.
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
} from '../../runtime/index.js';
import { Placement, Poser } from '../animation/poser.js';
import { deformationLengthOf, RigPart } from '../animation/rig.js';
import { ProxyUpdates } from '../render/commands.js';
import { ProxyState, placementOf } from '../render/proxies.js';
import { sharedFloats, sharedIntegers } from '../shared-list.js';
import { createCpuBatch } from '../skeletal/cpu.js';
import { createGpuBatch } from '../skeletal/gpu.js';
import { instanceTable, poseInstance, Skinned } from './instance-table.js';
import { columnsIn, Snapshot } from './snapshot.js';

/** Something whose row may change. The last two members belong to `Changes`. */
export interface Changing {
  /** Its place in the columns of the instance table. */
  readonly rowIndex: number;
  /** A measure of the work of posing it. */
  readonly nodeCount: number;
  /** How many numbers of its deformation wait on the game side for the stop listener: 0 unless the GPU skins it. */
  readonly gatheredLength: number;
  /** Its place among the changed, or -1. */
  changeIndex: number;
  isPoseChanged: boolean;
}

/** `gatherAt` is -1 for a deformation that is sent at once. */
const Change = { row: 0, isPoseChanged: 1, gatherAt: 2, length: 3 } as const;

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
  readonly snapshot?: { readonly words: Block<Int32Array>; readonly rows: number };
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
  const { values } = proxyUpdates;
  proxyUpdates.begin(args.scene);
  cpuBatch.begin(args.scene);
  gpuBatch.begin(args.scene);
  for (let change = begin * Change.length; change < end * Change.length; change += Change.length) {
    const row = changes[change + Change.row];
    const proxy = columns.proxy[row];
    const rig = poseInstance(poser, columns, row, args);

    const at = proxyUpdates.reserve(proxy, 0, ProxyState.placements);
    for (let i = 0; i < 3; i++) values[at + ProxyState.tint + i] = columns.tint[row * 3 + i];
    values[at + ProxyState.castsShadows] = columns.castsShadows[row];
    for (let part = 0; part * RigPart.length < rig.parts.length; part++) {
      poser.place(rig, part, values, proxyUpdates.reserve(proxy, placementOf(part), Placement.length));
    }

    if (columns.skinned[row] === Skinned.not || changes[change + Change.isPoseChanged] === 0) continue;
    const length = deformationLengthOf(rig);
    const gatherAt = changes[change + Change.gatherAt];
    if (gathered && gatherAt >= 0) {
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

const sendChanges = defineLoop({
  name: 'SendChanges',
  args: {
    scene: t.u32,
    time: t.f64,
    changes: t.block(Int32Array),
    gathered: t.optional(t.block(Float32Array)),
    snapshot: t.optional(t.struct({ words: t.block(Int32Array), rows: t.u32 })),
  },
  run: sendRange,
});

/** The instances of one scene that have changed since it was last drawn. */
export class Changes {
  /** Raise it when a row changes in anything but its position and rotation. */
  revision = 0;
  private readonly scene: number;
  private readonly changed: Changing[] = [];
  private count = 0;
  private nodeCount = 0;
  private readonly list = sharedIntegers();
  private readonly gathered = sharedFloats();
  /** Those whose deformations are in `gathered`, in its order. */
  private readonly waiting: Changing[] = [];
  private waitingCount = 0;
  private readonly gpuBatch = createGpuBatch();
  private readonly snapshots: Snapshot[] = [];
  private readonly stopListening = onStop(() => this.settle());

  constructor(scene: number) {
    this.scene = scene;
  }

  mark(item: Changing, isPoseChanged: boolean): void {
    item.isPoseChanged ||= isPoseChanged;
    if (item.changeIndex >= 0) return;
    item.changeIndex = this.count;
    this.changed[this.count++] = item;
    this.nodeCount += item.nodeCount;
  }

  forget(item: Changing): void {
    if (item.changeIndex < 0) return;
    const last = this.changed[--this.count];
    this.changed[item.changeIndex] = last;
    this.nodeCount -= item.nodeCount;
    last.changeIndex = item.changeIndex;
    item.changeIndex = -1;
  }

  /** Stop the pipes next: that is when the gathered deformations are pushed. */
  send(time: number): void {
    const { count, nodeCount, scene } = this;
    if (count === 0) return;
    this.settle();
    const fewest = setting('scene.minParallelUpdates');
    if ((IS_PAGE || setting('scene.updates') === 'async') && Math.max(count, nodeCount) >= fewest) {
      this.sendAsync(time, Math.ceil((count * Math.max(GRAIN, fewest)) / Math.max(count, nodeCount)));
      return;
    }
    const waitingCount = this.listChanges(this.list.reserve(count * Change.length), true);
    const args = { scene, time, changes: this.list.block, gathered: this.gathered.block };
    if (count >= fewest) parallelRecord(sendChanges, count, args, { grain: GRAIN });
    else sendRange(args, 0, count);
    this.waitingCount = waitingCount;
  }

  private sendAsync(time: number, grain: number): void {
    const { count, scene, snapshots } = this;
    const snapshot = snapshots.find(({ isFree }) => isFree) ?? snapshots[snapshots.push(new Snapshot()) - 1];
    this.listChanges(snapshot.changes.reserve(count * Change.length), false);
    snapshot.take(count, Change.length, this.revision);
    const { changes, words, rows } = snapshot;
    const args = { scene, time, changes: changes.block, snapshot: { words: words.block, rows } };
    snapshot.reader = launchRecord(sendChanges, count, args, { grain });
  }

  /** Moves the changes into `list`, and returns how many of them will wait in `gathered`. */
  private listChanges(list: Int32Array, mayGather: boolean): number {
    const { count, changed, waiting } = this;
    let gatheredLength = 0;
    let waitingCount = 0;
    for (let i = 0, at = 0; i < count; i++, at += Change.length) {
      const item = changed[i];
      const gathers = mayGather && item.isPoseChanged && item.gatheredLength > 0;
      list[at + Change.row] = item.rowIndex;
      list[at + Change.isPoseChanged] = item.isPoseChanged ? 1 : 0;
      list[at + Change.gatherAt] = gathers ? gatheredLength : -1;
      if (gathers) {
        gatheredLength += item.gatheredLength;
        waiting[waitingCount++] = item;
      }
      item.changeIndex = -1;
      item.isPoseChanged = false;
    }
    this.count = 0;
    this.nodeCount = 0;
    this.gathered.reserve(gatheredLength);
    return waitingCount;
  }

  release(): void {
    this.settle();
    this.stopListening();
    this.list.free();
    this.gathered.free();
    for (const snapshot of this.snapshots) deferCleanup(() => snapshot.free());
  }

  /** Finishes the last `send`: afterwards nothing is left gathered. */
  settle(): void {
    const { waitingCount, gpuBatch } = this;
    if (waitingCount === 0) return;
    this.waitingCount = 0;
    gpuBatch.begin(this.scene);
    for (let i = 0, at = 0; i < waitingCount; i++) {
      const { rowIndex, gatheredLength } = this.waiting[i];
      const target = instanceTable.columns.skinTarget[rowIndex];
      gpuBatch.add(target, this.gathered.values, at, gatheredLength, 0);
      at += gatheredLength;
    }
    gpuBatch.send();
  }
}
