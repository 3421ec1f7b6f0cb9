import { expect, test } from 'vitest';
import { scaled } from '../../support/scale.js';
import { soak } from '../soak/launch.js';
import { setups } from './explore.js';

const programs = scaled(60, 250);
const cases = Object.entries(setups).map(([setup, settings], index) => ({
  setup,
  seed: index + 1,
  ...settings,
}));

test.each(cases)(
  'in setup $setup, random programs do only what the model allows',
  async ({ setup, seed, threads, workers }) => {
    const { status, stderr, counts } = await soak([
      `--setup=${setup}`,
      `--seed=${seed}`,
      `--programs=${programs}`,
    ]);
    expect(stderr).toBe('');
    expect(status).toBe(0);
    expect(counts).toMatchObject({ programs, violations: 0 });
    expect(counts.orderings).toBeGreaterThan(counts.commands);
    expect(counts.inWindows > 0).toBe(threads !== 'none' && workers > 0);
  },
);
