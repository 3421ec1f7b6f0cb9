// The worker's end of the link. It plays the game thread in the worker's memory: it fills the render queue, and
// empties the mailboxes of results and errors.

import { RENDER_THREAD } from '../base/context.js';
import { setting } from '../base/settings/values.js';
import { Chunk, Extra, Header, RENDER_SLOT, Segment } from '../commands/queue/format.js';
import { appendToRenderQueue, isRenderQueueEmpty } from '../commands/queue/render-queue.js';
import { host } from '../commands/queue/rhi-access.js';
import { Slot, share, slotRecord } from '../commands/queue/slots.js';
import { QueueWriter } from '../commands/queue/writer.js';
import { unsentFrames } from '../commands/sync/frame-log.js';
import { failure, hasFailed } from '../memory/fatal-error.js';
import { allocate } from '../memory/heap.js';
import { usePeer } from '../memory/peer.js';
import { storeText } from '../memory/text.js';
import { type Address, f64, i32, regions } from '../memory/views.js';
import { now } from '../platform/clock.js';
import type { Port } from '../platform/platform.js';
import { applyLiveSettings } from '../runtime/attach.js';
import { enterPhase, Phase, phase, requestShutDown } from '../runtime/lifecycle.js';
import { delayInEventLoop } from '../runtime/work-loop.js';
import { deliverErrors, listenForErrors, serializeError } from '../tasks/faults.js';
import { createEvent, NO_EVENT, signal, type TaskEvent, watch } from '../tasks/graph.js';
import { hooks } from '../tasks/hooks.js';
import { type Definition, definitionOf } from '../threads/definitions.js';
import { NameEntry, nameCount, nameEntry, nameOf } from '../threads/names.js';
import { ring, Thread, threadRecord } from '../threads/table.js';
import { takeOwnEvents } from '../trace/buffer.js';
import { Outbox } from './answers.js';
import type { RenderDevice } from './device.js';
import { type Declared, type Dispatch, listenTo, type Reply } from './messages.js';
import { buffersOf, Mirrors } from './mirrors.js';
import { useLoneAtomics } from './unshared-atomics.js';

const RECORD = threadRecord(RENDER_THREAD);

/** Makes one chunk of a dispatch's commands. The page has counted them against the limit already. */
class DispatchWriter extends QueueWriter {
  /** Returns where the commands now lie. */
  load(commands: Int32Array): Address {
    const words = Chunk.words + commands.length + Segment.words;
    this.open(allocate(words * 4), words);
    i32.set(commands, this.start);
    this.cursor += commands.length;
    return this.start;
  }

  publish(): void {
    appendToRenderQueue(this);
    this.retire(0);
  }
}

export class RenderLink {
  readonly #port: Port;
  readonly #mirrors = new Mirrors(false);
  readonly #writer = new DispatchWriter();
  readonly #outbox = new Outbox();
  readonly #errors: string[] = [];
  /** By the page's event. Whichever of the two is done first completes the other. */
  readonly #standIns = new Map<number, TaskEvent>();
  #device: RenderDevice | undefined;
  #namesReported = 0;
  #received = 0;
  #repliedAt = 0;
  #last = { finished: 0, idleAfter: -1 };

  /** Make it as soon as the worker has attached to its memory. */
  constructor(port: Port) {
    this.#port = port;
    useLoneAtomics();
    usePeer({
      mirrorTable: (...table) => this.#mirrors.mirrorTable(...table),
      mirrorBlocks: (...storage) => this.#mirrors.mirrorBlocks(...storage),
      writeEvent: (event) => event,
      readEvent: (stored) => (stored > 0 ? stored : this.#standInFor(-stored)),
    });
    listenForErrors((error) => this.#errors.push(serializeError(error)));
  }

  /** Call it once the RHI, if any, is attached. */
  async open(): Promise<void> {
    if (host !== null) this.#device = new (await import('./device.js')).RenderDevice();
    listenTo<Dispatch | 'end'>(this.#port, (message) => {
      if (message === 'end') enterPhase(Phase.ended);
      else if (!hasFailed()) this.#receive(message);
    });
  }

  /** The thread's work. */
  readonly pump = (): boolean => {
    const didWork = hooks.pump();
    if (!hasFailed()) this.#reply(!didWork && delayInEventLoop() === Infinity, didWork);
    return didWork;
  };

  close(): void {
    if (hasFailed()) this.#port.postMessage(serializeError(failure()), []);
  }

  /** An event with no stand-in is done. */
  #standInFor(event: number): TaskEvent {
    return this.#standIns.get(event) ?? NO_EVENT;
  }

