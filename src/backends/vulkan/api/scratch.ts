import { address } from 'koffi';

/** A native address, or a Vulkan handle. Drivers use all 64 bits of a handle, so it cannot be a number. */
export type Pointer = bigint;

export const NULL: Pointer = 0n;

/** Memory that stays where it is, so that native code may be given its address. */
export class Page {
  readonly view: DataView;
  readonly bytes: Uint8Array;
  readonly base: Pointer;

  constructor(size: number) {
    const buffer = new ArrayBuffer(size);
    this.view = new DataView(buffer);
    this.bytes = new Uint8Array(buffer);
    this.base = address(buffer);
  }

  pointerAt(offset: number): Pointer {
    return this.base + BigInt(offset);
  }
}

const PAGE_BYTES = 256 * 1024;

/** Where this thread lays out the arguments of the Vulkan call that it is making. */
class Scratch {
  private readonly first = new Page(PAGE_BYTES);
  private readonly outgrown: Page[] = [];
  private used = 0;
  /** The page of the latest reservation. */
  page = this.first;

  /** Returns the offset of zeroed bytes in `page`. */
  reserve(size: number): number {
    const padded = (size + 7) & ~7;
    if (this.used + padded > this.page.bytes.length) {
      this.outgrown.push(this.page);
      this.page = new Page(Math.max(padded, PAGE_BYTES));
      this.used = 0;
    }
    const offset = this.used;
    this.used += padded;
    // For the few words of a struct, a loop is faster than `fill`.
    const { view } = this.page;
    for (let at = offset; at < this.used; at += 8) view.setFloat64(at, 0);
    return offset;
  }

  release(): void {
    this.page = this.first;
    if (this.outgrown.length > 0) this.outgrown.length = 0;
    this.used = 0;
  }
}

export const scratch = new Scratch();
