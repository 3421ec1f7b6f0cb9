import type { Address } from '../memory/views.js';
import type { TaskEvent } from '../tasks/graph.js';

/**
 * Bytes that the GPU will deliver. A command that `returns: t.uint8Array` may return one: the runtime then
 * submits the immediate list, and settles the caller's promise when `ready` is done.
 */
export class Readback {
  readonly ready: TaskEvent;
  /** The runtime frees it once a command has returned the readback. */
  readonly block: Address;
  /** Set when a command returns it, or else when the list frees its block, so that nobody can have it afterwards. */
  claimed = false;

  constructor(ready: TaskEvent, block: Address) {
    this.ready = ready;
    this.block = block;
  }
}
