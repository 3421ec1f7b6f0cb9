import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startProgram } from '../apps/cli/command.js';
import { folderWith } from '../gltf/fixtures.js';

const project = fileURLToPath(new URL('../..', import.meta.url));

/** Makes a user's project, which has this package and tsx, and returns its folder. `files` is by name. */
export function projectWith(files) {
  const cwd = folderWith(files);
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(project, join(cwd, 'node_modules/renderpipe'));
  symlinkSync(join(project, 'node_modules/tsx'), join(cwd, 'node_modules/tsx'));
  return cwd;
}

/** Runs a user's program in a project of its own. */
export const runApp = (files, main = 'main.mjs') =>
  startProgram(process.execPath, [main], { cwd: projectWith(files) }).done;
