import { RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import type { Endpoint, Greeting, Reply, ToThread } from '../protocol.js';
import { offerOnPage } from '../served.js';
import type { AnyRenderer, RendererHooks } from './hooks.js';
import { cloneable, MirrorRenderer } from './mirror-renderer.js';

const hookKeys = new KnownKeys<RendererHooks>({
  create: true,
  render: true,
  materials: true,
  objects: true,
});

/** Plays the page's messages in order. Those behind an `open` wait for it, since a renderer may take time to start. */
function servePort(port: Endpoint, hooks: RendererHooks): void {
  const renderers = new Map<number, MirrorRenderer>();
  let canvas: OffscreenCanvas;
  let turn: Promise<unknown> = Promise.resolve();

  async function take(message: ToThread): Promise<void> {
    const [id] = message;
    const reply = (answer: Reply, transfers: Transferable[] = []): void =>
      port.postMessage([id, answer], transfers);
    try {
      if (message[1] === 'frames') renderers.get(id)?.play(message[2]);
      else if (message[1] === 'open') {
        canvas = message[3] ?? canvas;
        renderers.set(
          id,
          await MirrorRenderer.open({
            hooks,
            canvas,
            parameters: message[2],
            countsFrames: message[4],
            reply,
          }),
        );
      } else {
        await renderers.get(id)?.close();
        renderers.delete(id);
        reply(['closed']);
      }
    } catch (error) {
      renderers.delete(id);
      reply(['failed', cloneable(error)]);
    }
  }

  port.onmessage = ({ data }: MessageEvent<ToThread>) => {
    turn = turn.then(() => take(data));
  };
  // A frame is lost, so no later one could be right. The page ends a worker that throws.
  port.onmessageerror = () =>
    reportError(new Error('a message from the page could not be read, perhaps for lack of memory.'));
}

/**
 * Makes the calling worker the render thread of a `createRenderer` on the page. Call it once, in the worker file.
 *
 * @example
 * // worker.js
 * import { serveRenderer } from 'renderpipe/three';
 * import { WebGLRenderer } from 'three';
 *
 * serveRenderer({ create: (parameters) => new WebGLRenderer(parameters) });
 */
export function serveRenderer<Renderer extends AnyRenderer>(hooks: RendererHooks<Renderer>): void {
  hookKeys.check(hooks ?? {}, 'serveRenderer()');
  if (typeof hooks?.create !== 'function') {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      'serveRenderer() needs to know how to make the renderer. Pass { create: (parameters) => new WebGLRenderer(parameters) }.',
    );
  }
  if (typeof document === 'object') {
    offerOnPage((port) => servePort(port, hooks));
    return;
  }
  const onGreeting = ({ data }: MessageEvent<Greeting | undefined>): void => {
    const port = data?.['renderpipe/three'];
    if (typeof port !== 'object') return;
    removeEventListener('message', onGreeting);
    servePort(port ?? (globalThis as unknown as Endpoint), hooks);
  };
  addEventListener('message', onGreeting);
  postMessage({ 'renderpipe/three': location.href } satisfies Greeting);
}
