// Where each thread starts in Node: it loads the user's worker entry, and then joins the runtime.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { workerData } from 'node:worker_threads';
import { needsModule } from '#worker-threads';
import { useDirectConsole } from '../platform/direct-console.js';
import { runThread } from './serve.js';
import type { ThreadSetup } from './setup.js';

const { setup, entry, argv } = workerData as {
  setup: ThreadSetup;
  entry: string;
  argv: string[] | undefined;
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

useDirectConsole();
const isTypeScript = /\.[cm]?tsx?$/.test(new URL(entry).pathname);
if (isTypeScript) await allowTypeScript();
try {
  if (argv === undefined) await import(entry);
  else await (await import('./program-entry.js')).loadProgram(entry, argv, setup);
} catch (error) {
  // What Node says when tsx has turned the entry into CommonJS.
  if ((error as NodeJS.ErrnoException)?.code === 'ERR_REQUIRE_CYCLE_MODULE' && isTypeScript)
    throw needsModule();
  throw error;
}
await runThread(setup, entry);
// Timers or handles that the user's modules left must not keep the thread.
process.exit(0);
