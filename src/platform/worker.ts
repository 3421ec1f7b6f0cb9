import type { ResourceLimits } from 'node:worker_threads';

export interface WorkerOptions {
  type?: 'module';
  /** Limits on each thread's JavaScript heap and stack, as in `node:worker_threads`. */
  resourceLimits?: ResourceLimits;
}

/**
 * Names the entry of the runtime's threads, in the form that bundlers recognise:
 * `new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })`. In Node it starts nothing by itself, and
 * in a browser it is the browser's own class.
 */
export class Worker {
  readonly url: string;
  readonly options: WorkerOptions;

  constructor(url: URL, options: WorkerOptions = {}) {
    this.url = String(url);
    this.options = options;
  }
}
