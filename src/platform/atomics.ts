/**
 * Every atomic operation and every sleep goes through this object, so that tests can put the real queue and
 * task code under a seeded scheduler by replacing its methods.
 */
export const atomics = {
  load: (words: Int32Array, at: number): number => Atomics.load(words, at),
  store: (words: Int32Array, at: number, value: number): number => Atomics.store(words, at, value),
  add: (words: Int32Array, at: number, value: number): number => Atomics.add(words, at, value),
  and: (words: Int32Array, at: number, value: number): number => Atomics.and(words, at, value),
  or: (words: Int32Array, at: number, value: number): number => Atomics.or(words, at, value),
  exchange: (words: Int32Array, at: number, value: number): number => Atomics.exchange(words, at, value),
  compareExchange: (words: Int32Array, at: number, expected: number, value: number): number =>
    Atomics.compareExchange(words, at, expected, value),
  notify: (words: Int32Array, at: number, count: number): number => Atomics.notify(words, at, count),
  wait(words: Int32Array, at: number, expected: number, timeoutMs: number): void {
    Atomics.wait(words, at, expected, timeoutMs);
  },
  async waitAsync(words: Int32Array, at: number, expected: number): Promise<void> {
    await Atomics.waitAsync(words, at, expected).value;
  },
};
