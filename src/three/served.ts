// A bundler gives the worker file its own copies of this package and of three.js, and with `threads: 'none'` the page
// loads that file. The mirror must come from the same copy as the renderer, so the worker file leaves a global.
import { RenderpipeError } from '../core.js';
import type { Stage } from './thread/stage.js';

const served = Symbol.for('renderpipe/three stage');
const scope = globalThis as { [served]?: () => Stage };

export function serveStage(create: () => Stage): void {
  scope[served] = create;
}

export function createServedStage(): Stage {
  const create = scope[served];
  if (create !== undefined) return create();
  throw new RenderpipeError('RP_THREAD_FAILED', 'the worker file must call serveRenderer({ create }).');
}
