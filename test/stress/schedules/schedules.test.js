import { expect, test, vi } from 'vitest';
import { scaled } from '../../support/scale.js';
import { runSchedules } from './threads.js';

// Every switch waits for a core, so a busy machine is many times slower. Hangs are found by counting steps.
vi.setConfig({ testTimeout: 300_000 });

async function play(options) {
  const outcomes = [];
  const failure = await runSchedules(options, (outcome) => outcomes.push(outcome));
  return { outcomes, failure };
}

test('seeded schedules break no rule, and none hangs', async () => {
  const count = scaled(200, 600);
  const { outcomes, failure } = await play({ seed: 1, count });
  expect(failure).toBeUndefined();
  expect(outcomes).toHaveLength(count);
  expect(new Set(outcomes.map(({ trace }) => trace)).size).toBe(count);
});

test('a seed gives the same steps in the same order, whatever was played before it', async () => {
  const long = await play({ seed: 2000, count: 60 });
  const short = await play({ seed: 2020, count: 40 });
  expect(short.outcomes).toHaveLength(40);
  expect(short.outcomes).toEqual(long.outcomes.slice(20));
});

test.each([
  ['careless sleep', /^Deadlock.*\nGame:\n/],
  ['torn compare-and-swap', /./],
])('the schedules find a %s, and the seed that they print replays the failure', async (sabotage, report) => {
  const { failure } = await play({ seed: 1, count: 500, sabotage });
  expect(failure?.report).toMatch(report);
  expect((await play({ seed: failure.seed, count: 1, sabotage })).failure).toEqual(failure);
  expect((await play({ seed: failure.seed, count: 1 })).failure).toBeUndefined();
});
