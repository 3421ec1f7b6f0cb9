import { withRoom } from '../growable.js';
import { MAX_NUMBERS_PER_COMMAND } from '../limits.js';

/** Each entry of a batch: whose deformation it is, and where that starts among the batch's. */
export const BatchEntry = { target: 0, start: 1, length: 2 } as const;

type Send = (scene: number, entries: Int32Array, deformations: Float32Array) => void;

const FIRST_BATCH_VERTICES = 4096;

/**
 * Gathers the deformations of many instances into few commands. The first is small, so that the pipe starts
 * while the others are still being posed; each is twice the last, so that there is work to spread.
 */
export class DeformationBatch {
  private readonly sendCommand: Send;
  private entries: Int32Array = new Int32Array(0);
  private deformations: Float32Array = new Float32Array(0);
  private entriesUsed = 0;
  private floatsUsed = 0;
  private vertices = 0;
  private enoughVertices = 0;
  private scene = 0;

  constructor(send: Send) {
    this.sendCommand = send;
  }

  begin(scene: number): void {
    this.scene = scene;
    this.entriesUsed = this.floatsUsed = this.vertices = 0;
    this.enoughVertices = FIRST_BATCH_VERTICES;
  }

  add(target: number, deformation: Float32Array, from: number, length: number, vertices: number): void {
    const { entriesUsed, floatsUsed } = this;
    const entries = withRoom(this.entries, entriesUsed + BatchEntry.length);
    const deformations = withRoom(this.deformations, floatsUsed + length);
    entries[entriesUsed + BatchEntry.target] = target;
    entries[entriesUsed + BatchEntry.start] = floatsUsed;
    for (let i = 0; i < length; i++) deformations[floatsUsed + i] = deformation[from + i];
    this.entries = entries;
    this.deformations = deformations;
    this.entriesUsed += BatchEntry.length;
    this.floatsUsed += length;
    this.vertices += vertices;
    if (this.vertices >= this.enoughVertices || this.floatsUsed >= MAX_NUMBERS_PER_COMMAND) this.send();
  }

  send(): void {
    const { entriesUsed, floatsUsed } = this;
    if (entriesUsed === 0) return;
    this.enoughVertices = Math.max(FIRST_BATCH_VERTICES, this.vertices * 2);
    this.entriesUsed = this.floatsUsed = this.vertices = 0;
    this.sendCommand(
      this.scene,
      this.entries.subarray(0, entriesUsed),
      this.deformations.subarray(0, floatsUsed),
    );
  }
}
