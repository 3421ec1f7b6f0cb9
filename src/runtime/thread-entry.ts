// Where each thread starts in Node: it loads the user's worker entry, and then joins the runtime.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { workerData } from 'node:worker_threads';
import { useDirectConsole } from '../platform/direct-console.js';
import { runThread } from './serve.js';
import type { ThreadSetup } from './setup.js';
import { workerEntry } from './worker-threads.js';

const { setup, entry, mayCallStart } = workerData as {
  setup: ThreadSetup;
  entry: string;
  mayCallStart: boolean;
};

/** A loader that the main thread has is not in force here, so a TypeScript entry needs its own. */
async function allowTypeScript(): Promise<void> {
  // These two run TypeScript themselves, and Deno cannot register Node's loaders.
  if (process.versions.deno || process.versions.bun) return;
  let api: string;
  try {
    api = createRequire(entry).resolve('tsx/esm/api');
  } catch {
    // Newer versions of Node strip types themselves, and older ones name the unknown extension.
    return;
  }
  // Before the loader, so that the package is loaded once and as it is.
  await import('renderpipe');
  (await import(pathToFileURL(api.replace(/\.cjs$/, '.mjs')).href)).register();
}

/**
 * Loads an entry that may be the program's own file. Its call of start() serves and never returns, so the import may
 * never settle. One that runs out of work without having served gets the error for that from `runThread`.
 */
function loadProgram(): Promise<void> {
  return new Promise((resolve, reject) => {
    workerEntry.onStart = resolve;
    process.once('beforeExit', () => resolve());
    import(entry).then(() => workerEntry.options && resolve(), reject);
  });
}

useDirectConsole();
if (/\.[cm]?tsx?$/.test(new URL(entry).pathname)) await allowTypeScript();
await (mayCallStart ? loadProgram() : import(entry));
await runThread(setup, entry);
// Timers or handles that the user's modules left must not keep the thread.
process.exit(0);
