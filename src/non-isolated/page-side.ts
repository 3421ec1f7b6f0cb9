// The page's end of the link. It plays the render thread in the page's memory: it consumes the render queue, and
// keeps that thread's record as the worker reports it, so that waits, statistics and close need no other path.

import { context, GAME_THREAD, RENDER_THREAD } from '../base/context.js';
import { limitOf, QUEUE_BUDGET } from '../commands/queue/budget.js';
import { RENDER_SLOT } from '../commands/queue/format.js';
import { pumpRenderQueue, relayRenderQueue } from '../commands/queue/render-queue.js';
import { useHost } from '../commands/queue/rhi-access.js';
import { Slot, slotRecord } from '../commands/queue/slots.js';
import { appendFrame } from '../commands/sync/frame-log.js';
import { hasFailed } from '../memory/fatal-error.js';
import { ISOLATION_HEADERS, usePeer } from '../memory/peer.js';
import { f64, i32, regions } from '../memory/views.js';
import type { Port } from '../platform/platform.js';
import type { Seat } from '../runtime/attach.js';
import { markReady, Phase, phase, shutDownEvent } from '../runtime/lifecycle.js';
import type { Crew } from '../runtime/worker-threads.js';
import { deserializeError, reportError } from '../tasks/faults.js';
import { signal, type TaskEvent, watch } from '../tasks/graph.js';
import { hooks } from '../tasks/hooks.js';
import { until } from '../tasks/wait-async.js';
import { intern } from '../threads/names.js';
import { failRuntime, ring, Thread, threadRecord } from '../threads/table.js';
import { adoptEvents } from '../trace/buffer.js';
import { receiveAnswer } from './answers.js';
import type { PageDevice } from './device.js';
import { Forwarder } from './forwarder.js';
import { checkCommand, checkTable } from './limits.js';
import { type Dispatch, listenTo, type Reply } from './messages.js';
import { buffersOf, Mirrors } from './mirrors.js';
import { useLoneAtomics } from './unshared-atomics.js';

const RECORD = threadRecord(RENDER_THREAD);
let hasWarned = false;

export class PageLink {
  readonly #port: Port;
  readonly #mirrors = new Mirrors(true);
  readonly #forwarder = new Forwarder((event) => this.#share(event));
  /** The events that the worker has a stand-in for, or is about to. */
  readonly #shared = new Set<number>();
  #opened: number[] = [];
  /** The dispatches whose commands have not all run, oldest first. */
  readonly #inFlight: { serial: number; bytes: number }[] = [];
  #bytesInFlight = 0;
  #sent = 0;
  #lastReply: Reply | undefined;
  #device: PageDevice | undefined;
  #hasAskedShutDown = false;

  constructor(port: Port) {
    this.#port = port;
    usePeer({
      checkCommand,
      mirrorTable: (table, ...storage) => {
        checkTable(table);
        return this.#mirrors.mirrorTable(table, ...storage);
      },
      mirrorBlocks: (...storage) => this.#mirrors.mirrorBlocks(...storage),
      // The sign tells the worker that the event is the page's.
      writeEvent: (event) => -this.#share(event),
      readEvent: Math.abs,
    });
    listenTo<Reply | string>(port, (message) => {
      if (typeof message === 'string') failRuntime(deserializeError(message));
      else if (!hasFailed() && phase() !== Phase.ended) this.#receive(message);
    });
  }

