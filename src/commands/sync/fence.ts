import { onDetach, requireGameThread } from '../../base/context.js';
import { KnownKeys } from '../../base/keys.js';
import { setting } from '../../base/settings/values.js';
import { throwIfFailed } from '../../memory/fatal-error.js';
import { f64, layout } from '../../memory/views.js';
import type { ErrorPolicy } from '../../tasks/faults.js';
import {
  createEvent,
  holdBack,
  isDone,
  NO_EVENT,
  signal,
  type TaskEvent,
  whenAll,
} from '../../tasks/graph.js';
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
import { drainIfGameRenders, renderWriter } from '../queue/render-queue.js';
import { host } from '../queue/rhi-access.js';
import { pipeOrder } from '../queue/slots.js';
import { defineSystemCommand, putSystem, System } from '../queue/system.js';
import type { Writer } from '../queue/writer.js';
import { requireOpen } from '../routing/dispatch.js';
import { currentRoute, runSynchronously } from '../routing/route.js';

/** How far the commands must have gone: run, translated and submitted, presented, or finished by the GPU. */
export type FenceDepth = 'render' | 'rhi' | 'swapchain' | 'gpu';

/** Completes when the commands enqueued before it have run. */
export interface Fence {
  readonly done: boolean;
  wait(): Promise<void>;
  waitSync(): void;
}

const DEPTHS = ['render', 'rhi', 'swapchain', 'gpu', 'flush'] as const;
type Depth = (typeof DEPTHS)[number];
const Mark = layout('event', 'depth');

const fenceSpan = defineSpan('sync', 'Fence');
const bundlerRegion = defineSpan('sync', 'Fence bundler');

defineSystemCommand(System.fence, (numbers) => {
  const event = f64[numbers + Mark.event] as TaskEvent;
  const depth = DEPTHS[f64[numbers + Mark.depth]];
  if (depth === 'render' || host === null) signal(event);
  else if (depth === 'flush') host.flush(event);
  else host.signal(depth, event);
  return NO_EVENT;
});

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
  events.push(putMark(renderWriter, RENDER_SLOT, depth));
  renderWriter.publish();
  drainIfGameRenders();
  return events;
}

function markList(list: ListRef, depth: Depth): TaskEvent[] {
  const used = list.slotsInUse();
  const slots = [...pipeOrder().filter((slot) => used & slotBit(slot)), RENDER_SLOT];
  return slots.map((slot) => putMark(list.writerFor(slot), slot, depth));
}

let runtimeSerial = 0;
let bundlerDepth = 0;
/** The fence that those begun inside the bundler share, until it is sent. */
let bundle: StreamFence | undefined;

onDetach(() => {
  runtimeSerial++;
  bundle = undefined;
});

export class StreamFence implements Fence {
  event: TaskEvent;
  #submitsBefore = submitCount();
  /** The list that it was begun in, or 0. */
  readonly #list: number;
  readonly #serial = runtimeSerial;

  constructor(event: TaskEvent, list = 0) {
    this.event = event;
    this.#list = list;
  }

  static begin(depth: Depth): StreamFence {
    const list = currentRoute().lists.at(-1) as ListRef | undefined;
    if (list === undefined) return new StreamFence(whenAll(markQueues(depth)));
    // The queues get it too, for what was enqueued before the record scope.
    return new StreamFence(whenAll([...markQueues(depth), ...markList(list, depth)]), list.allocate());
  }

  static sendBundle(): void {
    if (bundle === undefined) return;
    const shared = bundle;
    bundle = undefined;
    shared.#submitsBefore = submitCount();
    holdBack(shared.event, whenAll(markQueues('render')));
    signal(shared.event);
  }

  /** Close drains every queue, so it completes every fence. */
  get #isPastClose(): boolean {
    return this.#serial !== runtimeSerial;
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
      if (this === bundle) StreamFence.sendBundle();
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
    if (span === fenceSpan) afterWait();
  }
}

let afterWait = (): void => {};

/** Has `action` called after each blocking wait for one of the user's fences. */
export function afterBlockingWait(action: () => void): void {
  afterWait = action;
}

const RENDER_DEPTH: { depth?: FenceDepth } = {};
const fenceKeys = new KnownKeys<typeof RENDER_DEPTH>({ depth: ['render', 'rhi', 'swapchain', 'gpu'] });

/** Begins a fence. It closes no pipe, and covers nothing that is enqueued later. */
export function fence(options = RENDER_DEPTH): Fence {
  requireGameThread('fence()');
  requireOpen('a fence');
  if (options !== RENDER_DEPTH) fenceKeys.check(options, 'fence()');
  const { depth = 'render' } = options;
  if (depth === 'render' && bundlerDepth > 0 && currentRoute().lists.length === 0) {
    bundle ??= new StreamFence(createEvent());
    return bundle;
  }
  return StreamFence.begin(depth);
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
    bundlerDepth++;
    try {
      return runSynchronously('bundleFences()', body);
    } finally {
      if (--bundlerDepth === 0) StreamFence.sendBundle();
      bundlerRegion.endRegion(began);
    }
  });
}
