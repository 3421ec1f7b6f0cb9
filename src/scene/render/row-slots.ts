// The slot of each row's instance, on the GPU. Only materials with values for single instances read it, so only their
// rows are filled, and only when the batches change.
import { type BufferHandle, BufferUsage, device, type ImmediateList } from '../../core.js';
import { isRefused } from '../owned.js';
import type { Batches } from './batches.js';

const FEWEST_ROWS = 64;

export class RowSlots {
  buffer = 0 as BufferHandle;
  private capacity = 0;
  private revision = -1;

  /** Call it before `buffer` is bound. */
  update(immediate: ImmediateList, { overridden, rowsEnd, revision }: Batches): void {
    const count = overridden.length > 0 ? rowsEnd : 0;
    if (this.buffer === 0 || count > this.capacity || isRefused(this.buffer)) {
      this.release();
      this.capacity = Math.max(Math.ceil(count * 1.5), FEWEST_ROWS);
      const usage = BufferUsage.STORAGE | BufferUsage.COPY_DST;
      this.buffer = device.createBuffer({ label: 'row slots', size: this.capacity * 4, usage });
    }
    if (count === 0 || revision === this.revision) return;
    const slots = new Uint32Array(count);
    for (const { page, row, rowCount } of overridden) {
      for (let i = 0; i < rowCount; i++) slots[row + i] = page.slot + (i % page.capacity);
    }
    immediate.writeBuffer(this.buffer, 0, slots);
    this.revision = revision;
  }

  /** It can be used again. */
  release(): void {
    if (this.buffer) device.release(this.buffer);
    this.buffer = 0 as BufferHandle;
    this.revision = -1;
  }
}
