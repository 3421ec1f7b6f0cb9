// Without cross-origin isolation, the page and the render thread each have a memory of their own. These are the
// points at which the rest of the core must know; runtime/unshared/ fills them in.
import { onDetach } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import type { NumberArray } from '../schema/type.js';
import type { Definition } from '../threads/definitions.js';
import type { Handles } from './handles.js';
import type { Address } from './views.js';

export interface Peer {
  /** Each returns the handles of something whose contents must follow the commands across. */
  mirrorTable(table: Definition, pool: Address, capacity: number, columns: readonly NumberArray[]): Handles;
  mirrorBlocks(pool: Address, capacity: number): Handles;
  /** Throws when a command with these signatures could not reach the other memory whole. */
  checkCommand?(owner: string, args: string, result: string): void;
  /** An event as it lies in an argument, and back. */
  writeEvent(event: number): number;
  readEvent(stored: number): number;
}

/** Null where all threads share one memory. */
export let peer: Peer | null = null;

export function usePeer(given: Peer | null): void {
  peer = given;
}

onDetach(() => usePeer(null));

export const ISOLATION_HEADERS =
  '"Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp"';

export function needsIsolation(problem: string, advice: string): RenderpipeError {
  return new RenderpipeError(
    'RP_NEEDS_ISOLATION',
    `${problem}, because this page has no shared memory. ${advice}, or serve the page with ${ISOLATION_HEADERS}.`,
  );
}
