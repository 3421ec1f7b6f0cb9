// Passes the worker file's hooks from `serveRenderer` to the commands that use them, through a global.
//
// A module's variable would not do. A bundler gives the worker file its own copies of this package and of three.js, and
// with `threads: 'none'` the page loads that file beside its own. The page's commands must then build the mirror from
// the same copy of three.js as the renderer.
import { RenderpipeError } from '../core.js';
import type { MirrorRenderer } from './thread/mirror-renderer.js';

const served = Symbol.for('renderpipe/three renderer');
const scope = globalThis as { [served]?: () => MirrorRenderer };

export function setServedRenderer(create: () => MirrorRenderer): void {
  scope[served] = create;
}

export function createServedRenderer(): MirrorRenderer {
  const create = scope[served];
  if (create !== undefined) return create();
  throw new RenderpipeError('RP_THREAD_FAILED', 'the worker file must call serveRenderer({ create }).');
}
