import { beforeAll, expect, test } from 'vitest';
import { sceneFaults } from './compare.js';
import { runBothSides } from './sides.js';

/** Declares a test for each named scene of an engine. A side that runs for `timeout` ms is killed. */
export function testScenes(engine, names, timeout) {
  let sides;
  beforeAll(async () => {
    sides = await runBothSides(engine, names, { timeout });
  }, timeout + 10_000);

  test.each(names)(`${engine}'s %s scene gives what it gives on Dawn, with no message`, (name) => {
    expect(sceneFaults(sides.ours.scenes[name], sides.dawn.scenes[name])).toEqual([]);
  });

  test(`${engine}'s process runs under the validation layer, and ends by itself`, () => {
    const { status, wasValidated } = sides.ours;
    expect({ status, wasValidated }).toEqual({ status: 0, wasValidated: true });
  });
}
