// A newcomer's project, in which the manual's programs are run.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { startProgram } from '../apps/cli/command.js';
import { folderWith } from '../gltf/fixtures.js';
import { ROOT } from './pages.js';

/** Stands in for `npm install`, which needs a registry: links the packages, and their programs. */
function link(folder, names) {
  const modules = join(folder, 'node_modules');
  mkdirSync(join(modules, '.bin'), { recursive: true });
  for (const name of ['renderpipe', ...names]) {
    const installed = join(modules, name);
    mkdirSync(dirname(installed), { recursive: true });
    if (!existsSync(installed))
      symlinkSync(name === 'renderpipe' ? ROOT : join(ROOT, 'node_modules', name), installed);
    const { bin = {} } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
    for (const [program, path] of Object.entries(typeof bin === 'string' ? { [name]: bin } : bin))
      symlinkSync(join(installed, path), join(modules, '.bin', program));
  }
}

/** `folder` may have renderpipe installed already. Otherwise this checkout is linked in. */
export function openProject(packages, folder = folderWith()) {
  link(folder, packages);
  const env = { ...process.env, PATH: join(folder, 'node_modules/.bin') + delimiter + process.env.PATH };
  return {
    folder,
    write: (name, contents) => writeFileSync(join(folder, name), contents),
    read: (name) => readFileSync(join(folder, name), 'utf8'),

    /** Runs a shell line that must succeed. `npx` is left out: for a missing program it would ask the registry. */
    async run(line) {
      const command = `exec ${line.replace(/^npx /, '')}`;
      const outcome = await startProgram('sh', ['-c', command], { cwd: folder, env }).done;
      expect(outcome.status, `${line}\n${outcome.stdout}${outcome.stderr}`).toBe(0);
      return outcome;
    },
  };
}
