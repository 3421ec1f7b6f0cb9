import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { listShaders } from '../../dist/scene/shaders/catalog.js';
import { startProgram } from '../apps/cli/command.js';
import { folderWith } from '../gltf/fixtures.js';

/** On macOS, MoltenVK translates each shader into Metal's language, where these are keywords. */
const METAL_KEYWORDS = [
  'vertex',
  'fragment',
  'kernel',
  'compute',
  'main',
  'device',
  'constant',
  'thread',
  'half',
];

test('no entry point has a name that Metal reserves', () => {
  for (const [shader, wgsl] of listShaders().entries()) {
    const names = [...wgsl.matchAll(/@(?:vertex|fragment|compute)[^{]*?fn (\w+)/g)].map(([, name]) => name);
    expect(names, `shader ${shader}`).not.toEqual([]);
    for (const name of names) expect(METAL_KEYWORDS, `shader ${shader}`).not.toContain(name);
  }
});

async function drawWith(kind, XDG_CACHE_HOME) {
  const program = fileURLToPath(new URL('./compile-program.js', import.meta.url));
  const run = await startProgram(process.execPath, [program, kind], {
    env: { ...process.env, XDG_CACHE_HOME, MESA_SHADER_CACHE_DISABLE: 'true' },
  }).done;
  expect(run).toMatchObject({ status: 0, stderr: '' });
  const cache = join(XDG_CACHE_HOME, 'renderpipe/shaders');
  return { pixel: run.stdout.trim(), compiled: existsSync(cache) ? readdirSync(cache).length : 0 };
}

test("the standard material's common variants need no compiler, and a user's are cached, if they can be", async () => {
  const folder = folderWith({ file: '' });
  expect(await drawWith('standard', folder)).toMatchObject({ compiled: 0 });
  const own = await drawWith('own', folder);
  expect(own.compiled).toBeGreaterThan(0);
  expect(own.pixel).toBe('0,255,0,255');
  expect(await drawWith('own', join(folder, 'file'))).toEqual({ ...own, compiled: 0 });
});