  #receive(dispatch: Dispatch): void {
    this.#received = dispatch.serial;
    i32.set(dispatch.settings, regions.settings);
    applyLiveSettings();
    share('pipeMode', Math.min(setting('pipeMode'), 1));
    this.#mirrors.apply(dispatch.changes);
    for (const call of dispatch.deviceCalls) this.#device?.perform(call);
    for (const event of dispatch.openedEvents) this.#standIns.set(event, createEvent());
    for (const event of dispatch.doneEvents) {
      signal(this.#standInFor(event));
      this.#standIns.delete(event);
    }
    if (dispatch.commands.length > 0) this.#enqueue(dispatch);
    if (dispatch.shutDown !== undefined) requestShutDown(this.#standInFor(dispatch.shutDown));
    ring(RENDER_THREAD);
  }

  #enqueue({ commands, fences, stacks }: Dispatch): void {
    const bodies = this.#writer.load(commands) + Header.words;
    for (const place of fences) f64[(bodies + place) >> 1] = this.#standInFor(f64[(bodies + place) >> 1]);
    for (const [place, stack] of stacks) i32[bodies + place + Extra.enqueueStack] = storeText(stack);
    this.#writer.publish();
  }

  #newlyDeclared(): Declared[] {
    const declared: Declared[] = [];
    while (this.#namesReported < nameCount()) {
      const id = ++this.#namesReported;
      const definition = definitionOf<Definition>(id);
      if (definition === undefined) continue;
      const [signature, slot] = [NameEntry.signature, NameEntry.data].map(
        (field) => i32[nameEntry(id) + field],
      );
      declared.push({ kind: definition.kind, name: definition.name, signature, id, slot });
    }
    return declared;
  }

  #takeDoneEvents(): number[] {
    const done: number[] = [];
    for (const [event, standIn] of this.#standIns) if (watch(standIn)) done.push(event);
    for (const event of done) this.#standIns.delete(event);
    return done;
  }

  #reply(isIdle: boolean, isBusy: boolean): void {
    deliverErrors();
    const doneEvents = this.#takeDoneEvents();
    const answers = this.#outbox.take();
    const errors = this.#errors.splice(0);
    const finished = isRenderQueueEmpty() ? this.#received : this.#last.finished;
    const idleAfter = isIdle ? this.#received : this.#last.idleAfter;
    const endsWaits = doneEvents.length + answers.length + errors.length > 0;
    // Until the first reply, the page waits for nothing else.
    const isFirst = this.#namesReported === 0;
    const hasNews =
      endsWaits || isFirst || finished !== this.#last.finished || idleAfter !== this.#last.idleAfter;
    // The page would otherwise take a long draw for a stall.
    const isOverdue = !isIdle && now() - this.#repliedAt > (setting('stallMs') || Infinity) / 8;
    if (!hasNews && !isOverdue) return;
    this.#repliedAt = now();
    this.#last = { finished, idleAfter: isIdle ? idleAfter : -1 };
    const waitingFor = i32[RECORD + Thread.waitingFor];
    const { events, dropped } = takeOwnEvents();
    const reply: Reply = {
      ...this.#last,
      declared: this.#newlyDeclared(),
      device: this.#received === 0 ? this.#device?.description : undefined,
      changes: endsWaits ? this.#mirrors.take() : undefined,
      deadResources: this.#device?.pool.died.splice(0) ?? [],
      doneEvents,
      answers,
      errors,
      trace: { events: events.map((event) => ({ ...event, name: nameOf(event.name) })), dropped },
      frames: unsentFrames.splice(0),
      leaks: (phase() === Phase.shuttingDown && host?.leaks()) || [],
      waitingFor: waitingFor === 0 ? undefined : nameOf(waitingFor),
      commands: f64[(slotRecord(RENDER_SLOT) + Slot.commands) >> 1],
      progress: i32[RECORD + Thread.progress],
      devicePolls: i32[RECORD + Thread.devicePolls],
      idleMs: f64[(RECORD + Thread.idleMs) >> 1],
      idleSince: isBusy ? 0 : now(),
    };
    const buffers = [
      ...answers.flatMap(({ data }) => (Array.isArray(data) ? [] : data.buffer)),
      ...(reply.changes ? buffersOf(reply.changes) : []),
    ];
    this.#port.postMessage(reply, buffers as never[]);
  }
}
