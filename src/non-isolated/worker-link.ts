// The worker's end of the link. It plays the game thread in the worker's memory: it fills the render queue, and
// empties the mailboxes of results and errors.

import { RENDER_THREAD } from '../base/context.js';
import type { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { setting } from '../base/settings/values.js';
import { Chunk, Extra, Header, RENDER_SLOT, Segment } from '../commands/queue/format.js';
import { appendToRenderQueue, isRenderQueueEmpty } from '../commands/queue/render-queue.js';
import { applyLiveSettings, Slot, share, slotRecord } from '../commands/queue/slots.js';
import { QueueWriter } from '../commands/queue/writer.js';
import { failure, hasFailed } from '../memory/fatal-error.js';
import type { Handles } from '../memory/handles.js';
import { allocate, storeText } from '../memory/heap.js';
import type { Peer } from '../memory/peer.js';
import { type Address, f64, i32, regions } from '../memory/views.js';
import { now } from '../platform/clock.js';
import type { Port } from '../platform/platform.js';
import { createEvent, NO_EVENT, signal, type TaskEvent, watch } from '../tasks/events.js';
import { deliverErrors, serializeError } from '../tasks/faults.js';
import { type Definition, definitionOf } from '../threads/definitions.js';
import { enterPhase, Phase, phase, requestShutDown } from '../threads/lifecycle.js';
import { NameEntry, nameCount, nameEntry, nameOf } from '../threads/names.js';
import { ring, Thread, threadRecord } from '../threads/table.js';
import { Outbox } from './answers.js';
import type { RenderDevice } from './device.js';
import { type Declared, listenTo, type Packet, type Reply } from './messages.js';
import { buffersOf, Mirrors } from './mirrors.js';
import { takeTrace } from './trace.js';

const RECORD = threadRecord(RENDER_THREAD);

/** Makes one chunk of a packet's commands. The page has counted them against the limit already. */
class PacketWriter extends QueueWriter {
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

export class WorkerLink implements Peer {
  readonly #port: Port;
  readonly #mayPark: () => boolean;
  readonly #frames: number[][] = [];
  readonly #mirrors = new Mirrors(false);
  readonly #writer = new PacketWriter();
  readonly #outbox = new Outbox();
  readonly #errors: string[] = [];
  /** By the page's event. Whichever of the two is done first completes the other. */
  readonly #proxyEvents = new Map<number, TaskEvent>();
  #device: RenderDevice | undefined;
  #namesReported = 0;
  #received = 0;
  #repliedAt = 0;
  #last = { finished: 0, idleAfter: -1 };

  /** `mayPark` says whether the thread, once out of work, would sleep until the page sends more. */
  constructor(port: Port, mayPark: () => boolean) {
    this.#port = port;
    this.#mayPark = mayPark;
  }

  mirrorTable(...table: Parameters<Peer['mirrorTable']>): Handles {
    return this.#mirrors.mirrorTable(...table);
  }

  mirrorBlocks(pool: Address, capacity: number): Handles {
    return this.#mirrors.mirrorBlocks(pool, capacity);
  }

  writeEvent(event: number): number {
    return event;
  }

  /** A negative one is the page's. */
  readEvent(stored: number): number {
    return stored > 0 ? stored : this.#proxyFor(-stored);
  }

  reportFrame(record: number[]): void {
    this.#frames.push(record);
  }

  reportError(error: RenderpipeError): void {
    this.#errors.push(serializeError(error));
  }

  /** Call it once the RHI, if any, is attached. */
  async open(): Promise<void> {
    if (locals.rhi !== null) this.#device = new (await import('./device.js')).RenderDevice();
    listenTo<Packet | 'end'>(this.#port, (message) => {
      if (message === 'end') enterPhase(Phase.ended);
      else if (!hasFailed()) this.#receive(message);
    });
  }

  /** The thread's work. */
  readonly pump = (): boolean => {
    const didWork = locals.duties.pump();
    if (!hasFailed()) this.#reply(!didWork && this.#mayPark(), didWork);
    return didWork;
  };

  close(): void {
    if (hasFailed()) this.#port.postMessage(serializeError(failure()), []);
  }

  /** An event with no proxy is done. */
  #proxyFor(event: number): TaskEvent {
    return this.#proxyEvents.get(event) ?? NO_EVENT;
  }

  #receive(packet: Packet): void {
    this.#received = packet.serial;
    i32.set(packet.settings, regions.settings);
    applyLiveSettings();
    share('pipeMode', Math.min(setting('pipeMode'), 1));
    this.#mirrors.apply(packet.changes);
    for (const call of packet.deviceCalls) this.#device?.perform(call);
    for (const event of packet.openedEvents) this.#proxyEvents.set(event, createEvent());
    for (const event of packet.doneEvents) {
      signal(this.#proxyFor(event));
      this.#proxyEvents.delete(event);
    }
    if (packet.commands.length > 0) this.#enqueue(packet);
    if (packet.shutDown !== undefined) requestShutDown(this.#proxyFor(packet.shutDown));
    ring(RENDER_THREAD);
  }

  #enqueue({ commands, fences, stacks }: Packet): void {
    const bodies = this.#writer.load(commands) + Header.words;
    for (const index of fences) f64[(bodies + index) >> 1] = this.#proxyFor(f64[(bodies + index) >> 1]);
    for (const [index, stack] of stacks) i32[bodies + index + Extra.enqueueStack] = storeText(stack);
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
    for (const [event, proxy] of this.#proxyEvents) if (watch(proxy)) done.push(event);
    for (const event of done) this.#proxyEvents.delete(event);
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
    const reply: Reply = {
      ...this.#last,
      declared: this.#newlyDeclared(),
      device: this.#received === 0 ? this.#device?.description : undefined,
      changes: endsWaits ? this.#mirrors.take() : undefined,
      freedResources: this.#device?.pool.freed.splice(0) ?? [],
      doneEvents,
      answers,
      errors,
      trace: takeTrace(),
      frames: this.#frames.splice(0),
      leaks: (phase() === Phase.shuttingDown && locals.rhi?.leaks()) || [],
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
