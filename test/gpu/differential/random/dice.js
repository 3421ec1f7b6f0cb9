// Seeded choices (mulberry32), the same in every process.
export class Dice {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  #next() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  int(least, most) {
    return least + Math.floor(this.#next() * (most - least + 1));
  }

  chance(share) {
    return this.#next() < share;
  }

  pick(items) {
    return items[this.int(0, items.length - 1)];
  }

  /** A share of all choices that can make a call invalid. A command buffer holds dozens of them. */
  slips() {
    return this.chance(0.007);
  }

  /** `value`, or now and then one nearby. */
  near(value, step = 1) {
    return this.slips() ? value + step : value;
  }

  bytes(length) {
    return Uint8Array.from({ length }, () => this.int(0, 255));
  }
}
