// Runs a pipe's commands on the pool, one batch at a time. A lane is the pipe's queue for one window, so that a batch
// can never reach the commands of the next window.
//
// The pipe's lock guards the lane's queue and `claimed`. The claim is the right to launch a batch: the gate has it at
// first, and then each batch in turn. Whoever gives it up looks at the queue under the same lock, and launches the next
// batch instead if there are commands. An append that finds no claim takes it. So there is always exactly one batch on
// its way while there are commands, and never two.
import { locals } from '../../base/locals.js';
import { lock, unlock } from '../../memory/lock.js';
import { type Address, f64, i32, layout } from '../../memory/views.js';
import { now } from '../../platform/clock.js';
import type { RhiHost } from '../../rhi/host.js';
import type { RhiList } from '../../rhi/lists.js';
import { createEvent, NO_EVENT, type TaskEvent } from '../../tasks/events.js';
import { addTask } from '../../tasks/graph.js';
import { Runnable } from '../../tasks/run.js';
import { type Definition, definitionOf } from '../../threads/definitions.js';
import { allocateReserved } from '../../threads/reserved.js';
import { Mark, mark } from '../../trace/marks.js';
import type { Span } from '../../trace/spans.js';
import { isEmpty, Queue, takeBatch } from '../queue/format.js';
import { appendToRenderQueue } from '../queue/render-queue.js';
import { replayBatch } from '../queue/replay.js';
import { RhiListSource } from '../queue/rhi-access.js';
import { addTo, pipeMode, Slot, slotRecord } from '../queue/slots.js';
import type { Consumer } from '../queue/system.js';
import { QueueWriter } from '../queue/writer.js';

export const Lane = layout(
  /** An event that is done once the join has triggered it and every batch has finished. */
  'drained',
  'drainedHigh',
  /** When its latest batch ended. */
  'ranUntil',
  'ranUntilHigh',
  'slot',
  'claimed',
  'gateIsOpen',
  'rhiList',
  /** The next lane of the same gate, and of the same join. Only the game thread writes these. */
  'nextStarted',
  'nextStopped',
);

const queueOf = (lane: Address): Address => lane + Lane.words;
const lockOf = (lane: Address): Address => slotRecord(i32[lane + Lane.slot]) + Slot.lock;
export const drainedEvent = (lane: Address): TaskEvent => f64[(lane + Lane.drained) >> 1] as TaskEvent;

export function pipeOf(lane: Address): Definition & { span: Span } {
  return definitionOf(i32[slotRecord(i32[lane + Lane.slot]) + Slot.name]);
}

export function createLane(slot: number): Address {
  const lane = allocateReserved((Lane.words + Queue.words) * 4);
  f64[(lane + Lane.drained) >> 1] = createEvent();
  i32[lane + Lane.slot] = slot;
  i32[lane + Lane.claimed] = 1;
  return lane;
}

/** A pipe has one RHI list for its whole window, made when a body first needs it. */
class PipeListSource extends RhiListSource {
  readonly #lane: Address;
  #list: RhiList | undefined;

  constructor(lane: Address) {
    super();
    this.#lane = lane;
  }

