// The bundles that the command line and the studio's process run from.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAIN, startProgram } from '../apps/cli/command.js';

const FOLDER = join(MAIN, '../../programs');

const node = (...args) => startProgram(process.execPath, args).done;

test('V8 accepts the bytecode of every bundle', async () => {
  const bundles = readdirSync(FOLDER).filter((name) => name.endsWith('.bundle.cjs'));
  const program = `
    const { compile, bytecodeFileOf } = require(${JSON.stringify(join(FOLDER, 'load.cjs'))});
    for (const file of process.argv.slice(1))
      console.log(compile(file, require('node:fs').readFileSync(bytecodeFileOf(file))).cachedDataRejected);`;
  const { stdout } = await node('-e', program, ...bundles.map((name) => join(FOLDER, name)));
  expect(stdout.trim().split('\n')).toEqual(bundles.map(() => 'false'));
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
