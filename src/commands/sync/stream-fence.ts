// A fence is a marker in the render queue and in each pipe that has work. It is done when all its markers have run.

import { context, requireGameThread } from '../../base/context.js';
import { locals } from '../../base/locals.js';
import { setting } from '../../base/settings/values.js';
import { throwIfFailed } from '../../memory/fatal-error.js';
import { f64, layout } from '../../memory/views.js';
import {
  addPrerequisite,
  createEvent,
  isDone,
  NO_EVENT,
  signal,
  type TaskEvent,
  whenAll,
} from '../../tasks/events.js';
import type { ErrorPolicy } from '../../tasks/faults.js';
import { gameWaitSync, requireMayBlock } from '../../tasks/wait.js';
import { gameWait } from '../../tasks/wait-async.js';
import { defineSpan, type Span } from '../../trace/spans.js';
import { inFlushScope, type ListRef } from '../lists/list.js';
import { slotBit } from '../lists/replay.js';
import { submitCount } from '../lists/tree.js';
import { requireNoOwnListInTheWay } from '../lists/waits.js';
import { hasWork, pipeWriter } from '../pipes/lane.js';
import { withPipesStopped } from '../pipes/window.js';
import { RENDER_SLOT } from '../queue/format.js';
import { drainIfGameRenders } from '../queue/render-queue.js';
import { pipeOrder } from '../queue/slots.js';
import { putSystem, System } from '../queue/system.js';
import type { Writer } from '../queue/writer.js';
import { routingScope, runSynchronously } from '../routing/scope.js';

/** How far the commands must have gone: run, translated and submitted, presented, or finished by the GPU. */
export type FenceDepth = 'render' | 'rhi' | 'swapchain' | 'gpu';

/** Completes when the commands enqueued before it have run. */
export interface Fence {
  readonly done: boolean;
  /** It rejects with an error that a command has thrown, if nobody has seen that yet. */
  wait(): Promise<void>;
  /** The blocking form of `wait`. A page cannot call it. */
  waitSync(): void;
}

const DEPTHS = ['render', 'rhi', 'swapchain', 'gpu', 'flush'] as const;
type Depth = (typeof DEPTHS)[number];
const Mark = layout('event', 'depth');

const fenceSpan = defineSpan('sync', 'Fence');
const bundlerRegion = defineSpan('sync', 'Fence bundler');

export function runFence(numbers: number): TaskEvent {
  const { rhi } = locals;
  const event = f64[numbers + Mark.event] as TaskEvent;
  const depth = DEPTHS[f64[numbers + Mark.depth]];
  if (depth === 'render' || rhi === null) signal(event);
  else if (depth === 'flush') rhi.flush(event);
  else rhi.signal(depth, event);
  return NO_EVENT;
}

function putMark(writer: Writer, slot: number, depth: Depth): TaskEvent {
  const event = createEvent();
  putSystem(writer, System.fence, slot, event, DEPTHS.indexOf(slot === RENDER_SLOT ? depth : 'render'));
  return event;
}

function markQueues(depth: Depth): TaskEvent[] {
  const events = pipeOrder()
    .filter(hasWork)
    .map((slot) => {
      const event = putMark(pipeWriter(slot), slot, depth);
      pipeWriter(slot).publish();
      return event;
    });
  events.push(putMark(locals.renderWriter, RENDER_SLOT, depth));
  locals.renderWriter.publish();
  drainIfGameRenders();
  return events;
}

function markList(list: ListRef, depth: Depth): TaskEvent[] {
  const used = list.slotsInUse();
  const slots = [...pipeOrder().filter((slot) => used & slotBit(slot)), RENDER_SLOT];
  return slots.map((slot) => putMark(list.writerFor(slot), slot, depth));
}

declare module '../../base/locals.js' {
  interface Locals {
    /** How many calls of `bundleFences` are open. */
    bundlerDepth: number;
    /** The fence that those begun inside the bundler share, until it is sent. */
    bundledFence: StreamFence | undefined;
  }
}

export class StreamFence implements Fence {
  event: TaskEvent;
  afterBlockingWait: (() => void) | undefined;
  #submitsBefore = submitCount();
  /** The list that it was begun in, or 0. */
  readonly #list: number;
  readonly #serial = context.runtimeSerial;

  constructor(event: TaskEvent, list = 0) {
    this.event = event;
    this.#list = list;
  }

  static begin(depth: Depth): StreamFence {
    const list = routingScope().lists.at(-1) as ListRef | undefined;
    if (list === undefined) return new StreamFence(whenAll(markQueues(depth)));
    // The queues get it too, for what was enqueued before the record scope.
    return new StreamFence(whenAll([...markQueues(depth), ...markList(list, depth)]), list.allocate());
  }

  static sendBundle(): void {
    const shared = locals.bundledFence;
    if (shared === undefined) return;
    locals.bundledFence = undefined;
    shared.#submitsBefore = submitCount();
    addPrerequisite(shared.event, whenAll(markQueues('render')));
    signal(shared.event);
  }

  /** Close drains every queue, so it completes every fence. */
  get #isPastClose(): boolean {
    return this.#serial !== context.runtimeSerial;
  }

  get done(): boolean {
    if (this.#isPastClose) return true;
    throwIfFailed();
    drainIfGameRenders();
    return isDone(this.event);
  }

  #inFlushScope<Result>(what: string, wait: () => Result): Result {
    requireGameThread(`Waiting for ${what}`);
    return inFlushScope(() => {
      if (this === locals.bundledFence) StreamFence.sendBundle();
      if (!isDone(this.event)) requireNoOwnListInTheWay(what, this.#submitsBefore, this.#list);
      return wait();
    });
  }

  async wait(what = 'a fence', span: Span = fenceSpan, policy?: ErrorPolicy): Promise<void> {
    if (this.#isPastClose) return;
    const began = span.begin();
    try {
      await this.#inFlushScope(what, () => gameWait(this.event, what, policy));
    } finally {
      span.end(began);
    }
  }

  waitSync(what = 'a fence', span: Span = fenceSpan, policy?: ErrorPolicy): void {
    requireMayBlock("A fence's waitSync()", 'its wait()');
    if (this.#isPastClose) return;
    const began = span.begin();
    try {
      this.#inFlushScope(what, () => gameWaitSync(this.event, what, policy));
    } finally {
      span.end(began);
    }
    this.afterBlockingWait?.();
  }
}

/**
 * Stops the pipes around `body`, and lets all render-depth fences begun in it share one event, which completes
 * when everything up to the end of `body` has run.
 */
export function bundleFences<Result>(body: () => Result): Result {
  requireGameThread('bundleFences()');
  if (!setting('fences.bundle')) return runSynchronously('bundleFences()', body);
  return withPipesStopped('bundleFences()', undefined, () => {
    const began = bundlerRegion.begin();
    locals.bundlerDepth++;
    try {
      return runSynchronously('bundleFences()', body);
    } finally {
      if (--locals.bundlerDepth === 0) StreamFence.sendBundle();
      bundlerRegion.endRegion(began);
    }
  });
}
