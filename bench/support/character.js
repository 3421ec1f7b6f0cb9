import { loadModel } from 'renderpipe/scene';
import { createRunners } from '../../dist/apps/demo/runner.js';

/** The skinned model in the file that BENCH_MODEL names, or else one of the demo's runners. */
export async function loadCharacter() {
  return process.env.BENCH_MODEL ? loadModel(process.env.BENCH_MODEL) : createRunners()[0].model;
}
