import { withRoom } from '../growable.js';

const DIGIT_BITS = 8;
const DIGITS = 1 << DIGIT_BITS;

/** The parts that one pass draws, each with a 32-bit key to sort by. */
export class DrawItems {
  count = 0;
  proxies: Int32Array = new Int32Array(0);
  parts: Int32Array = new Int32Array(0);
  /** After `sort`: the items' indices, by rising key. */
  order: Int32Array = new Int32Array(0);

  private keys: Int32Array = new Int32Array(0);
  private spare: Int32Array = new Int32Array(0);
  private readonly starts = new Int32Array(DIGITS + 1);

  add(proxy: number, part: number, key: number): void {
    const item = this.count++;
    if (item === this.keys.length) {
      this.proxies = withRoom(this.proxies, this.count);
      this.parts = withRoom(this.parts, this.count);
      this.keys = withRoom(this.keys, this.count);
    }
    this.proxies[item] = proxy;
    this.parts[item] = part;
    this.keys[item] = key;
  }

  /** A radix sort of unsigned keys: linear in the count, and stable, so that ties never flicker. */
  sort(): void {
    const { count, keys, starts } = this;
    let order = withRoom(this.order, count);
    let spare = withRoom(this.spare, count);
    let differing = 0;
    for (let item = 0; item < count; item++) {
      order[item] = item;
      differing |= keys[item] ^ keys[0];
    }
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      if (((differing >>> shift) & (DIGITS - 1)) === 0) continue;
      starts.fill(0);
      for (let item = 0; item < count; item++) starts[((keys[item] >>> shift) & (DIGITS - 1)) + 1]++;
      for (let digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
      for (let i = 0; i < count; i++) spare[starts[(keys[order[i]] >>> shift) & (DIGITS - 1)]++] = order[i];
      const sorted = spare;
      spare = order;
      order = sorted;
    }
    this.order = order;
    this.spare = spare;
  }
}
