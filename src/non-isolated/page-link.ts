// The page's end of the link. It plays the render thread in the page's memory: it consumes the render queue, and
// keeps that thread's record as the worker reports it, so that waits, statistics and close need no other path.

import { context, GAME_THREAD, RENDER_THREAD } from '../base/context.js';
import { locals } from '../base/locals.js';
import { limitOf, QUEUE_BUDGET } from '../commands/queue/budget.js';
import { RENDER_SLOT } from '../commands/queue/format.js';
import { Slot, slotRecord } from '../commands/queue/slots.js';
import { appendFrame } from '../commands/sync/frame-log.js';
import { hasFailed } from '../memory/fatal-error.js';
import type { Handles } from '../memory/handles.js';
import { ISOLATION_HEADERS, type MirroredTable, type Peer } from '../memory/peer.js';
import type { NumberArray } from '../memory/typed-views.js';
import { type Address, f64, i32, regions } from '../memory/views.js';
import type { Port } from '../platform/platform.js';
import { signal, type TaskEvent, watch } from '../tasks/events.js';
import { deserializeError, reportError } from '../tasks/faults.js';
import { until } from '../tasks/wait-async.js';
import { markReady, Phase, phase, shutDownEvent } from '../threads/lifecycle.js';
import { intern } from '../threads/names.js';
import { failRuntime, ring, Thread, threadRecord } from '../threads/table.js';
import { TraceWriter } from '../trace/buffer.js';
import { receiveAnswer } from './answers.js';
import type { PageDevice } from './device.js';
import { Forwarder } from './forwarder.js';
import { checkCommand, checkTable } from './limits.js';
import { listenTo, type Packet, type Reply } from './messages.js';
import { buffersOf, Mirrors } from './mirrors.js';
import { addTrace } from './trace.js';

const RECORD = threadRecord(RENDER_THREAD);
/** Once for each page, however many runtimes it starts. */
const warning = { wasGiven: false };

export class PageLink implements Peer {
  /** With a back end. Set it before `open`. */
  device: PageDevice | undefined;
  readonly checkCommand = checkCommand;
  readonly #trace = new TraceWriter(RENDER_THREAD);
  readonly #port: Port;
  readonly #mirrors = new Mirrors(true);
  readonly #forwarder = new Forwarder((event) => this.#share(event));
  /** The events that the worker has a proxy for, or is about to. */
  readonly #shared = new Set<number>();
  #opened: number[] = [];
  /** The packets whose commands have not all run, oldest first. */
  readonly #inFlight: { serial: number; bytes: number }[] = [];
  #bytesInFlight = 0;
  #sent = 0;
  #lastReply: Reply | undefined;
  #hasAskedShutDown = false;

  constructor(port: Port) {
    this.#port = port;
    listenTo<Reply | string>(port, (message) => {
      if (typeof message === 'string') failRuntime(deserializeError(message));
      else if (!hasFailed() && phase() !== Phase.ended) this.#receive(message);
    });
  }

  mirrorTable(
    table: MirroredTable,
    pool: Address,
    capacity: number,
    columns: readonly NumberArray[],
  ): Handles {
    checkTable(table);
    return this.#mirrors.mirrorTable(table, pool, capacity, columns);
  }

  mirrorBlocks(pool: Address, capacity: number): Handles {
    return this.#mirrors.mirrorBlocks(pool, capacity);
  }

  /** The sign tells the worker that the event is the page's. */
  writeEvent(event: number): number {
    return -this.#share(event);
  }

  readEvent(stored: number): number {
    return Math.abs(stored);
  }

  forward(at: Address): void {
    this.#forwarder.add(at);
  }

  /** Resolves to the description of the worker's device, if it has one. */
  async workerStarted(): Promise<Reply['device']> {
    await until('the threads to start', () => this.#lastReply !== undefined);
    return this.#lastReply?.device;
  }

  open(): void {
    markReady(RENDER_THREAD);
    if (warning.wasGiven) return;
    warning.wasGiven = true;
    console.warn(
      'renderpipe: RP_NOT_ISOLATED: this page is not cross-origin isolated, so one worker does all the rendering and pipes do not ' +
        `run in parallel. To unlock them, serve it over HTTPS or from localhost with ${ISOLATION_HEADERS}.`,
    );
  }

  /** The worker cannot see this memory's phase, so it has to be told when to end. */
  async close(joinWorker: () => Promise<void>): Promise<void> {
    this.#port.postMessage('end', []);
    await joinWorker();
    this.#port.close();
  }

  #share(event: number): number {
    if (!this.#shared.has(event) && !watch(event as TaskEvent)) {
      this.#shared.add(event);
      this.#opened.push(event);
    }
    return event;
  }

