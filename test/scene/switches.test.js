import fc from 'fast-check';
import { settingsTable } from 'renderpipe';
import { beforeAll, expect, test } from 'vitest';
import { AT_START, combinations, compare, drawSerially, LIVE } from './switches.js';

let serial;

beforeAll(async () => {
  serial = await drawSerially();
});

test('every switch of the RHI is among those that are combined', () => {
  const switches = Object.keys(settingsTable).filter(
    (name) => name.startsWith('rhi.') && typeof settingsTable[name].default === 'boolean',
  );
  expect([...LIVE, ...AT_START].sort()).toEqual([...switches, 'pinThreads'].sort());
});

test.each(combinations(AT_START).map((atStart, seed) => [atStart, seed]))(
  'a sample of the live switches gives the pixels of serial recording, with %j',
  async (atStart, seed) => {
    const all = combinations(LIVE);
    const sample = fc.sample(fc.constantFrom(...all), { seed, numRuns: 12, unbiased: true });
    expect((await compare(serial, atStart, [all.at(-1), ...sample])).differing).toEqual([]);
  },
);
