import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PNG } from 'pngjs';
import { expect, onTestFinished } from 'vitest';
import { Fixture } from '../../gltf/fixtures.js';

export const MAIN = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));

/** Starts a program that is killed when the test ends. `done` gives how it ended and what it printed. */
export function startProgram(program, args, options) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  onTestFinished(() => child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      printed[stream] += text;
    });
  }
  return { child, done: once(child, 'close').then(([status, signal]) => ({ status, signal, ...printed })) };
}

/** `line` is split at its spaces. */
export function startCli(folder, line, env) {
  return startProgram(process.execPath, [MAIN, ...line.split(' ')], {
    cwd: folder,
    env: { ...process.env, ...env },
  });
}

export const cli = (folder, line, env) => startCli(folder, line, env).done;

/** `line` may redirect the command's streams. */
export const inShell = (folder, line) =>
  startProgram('sh', ['-c', `exec "$0" "$1" ${line}`, process.execPath, MAIN], { cwd: folder }).done;

export async function succeed(folder, line) {
  const outcome = await cli(folder, line);
  expect(outcome.status, outcome.stderr).toBe(0);
  return outcome;
}

export const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];

export const isRunning = (pid) => existsSync(`/proc/${pid}`);

export function readPicture(folder, name) {
  const { width, height, data } = PNG.sync.read(readFileSync(join(folder, name)));
  return {
    width,
    height,
    data,
    at: (x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))],
  };
}

/** The first and last column and row that hold anything, on a transparent background. */
export function coveredBox({ width, height, at }) {
  const anyIn = (length, pixel) => Array.from({ length }, (_, i) => pixel(i)[3]).some(Boolean);
  const columns = Array.from({ length: width }, (_, x) => anyIn(height, (y) => at(x, y)));
  const rows = Array.from({ length: height }, (_, y) => anyIn(width, (x) => at(x, y)));
  return {
    left: columns.indexOf(true),
    right: columns.lastIndexOf(true),
    top: rows.indexOf(true),
    bottom: rows.lastIndexOf(true),
  };
}

/** A red square of side 2 about the origin, facing +Z. In the clip Slide it moves 4 along +X in 2 seconds. */
export function square() {
  return new Fixture([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0])
    .indices([0, 1, 2, 0, 2, 3])
    .material({ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 } })
    .clip('Slide', 'translation', [0, 2], 'VEC3', [0, 0, 0, 4, 0, 0])
    .clip('Rise', 'translation', [0, 2], 'VEC3', [0, 0, 0, 0, 4, 0]);
}

/** For tests of files and messages, where the pixels do not matter. */
export const QUICK = '--backend null --threads none --size 4x4';

/** One thread starts sooner, and draws the same. */
export const FLAT = '--view base-color --samples 1 --background transparent --threads none';

/** With these flags one unit is 4 pixels, and the square at rest covers pixels 12 to 19 of 32. */
export const HEAD_ON = `${FLAT} --size 32x32 --eye 0,0,4 --target 0,0,0 --fov 90`;

/** The square, with a variant for each of the colours, by its name. */
export function squareInColours(colours) {
  return square().edit((json, fixture) => {
    const mappings = Object.values(colours).map((colour, variant) => ({
      material: fixture.add('materials', { pbrMetallicRoughness: { baseColorFactor: [...colour, 1] } }),
      variants: [variant],
    }));
    json.extensionsUsed = ['KHR_materials_variants'];
    json.extensions = {
      KHR_materials_variants: { variants: Object.keys(colours).map((name) => ({ name })) },
    };
    fixture.primitive.extensions = { KHR_materials_variants: { mappings } };
  });
}

/** It gives a warning. */
export const glittering = () =>
  square().edit((json) => Object.assign(json, { extensionsUsed: ['ACME_glitter'] }));
