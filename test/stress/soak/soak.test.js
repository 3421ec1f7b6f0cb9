import { expect, test } from 'vitest';
import { soak } from './launch.js';

const losingACommand = ['--import', new URL('./lose-a-command.js', import.meta.url).href];

test('three producers over eight pipes lose, repeat and reorder none of a million commands', async () => {
  const { status, stderr, counts } = await soak(['--seed=1', '--commands=1000000']);
  expect(stderr).toBe('');
  expect(status).toBe(0);
  expect(counts).toMatchObject({ commands: 1_000_000, violations: 0 });
  expect(counts.inWindows).toBeGreaterThan(0);
  expect(counts.syncPoints).toBeGreaterThan(0);
});

test('a timed soak runs both the model and the volume soak, and ends with its counts', async () => {
  const { status, stdout, counts } = await soak(['--seed=7', '--seconds=1']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Memory in MiB.*\nseed=7 .* violations=0\n$/);
  expect(counts.programs).toBeGreaterThan(0);
  expect(counts.syncPoints).toBeGreaterThan(0);
});

test.each([
  ['--seed=3 --commands=10000', /of producer 0/],
  // With one thread, so that the same send is lost each time.
  ['--setup=none-0 --seed=3 --programs=400', /ran 0 times/],
])('the soak with %s fails on one lost command, and prints its seed', async (flags, report) => {
  const { status, stderr, counts } = await soak(flags.split(' '), losingACommand);
  expect(status).toBe(1);
  expect(stderr).toMatch(report);
  expect(stderr).toContain(flags);
  expect(counts.violations).toBe(1);
});

test('the soak refuses a count that is not a whole number', async () => {
  const { status, stderr } = await soak(['--seconds=soon']);
  expect(status).toBe(1);
  expect(stderr).toContain('--seconds');
});
