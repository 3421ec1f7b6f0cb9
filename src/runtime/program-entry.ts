// Loads a worker entry that may be the program's own file, as with `start({ worker: import.meta.url })`. The file runs
// as far as its first call of start(), which on this thread never returns, so the import may never settle.
import { quote, RenderpipeError } from '../base/errors.js';
import type { ThreadSetup } from './setup.js';
import { workerEntry } from './worker-threads.js';

/** How many times `stallMs` a program may take to call start() once its file has loaded. */
const PATIENCE = 2;

function untilStarted(entry: string, stallMs: number): Promise<void> {
  return new Promise((resolve, reject) => {
    // After a turn of the event loop, so that an error in the rest of the file is not missed.
    workerEntry.onStart = () => setImmediate(resolve);
    process.once('beforeExit', () => resolve());
    import(entry).then(() => {
      if (workerEntry.options !== undefined) resolve();
      else if (stallMs > 0) setTimeout(resolve, stallMs * PATIENCE).unref();
    }, reject);
  });
}

/** `argv` is the game thread's, since the file may choose what to declare or start by it. */
export async function loadProgram(
  entry: string,
  argv: string[],
  { plan, settings }: ThreadSetup,
): Promise<void> {
  process.argv = argv;
  await untilStarted(entry, settings.stallMs);
  const { options } = workerEntry;
  if (options === undefined) {
    throw new RenderpipeError(
      'RP_THREAD_FAILED',
      `the worker entry ${quote(entry)} must call start() or serve(), on every thread that loads it.`,
    );
  }
  if (plan.backend === undefined || options.backend?.name === plan.backend) return;
  throw new RenderpipeError(
    'RP_THREAD_FAILED',
    `the runtime's back end is ${quote(plan.backend)}, but the worker entry ${quote(entry)} gave ` +
      `${options.backend ? quote(options.backend.name) : 'none'} to its first start() or serve(). The other threads ` +
      'run no further than that, so give each back end an entry of its own.',
  );
}