  /** Resolves when the worker is running. */
  async bringUp(hasBackend: boolean): Promise<void> {
    const loading = hasBackend
      ? Promise.all([import('./device.js'), import('../commands/sync/release.js')])
      : undefined;
    const [modules] = await Promise.all([
      loading,
      until('the threads to start', () => this.#lastReply !== undefined),
    ]);
    if (modules !== undefined) {
      const [{ PageDevice }, { keepForEarlierCommands }] = modules;
      this.#device = new PageDevice();
      await this.#device.attach(this.#lastReply?.device as string, keepForEarlierCommands);
      useHost(this.#device.host);
    }
    relayRenderQueue(this.#forwarder);
    hooks.pump = () => this.#pump();
    markReady(RENDER_THREAD);
    if (hasWarned) return;
    hasWarned = true;
    console.warn(
      'renderpipe: this page is not cross-origin isolated, so one worker does all the rendering and pipes do not ' +
        `run in parallel. To unlock them, serve it over HTTPS or from localhost with ${ISOLATION_HEADERS}.`,
    );
  }

  /** The worker cannot see this memory's phase, so it has to be told when to end. */
  command(crew: Crew): Crew {
    return {
      ended: () => {
        this.#port.postMessage('end', []);
        return crew.ended().then(() => this.#port.close());
      },
    };
  }

  #share(event: number): number {
    if (!this.#shared.has(event) && !watch(event as TaskEvent)) {
      this.#shared.add(event);
      this.#opened.push(event);
    }
    return event;
  }

  #pump(): boolean {
    if (context.depth > 0) return false;
    // Past this, commands stay in the page's queue, and so count toward its limit.
    const mostInFlight = limitOf(QUEUE_BUDGET);
    let didWork = false;
    while (this.#bytesInFlight < mostInFlight && pumpRenderQueue()) didWork = true;
    didWork = this.#send() || didWork;
    const reply = this.#lastReply as Reply;
    const isIdle = reply.idleAfter === this.#sent;
    const waitingFor = isIdle ? reply.waitingFor : 'its worker to answer. It is busy, or has exited';
    i32[RECORD + Thread.waitingFor] = waitingFor === undefined ? 0 : intern('label', waitingFor);
    i32[RECORD + Thread.parked] = Number(isIdle);
    i32[RECORD + Thread.parkedAt] = i32[RECORD + Thread.bell];
    return didWork;
  }

  #send(): boolean {
    const shutsDown = phase() === Phase.shuttingDown && !this.#hasAskedShutDown;
    const doneEvents = [...this.#shared].filter((event) => watch(event as TaskEvent));
    const deviceCalls = this.#device?.calls.splice(0) ?? [];
    if (this.#forwarder.length + doneEvents.length + deviceCalls.length === 0 && !shutsDown) return false;
    this.#hasAskedShutDown ||= shutsDown;
    for (const event of doneEvents) this.#shared.delete(event);
    const dispatch: Dispatch = {
      serial: ++this.#sent,
      settings: i32.slice(regions.settings, regions.heap),
      changes: this.#mirrors.take(),
      deviceCalls,
      shutDown: shutsDown ? this.#share(shutDownEvent()) : undefined,
      openedEvents: this.#opened.splice(0),
      doneEvents,
      ...this.#forwarder.take(),
    };
    this.#inFlight.push({ serial: dispatch.serial, bytes: dispatch.commands.byteLength });
    this.#bytesInFlight += dispatch.commands.byteLength;
    const contents = deviceCalls.flatMap((call) => (call.call === 'create' ? call.contents.buffer : []));
    this.#port.postMessage(dispatch, [
      dispatch.commands.buffer,
      ...contents,
      ...buffersOf(dispatch.changes),
    ] as never[]);
    return true;
  }

  #receive(reply: Reply): void {
    this.#lastReply = reply;
    for (const declared of reply.declared) this.#forwarder.learn(declared);
    if (reply.changes !== undefined) this.#mirrors.apply(reply.changes);
    this.#device?.forget(reply.deadResources);
    if (reply.leaks.length > 0) this.#device?.noteLeaks(reply.leaks);
    for (const error of reply.errors) reportError(deserializeError(error));
    reply.answers.forEach(receiveAnswer);
    reply.frames.forEach(appendFrame);
    const { events, dropped } = reply.trace;
    adoptEvents(
      RENDER_THREAD,
      events.map((event) => ({
        ...event,
        name: intern('label', event.name),
        pipe: this.#forwarder.ownSlot(event.pipe),
      })),
      dropped,
    );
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

/** Call it once the page has attached to its memory. There is no link when there is no other thread. */
export function openPageSide({ ports }: Seat): PageLink | undefined {
  useLoneAtomics();
  return ports.link && new PageLink(ports.link);
}
