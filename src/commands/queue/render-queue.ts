// The render thread's queue. A producer appends under the lock, and rings the render thread when it found the
// queue empty. The render thread reads its bell before it looks at the queue, so it misses no append.
//
// Waking a thread costs as much as hundreds of enqueues (benchmark: enqueue-postmessage). So while the game thread
// is in the middle of a stream of commands, the render thread only naps between batches and wakes by itself, and the
// game thread puts its ring off until it publishes for any other reason. Both words change under the lock.
import { context, enterScope, GAME_THREAD, leaveScope, onDetach } from '../../base/context.js';
import { lock, unlock } from '../../memory/lock.js';
import { type Address, i32, layout, regions } from '../../memory/views.js';
import { NO_EVENT, watch } from '../../tasks/graph.js';
import { hooks } from '../../tasks/hooks.js';
import { retract, runForRoom } from '../../tasks/run.js';
import { isPoolBlocked } from '../../tasks/wait.js';
import { intern } from '../../threads/names.js';
import { ring, Thread, threadRecord } from '../../threads/table.js';
import { RENDER_SLOT } from './format.js';
import { isEmpty, Queue, takeBatch } from './queue.js';
import { replayBatch } from './replay.js';
import { immediateSource } from './rhi-access.js';
import { addTo, pipeMode, renderThread, Slot } from './slots.js';
import { type Consumer, putSystem, type Relay } from './system.js';
import { QueueWriter } from './writer.js';

const LOCK = regions.renderQueue + Slot.lock;
const QUEUE: Address = regions.renderQueue + Slot.words;

const Stream = layout('isFlowing', 'renderThreadNaps');
const STREAM: Address = QUEUE + Queue.words;
const NAP_MS = 0.1;

/** The most commands that the game thread keeps to itself. */
export const HOLD_BACK = 256;

/** Moves what a writer holds to the tail of the render queue. Returns true when it has put off a ring. */
export function appendToRenderQueue(writer: QueueWriter, moreFollow = false): boolean {
  lock(LOCK);
  const batches = pipeMode() !== 0;
  const needsRing = writer.appendTo(QUEUE, batches) || !batches;
  const putsOff = moreFollow && i32[STREAM + Stream.renderThreadNaps] === 1;
  i32[STREAM + Stream.isFlowing] = moreFollow ? 1 : 0;
  unlock(LOCK);
  if (needsRing && !putsOff) ring(renderThread());
  return needsRing && putsOff;
}

class RenderWriter extends QueueWriter {
  /** Whether commands are being kept back, to be published together before the event loop turns. */
  isHolding = false;
  #owesRing = false;

  publish(): void {
    this.credit = 0;
    this.isHolding = false;
    if (this.hasUnpublished) appendToRenderQueue(this);
    if (this.#owesRing) ring(renderThread());
    this.#owesRing = false;
  }

  override publishFull(): void {
    if (!this.isHolding) {
      this.publish();
      return;
    }
    this.#owesRing = (this.hasUnpublished && appendToRenderQueue(this, true)) || this.#owesRing;
    // The command that publishes takes the full path.
    this.credit = HOLD_BACK - 1;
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
  if (consumer.relay !== undefined) consumer.relay = undefined;
});

/** From now on `pumpRenderQueue` hands the commands over instead of running them. */
export function relayRenderQueue(relay: Relay): void {
  consumer.relay = relay;
}

export const isRelayed = (): boolean => consumer.relay !== undefined;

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
    const isEmptyHanded = i32[QUEUE + Queue.batch] === 0;
    // A nap that ends with nothing new is the last.
    if (isEmptyHanded && i32[STREAM + Stream.renderThreadNaps] === 1) i32[STREAM + Stream.isFlowing] = 0;
    i32[STREAM + Stream.renderThreadNaps] = isEmptyHanded ? i32[STREAM + Stream.isFlowing] : 0;
    unlock(LOCK);
    if (isEmptyHanded) return false;
    addTo(RENDER_SLOT, Slot.batches, 1);
  }
  awaited = replayBatch(QUEUE, consumer);
  if (awaited !== NO_EVENT) i32[waitingFor] = intern('label', consumer.waitsFor);
  return true;
}

/** Runs one batch, or one task that the batch waits for. Returns false when there is nothing to do. */
export function pumpRenderQueue(): boolean {
  // A body that waits must not start the commands behind it.
  if (isReplaying || context.scope.blocksQueue) return false;
  isReplaying = true;
  try {
    return step() || (isPoolBlocked() && runForRoom());
  } finally {
    isReplaying = false;
  }
}

/** For the render thread: how long it may sleep without being rung. */
export function renderQueueDelay(): number {
  return !isReplaying && i32[STREAM + Stream.renderThreadNaps] === 1 ? NAP_MS : Number.POSITIVE_INFINITY;
}
