import { requireGameThread } from '../../base/context.js';
import { KnownKeys } from '../../base/keys.js';
import { locals } from '../../base/locals.js';
import { createEvent } from '../../tasks/events.js';
import { requireOpen } from '../routing/checks.js';
import { routingScope } from '../routing/scope.js';
import { runCleanupsAfterWait } from './cleanup.js';
import { type Fence, type FenceDepth, StreamFence } from './stream-fence.js';

const RENDER_DEPTH: { depth?: FenceDepth } = {};
const fenceKeys = new KnownKeys<typeof RENDER_DEPTH>({ depth: ['render', 'rhi', 'swapchain', 'gpu'] });

function sharedFence(): StreamFence {
  locals.bundledFence ??= new StreamFence(createEvent());
  return locals.bundledFence;
}

/**
 * Begins a fence, which completes when all that was enqueued before it has reached `depth`: by default, has run. It
 * closes no pipe, and covers nothing that is enqueued later.
 *
 * @example
 * enqueue(drawScene);
 * await fence({ depth: 'gpu' }).wait();
 */
export function fence(options = RENDER_DEPTH): Fence {
  requireGameThread('fence()');
  requireOpen('a fence');
  if (options !== RENDER_DEPTH) fenceKeys.check(options, 'fence()');
  const { depth = 'render' } = options;
  const isBundled = depth === 'render' && locals.bundlerDepth > 0 && routingScope().lists.length === 0;
  const begun = isBundled ? sharedFence() : StreamFence.begin(depth);
  begun.afterBlockingWait = runCleanupsAfterWait;
  return begun;
}
