// The worker that has a canvas. A frame is one message to it and one answer, and nothing is shared, so the page needs
// no cross-origin isolation. Each canvas has a worker of its own, since browsers allow a worker few WebGL contexts.
import { RenderpipeError } from '../../base/errors.js';
import type { Greeting, Reply, ToPage, ToThread } from '../protocol.js';
import { loadOnPage } from '../served.js';

export interface ThreadOptions {
  worker(): unknown;
  /** Whether the worker file is run on the page. */
  isOnPage: boolean;
  /** How long it may take to start before the user is told. 0 is for ever. */
  stallMs: number;
}

export interface Listener {
  hear(reply: Reply): void;
}

/** Ends the worker of a canvas that the application has dropped. */
const abandoned = new FinalizationRegistry<RenderThread>((thread) => thread.end());

export class RenderThread {
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #stallTimer: ReturnType<typeof setTimeout> | undefined;
  /** Until the first renderer takes it to the worker. */
  #canvas: OffscreenCanvas | undefined;
  /** Weak, or a renderer that was never disposed of would keep its canvas, and so its worker, for ever. */
  readonly #listeners = new Map<number, WeakRef<Listener>>();
  /** The listeners that are owed an answer, which must not be collected. */
  readonly owed = new Set<Listener>();
  #lastId = 0;
  #failure: RenderpipeError | undefined;

  constructor(element: HTMLCanvasElement, canvas: OffscreenCanvas, options: ThreadOptions) {
    const worker = typeof options.worker === 'function' && options.worker();
    if (!(worker instanceof Worker)) {
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        "`worker` must start the worker file: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).",
      );
    }
    const { port1, port2 } = new MessageChannel();
    this.#worker = worker;
    this.#port = port1;
    this.#canvas = canvas;
    port1.onmessage = ({ data: [id, ...reply] }: MessageEvent<ToPage>) => this.#hear(id, reply as Reply);
    this.#listen(port2, options.isOnPage);
    if (options.stallMs > 0) this.#stallTimer = setTimeout(warnOfSilence, options.stallMs);
    abandoned.register(element, this, this);
  }

  /** The worker speaks first: a message sent earlier could come while its file was loading, with nobody to hear it. */
  #listen(port: MessagePort, isOnPage: boolean): void {
    const worker = this.#worker;
    worker.addEventListener('message', ({ data }: MessageEvent<Greeting | undefined>) => {
      const url = data?.['renderpipe/three'];
      if (typeof url !== 'string') return;
      clearTimeout(this.#stallTimer);
      if (!isOnPage) return worker.postMessage({ 'renderpipe/three': port } satisfies Greeting, [port]);
      worker.terminate();
      loadOnPage(url).then(
        (serve) => serve(port),
        (error) => this.fail(String(error)),
      );
    });
    worker.addEventListener('error', (event) => {
      event.preventDefault();
      // Browsers give no cause for a script that could not be fetched.
      this.fail(
        event.message
          ? `${event.message} (${event.filename}:${event.lineno})`
          : 'its file, or a module that it imports, could not be loaded. Check its URL and the content security policy.',
      );
    });
  }

  #hear(id: number, reply: Reply): void {
    this.#listeners.get(id)?.deref()?.hear(reply);
    if (reply[0] === 'closed' || reply[0] === 'failed') this.#listeners.delete(id);
  }

  fail(cause: string): void {
    this.#failure = new RenderpipeError('RP_THREAD_FAILED', `the render thread has stopped: ${cause}`);
    this.end();
    for (const id of this.#listeners.keys()) this.#hear(id, ['failed', this.#failure]);
  }

  /** Has the worker make a renderer, and returns its number. */
  open(listener: Listener, parameters: object, countsFrames: boolean): number {
    if (this.#failure !== undefined) throw this.#failure;
    const id = ++this.#lastId;
    this.post([id, 'open', parameters, this.#canvas, countsFrames], this.#canvas ? [this.#canvas] : []);
    this.#listeners.set(id, new WeakRef(listener));
    this.#canvas = undefined;
    return id;
  }

  post(message: ToThread, transfers: Transferable[] = []): void {
    this.#port.postMessage(message, transfers);
  }

  endIfUnused(): void {
    if (this.#listeners.size === 0) this.end();
  }

  end(): void {
    this.#failure ??= new RenderpipeError(
      'RP_CLOSED',
      'this canvas has lost its context for good. Use a new canvas.',
    );
    clearTimeout(this.#stallTimer);
    abandoned.unregister(this);
    this.#port.close();
    this.#worker.terminate();
  }
}

function warnOfSilence(): void {
  console.warn(
    'renderpipe/three: the render thread has not started yet. Its file is still loading, or does not call serveRenderer().',
  );
}
