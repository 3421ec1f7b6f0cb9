import type { WebGLRendererParameters } from 'three';
import {
  createEvent,
  enqueue,
  KnownKeys,
  RenderpipeError,
  type Runtime,
  type StartOptions,
  start,
  wait,
} from '../../core.js';
import { askTraits, close, findEntry, open } from '../commands.js';
import type { Traits } from '../protocol.js';
import { FramePacer } from './frame-pacer.js';
import { ThreadedRenderer } from './renderer.js';

interface BridgeOptions {
  /** Starts the file that calls `serveRenderer`. */
  worker: NonNullable<StartOptions['worker']>;
  /** A canvas that has no context yet. Default: a new one. */
  canvas?: HTMLCanvasElement;
  /** The runtime's settings. With `threads: 'none'`, the mirror and the worker file run on the page. */
  settings?: StartOptions['settings'];
  /** Gets what goes wrong while a frame is drawn. Default: it is reported as an uncaught error. */
  onError?(error: unknown): void;
}

/**
 * The options of `createRenderer`. Any but the bridge's own go to `create` in the worker file, so they must be plain
 * data.
 */
export interface RendererOptions extends BridgeOptions, Omit<WebGLRendererParameters, 'canvas' | 'context'> {
  [parameter: string]: unknown;
}

const bridgeKeys = new KnownKeys<BridgeOptions>({
  worker: true,
  canvas: true,
  settings: true,
  onError: true,
});

const DEFAULTS = { threads: 'render', workers: 0, 'queue.limitBytes': 256 * 2 ** 20 } as const;

/**
 * The closing of the last renderer's runtime. It is page-wide, because a page has one runtime at a time and the next
 * renderer must wait for it.
 */
let lastClose: Promise<unknown> | undefined;

/** Only a worker knows the URL of its file, so one is started to ask. */
async function loadEntryOnPage(worker: RendererOptions['worker']): Promise<void> {
  const runtime = await start({ worker, settings: DEFAULTS });
  const url = await enqueue(findEntry, {}).finally(() => runtime.close());
  await import(/* @vite-ignore */ /* webpackIgnore: true */ url);
}

function transferCanvas(canvas: HTMLCanvasElement): OffscreenCanvas {
  try {
    return canvas.transferControlToOffscreen();
  } catch (cause) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      'createRenderer() needs a canvas element that has no context and has not had a renderer. Pass a new one, or none.',
      { cause },
    );
  }
}

async function openRenderer(canvas: HTMLCanvasElement, parameters: object): Promise<Traits> {
  const started = createEvent();
  await enqueue(open, { canvas: transferCanvas(canvas), parameters, started });
  await wait(started);
  return JSON.parse(await enqueue(askTraits, {}));
}

async function shutDown(runtime: Runtime): Promise<void> {
  try {
    enqueue(close, {});
  } finally {
    await runtime.close();
  }
}

/**
 * Starts a render thread with a three.js renderer on it, and returns an object to use in that renderer's place. The
 * scene stays on the page, and each `render` sends what has changed. The worker file calls `serveRenderer`.
 *
 * @example
 * const renderer = await createRenderer({
 *   worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
 *   antialias: true,
 * });
 * renderer.setSize(innerWidth, innerHeight);
 * document.body.append(renderer.domElement);
 * renderer.setAnimationLoop(() => renderer.render(scene, camera));
 */
export async function createRenderer(options: RendererOptions): Promise<ThreadedRenderer> {
  bridgeKeys.checkSpelling(options, 'createRenderer()');
  const {
    worker,
    settings,
    canvas: given,
    onError = (error: unknown) => reportError(error),
    ...parameters
  } = { ...options };
  await lastClose;
  if (settings?.threads === 'none') await loadEntryOnPage(worker);
  const runtime = await start({ worker, onError, settings: { ...DEFAULTS, ...settings } });
  const end = (): Promise<void> => {
    const closing = shutDown(runtime);
    lastClose = closing.catch(() => {});
    return closing;
  };
  try {
    const canvas = given ?? document.createElement('canvas');
    if (given === undefined) canvas.style.display = 'block';
    const traits = await openRenderer(canvas, parameters);
    return new ThreadedRenderer(canvas, new FramePacer(traits, onError), end);
  } catch (error) {
    await end().catch(() => {});
    throw error;
  }
}
