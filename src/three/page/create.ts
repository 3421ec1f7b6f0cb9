import { REVISION, type WebGLRendererParameters } from 'three';
import { RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import { parseSetting, type Settings, settingsTable } from '../../core.js';
import { isTooOld, versionNotice } from '../version.js';
import { newCanvas } from './canvas.js';
import { Connection } from './connection.js';
import { probe } from './probe.js';
import { RenderThread } from './render-thread.js';
import { ThreadedRenderer } from './renderer.js';

interface BridgeOptions {
  /** Starts the file that calls `serveRenderer`. */
  worker(): Worker | { terminate(): void };
  /** A canvas that has no context yet. Default: a new one. */
  canvas?: HTMLCanvasElement;
  /**
   * `frameLag` and `stallMs` mean what they do for the runtime. With `threads: 'none'`, the mirror and the worker file
   * run on the page.
   */
  settings?: Partial<Settings>;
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

function checkVersion(): void {
  const revision = Number.parseInt(REVISION, 10);
  const notice = versionNotice(revision);
  if (notice !== undefined && isTooOld(revision)) throw new RenderpipeError('RP_UNSUPPORTED', notice);
  if (notice !== undefined) console.warn(`renderpipe/three: ${notice}`);
}

function checkSettings(settings: Partial<Settings>): Pick<Settings, 'threads' | 'frameLag' | 'stallMs'> {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return {
    threads: 'render',
    frameLag: settingsTable.frameLag.default as number,
    stallMs: settingsTable.stallMs.default as number,
    ...Object.fromEntries(given.map(([name, value]) => [name, parseSetting(name, String(value))])),
  };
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

/** A render thread that is stuck in a hook never answers. */
async function endAfter(thread: RenderThread, closed: Promise<void>, stallMs: number): Promise<void> {
  const timer =
    stallMs > 0 ? setTimeout(() => thread.fail('it did not answer dispose().'), 2 * stallMs) : undefined;
  await closed;
  clearTimeout(timer);
  thread.end();
}

/**
 * Starts a render thread with a three.js renderer on it, and returns an object to use in that renderer's place. The
 * scene stays on the page, and each `render` sends what has changed. The worker file calls `serveRenderer`.
 *
 * With Vite and `WebGLRenderer`, `renderpipe({ three: true })` does all of this with no change to the application.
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
  const { threads, frameLag, stallMs } = checkSettings(settings ?? {});
  checkVersion();
  const canvas = given ?? newCanvas();
  const thread = new RenderThread(canvas, transferCanvas(canvas), {
    worker,
    stallMs,
    route: threads === 'none' ? 'page' : 'port',
  });
  try {
    const connection = new Connection(thread, parameters, frameLag, true);
    const traits = await connection.opened;
    return new ThreadedRenderer({
      canvas,
      parameters,
      traits,
      probe: traits.isWebGl ? probe(parameters) : undefined,
      isDropIn: false,
      connect: () => connection,
      onError,
      onClose: (closed) => endAfter(thread, closed, stallMs),
    });
  } catch (error) {
    thread.end();
    throw error;
  }
}
