// Compiles the scene's WGSL to SPIR-V, so that drawing a scene never loads the compiler. Runs after tsc.
import { writeFileSync } from 'node:fs';
import { compileWgsl } from '../dist/backends/vulkan/wgsl.js';
import { listShaders } from '../dist/scene/shaders/catalog.js';

const compiled = Object.entries(listShaders()).map(([name, source]) => {
  const words = compileWgsl(source, name);
  return [name, Buffer.from(words.buffer, words.byteOffset, words.byteLength).toString('base64')];
});
writeFileSync(
  new URL('../dist/scene/shaders/spirv.js', import.meta.url),
  `export const spirv = ${JSON.stringify(Object.fromEntries(compiled), null, 2)};\n`,
);
