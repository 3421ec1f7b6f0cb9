// The worker that has a canvas. A frame is one message to it and one answer, and nothing is shared, so the page needs
// no cross-origin isolation. Each canvas has a worker of its own, since browsers allow a worker few WebGL contexts.
import { RenderpipeError } from '../../base/errors.js';
import type { Endpoint, Greeting, Reply, ToPage, ToThread } from '../protocol.js';
import { loadOnPage } from '../served.js';

export interface ThreadOptions {
  worker(): unknown;
  /**
   * A port keeps our messages from the listeners of a worker file that the application wrote. Those to the worker
   * itself cost the page less. `page` runs the worker file on the page.
   */
  route: 'port' | 'worker' | 'page';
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
  #endpoint: Endpoint | undefined;
  /** What was posted before there was an endpoint. */
  readonly #unsent: [ToThread, Transferable[]][] = [];
  /** The renderers that were disposed of, and still have frames to post, which wait for images. */
  readonly #closing = new Set<number>();
  /** The messages of later renderers, which wait for those. Two at once would spoil each other's WebGL state. */
  readonly #deferred: [ToThread, Transferable[]][] = [];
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
    this.#worker = worker;
    this.#canvas = canvas;
    this.#listen(options.route);
    if (options.stallMs > 0) this.#stallTimer = setTimeout(warnOfSilence, options.stallMs);
    abandoned.register(element, this, this);
  }

  /** The worker speaks first: a message sent earlier could come while its file was loading, with nobody to hear it. */
  #listen(route: ThreadOptions['route']): void {
    const worker = this.#worker;
    const onGreeting = ({ data }: MessageEvent<Greeting | undefined>): void => {
      const url = data?.['renderpipe/three'];
      // That is how a worker file for `start` greets.
      if (data?.renderpipe === 'serving')
        this.fail('its file calls serve(), and must call serveRenderer() of "renderpipe/three".');
      if (typeof url !== 'string') return;
      worker.removeEventListener('message', onGreeting);
      clearTimeout(this.#stallTimer);
      this.#connect(route, url);
    };
    worker.addEventListener('message', onGreeting);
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

  #connect(route: ThreadOptions['route'], url: string): void {
    const worker = this.#worker;
    const { port1, port2 } = route === 'worker' ? { port1: worker, port2: null } : new MessageChannel();
    if (route === 'page') {
      worker.terminate();
      loadOnPage(url).then(
        (serve) => serve(port2 as MessagePort),
        (error) => this.fail(String(error)),
      );
    } else worker.postMessage({ 'renderpipe/three': port2 } satisfies Greeting, port2 ? [port2] : []);
    const endpoint: Endpoint = port1;
    endpoint.onmessage = ({ data: [id, reply] }: MessageEvent<ToPage>) => this.#hear(id, reply);
    this.#endpoint = endpoint;
    this.#postAll(this.#unsent);
  }

  #postAll(messages: [ToThread, Transferable[]][]): void {
    try {
      for (const [message, transfers] of messages.splice(0)) this.post(message, transfers);
    } catch (error) {
      this.fail(`a message could not be sent to it: ${error}`);
    }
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
    const [id, kind] = message;
    if (this.#closing.size > 0 && id > Math.min(...this.#closing)) {
      this.#deferred.push([message, transfers]);
      return;
    }
    if (this.#endpoint === undefined) this.#unsent.push([message, transfers]);
    else this.#endpoint.postMessage(message, transfers);
    if (kind === 'close' && this.#closing.delete(id)) this.#postAll(this.#deferred);
  }

  /** Keeps later renderers back until this one has posted its `close`. */
  beginClosing(id: number): void {
    this.#closing.add(id);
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
    if (this.#endpoint instanceof MessagePort) this.#endpoint.close();
    this.#worker.terminate();
  }
}

function warnOfSilence(): void {
  console.warn(
    'renderpipe/three: the render thread has not started yet. Its file is still loading, or does not call serveRenderer().',
  );
}
