// The bundles that the command line and the studio's process run from.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import loader from '../../dist/programs/load.cjs';
import { MAIN, startProgram } from '../apps/cli/command.js';
import { folderWith } from '../gltf/fixtures.js';

const FOLDER = join(MAIN, '../../programs');

const node = (...args) => startProgram(process.execPath, args).done;

test('V8 accepts the bytecode of every bundle', async () => {
  const bundles = readdirSync(FOLDER).filter((name) => name.endsWith('.bundle.cjs'));
  const program = `
    const { compile } = require(${JSON.stringify(join(FOLDER, 'load.cjs'))});
    for (const file of process.argv.slice(1)) console.log(compile(file).cachedDataRejected);`;
  const { stdout } = await node('-e', program, ...bundles.map((name) => join(FOLDER, name)));
  expect(stdout.trim().split('\n')).toEqual(bundles.map(() => 'false'));
});

test('bytecode is not used for a bundle that was patched, or when it is damaged', () => {
  const file = join(folderWith({ 'a.cjs': '"old"' }), 'a.cjs');
  const isUsed = () => loader.compile(file).cachedDataRejected === false;
  loader.saveBytecode(file, loader.compile(file));
  expect(isUsed()).toBe(true);
  writeFileSync(file, '"new"');
  expect(loader.compile(file).runInThisContext()).toBe('new');

  loader.saveBytecode(file, loader.compile(file));
  const saved = readFileSync(loader.bytecodeFileOf(file));
  saved[saved.length - 1] ^= 1;
  writeFileSync(loader.bytecodeFileOf(file), saved);
  expect(isUsed()).toBe(false);
});

test('a Node that cannot require ES modules still finds the optional packages', async () => {
  const { stdout } = await node('--no-experimental-require-module', MAIN, 'doctor');
  expect(stdout).toContain('Dawn is installed');
});

test('the packages in the bundles come with their licences', () => {
  const licences = readFileSync(join(FOLDER, 'LICENSES.txt'), 'utf8');
  for (const name of ['commander', 'valibot', 'wgpu-matrix', '@gltf-transform/core'])
    expect(licences).toMatch(new RegExp(`^${name} \\d.*\n\n.*(MIT|Copyright)`, 'm'));
});

test('with --enable-source-maps, the stack of a defect in the command line names our source', async () => {
  const defect =
    'data:text/javascript,console.log = process.stdout.write = () => { throw new Error("defect"); }';
  const { stderr } = await node('--enable-source-maps', '--import', defect, MAIN, '--version');
  expect(stderr).toMatch(/defect[\s\S]*src\/apps\/cli\/main\.ts/);
});
