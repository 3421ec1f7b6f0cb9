import type { Platform, Port } from './platform.js';

/** The parts of a browser's `Worker`, and of a worker's own scope, that the runtime uses. */
export interface Messenger {
  postMessage(message: unknown, transfer?: unknown[]): void;
  addEventListener(type: string, listener: (event: never) => void): void;
}

export interface Worker extends Messenger {
  terminate(): void;
}

interface BrowserPort extends Port, Messenger {
  postMessage(message: unknown, transfer?: unknown[]): void;
  start(): void;
}

export const scope = globalThis as unknown as Messenger & {
  Worker: new (url: URL, options?: { type?: 'module' }) => Worker;
  MessageChannel: new () => { port1: BrowserPort; port2: BrowserPort };
  WorkerGlobalScope?: unknown;
  crossOriginIsolated?: boolean;
  location: { href: string };
  reportError(error: unknown): void;
  navigator: { hardwareConcurrency?: number; userAgent: string };
};

/** The browser's own class, under the name that a program also imports in Node. */
export const { Worker } = scope;

/** A browser counts logical CPUs, and says nothing of their kinds. More workers than this only crowd the page. */
const MOST_WORKERS = 8;

const { timeOrigin } = performance;

/** A message to itself gives the event loop a turn with no timer. The channel lasts as long as the thread. */
const turns: { port?: BrowserPort; waiting: (() => void)[] } = { waiting: [] };

function openTurns(): BrowserPort {
  const { port1, port2 } = new scope.MessageChannel();
  port2.addEventListener('message', () => turns.waiting.shift()?.());
  port2.start();
  return port1;
}

export const platform: Platform = {
  mayBlock: scope.WorkerGlobalScope !== undefined,
  needsEventLoop: true,
  sleepsWholeMs: /Windows/.test(scope.navigator?.userAgent),
  canShareMemory: () => scope.crossOriginIsolated === true,
  makeRoom: () => undefined,
  roomBeside: () => Number.POSITIVE_INFINITY,
  now: () => performance.now() + timeOrigin,
  eventLoopIdleMs: () => undefined,
  offCoreMs: () => 0,

  nextTurn() {
    turns.port ??= openTurns();
    turns.port.postMessage(0);
    return new Promise((resolve) => turns.waiting.push(resolve));
  },

  defaultWorkerCount: () =>
    Math.max(2, Math.min(((scope.navigator.hardwareConcurrency ?? 0) >> 1) - 1, MOST_WORKERS)),
  pinThread: async () => false,

  createChannel() {
    const { port1, port2 } = new scope.MessageChannel();
    return [port1, port2];
  },

  openInbox(given, onArrival) {
    const port = given as BrowserPort;
    const messages: unknown[] = [];
    // One that could not be rebuilt here has no data, but keeps its place.
    for (const type of ['message', 'messageerror']) {
      port.addEventListener(type, ({ data }: { data: unknown }) => {
        messages.push(data);
        onArrival();
      });
    }
    port.start();
    return { isReady: () => messages.length > 0, take: () => messages.shift() };
  },

  beforeExit: () => () => {},
};
