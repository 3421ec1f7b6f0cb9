// Compiles the source into dist/.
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
run('scripts/build-naga.js');
run('scripts/build-shaders.js');
run('scripts/build-viewer.js');
run('scripts/build-chunks.js');
