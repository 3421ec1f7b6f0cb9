// The end of the game's frame: each instance that changed is posed, and the result sent as commands.
//
// The game thread writes the instance table and the list of changes, and workers only read them. In the
// async form they may still be reading after `send` returns, so every write is preceded by `settle`. Each
// worker writes `gathered` only at the places that the list gives for its own range.
import {
  type Block,
  defineLoop,
  heap,
  launchRecord,
  onStop,
  parallelRecord,
  setting,
  type TaskEvent,
  t,
  waitSync,
} from '../../runtime/index.js';
import { Placement, Poser } from '../animation/poser.js';
import { deformationLengthOf, RigPart } from '../animation/rig.js';
import { ProxyUpdates } from '../render/commands.js';
import { ProxyState, placementOf } from '../render/proxies.js';
import { sharedFloats, sharedIntegers } from '../shared-list.js';
import { createCpuBatch } from '../skeletal/cpu.js';
import { createGpuBatch } from '../skeletal/gpu.js';
import { type InstanceRow, instanceTable, poseInstance, Skinned } from './instance-table.js';

/** Something whose row may change. The last two members belong to `Changes`. */
export interface Changing {
  readonly row: InstanceRow;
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
  readonly gathered: Block<Float32Array>;
}

function sendRange(args: SendArgs, begin: number, end: number): void {
  const scratch = idleScratch.pop() ?? createScratch();
  sendRangeWith(scratch, args, begin, end);
  idleScratch.push(scratch);
}

function sendRangeWith(scratch: Scratch, args: SendArgs, begin: number, end: number): void {
  const { poser, proxyUpdates, cpuBatch, gpuBatch } = scratch;
  const { columns } = instanceTable;
  const changes = heap.view(args.changes);
  const gathered = heap.view(args.gathered);
  const { values } = proxyUpdates;
  proxyUpdates.begin(args.scene);
  cpuBatch.begin(args.scene);
  gpuBatch.begin(args.scene);
  for (let change = begin * Change.length; change < end * Change.length; change += Change.length) {
    const row = instanceTable.indexOf(changes[change + Change.row] as InstanceRow);
    const proxy = columns.proxy[row];
    const rig = poseInstance(poser, row, args);

    const at = proxyUpdates.reserve(proxy, 0, ProxyState.placements);
    for (let i = 0; i < 3; i++) values[at + ProxyState.tint + i] = columns.tint[row * 3 + i];
    values[at + ProxyState.castsShadows] = columns.castsShadows[row];
    for (let part = 0; part * RigPart.length < rig.parts.length; part++) {
      poser.place(rig, part, values, proxyUpdates.reserve(proxy, placementOf(part), Placement.length));
    }

    if (columns.skinned[row] === Skinned.not || changes[change + Change.isPoseChanged] === 0) continue;
    const length = deformationLengthOf(rig);
    const gatherAt = changes[change + Change.gatherAt];
    if (gatherAt >= 0) {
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
  args: { scene: t.u32, time: t.f64, changes: t.block(Int32Array), gathered: t.block(Float32Array) },
  run: sendRange,
});

/** The instances of one scene that have changed since it was last drawn. */
export class Changes {
  private readonly scene: number;
  private readonly changed: Changing[] = [];
  private count = 0;
  private readonly list = sharedIntegers();
  private readonly gathered = sharedFloats();
  /** Those whose deformations are in `gathered`, in its order. */
  private readonly waiting: Changing[] = [];
  private waitingCount = 0;
  private readonly gpuBatch = createGpuBatch();
  private sending: TaskEvent | undefined;
  private readonly stopListening = onStop(() => this.pushGathered());

  constructor(scene: number) {
    this.scene = scene;
  }

  /** Finishes the last `send`: afterwards no worker is reading the instance table, and nothing is left gathered. */
  settle(): void {
    this.pushGathered();
    if (this.sending === undefined) return;
    const { sending } = this;
    this.sending = undefined;
    waitSync(sending);
  }

  mark(item: Changing, isPoseChanged: boolean): void {
    item.isPoseChanged ||= isPoseChanged;
    if (item.changeIndex >= 0) return;
    item.changeIndex = this.count;
    this.changed[this.count++] = item;
  }

  forget(item: Changing): void {
    if (item.changeIndex < 0) return;
    const last = this.changed[--this.count];
    this.changed[item.changeIndex] = last;
    last.changeIndex = item.changeIndex;
    item.changeIndex = -1;
  }

  /** Stop the pipes next: that is when the gathered deformations are pushed. */
  send(time: number): void {
    const { count, changed, waiting } = this;
    if (count === 0) return;
    this.settle();
    const isParallel = count >= setting('scene.minParallelUpdates');
    // `settle` has to block, which a page cannot.
    const isAsync = isParallel && setting('scene.updates') === 'async' && typeof document === 'undefined';
    const list = this.list.reserve(count * Change.length);
    let gatheredLength = 0;
    let waitingCount = 0;
    for (let i = 0, at = 0; i < count; i++, at += Change.length) {
      const item = changed[i];
      const gathers = !isAsync && item.isPoseChanged && item.gatheredLength > 0;
      list[at + Change.row] = item.row;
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
    this.gathered.reserve(gatheredLength);

    const args = { scene: this.scene, time, changes: this.list.block, gathered: this.gathered.block };
    if (isAsync) this.sending = launchRecord(sendChanges, count, args, { grain: GRAIN });
    else if (isParallel) parallelRecord(sendChanges, count, args, { grain: GRAIN });
    else sendRange(args, 0, count);
    this.waitingCount = waitingCount;
  }

  release(): void {
    this.settle();
    this.stopListening();
    this.list.free();
    this.gathered.free();
  }

  private pushGathered(): void {
    const { waitingCount, gpuBatch } = this;
    if (waitingCount === 0) return;
    this.waitingCount = 0;
    gpuBatch.begin(this.scene);
    for (let i = 0, at = 0; i < waitingCount; i++) {
      const { row, gatheredLength } = this.waiting[i];
      const target = instanceTable.columns.skinTarget[instanceTable.indexOf(row)];
      gpuBatch.add(target, this.gathered.values, at, gatheredLength, 0);
      at += gatheredLength;
    }
    gpuBatch.send();
  }
}
