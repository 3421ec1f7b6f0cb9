import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publint } from 'publint';
import { expect, test } from 'vitest';
import { readPicture, startProgram } from '../apps/cli/command.js';
import { install, manifest, scripts } from './install.js';

test('the packed package is well formed, and works with its declared dependencies alone', async () => {
  const { folder, installed } = install();
  const node = (...args) => startProgram(process.execPath, args, { cwd: folder }).done;
  expect((await publint({ pkgDir: installed, level: 'warning', pack: false })).messages).toEqual([]);

  // The bridge needs its optional peer.
  const entries = Object.keys(manifest.exports).filter((entry) => !/\.json$|three$/.test(entry));
  writeFileSync(
    join(folder, 'all.mjs'),
    entries.map((entry) => `import '${manifest.name}${entry.slice(1)}';`).join('\n'),
  );
  expect(await node('all.mjs')).toMatchObject({ status: 0, stderr: '' });

  // A user's own WGSL needs the compiler, which comes inside the package with its licences.
  const example = await node(join(installed, 'examples/indirect-draw/main.js'));
  expect(example).toMatchObject({ status: 0, stderr: '' });
  expect(readdirSync(join(installed, 'dist/backends/vulkan/shaders/naga-wasm'))).toEqual(
    expect.arrayContaining(['LICENSE-APACHE', 'LICENSE-MIT']),
  );

  const demo = await node(join(installed, manifest.bin.renderpipe), 'render', '--size=64x36', '--copies=6');
  expect(demo.status, demo.stderr).toBe(0);
  expect(new Set(readPicture(folder, 'render.png').data).size).toBeGreaterThan(100);
});

// npm warns of each package whose "engines" leave out the Node that runs it.
test('nothing that is installed asks for a newer Node than 20', () => {
  const read = (path) => JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));
  const refusesNode20 = ({ engines }) =>
    engines?.node?.split('||').every((range) => Number.parseInt(range.match(/\d+/), 10) > 20);
  const locked = Object.entries(read('package-lock.json').packages).filter(([, entry]) => !entry.optional);
  expect(locked.filter(([, entry]) => refusesNode20(entry)).map(([path]) => path)).toEqual([]);
  // A user's npm reads each package's own manifest, and not our lock file.
  const forUsers = locked.filter(([path, { dev }]) => path && !dev).map(([path]) => path);
  expect(forUsers.filter((path) => refusesNode20(read(`${path}/package.json`)))).toEqual([]);
});

test('installing the package runs nothing but its build', () => {
  expect(['preinstall', 'install', 'postinstall'].filter((name) => name in scripts)).toEqual([]);
  expect(scripts.prepare).toBe(scripts.build);
});
