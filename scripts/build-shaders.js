// Compiles the scene's common shaders to SPIR-V, so that drawing with them never loads the compiler. Runs after tsc.
import { copyFileSync, writeFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { compileWgsl } from '../dist/backends/vulkan/wgsl.js';

const output = new URL('../dist/scene/shaders/spirv.js', import.meta.url);
// The module that hashes a shader imports this one.
copyFileSync(new URL('no-spirv.js', output), output);
const { listShaders } = await import('../dist/scene/shaders/catalog.js');
const { hashOf } = await import('../dist/scene/shaders/load.js');

// Every thread loads the file, so it is kept small.
const compiled = listShaders().map((source) => [
  hashOf(source),
  deflateSync(compileWgsl(source, 'of the scene')).toString('base64'),
]);
writeFileSync(
  output,
  `import { inflateSync } from 'node:zlib';

const compiled = ${JSON.stringify(Object.fromEntries(compiled), null, 2)};

export const spirvOf = (hash) =>
  compiled[hash] && new Uint32Array(new Uint8Array(inflateSync(Buffer.from(compiled[hash], 'base64'))).buffer);
`,
);
