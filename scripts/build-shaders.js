// Compiles the scene's common shaders to SPIR-V, so that drawing with them never loads the compiler. Runs after tsc.
// src/scene/shaders/spirv.ts reads the files, and describes them.
import { writeFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { compileWgsl } from '../dist/backends/vulkan/wgsl.js';
import { listShaders } from '../dist/scene/shaders/catalog.js';
import { hashOf } from '../dist/scene/shaders/load.js';

const sources = listShaders();
const compiled = sources.map((source) => deflateSync(compileWgsl(source, 'of the scene')));
const index = {};
let end = 0;
for (const [number, source] of sources.entries()) {
  index[hashOf(source)] = [end, end + compiled[number].length];
  end += compiled[number].length;
}
writeFileSync(new URL('../dist/scene/shaders/spirv.bin', import.meta.url), Buffer.concat(compiled));
writeFileSync(new URL('../dist/scene/shaders/spirv.json', import.meta.url), JSON.stringify(index));
