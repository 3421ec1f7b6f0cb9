// Builds dist/ from src/, in these steps:
// 1. tsc compiles each file to the same path under dist/, with its types and source maps.
// 2. What tsc does not make is added: the scene's kernels, the overlay's font, the WGSL compiler, OpenEXR's
//    codecs, the scene's shaders as SPIR-V, and the browser viewer.
// 3. The modules that every thread loads are joined into a few large files, so that threads start quickly. Each module
//    stays at its path as a re-export, so there is one instance of it however it is imported (build-chunks.js).
// 4. The command line and the studio's process are bundled, with their bytecode (build-programs.js).
//    So is the copy of the core for "renderpipe/gpu" (build-gpu.js).
// The source maps pass through the first three steps and point at src/, which the package ships.
import { spawnSync } from 'node:child_process';
import { copyFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

function run(script, ...args) {
  const { status } = spawnSync(process.execPath, [script, ...args], { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

rmSync(new URL('../dist', import.meta.url), { recursive: true, force: true });
run('node_modules/typescript/bin/tsc');
// Shipped as source, and compiled on first use.
const accelerator = 'backends/vulkan/accelerator/translate.c';
copyFileSync(`${root}src/${accelerator}`, `${root}dist/${accelerator}`);
run('scripts/build-kernels.js');
run('scripts/build-font.js');
run('scripts/build-naga.js');
run('scripts/build-environment.js');
run('scripts/build-shaders.js');
run('scripts/build-viewer.js');
run('scripts/build-chunks.js');
run('scripts/build-programs.js');
run('scripts/build-gpu.js');
