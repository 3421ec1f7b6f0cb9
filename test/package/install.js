import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folderWith } from '../gltf/fixtures.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const { scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** Installs the packed package in a new folder with no registry: its declared dependencies are linked in. */
export function install() {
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
