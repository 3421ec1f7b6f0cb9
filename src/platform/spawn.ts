import { Worker as NodeWorker, type WorkerOptions } from 'node:worker_threads';
import { threadLimits } from './address-space.js';

/** Starts a module on a new thread. */
export function spawn(module: URL, options: WorkerOptions): NodeWorker {
  const resourceLimits = { ...threadLimits(), ...options.resourceLimits };
  // Through an import, since a file cannot be a worker's entry when the process was given --input-type.
  return new NodeWorker(`import(${JSON.stringify(module.href)})`, { ...options, resourceLimits, eval: true });
}
