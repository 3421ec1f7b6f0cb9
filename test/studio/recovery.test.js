import { existsSync, writeFileSync } from 'node:fs';
import { createStudio } from 'renderpipe/studio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FLAT, outcomesOf, tile, useWatchedStudio } from './kit.js';
import { WIDTH } from './widths.js';

const watched = useWatchedStudio('./faults.js');
const render = (model, options) => watched.studio.render(model.glb(), { ...FLAT, ...options });

/** The outcome of a call between two that do no harm. They must get their pictures. */
async function outcomeBetweenOthers(model, options) {
  const [before, outcome, after] = await outcomesOf([
    render(tile(10)),
    render(model, options),
    render(tile(30)),
  ]);
  expect([before, after]).toEqual([10, 30]);
  return outcome;
}

function expectEnded(generator) {
  const [pid] = watched.loads().find(([, name]) => name === generator);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
}

test('a signal that is meant for the whole program leaves the process to its parent', async () => {
  await render(tile(10));
  const [[pid]] = watched.loads();
  for (const signal of ['SIGINT', 'SIGTERM']) process.kill(pid, signal);
  await render(tile(30));
  expect(watched.loads().at(-1)).toEqual([pid, 'tile 30']);
});

test('a device that is lost once costs no call its picture', async () => {
  expect(await outcomeBetweenOthers(tile(20), { size: [WIDTH.losesDeviceOnce, 8] })).toBe(20);
  expectEnded('tile 20');
});

test('a call that loses the device each time fails alone', async () => {
  expect(await outcomeBetweenOthers(tile(20), { size: [WIDTH.losesDevice, 8] })).toBe('RP_DEVICE_LOST');
});

test('a model that crashes the process fails alone', async () => {
  expect(await outcomeBetweenOthers(tile(20, 'crash'))).toBe('RP_STUDIO_FAILED');
});

test('calls are refused while no process can be started, and outlive one that dies as it starts', async () => {
  // More than any system gives to a new process.
  vi.stubEnv('BALLAST', 'x'.repeat(2 ** 22));
  await expect(render(tile(20, 'crash'))).rejects.toThrow(/^RP_STUDIO_FAILED: .*could not be started/);
  vi.stubEnv('BALLAST', undefined);
  const order = `${process.env.STUDIO_LOG}.kill`;
  writeFileSync(order, '');
  expect(await outcomesOf([render(tile(10)), render(tile(30))])).toEqual([10, 30]);
  expect(existsSync(order)).toBe(false);
});

test('an animation that has no temporary folder fails with a code, and names the folder', async () => {
  const before = process.env.TMPDIR;
  vi.stubEnv('TMPDIR', process.env.STUDIO_LOG);
  const studio = await createStudio({ backend: 'null' }).finally(() => vi.stubEnv('TMPDIR', before));
  onTestFinished(() => studio.close());
  await expect(studio.render(tile(10).glb(), { ...FLAT, turntable: 2, format: 'gif' })).rejects.toThrow(
    /^RP_FILE_UNWRITABLE: .*temporary folder ".*loads".*not a directory/,
  );
});

test('a model that hangs the thread times out alone, and its process is ended', async () => {
  expect(await outcomeBetweenOthers(tile(20, 'hang'), { timeout: 500 })).toBe('RP_TIMEOUT');
  expectEnded('hang');
});

test('after a call that hangs the device has timed out, the next call works', async () => {
  const hang = render(tile(20), { size: [WIDTH.hangsDevice, 8], timeout: 1000 });
  expect(await outcomesOf([hang])).toEqual(['RP_TIMEOUT']);
  expect(await outcomesOf([render(tile(30))])).toEqual([30]);
  expectEnded('tile 20');
});
