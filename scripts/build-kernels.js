// Compiles the scene's SIMD kernels from AssemblyScript into a module that holds them as base64. Runs after tsc.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';
import * as constants from '../dist/scene/kernels/constants.js';
import * as layouts from '../dist/scene/kernels/layouts.js';

const root = fileURLToPath(new URL('..', import.meta.url));

/** AssemblyScript has no object literals, so each becomes a namespace of constants. */
function declare(module, type, scale) {
  const constant = ([name, value]) => `@inline export const ${name}: ${type} = ${value * scale};`;
  const declaration = ([name, value]) =>
    typeof value === 'number'
      ? constant([name, value])
      : `export namespace ${name} { ${Object.entries(value).map(constant).join(' ')} }`;
  return Object.entries(module).map(declaration).join('\n');
}

const generated = {
  'constants.ts': declare(constants, 'i32', 1),
  'layouts.ts': declare(layouts, 'usize', 4),
};

/** The kernels are written as TypeScript's tools expect: with extensions in imports, and with no decorators. */
function readFile(name) {
  if (!name.endsWith('.ts')) return null;
  return (
    generated[basename(name)] ??
    readFileSync(join(root, name), 'utf8')
      .replaceAll(".js';", "';")
      .replace(/@inline\s+\*\/\n/g, (comment) => `${comment}@inline `)
  );
}

/** Left alone, the optimiser merges inlined copies of a function before it has folded the constants that set them apart. */
const foldConstantsFirst = {
  afterCompile: (module) =>
    module.runPasses(['precompute-propagate', 'precompute-propagate', 'dce', 'vacuum']),
};

const output = {};
// Warning 201 is about addresses of 64 bits, which the heap never has.
const flags = '-O3 --disableWarning 201 --noAssert --runtime stub --enable simd,threads --use abort=';
const memory = '--importMemory --noExportMemory --sharedMemory --initialMemory 1 --maximumMemory 32768';
const { error } = await asc.main(
  ['src/scene/kernels/assembly/index.ts', '-o', 'wasm', '-t', 'text', ...`${flags} ${memory}`.split(' ')],
  {
    stderr: process.stderr,
    readFile,
    transforms: [foldConstantsFirst],
    writeFile: (name, contents) => void Object.assign(output, { [name]: contents }),
  },
);
if (error) throw error;
// Their memory is the runtime's heap, and each thread's instance would write its static data over the start of it.
if (/^ \((data|start|global) /m.test(output.text))
  throw new Error('the kernels must have no data or globals');

const binary = Buffer.from(output.wasm);
const memoryImport = Buffer.from('\x03env\x06memory\x02');
writeFileSync(
  join(root, 'dist/scene/kernels/binary.js'),
  `export const binary = '${binary.toString('base64')}';\n` +
    `export const sharedFlagAt = ${binary.indexOf(memoryImport) + memoryImport.length};\n`,
);
