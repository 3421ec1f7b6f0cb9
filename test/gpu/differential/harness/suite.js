// Turns cases and seeds into tests that share one pair of processes.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { randomCases } from '../random/program.js';
import { Pair } from './pair.js';

/** The cases that docs/guides/gpu.md lists among the differences, each with its one problem. */
const KNOWN_DIFFERENCES = {
  'pass: a timestamp that was never written is zero': /ours: \[ true \]/,
};

export function testAgainstDawn(cases, firstSeed, lastSeed) {
  let pair;
  beforeAll(() => {
    pair = new Pair();
    return pair.start();
  });
  afterAll(async () => expect(await pair.close()).toEqual([]));

  const results = new Map();
  const resultOf = (item) => results.get(item) ?? results.set(item, pair.compare(item)).get(item);
  const programs = randomCases(firstSeed, lastSeed);
  for (const item of [...cases, ...programs]) {
    const known = KNOWN_DIFFERENCES[item.name];
    test(known ? `only on Dawn, ${item.name}` : item.name, async () => {
      const { problems } = await resultOf(item);
      if (known) expect(problems).toEqual([expect.stringMatching(known)]);
      else if (problems.length > 0) expect.fail(problems.join('\n'));
    });
  }

  test('the random programs are refused at every stage, and most of their submits run', async () => {
    const watched = [];
    for (const program of programs) {
      const { dawn } = await resultOf(program);
      if (dawn.steps.length > 0) watched.push(dawn.steps);
    }
    const steps = watched.flat();
    const refusals = new Set(steps.map(({ refusals }) => refusals[0]?.how));
    for (const call of ['createBindGroup', 'writeBuffer', 'writeTexture', 'finish', 'submit']) {
      expect(refusals).toContain(call);
    }
    const submits = steps.filter(({ label }) => label.includes('submit'));
    const accepted = submits.filter(({ refusals }) => refusals.length === 0);
    expect(accepted.length).toBeGreaterThan(submits.length / 2);
    for (const command of ['draw', 'bundle', 'dispatch', 'copy']) {
      expect(accepted.filter(({ label }) => label.includes(command)).length, command).toBeGreaterThan(
        watched.length,
      );
    }
  });
}
