// Statistics are totals since the runtime started. The commands report on a part of that time.
import type { Statistics } from '../../index.js';

/** The growth of every counter between two readings. */
export function workBetween(before: Statistics, after: Statistics): Pick<Statistics, 'threads' | 'queues'> {
  const subtract = <Row extends { name: string }>(earlier: readonly Row[], row: Row): Row => {
    const start = earlier.find(({ name }) => name === row.name);
    const entries = Object.entries(row).map(([key, value]) => [
      key,
      typeof value === 'number' ? value - Number(start?.[key as keyof Row] ?? 0) : value,
    ]);
    return Object.fromEntries(entries);
  };
  return {
    threads: after.threads.map((row) => subtract(before.threads, row)),
    queues: after.queues.map((row) => subtract(before.queues, row)),
  };
}
