import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { inProcess } from '../../support/process.js';
import { writing } from './programs.js';

let home;
const folder = () => join(home, 'renderpipe', 'shaders');
const entries = () => readdirSync(folder()).map((name) => join(folder(), name));

beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'shader cache '));
});
afterEach(() => rmSync(home, { recursive: true }));

/** Each shader is WGSL, or the options of the `kernel` program. */
async function compute(shaders, settings = {}) {
  const kernels = shaders.map((wgsl) => (typeof wgsl === 'string' ? { wgsl } : wgsl));
  const program = new URL('./cache-program.js', import.meta.url);
  const { status, stdout, stderr } = await inProcess(program, 'compute', { args: [home, kernels, settings] });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

test('a second process with the same shaders does not load the compiler, and one with another does', async () => {
  const kernels = [writing(7), writing('n', 'override n = 8u;')];
  expect(await compute(kernels)).toEqual({ results: [7, 8], compiled: true });
  expect(await compute(kernels)).toEqual({ results: [7, 8], compiled: false });
  expect(await compute([writing(9)])).toEqual({ results: [9], compiled: true });
});

test('other constants have an entry of their own', async () => {
  const kernels = [1, 2].map((n) => ({ wgsl: writing('n', 'override n: u32;'), constants: { n } }));
  expect(await compute(kernels)).toEqual({ results: [1, 2], compiled: true });
  expect(await compute(kernels.toReversed())).toEqual({ results: [2, 1], compiled: false });
});

test("an entry that is empty, cut short, changed or another's is compiled again, and mended", async () => {
  const results = [1, 2, 3, 4];
  const kernels = results.map((value) => writing(value));
  await compute(kernels);
  const files = entries();
  const sound = files.map((file) => readFileSync(file));
  copyFileSync(files[0], files[3]);
  writeFileSync(files[0], '');
  writeFileSync(files[1], sound[1].subarray(0, -8));
  writeFileSync(files[2], sound[2].with(100, sound[2][100] ^ 1));
  expect(await compute(kernels)).toEqual({ results, compiled: true });
  expect(entries().map((file) => readFileSync(file))).toEqual(sound);
});

test('an entry that can be neither read nor written is harmless, and leaves no draft', async () => {
  await compute([writing(1)]);
  const [file] = entries();
  rmSync(file);
  mkdirSync(file);
  expect(await compute([writing(1)])).toEqual({ results: [1], compiled: true });
  expect(entries()).toEqual([file]);
});

test('a cache that cannot be made is harmless', async () => {
  writeFileSync(join(home, 'renderpipe'), '');
  expect(await compute([writing(1)])).toEqual({ results: [1], compiled: true });
});

test('nothing is loaded from a folder that other users can write to', async () => {
  await compute([writing(1)]);
  chmodSync(join(home, 'renderpipe'), 0o777);
  expect(await compute([writing(1)])).toEqual({ results: [1], compiled: true });
});

test('a size of 0 turns the cache off', async () => {
  expect(await compute([writing(1)], { 'vulkan.shaderCacheBytes': 0 })).toEqual({
    results: [1],
    compiled: true,
  });
  expect(existsSync(folder())).toBe(false);
});

test('a full cache drops what has gone unused for longest', async () => {
  const settings = { 'vulkan.shaderCacheBytes': 4 * 4096 };
  await compute(
    [1, 2, 3, 4].map((value) => writing(value)),
    settings,
  );
  // The first to be written stays the oldest, until it is used.
  const oldestFirst = entries().sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs);
  for (const [time, file] of oldestFirst.entries()) utimesSync(file, time, time);
  await compute([writing(1), writing(5)], settings);
  expect(entries()).toHaveLength(3);
  expect(await compute([writing(1), writing(5)], settings)).toEqual({ results: [1, 5], compiled: false });
});
