import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadEnvironment } from 'renderpipe/scene';
import { afterEach, expect, test, vi } from 'vitest';
import { checkEnvironmentImage } from '../../../dist/scene/environment/image.js';
import { folderWith } from '../../gltf/fixtures.js';
import { inProcess } from '../../support/process.js';
import { backgroundAt, colorAt, exrFile, hdrFile } from './files.js';

afterEach(() => vi.unstubAllEnvs());

function cacheIn(home) {
  vi.stubEnv('XDG_CACHE_HOME', home);
  const folder = join(home, 'renderpipe/environments');
  return () => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
}

const isSame = (a, b) => Buffer.from(a.atlas.texels.buffer).equals(Buffer.from(b.atlas.texels.buffer));

test('a second run reads the same image from disk, whatever the file is called, and loads no decoder', async () => {
  const home = folderWith({ 'a.exr': exrFile(20, 7), 'b.hdr': exrFile(20, 7) });
  const entries = cacheIn(home);
  const image = await loadEnvironment(pathToFileURL(join(home, 'a.exr')));
  expect(backgroundAt(image, 9, 5)).toEqual(colorAt(9, 5));
  expect(Object.isFrozen(image)).toBe(true);
  expect(checkEnvironmentImage('image', structuredClone(image)).scale).toBe(image.scale);
  expect(() => checkEnvironmentImage('image', 'a.exr')).toThrow(/RP_BAD_ARGUMENT.*loadEnvironment/);
  const [entry] = entries();
  const { ino } = statSync(entry);
  expect(isSame(await loadEnvironment(join(home, 'b.hdr')), image)).toBe(true);

  const run = await inProcess(new URL('./programs.js', import.meta.url), 'listModules', {
    args: [join(home, 'b.hdr')],
  });
  const [before, after] = run.stdout.trim().split('\n');
  expect(before).toContain('chunks/scene.js');
  expect(before).not.toMatch(/environment|disk-cache/);
  expect(after).toContain('environment/read.js');
  expect(after).not.toMatch(/formats|filter|vulkan/);
  expect(entries().map((file) => statSync(file).ino)).toEqual([ino]);
});

test('a damaged entry is made again, to the same bytes', async () => {
  const entries = cacheIn(folderWith());
  const image = await loadEnvironment(hdrFile(20, 7));
  const [entry] = entries();
  const whole = readFileSync(entry);
  writeFileSync(entry, Buffer.from(whole).fill(7, 5000, 5004));
  expect(isSame(await loadEnvironment(hdrFile(20, 7)), image)).toBe(true);
  expect(readFileSync(entry).equals(whole)).toBe(true);
});

test('pixels are keyed by their shape too, and a folder that others can write to is not used', async () => {
  const home = folderWith();
  const entries = cacheIn(home);
  const pixels = Float32Array.of(1, 2, 3, 0, 4, 5, 6, 0);
  expect(backgroundAt(await loadEnvironment({ width: 2, height: 1, pixels }), 1, 0)).toEqual([4, 5, 6]);
  expect(backgroundAt(await loadEnvironment({ width: 1, height: 2, pixels }), 0, 1)).toEqual([4, 5, 6]);
  expect(entries()).toHaveLength(2);
  chmodSync(join(home, 'renderpipe'), 0o777);
  pixels[4] = 7;
  expect(backgroundAt(await loadEnvironment({ width: 2, height: 1, pixels }), 1, 0)).toEqual([7, 5, 6]);
  expect(entries()).toHaveLength(2);
});
