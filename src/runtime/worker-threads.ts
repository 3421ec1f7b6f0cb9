// What starting the other threads has in common on all platforms. "#worker-threads" in package.json picks
// worker-threads-node.ts or worker-threads-browser.ts for the rest.
import { RenderpipeError } from '../base/errors.js';
import type { Backend } from '../rhi/host.js';

/** After a failure, how long threads get to end by themselves. Stopping one inside a native call is a last resort. */
export const GRACE_MS = 1000;

/** Resolves when the threads have ended. They must have been told to. */
export type JoinThreads = () => Promise<void>;

/** What the worker entry has told this thread. */
export const workerEntry: {
  /** What it gave to `serve`. */
  options?: { backend?: Backend };
  /** Set on a thread whose entry may be the program's own file. `start` then serves, and calls this. */
  onStart?(): void;
} = {};

export function noEntry(): RenderpipeError {
  return new RenderpipeError(
    'RP_BAD_ARGUMENT',
    'start() needs the entry of its threads. Import Worker from "renderpipe", and pass ' +
      "worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }), or in Node a file's URL.",
  );
}
