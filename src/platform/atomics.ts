import { platform } from '#platform';

/** A page may not sleep. It gets here only for a contended lock, or for the last ranges of its own parallel loop. */
function spin(words: Int32Array, at: number, expected: number, timeoutMs: number): void {
  for (
    const end = platform.now() + timeoutMs;
    Atomics.load(words, at) === expected && platform.now() < end;
  );
}

/** Covers the moment between V8 setting a deadline and working out how long is left. */
const MARGIN_MS = 0.05;

/** V8 waits for the time that is left, rounded down on Windows, until none is. So it spins through any fraction. */
function sleepable(timeoutMs: number): number {
  return platform.sleepsWholeMs && timeoutMs > 0 ? Math.ceil(timeoutMs) + MARGIN_MS : timeoutMs;
}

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
    if (platform.mayBlock) Atomics.wait(words, at, expected, sleepable(timeoutMs));
    else spin(words, at, expected, timeoutMs);
  },
  async waitAsync(words: Int32Array, at: number, expected: number, timeoutMs = Infinity): Promise<void> {
    await Atomics.waitAsync(words, at, expected, sleepable(timeoutMs)).value;
  },
};
