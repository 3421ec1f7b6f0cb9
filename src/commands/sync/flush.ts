import { context, requireGameThread } from '../../base/context.js';
import { requireMayBlock } from '../../tasks/wait.js';
import { defineSpan } from '../../trace/spans.js';
import { inFlushScope } from '../lists/list.js';
import { stopRecording } from '../pipes/window.js';
import { requireOpen } from '../routing/checks.js';
import { requireOutsideTransaction } from '../routing/scope.js';
import { fenceCleanups, runDueCleanups } from './cleanup.js';
import { StreamFence } from './stream-fence.js';

const flushSpan = defineSpan('sync', 'Flush');

function check(action: string): void {
  requireGameThread(action);
  requireOutsideTransaction(action);
  requireOpen('a flush');
}

function beginFlush(): StreamFence {
  stopRecording();
  StreamFence.sendBundle();
  const fence = StreamFence.begin('flush');
  fenceCleanups(fence.event);
  return fence;
}

/**
 * Stops the pipes, waits for the render and RHI threads, carries out pending deletions, and runs deferred
 * cleanup. It does not wait for the GPU, and leaves the pipes stopped.
 */
export async function flush(): Promise<void> {
  check('flush()');
  await inFlushScope(() => beginFlush().wait('a flush', flushSpan));
  if (context.attached) runDueCleanups();
}

/** The blocking form of `flush`. */
export function flushSync(): void {
  check('flushSync()');
  requireMayBlock('flushSync()', 'flush()');
  inFlushScope(() => {
    beginFlush().waitSync('a flush', flushSpan);
    runDueCleanups();
  });
}
