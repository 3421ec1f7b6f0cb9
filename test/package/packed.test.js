import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { publint } from 'publint';
import { expect, test } from 'vitest';
import { readPicture, startProgram } from '../cli/command.js';
import { folderWith } from '../gltf/fixtures.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const { scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** Installs the packed package in a new folder with no registry: its declared dependencies are linked in. */
function install() {
  // `npm pack` would run `prepare`, and rebuild dist/ under the other tests. So it packs a copy.
  const source = folderWith({ 'package.json': JSON.stringify(manifest) });
  for (const name of manifest.files) cpSync(join(ROOT, name), join(source, name), { recursive: true });
  const tarball = execFileSync('npm', ['pack', '--silent'], { cwd: source, encoding: 'utf8' }).trim();

  const folder = folderWith();
  const installed = join(folder, 'node_modules', manifest.name);
  mkdirSync(installed, { recursive: true });
  execFileSync('tar', ['-xzf', join(source, tarball), '-C', installed, '--strip-components=1']);
  for (const name of Object.keys(manifest.dependencies)) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
  return { folder, installed };
}

test('the packed package is well formed, and works with its declared dependencies alone', async () => {
  const { folder, installed } = install();
  const node = (...args) => startProgram(process.execPath, args, { cwd: folder }).done;
  expect((await publint({ pkgDir: installed, level: 'warning', pack: false })).messages).toEqual([]);

  const entries = Object.keys(manifest.exports).filter((entry) => !entry.endsWith('.json'));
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
