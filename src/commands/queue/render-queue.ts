// The render thread's queue. A producer appends under the lock, and rings the render thread when it found the queue
// empty. The render thread reads its doorbell before it looks at the queue, so it misses no append.
//
// Waking a thread costs as much as hundreds of enqueues (benchmark: enqueue-postmessage), so the game thread saves on
// it twice. It buffers its commands, and publishes up to MAX_BUFFERED at a time. And while it is in the middle of a
// long run of them (`isFlowing`), the render thread only naps between batches and wakes by itself, so the game thread
// puts its ring off until the run ends. Both words of `Stream` change under the lock.
import { context, enterScope, GAME_THREAD, isGameThread, leaveScope } from '../../base/context.js';
import { locals } from '../../base/locals.js';
import { lock, unlock } from '../../memory/lock.js';
import { type Address, i32, layout, regions } from '../../memory/views.js';
import { NO_EVENT, type TaskEvent, watch } from '../../tasks/events.js';
import { retract, runForRoom } from '../../tasks/run.js';
import { isPoolBlocked } from '../../tasks/wait.js';
import { intern } from '../../threads/names.js';
import { ring, Thread, threadRecord } from '../../threads/table.js';
import { Mark, mark, Strand } from '../../trace/marks.js';
import { isEmpty, Queue, RENDER_SLOT, takeBatch } from './format.js';
import { replayBatch } from './replay.js';
import { immediateSource, type RhiListSource } from './rhi-access.js';
import { addTo, pipeMode, renderThread, Slot } from './slots.js';
import { type Consumer, putSystem } from './system.js';
import { QueueWriter } from './writer.js';

const LOCK = regions.renderQueue + Slot.lock;
const QUEUE: Address = regions.renderQueue + Slot.words;

const Stream = layout('isFlowing', 'renderThreadNaps');
const STREAM: Address = QUEUE + Queue.words;
const NAP_MS = 0.1;

/** The most commands that the game thread keeps to itself. */
const MAX_BUFFERED = 256;

/** Moves a writer's unpublished commands to the tail of the render queue. Returns true when it has put off a ring. */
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

/** One thread's writer for the render queue. */
export class RenderWriter extends QueueWriter {
  /** Whether commands are being kept, to be published together before the event loop turns. */
  #isBuffering = false;
  #isPublishScheduled = false;
  #owesRing = false;

  readonly #publishBuffered = (): void => {
    this.#isPublishScheduled = false;
    // The runtime may have closed since.
    if (this === locals.renderWriter) this.publish();
  };

  /** Call it in place of `publish` where `mayBuffer`. It keeps the command just written, unless the buffer is full. */
  buffer(): void {
    if (!this.#isBuffering) {
      this.#isBuffering = true;
      // Neither this command nor the one that fills the buffer takes the fast path.
      this.credit = MAX_BUFFERED - 2;
      if (!this.#isPublishScheduled) queueMicrotask(this.#publishBuffered);
      this.#isPublishScheduled = true;
    } else if (this.credit-- <= 0) {
      this.publishFull();
    }
  }

  publish(): void {
    this.credit = 0;
    this.#isBuffering = false;
    if (this.hasUnpublished) appendToRenderQueue(this);
    if (this.#owesRing) ring(renderThread());
    this.#owesRing = false;
  }

  override publishFull(): void {
    if (!this.#isBuffering) {
      this.publish();
      return;
    }
    this.#owesRing = (this.hasUnpublished && appendToRenderQueue(this, true)) || this.#owesRing;
    this.credit = MAX_BUFFERED - 1;
  }
}

/** Runs the render queue, on the thread that has that duty. */
export class RenderConsumer implements Consumer {
  readonly slot = RENDER_SLOT;
  readonly source: RhiListSource = immediateSource;
  count = 0;
  waitsFor = '';
  mayRetractFor = NO_EVENT;
  /** What the current batch has stopped for. */
  #awaited: TaskEvent = NO_EVENT;
  #isReplaying = false;

  /** Runs one batch, or one task that the batch waits for. Returns false when there is nothing to do. */
  pump(): boolean {
    // A body that waits must not start the commands behind it.
    if (this.#isReplaying || context.scope.blocksQueue) return false;
    this.#isReplaying = true;
    try {
      return this.#step() || (isPoolBlocked() && runForRoom());
    } finally {
      this.#isReplaying = false;
    }
  }

  /** How long the thread may sleep without being rung. */
  pollDelay(): number {
    return !this.#isReplaying && i32[STREAM + Stream.renderThreadNaps] === 1
      ? NAP_MS
      : Number.POSITIVE_INFINITY;
  }

  #step(): boolean {
    const waitingFor = threadRecord(context.thread) + Thread.waitingFor;
    if (this.#awaited !== NO_EVENT) {
      if (!watch(this.#awaited)) return this.#runAwaitedTask();
      i32[waitingFor] = 0;
    } else {
      if (!takeNextBatch()) return false;
      addTo(RENDER_SLOT, Slot.batches, 1);
    }
    mark(Mark.resume, Strand.renderQueue);
    mark(Mark.after, this.#awaited);
    this.#awaited = replayBatch(QUEUE, this);
    mark(Mark.end);
    if (this.#awaited !== NO_EVENT) i32[waitingFor] = intern('label', this.waitsFor);
    return true;
  }

  #runAwaitedTask(): boolean {
    // The queue cannot go on while the task runs here, so the task must not wait for room in it.
    enterScope('render', '', 0, true);
    try {
      return retract(this.#awaited) || retract(this.mayRetractFor);
    } finally {
      leaveScope();
    }
  }
}

declare module '../../base/locals.js' {
  interface Locals {
    renderWriter: RenderWriter;
    renderConsumer: RenderConsumer;
  }
}

/** Returns false when the queue is empty. */
function takeNextBatch(): boolean {
  lock(LOCK);
  takeBatch(QUEUE, pipeMode() === 0);
  const foundNone = i32[QUEUE + Queue.batch] === 0;
  // A nap that ends with nothing new is the last.
  if (foundNone && i32[STREAM + Stream.renderThreadNaps] === 1) i32[STREAM + Stream.isFlowing] = 0;
  i32[STREAM + Stream.renderThreadNaps] = foundNone ? i32[STREAM + Stream.isFlowing] : 0;
  unlock(LOCK);
  return !foundNone;
}

/** Whether the calling code may buffer its commands for the render thread. */
export function mayBuffer(): boolean {
  return isGameThread() && pipeMode() !== 0 && renderThread() !== GAME_THREAD;
}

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
  if (gameThreadRenders()) while (locals.duties.pump());
}

/** Sends one of the runtime's own commands to the render thread, behind all that this thread has enqueued. */
export function sendSystem(id: number, ...numbers: number[]): void {
  putSystem(locals.renderWriter, id, RENDER_SLOT, ...numbers);
  locals.renderWriter.publish();
  drainIfGameRenders();
}
