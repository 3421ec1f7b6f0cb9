import { readFileSync } from 'node:fs';
import { loadModel } from 'renderpipe/scene';
import { createRunners } from '../../dist/apps/demo/runner.js';

/** The skinned model in the file that BENCH_MODEL names, or else one of the demo's runners. */
export async function loadCharacter() {
  return process.env.BENCH_MODEL ? loadModel(process.env.BENCH_MODEL) : createRunners()[0].model;
}

/** For when a peer must load it too: the bytes of that file, or else of a generated stand-in for the fox. */
export async function characterBytes() {
  const file = process.env.BENCH_MODEL;
  return new Uint8Array(file ? readFileSync(file) : await (await import('./page/fox.js')).standInFox());
}
