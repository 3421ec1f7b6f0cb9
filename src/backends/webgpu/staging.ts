// Buffers that uploads pass through. `queue.writeBuffer` takes effect before the next submit, wherever it was called,
// so it only fills these, and a copy in the command buffer puts the bytes in place at the right moment.
import { acceptsSharedMemory } from '#webgpu-api';
import { BufferUsage } from '../../rhi/driver/index.js';

const SMALLEST_BYTES = 1 << 18;
/** Larger buffers serve one upload, such as a texture's first contents, and are not worth keeping. */
const LARGEST_KEPT_BYTES = 1 << 25;
/** A buffer that this many submits had no use for is destroyed. */
const IDLE_SUBMITS = 256;
/** Enough for a copy to a texture of any format. */
const ALIGNMENT = 16;

export class Staging {
  /** Where the latest `put` went. */
  buffer!: GPUBuffer;
  offset = 0;
  private readonly device: GPUDevice;
  private room = 0;
  private end = 0;
  private taken: GPUBuffer[] = [];
  private spare: { buffer: GPUBuffer; since: number }[] = [];
  private readonly suspects = new WeakSet<GPUBuffer>();
  private submits = 0;

  constructor(device: GPUDevice) {
    this.device = device;
  }

  /**
   * Copies bytes into a staging buffer, and sets `buffer` and `offset` to where they went. `size` is a multiple of 4.
   */
  put(bytes: Uint8Array, start: number, size: number): void {
    if (size > this.room) this.take(size);
    const { queue } = this.device;
    const isUsable = acceptsSharedMemory || bytes.buffer instanceof ArrayBuffer;
    const part = isUsable ? bytes.subarray(start, start + size) : bytes.slice(start, start + size);
    const used = Math.ceil(size / ALIGNMENT) * ALIGNMENT;
    this.offset = this.end;
    this.end += used;
    this.room -= used;
    queue.writeBuffer(this.buffer, this.offset, part as Uint8Array<ArrayBuffer>);
  }

  /** Ends a command buffer, and returns the buffers that it reads. */
  seal(): GPUBuffer[] {
    this.room = 0;
    return this.taken.splice(0);
  }

  /** Call once their command buffer is submitted: the queue puts later writes after it. */
  recycle(buffers: readonly GPUBuffer[]): void {
    const now = ++this.submits;
    for (const buffer of buffers) {
      if (buffer.size > LARGEST_KEPT_BYTES || this.suspects.has(buffer)) buffer.destroy();
      else this.spare.push({ buffer, since: now });
    }
    while (this.spare.length > 0 && now - this.spare[0].since > IDLE_SUBMITS)
      this.spare.shift()?.buffer.destroy();
  }

  /** Stops reusing the buffers of a command buffer that was refused, since any of them may be the invalid one. */
  discard(buffers: readonly GPUBuffer[]): void {
    for (const buffer of buffers) this.suspects.add(buffer);
    this.spare = this.spare.filter(({ buffer }) => !this.suspects.has(buffer));
  }

  private take(bytes: number): void {
    const size =
      bytes > LARGEST_KEPT_BYTES ? bytes : Math.max(SMALLEST_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
    const index = this.spare.findLastIndex(({ buffer }) => buffer.size === size);
    const usage = BufferUsage.COPY_SRC | BufferUsage.COPY_DST;
    this.buffer =
      index < 0
        ? this.device.createBuffer({ label: 'Staging', size, usage })
        : this.spare.splice(index, 1)[0].buffer;
    this.taken.push(this.buffer);
    this.end = 0;
    this.room = size;
  }
}
