// Brings all work to an end for close, including work that waits for something which will never come.

import { context, GAME_THREAD, RENDER_THREAD } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { closeAbandonedLists, unsubmittedLists } from '../commands/lists/waits.js';
import { stopRecording } from '../commands/pipes/window.js';
import { isRenderQueueEmpty } from '../commands/queue/render-queue.js';
import { sealCommands } from '../commands/routing/checks.js';
import { runAllCleanups } from '../commands/sync/cleanup.js';
import { StreamFence } from '../commands/sync/stream-fence.js';
import { i32 } from '../memory/views.js';
import { createEvent, watch } from '../tasks/events.js';
import { reportError } from '../tasks/faults.js';
import { failOnStall, StallWatch } from '../tasks/stall.js';
import { abandonWaits } from '../tasks/wait.js';
import { until } from '../tasks/wait-async.js';
import { requestShutDown } from '../threads/lifecycle.js';
import {
  areParked,
  presentThreads,
  ringWhenThreadsPark,
  Thread,
  threadRecord,
  threadsIn,
} from '../threads/table.js';

const WAITING_FOR = 'the threads to finish, for close';

const otherThreads = (): number => presentThreads() & ~(1 << GAME_THREAD);

/** Whether no thread has anything left that it can do. */
function isQuiescent(): boolean {
  locals.renderWriter.publish();
  return (
    areParked(otherThreads()) &&
    !locals.duties.pump() &&
    locals.duties.pollDelay() === Number.POSITIVE_INFINITY
  );
}

function abandonStuckWaits(): boolean {
  const isStuck = threadsIn(otherThreads()).some(
    (thread) => i32[threadRecord(thread) + Thread.running] !== 0,
  );
  if (isStuck) abandonWaits();
  return isStuck;
}

/** Runs everything that can still run, shuts the RHI down, and returns what the user leaked. */
export async function drain(): Promise<string[]> {
  ringWhenThreadsPark();
  context.isClosing = true;
  stopRecording();
  failOnStall(StreamFence.begin('render').event);
  const stall = new StallWatch(WAITING_FOR);
  do {
    // A body that catches its abandoned waits can keep this loop going, with no wait long enough to look at it.
    stall.check();
    // What was recorded after the last submit still reaches the GPU, and its deletions are carried out.
    StreamFence.begin('flush');
    await until(WAITING_FOR, isQuiescent);
    // The game's own code ran during that wait, and may have enqueued more.
  } while (!isQuiescent() || closeAbandonedLists() || abandonStuckWaits() || runAllCleanups());
  sealCommands();
  if (!isRenderQueueEmpty() || i32[threadRecord(RENDER_THREAD) + Thread.waitingFor] !== 0) {
    const advice = 'a nested task waits for an event that was never triggered. Trigger it before closing.';
    reportError(new RenderpipeError('RP_WOULD_DEADLOCK', `some commands never ran, because ${advice}`));
  }
  if (locals.rhi === null) return unsubmittedLists();
  const done = createEvent();
  requestShutDown(done);
  await until('the GPU to finish, for close', () => watch(done));
  return [...locals.rhi.leaks(), ...unsubmittedLists()];
}
