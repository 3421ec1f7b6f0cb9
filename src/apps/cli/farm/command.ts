// `renderpipe work`: draws the jobs of a queue until a signal stops it.
import { constants } from 'node:os';
import { printable, quote } from '../../../core.js';
import type { Studio, StudioLimits } from '../../../studio/api.js';
import { createStudio } from '../../../studio/create-studio.js';
import type { RuntimeFlags } from '../flags.js';
import { settingsFrom } from '../launch.js';
import { messageInTermsOfFlags } from '../messages.js';
import { note, print, printToStderr } from '../terminal.js';
import { parseAddress } from './address.js';
import { openRoot } from './confine.js';
import { connect } from './connection.js';
import { startWorker } from './worker.js';

export interface WorkFlags extends RuntimeFlags {
  readonly root: string;
  readonly alias?: readonly string[];
  readonly jobs?: number;
  readonly limit?: StudioLimits;
  /** In milliseconds. */
  readonly timeout?: number;
}

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** Enough that loading, drawing and encoding overlap. More would only be kept from other workers. */
const JOBS = { oneDevice: 4, allDevices: 8 };

/** A second one exits at once. To die of it would leave a studio's process that hangs running. */
function nextSignal(): Promise<void> {
  let count = 0;
  return new Promise((resolve) => {
    for (const signal of SIGNALS)
      process.on(signal, () => (++count === 1 ? resolve() : process.exit(128 + constants.signals[signal])));
  });
}

export async function work(url: string, flags: WorkFlags): Promise<void> {
  const { backend, device, limit: limits, timeout = Infinity } = flags;
  const address = parseAddress(url);
  const root = openRoot(flags.root, flags.alias);
  const connection = await connect(address);
  let studio: Studio | undefined;
  try {
    // A machine with no device fails here, before it can take a job from one that has.
    const settings = await settingsFrom({ ...flags, device: undefined });
    studio = await createStudio({ backend, device, limits, settings, timeout });
    const signalled = nextSignal();
    const stop = await startWorker(connection, {
      studio,
      root,
      timeout,
      concurrency: flags.jobs ?? (device?.toLowerCase() === 'all' ? JOBS.allDevices : JOBS.oneDevice),
      onDrawn: (output) => print(printable(output)),
      onFailed: (message) => printToStderr(messageInTermsOfFlags(message)),
    });
    note(`waiting for jobs from ${address.name}, with files under ${quote(root.path)}.`);
    await signalled;
    note('finishing the jobs in flight. A second signal leaves them to another worker.');
    await stop();
  } finally {
    connection.redis.disconnect();
    await studio?.close();
  }
}
