import { KnownKeys, RenderpipeError, serve } from '../../core.js';
import { setServedRenderer } from '../served.js';
import type { AnyRenderer, RendererHooks } from './hooks.js';
import { MirrorRenderer } from './mirror-renderer.js';

const hookKeys = new KnownKeys<RendererHooks>({
  create: true,
  render: true,
  resize: true,
  materials: true,
  objects: true,
});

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
  setServedRenderer(() => new MirrorRenderer(hooks));
  serve();
}
