// What the Vite plugin puts in the place of three.js's WebGLRenderer.
import * as three from 'three';
import { newCanvas } from '../page/canvas.js';
import { Connection } from '../page/connection.js';
import { probe } from '../page/probe.js';
import { RenderThread } from '../page/render-thread.js';
import { ThreadedRenderer } from '../page/renderer.js';
import type { Reflected } from '../protocol.js';

// The defaults of the settings of these names. Reading them from there would load the core.
const FRAME_LAG = 1;
const STALL_MS = 10_000;
/** The methods that a plain renderer lacks. An application's subclass may have its own of these names. */
const ADDED_METHODS = ['createMixer', 'finished', 'getMaxAnisotropy', 'screenshot'];

/** A canvas can be given to a worker only once, and may get one renderer after another, as in React's strict mode. */
const threads = new WeakMap<HTMLCanvasElement, RenderThread>();

/** A browser refuses a file from another origin than the page's, as when Vite's `base` is a CDN. */
function startWorker(): Worker | undefined {
  try {
    return new Worker(new URL('./worker.js', import.meta.url), { type: 'module', name: 'three.js' });
  } catch (error) {
    console.warn(`renderpipe/three: this renderer draws on the page, since it can have no worker. ${error}`);
    return undefined;
  }
}

/** Undefined for a canvas that has a context already. The worker comes first, since a transfer cannot be undone. */
function threadOf(canvas: HTMLCanvasElement): RenderThread | undefined {
  if (threads.has(canvas)) return threads.get(canvas);
  const worker = startWorker();
  if (worker === undefined) return undefined;
  let offscreen: OffscreenCanvas;
  try {
    offscreen = canvas.transferControlToOffscreen();
  } catch {
    worker.terminate();
    return undefined;
  }
  const options = { worker: () => worker, stallMs: STALL_MS, route: 'worker' as const };
  threads.set(canvas, new RenderThread(canvas, offscreen, options));
  return threads.get(canvas);
}

/** Undefined where only a plain renderer can do what was asked: in a worker, say, or on another library's context. */
function createThreaded({
  renderThread,
  context,
  canvas: given,
  ...rest
}: Reflected): ThreadedRenderer | undefined {
  if (
    renderThread === false ||
    context ||
    typeof document === 'undefined' ||
    typeof OffscreenCanvas === 'undefined'
  )
    return undefined;
  const canvas: HTMLCanvasElement = given ?? newCanvas();
  if (typeof canvas.transferControlToOffscreen !== 'function') return undefined;
  // Libraries pass options of their own along, such as callbacks. Three.js's are all primitives.
  const parameters = Object.fromEntries(
    Object.entries(rest).filter(([, value]) => !(value instanceof Object)),
  );
  const probed = probe(parameters);
  const thread = probed && threadOf(canvas);
  if (probed === undefined || thread === undefined) return undefined;
  canvas.setAttribute('data-engine', `three.js r${three.REVISION}`);
  return new ThreadedRenderer({
    canvas,
    parameters,
    traits: probed.traits,
    probe: probed,
    isDropIn: true,
    connect: () => new Connection(thread, parameters, FRAME_LAG, false),
    onError: (error) => reportError(error),
    // Otherwise the worker stays until the canvas is collected, since that may get another renderer.
    onClose: (closed, isLost) => closed.then(() => (isLost ? thread.endIfUnused() : undefined)),
  });
}

/** Each member of the renderer is its own, so it can take the prototype of our class, or of the application's subclass. */
function withPrototype(renderer: ThreadedRenderer, prototype: WebGLRenderer): WebGLRenderer {
  for (const name of ADDED_METHODS) if (name in prototype) Reflect.deleteProperty(renderer, name);
  return Object.setPrototypeOf(renderer, prototype);
}

export class WebGLRenderer extends three.WebGLRenderer {
  // biome-ignore lint/correctness/noUnreachableSuper: a threaded renderer must not make a context on the page
  constructor(parameters: three.WebGLRendererParameters = {}) {
    const threaded = createThreaded(parameters);
    // biome-ignore lint/correctness/noConstructorReturn: `new` must give another object than three.js would make
    if (threaded !== undefined) return withPrototype(threaded, new.target.prototype);
    super(parameters);
  }
}
