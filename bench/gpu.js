// `renderpipe/gpu` against Dawn for Node, through the same standard API, both on SwiftShader. Each is measured from a
// process of its own, because the timing code declares commands whose names other benchmarks use too.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

function benchmark(workload, description) {
  const script = fileURLToPath(new URL(`./support/gpu/measure-${workload}.js`, import.meta.url));
  return {
    name: `gpu-${workload}-dawn`,
    description,
    run: async () => JSON.parse((await promisify(execFile)(process.execPath, [script])).stdout),
  };
}

export default [
  benchmark(
    'draws',
    "The calling thread's CPU for 50,000 draws through the WebGPU API, against Dawn for Node",
  ),
  benchmark('three', "A frame of 5,000 moving meshes in three.js's WebGPURenderer, against Dawn for Node"),
];
