import { enqueue, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { runProgram } from './programs.js';

export function startVulkan(settings, options) {
  const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  return start({ backend: vulkan(), worker, settings: { workers: 2, ...settings }, ...options });
}

/** Runs one of the programs, and gives what it read back as numbers of `Type`. */
export async function run(name, options = {}, Type = Uint8Array) {
  const bytes = await enqueue(runProgram, { name, options: JSON.stringify(options) });
  return [...new Type(new Uint8Array(bytes).buffer)];
}

/** Runs a program that draws, and gives a letter for each pixel: Red, Green, or a dot for nothing. */
export async function picture(name, options) {
  const letters = { 4278190335: 'R', 4278255360: 'G', 0: '.' };
  return (await run(name, options, Uint32Array)).map((pixel) => letters[pixel] ?? '?').join('');
}
