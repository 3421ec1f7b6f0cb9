import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inject } from 'vitest';
import { folderWith } from '../gltf/fixtures.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const { scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

const tarball = join(inject('runFolder'), 'package.tgz');

function pack() {
  // `npm pack` would run `prepare`, and rebuild dist/ under the other tests. So it packs a copy.
  const source = folderWith({ 'package.json': JSON.stringify(manifest) });
  const included = manifest.files.filter((pattern) => !pattern.startsWith('!'));
  for (const [name] of included.map((pattern) => pattern.split('/')))
    cpSync(join(ROOT, name), join(source, name), { recursive: true });
  const name = execFileSync('npm', ['pack', '--silent'], { cwd: source, encoding: 'utf8' }).trim();
  // A file that runs beside this one sees all of it or none.
  renameSync(join(source, name), tarball);
}

/**
 * Installs the packed package in a new folder, beside `files`, with no registry. Its declared dependencies are linked
 * in, and so are the packages named in `tools`.
 */
export function install(files = {}, tools = []) {
  if (!existsSync(tarball)) pack();
  const folder = folderWith(files);
  const installed = join(folder, 'node_modules', manifest.name);
  mkdirSync(installed, { recursive: true });
  execFileSync('tar', ['-xzf', '-', '-C', installed, '--strip-components=1'], {
    input: readFileSync(tarball),
  });
  for (const name of [...Object.keys(manifest.dependencies), ...tools]) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
  return { folder, installed };
}
