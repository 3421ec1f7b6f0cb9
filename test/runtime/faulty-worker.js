// A worker entry that breaks one thread, as its URL says.
import { workerData } from 'node:worker_threads';
import { threadName } from '../../dist/base/context.js';
import { atomics } from '../../dist/platform/atomics.js';
import { counted } from '../support/shared-state.js';
import '../support/worker.js';

const { searchParams } = new URL(import.meta.url);

const faults = {
  throw: () => JSON.parse('{'),
  exit: () => process.exit(0),
  escape() {
    const { wait } = atomics;
    atomics.wait = (...args) => {
      if (counted(0) > 0) throw new Error('escaped');
      wait(...args);
    };
  },
};

if (threadName(workerData.setup.thread) === searchParams.get('thread')) faults[searchParams.get('fault')]();
