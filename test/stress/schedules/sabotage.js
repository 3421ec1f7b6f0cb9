// Faults put into the `atomics` that the runtime uses, to show that the schedules notice them.

export const sabotages = {
  /** The classic lost wake-up: a sleeper no longer notices that its word changed just before it slept. */
  'careless sleep'(atomics) {
    const { load, wait } = atomics;
    atomics.wait = (words, at, _, timeoutMs) => wait(words, at, load(words, at), timeoutMs);
  },

  /** Two threads can then take one lock. */
  'torn compare-and-swap'(atomics) {
    const { load, store } = atomics;
    atomics.compareExchange = (words, at, expected, value) => {
      const found = load(words, at);
      if (found === expected) store(words, at, value);
      return found;
    };
  },
};
