import { performance as nodePerformance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { makeRoom, roomBeside } from './address-space.js';
import { pinThread } from './affinity.js';
import { offCoreMs } from './off-core.js';
import type { Platform } from './platform.js';
import { defaultWorkerCount, readTopology } from './topology.js';

export { Worker } from './worker.js';

// performance.now() is cheap and makes no garbage, but its origin may differ between threads. The process's
// monotonic clock is the same on all, so each thread measures its offset from that once.
function measureOffset(): number {
  let best = { error: Number.POSITIVE_INFINITY, offset: 0 };
  // Several readings, because the thread may lose the CPU in the middle of one.
  for (let reading = 0; reading < 8; reading++) {
    const before = performance.now();
    const shared = Number(process.hrtime.bigint()) / 1e6;
    const error = performance.now() - before;
    if (error < best.error) best = { error, offset: shared - before - error / 2 };
  }
  return best.offset;
}

const offset = measureOffset();

export const platform: Platform = {
  mayBlock: true,
  needsEventLoop: false,
  sleepsWholeMs: process.platform === 'win32',
  canShareMemory: () => true,
  makeRoom,
  roomBeside,
  // The global of the same name is a getter, which makes a reading a fifth slower.
  now: () => nodePerformance.now() + offset,
  eventLoopIdleMs: () => nodePerformance.nodeTiming.idleTime,
  offCoreMs,
  nextTurn: () => setImmediate(),
  defaultWorkerCount: () => defaultWorkerCount(readTopology()),
  pinThread,

  createChannel() {
    const { port1, port2 } = new MessageChannel();
    return [port1, port2];
  },

  openInbox: (port) => ({
    isReady: () => true,
    take: () => receiveMessageOnPort(port as MessagePort)?.message,
  }),

  beforeExit(close) {
    process.once('beforeExit', close);
    return () => void process.off('beforeExit', close);
  },
};
