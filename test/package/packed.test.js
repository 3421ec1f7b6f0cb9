import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publint } from 'publint';
import { expect, test } from 'vitest';
import { readPicture, startProgram } from '../cli/command.js';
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

  const demo = await node(join(installed, manifest.bin.renderpipe), 'render', '--size=64x36', '--copies=6');
  expect(demo.status, demo.stderr).toBe(0);
  expect(new Set(readPicture(folder, 'render.png').data).size).toBeGreaterThan(100);
});

test('installing the package runs nothing but its build', () => {
  expect(['preinstall', 'install', 'postinstall'].filter((name) => name in scripts)).toEqual([]);
  expect(scripts.prepare).toBe(scripts.build);
});