  /** The page's duty: sends what has been enqueued. */
  pump(): boolean {
    if (context.depth > 0) return false;
    // Past this, commands stay in the page's queue, and so count toward its limit.
    const mostInFlight = limitOf(QUEUE_BUDGET);
    let didWork = false;
    while (this.#bytesInFlight < mostInFlight && locals.renderConsumer.pump()) didWork = true;
    didWork = this.#send() || didWork;
    const reply = this.#lastReply as Reply;
    const isIdle = reply.idleAfter === this.#sent;
    const waitingFor = isIdle ? reply.waitingFor : 'its worker to answer. It is busy, or has exited';
    i32[RECORD + Thread.waitingFor] = waitingFor === undefined ? 0 : intern('label', waitingFor);
    i32[RECORD + Thread.parked] = Number(isIdle);
    i32[RECORD + Thread.parkedAt] = i32[RECORD + Thread.doorbell];
    return didWork;
  }

  #send(): boolean {
    const shutsDown = phase() === Phase.shuttingDown && !this.#hasAskedShutDown;
    const doneEvents = [...this.#shared].filter((event) => watch(event as TaskEvent));
    const deviceCalls = this.device?.calls.splice(0) ?? [];
    if (this.#forwarder.length + doneEvents.length + deviceCalls.length === 0 && !shutsDown) return false;
    this.#hasAskedShutDown ||= shutsDown;
    for (const event of doneEvents) this.#shared.delete(event);
    const packet: Packet = {
      serial: ++this.#sent,
      settings: i32.slice(regions.settings, regions.heap),
      changes: this.#mirrors.take(),
      deviceCalls,
      shutDown: shutsDown ? this.#share(shutDownEvent()) : undefined,
      openedEvents: this.#opened.splice(0),
      doneEvents,
      ...this.#forwarder.take(),
    };
    this.#inFlight.push({ serial: packet.serial, bytes: packet.commands.byteLength });
    this.#bytesInFlight += packet.commands.byteLength;
    const contents = deviceCalls.flatMap((call) => (call.call === 'create' ? call.contents.buffer : []));
    this.#port.postMessage(packet, [
      packet.commands.buffer,
      ...contents,
      ...buffersOf(packet.changes),
    ] as never[]);
    return true;
  }

  #receive(reply: Reply): void {
    this.#lastReply = reply;
    for (const declared of reply.declared) this.#forwarder.learn(declared);
    if (reply.changes !== undefined) this.#mirrors.apply(reply.changes);
    this.device?.forget(reply.freedResources);
    if (reply.leaks.length > 0) this.device?.noteLeaks(reply.leaks);
    for (const error of reply.errors) reportError(deserializeError(error));
    reply.answers.forEach(receiveAnswer);
    reply.frames.forEach(appendFrame);
    addTrace(this.#trace, reply.trace, (slot) => this.#forwarder.ownSlot(slot));
    while (this.#inFlight[0]?.serial <= reply.finished)
      this.#bytesInFlight -= this.#inFlight.shift()?.bytes ?? 0;
    i32[RECORD + Thread.attached] = 1;
    i32[RECORD + Thread.progress] = reply.progress;
    i32[RECORD + Thread.devicePolls] = reply.devicePolls;
    f64[(RECORD + Thread.idleMs) >> 1] = reply.idleMs;
    f64[(RECORD + Thread.idleSince) >> 1] = reply.idleSince;
    f64[(slotRecord(RENDER_SLOT) + Slot.commands) >> 1] = reply.commands;
    for (const event of reply.doneEvents) {
      this.#shared.delete(event);
      signal(event as TaskEvent);
    }
    ring(GAME_THREAD);
  }
}
