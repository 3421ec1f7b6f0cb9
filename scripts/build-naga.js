// Puts the WGSL compiler into dist/, with its licences. naga-wasm runs on Node 20, but its package asks for Node 24,
// so as a dependency it would warn every user who installs.
import { copyFileSync } from 'node:fs';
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
