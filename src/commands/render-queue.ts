// The render thread's queue. A producer appends under the lock, and rings the render thread when it found the
// queue empty. The render thread reads its bell before it looks at the queue, so it misses no append.
import { context, enterScope, GAME_THREAD, leaveScope, onDetach } from '../base/context.js';
import { lock, unlock } from '../memory/lock.js';
import { intern } from '../memory/names.js';
import { ring, Thread, threadRecord } from '../memory/threads.js';
import { type Address, i32, regions } from '../memory/views.js';
import { NO_EVENT, watch } from '../tasks/graph.js';
import { hooks } from '../tasks/hooks.js';
import { retract, runForRoom } from '../tasks/run.js';
import { isPoolBlocked } from '../tasks/wait.js';
import { RENDER_SLOT } from './format.js';
import { isEmpty, Queue, takeBatch } from './queue.js';
import { replayBatch } from './replay.js';
import { immediateSource } from './rhi-access.js';
import { addTo, pipeMode, renderThread, Slot } from './slots.js';
import { type Consumer, putSystem } from './system.js';
import { QueueWriter } from './writer.js';

const LOCK = regions.renderQueue + Slot.lock;
const QUEUE: Address = regions.renderQueue + Slot.words;

/** Moves what a writer holds to the tail of the render queue. */
export function appendToRenderQueue(writer: QueueWriter): void {
  lock(LOCK);
  const batches = pipeMode() !== 0;
  const wasEmpty = writer.appendTo(QUEUE, batches);
  unlock(LOCK);
  if (wasEmpty || !batches) ring(renderThread());
}

class RenderWriter extends QueueWriter {
  /** Whether commands are being kept back, to be published together. */
  isHolding = false;

  publish(): void {
    this.credit = 0;
    this.isHolding = false;
    if (this.hasUnpublished) appendToRenderQueue(this);
  }
}

/** This thread's writer. */
export let renderWriter = new RenderWriter();

const consumer: Consumer = { slot: RENDER_SLOT, source: immediateSource, count: 0, waitsFor: '' };
let awaited = NO_EVENT;
let isReplaying = false;

onDetach(() => {
  renderWriter = new RenderWriter();
  awaited = NO_EVENT;
  isReplaying = false;
});

export function isRenderQueueEmpty(): boolean {
  lock(LOCK);
  const empty = isEmpty(QUEUE);
  unlock(LOCK);
  return empty;
}

/** Under `threads: none`, the game thread runs the queue whenever it is not inside a body or task. */
export function gameThreadRenders(): boolean {
  return context.depth === 0 && context.thread === GAME_THREAD && renderThread() === GAME_THREAD;
}

/** Call after publishing the runtime's own commands, so that they do not keep others from running at once. */
export function drainIfGameRenders(): void {
  if (gameThreadRenders()) while (hooks.pump());
}

export function sendSystem(id: number, ...numbers: number[]): void {
  putSystem(renderWriter, id, RENDER_SLOT, ...numbers);
  renderWriter.publish();
  drainIfGameRenders();
}

function retractAwaited(): boolean {
  // The queue stands still while the task runs here, so the task must not wait for room in it.
  enterScope('render', '', 0, true);
  try {
    return retract(awaited) || retract(consumer.mayRetractFor ?? NO_EVENT);
  } finally {
    leaveScope();
  }
}

function step(): boolean {
  const waitingFor = threadRecord(context.thread) + Thread.waitingFor;
  if (awaited !== NO_EVENT) {
    if (!watch(awaited)) return retractAwaited();
    i32[waitingFor] = 0;
  } else {
    lock(LOCK);
    takeBatch(QUEUE, pipeMode() === 0);
    unlock(LOCK);
    if (i32[QUEUE + Queue.batch] === 0) return false;
    addTo(RENDER_SLOT, Slot.batches, 1);
  }
  awaited = replayBatch(QUEUE, consumer);
  if (awaited !== NO_EVENT) i32[waitingFor] = intern('label', consumer.waitsFor);
  return true;
}

/** Runs one batch, or one task that the batch waits for. Returns false when there is nothing to do. */
export function pumpRenderQueue(): boolean {
  // A body that waits must not start the commands behind it.
  if (isReplaying || context.scope.holdsQueue) return false;
  isReplaying = true;
  try {
    return step() || (isPoolBlocked() && runForRoom());
  } finally {
    isReplaying = false;
  }
}