  protected list(): RhiList {
    const rhi = locals.rhi as RhiHost;
    i32[this.#lane + Lane.rhiList] ||= rhi.createList(pipeOf(this.#lane).name);
    this.#list ??= rhi.resume(i32[this.#lane + Lane.rhiList]);
    return this.#list;
  }

  /** The next batch may be on another thread. */
  suspend(): void {
    if (this.#list !== undefined) locals.rhi?.suspend(this.#list);
  }
}

/** The task that runs all that a lane has queued. */
class Batch extends Runnable {
  override readonly isOneBody = false;

  constructor() {
    super('task', 'Pipe batch', '');
    this.declare();
  }

  execute(lane: Address, event: TaskEvent): void {
    const slot = i32[lane + Lane.slot];
    const { span } = pipeOf(lane);
    const began = span.begin();
    span.flowEnd(event);
    mark(Mark.receive, lane);
    const isResumed = i32[queueOf(lane) + Queue.batch] !== 0;
    if (!isResumed) {
      lock(lockOf(lane));
      takeBatch(queueOf(lane), false);
      unlock(lockOf(lane));
      addTo(slot, Slot.batches, 1);
    }
    const source = new PipeListSource(lane);
    const consumer: Consumer = { slot, source, count: 0, waitsFor: '' };
    const awaited = replayBatch(queueOf(lane), consumer);
    source.suspend();
    f64[(lane + Lane.ranUntil) >> 1] = now();
    // Going on is a new task with a prerequisite, so that no worker blocks.
    if (awaited !== NO_EVENT) launchBatch(lane, awaited);
    else releaseClaim(lane);
    if (isResumed) span.endResumed(began, consumer.count);
    else span.end(began, consumer.count);
  }
}

const batch = new Batch();
const AT_ONCE: readonly TaskEvent[] = [];

/** With `isKept`, the caller is about to run the batch itself, so no worker is woken. */
function launchBatch(lane: Address, awaited: TaskEvent, isKept = false): void {
  const { span } = pipeOf(lane);
  const launchedAt = span.begin();
  const event = addTask({
    definition: batch.resolve(),
    payload: lane,
    priority: 0,
    after: awaited === NO_EVENT ? AT_ONCE : [awaited],
    parent: drainedEvent(lane),
    access: 0,
    blocksQueue: true,
    isKept,
  });
  span.flowStart(launchedAt, event);
}

function releaseClaim(lane: Address, isKept = false): void {
  lock(lockOf(lane));
  try {
    mark(Mark.send, lane);
    i32[lane + Lane.gateIsOpen] = 1;
    if (isEmpty(queueOf(lane))) i32[lane + Lane.claimed] = 0;
    else launchBatch(lane, NO_EVENT, isKept);
  } finally {
    unlock(lockOf(lane));
  }
}

export function openGate(lane: Address, isKept: boolean): void {
  releaseClaim(lane, isKept);
}

/** Only for a lane that is closed and whose gate is not open, since then nobody else touches its queue. */
export const hasCommands = (lane: Address): boolean => !isEmpty(queueOf(lane));

/** Whether the pipe is recording, and has commands that have not finished. For the game thread. */
export function hasWork(slot: number): boolean {
  const record = slotRecord(slot);
  const lane = i32[record + Slot.lane];
  if (lane === 0) return false;
  lock(record + Slot.lock);
  const isRunning = i32[lane + Lane.claimed] === 1 && i32[lane + Lane.gateIsOpen] === 1;
  const isWaiting = i32[queueOf(lane) + Queue.head] !== 0;
  unlock(record + Slot.lock);
  return isRunning || isWaiting;
}

export class PipeWriter extends QueueWriter {
  /** Whether the last publish found the pipe closed, and went to the render queue. */
  wasTurnedAway = false;
  readonly #record: Address;

  constructor(slot: number) {
    super();
    this.#record = slotRecord(slot);
  }

  publish(): void {
    if (!this.hasUnpublished) return;
    lock(this.#record + Slot.lock);
    try {
      const lane = i32[this.#record + Slot.lane];
      this.wasTurnedAway = lane === 0;
      if (lane === 0) {
        // Still under the pipe's lock, so that this lands after the last join and before the next gate.
        appendToRenderQueue(this);
      } else {
        this.appendTo(queueOf(lane), pipeMode() !== 0);
        if (i32[lane + Lane.claimed] === 1) return;
        i32[lane + Lane.claimed] = 1;
        launchBatch(lane, NO_EVENT);
      }
    } finally {
      unlock(this.#record + Slot.lock);
    }
  }
}

declare module '../../base/locals.js' {
  interface Locals {
    /** By slot. */
    pipeWriters: PipeWriter[];
  }
}

/** The slots of the pipes that have yet to run something that this thread sent them. */
export function pipesWithOwnCommands(): number[] {
  return locals.pipeWriters.flatMap((writer, slot) => (writer.isDrained ? [] : slot));
}

/** This thread's writer for a pipe. */
export function pipeWriter(slot: number): PipeWriter {
  locals.pipeWriters[slot] ??= new PipeWriter(slot);
  return locals.pipeWriters[slot];
}
