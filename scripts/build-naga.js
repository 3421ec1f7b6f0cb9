// Puts the WGSL compiler into dist/, with its licences. naga-wasm runs on Node 20, but its package asks for Node 24,
// so as a dependency it would warn every user who installs.
import { createHash } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const naga = fileURLToPath(new URL('..', import.meta.resolve('naga-wasm')));
const output = fileURLToPath(new URL('../dist/backends/vulkan/shaders/naga-wasm', import.meta.url));

// The bindings hold one WebAssembly instance for good. Wrapped in a function, they give a new one for each call.
// A finalizer would call into an instance that has crashed, so they get no FinalizationRegistry.
await build({
  input: join(naga, 'dist/wasm/naga.js'),
  logLevel: 'silent',
  output: {
    file: join(output, 'bindings.cjs'),
    format: 'iife',
    name: 'naga',
    exports: 'named',
    comments: false,
    postBanner: 'module.exports = () => {\nconst FinalizationRegistry = undefined;',
    postFooter: 'return naga;\n};',
  },
});
for (const file of ['dist/wasm/naga_bg.wasm', 'LICENSE-MIT', 'LICENSE-APACHE'])
  copyFileSync(join(naga, file), join(output, basename(file)));

// The disk cache's keys include this hash of all the code that takes part in compiling a shader.
const source = fileURLToPath(new URL('../src', import.meta.url));
const passes = ['backends/vulkan/shaders', 'rhi/wgsl'].flatMap((folder) =>
  readdirSync(join(source, folder), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .sort()
    .map((name) => join(folder, name)),
);
const version = createHash('sha256').update(readFileSync(join(output, 'naga_bg.wasm')));
for (const file of ['backends/vulkan/wgsl.ts', ...passes]) version.update(readFileSync(join(source, file)));
writeFileSync(join(output, 'version'), version.digest('hex'));
