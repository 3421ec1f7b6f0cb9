// The instances that have changed since the last frame. It is kept in the form that workers read, so that ending a
// frame costs one copy and visits no instance (benchmark: page-meshes).
import { MAX_INSTANCES } from '../limits.js';

/** What the tracking of changes needs of an instance. */
export interface InstanceRef {
  /** Its row in the columns of the instance table. */
  readonly rowIndex: number;
  /** A measure of the work of posing it. */
  readonly nodeCount: number;
  /** How many numbers of its deformation wait on the game side for the stop listener: 0 unless the GPU skins it. */
  readonly gatheredLength: number;
}

/**
 * The words of one change. `pose` is `SAME_POSE`, or else the instance's `gatheredLength`, which `Changes` may turn
 * into an offset.
 */
export const Change = { row: 0, pose: 1, length: 2 } as const;
export const SAME_POSE = -1;

/**
 * Where each row was last put in its scene's `words`. It is a process-wide cache of 1 MiB, made with the first scene
 * and never cleared, so `find` checks what it says (benchmark: page-meshes).
 */
let rowOffsets: Int32Array | undefined;

export class ChangedRows {
  words = new Int32Array(64 * Change.length);
  count = 0;
  nodeCount = 0;
  /** No changed row lies outside these. */
  firstRow = MAX_INSTANCES;
  lastRow = 0;
  private readonly rowOffsets: Int32Array;

  constructor() {
    rowOffsets ??= new Int32Array(MAX_INSTANCES);
    this.rowOffsets = rowOffsets;
  }

  mark(item: InstanceRef, isPoseChanged: boolean): void {
    let at = this.find(item.rowIndex);
    if (at < 0) at = this.append(item);
    if (isPoseChanged) this.words[at + Change.pose] = item.gatheredLength;
  }

  forget(item: InstanceRef): void {
    const at = this.find(item.rowIndex);
    if (at < 0) return;
    const last = --this.count * Change.length;
    this.words.copyWithin(at, last, last + Change.length);
    this.rowOffsets[this.words[at + Change.row]] = at;
    this.nodeCount -= item.nodeCount;
  }

  /** Moves all the changes into `target`. */
  moveTo(target: Int32Array): void {
    target.set(this.words.subarray(0, this.count * Change.length));
    this.count = 0;
    this.nodeCount = 0;
    this.firstRow = MAX_INSTANCES;
    this.lastRow = 0;
  }

  private find(row: number): number {
    const at = this.rowOffsets[row];
    return at < this.count * Change.length && this.words[at + Change.row] === row ? at : -1;
  }

  private append({ rowIndex, nodeCount }: InstanceRef): number {
    const at = this.count++ * Change.length;
    if (at === this.words.length) {
      const larger = new Int32Array(at * 2);
      larger.set(this.words);
      this.words = larger;
    }
    this.words[at + Change.row] = rowIndex;
    this.words[at + Change.pose] = SAME_POSE;
    this.rowOffsets[rowIndex] = at;
    this.nodeCount += nodeCount;
    if (rowIndex < this.firstRow) this.firstRow = rowIndex;
    if (rowIndex > this.lastRow) this.lastRow = rowIndex;
    return at;
  }
}
