// Run in a process of its own: computes with each shader, and prints the results and whether the compiler was loaded.
import { createRequire } from 'node:module';
import { start } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { run } from './programs.js';

export async function compute(cacheHome, kernels, settings) {
  process.env.XDG_CACHE_HOME = cacheHome;
  const runtime = await start({
    backend: vulkan(),
    settings: { threads: 'none', workers: 0, 'vulkan.accelerator': false, ...settings },
  });
  const results = [];
  for (const kernel of kernels) results.push(...(await run('kernel', kernel, Uint32Array)));
  await runtime.close();
  const compiled = Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes('naga'));
  console.log(JSON.stringify({ results, compiled }));
}
