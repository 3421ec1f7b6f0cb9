import type { Address } from '../memory/views.js';
import type { TaskEvent } from '../tasks/events.js';

/**
 * Bytes that the GPU will deliver. Return one from a command that `returns: t.uint8Array`: the runtime then submits the
 * immediate list, and resolves the caller's promise with the bytes.
 *
 * @example
 * const readPixels = defineCommand({
 *   name: 'ReadPixels',
 *   args: { texture: t.texture },
 *   needs: 'immediate',
 *   returns: t.uint8Array,
 *   run: ({ texture }, immediate) => immediate.readTexture(texture),
 * });
 * const pixels = await enqueue(readPixels, { texture });
 */
export class Readback {
  /** Done when the bytes have arrived, or never will. */
  readonly ready: TaskEvent;
  /** Not for users. Where the bytes arrive. The runtime frees it. */
  readonly block: Address;
  /** Not for users. Set once a command has returned the readback or its block was freed, so it cannot be used twice. */
  claimed = false;

  constructor(ready: TaskEvent, block: Address) {
    this.ready = ready;
    this.block = block;
  }
}
