// A page without cross-origin isolation has no shared memory, so it and its worker each run the core in a memory of
// their own. `Peer` is all that the rest of the core knows of that, and non-isolated/ implements it.
import { RenderpipeError } from '../base/errors.js';
import type { Handles } from './handles.js';
import type { NumberArray } from './typed-views.js';
import type { Address } from './views.js';

export interface MirroredTable {
  readonly name: string;
  readonly signature: string;
  isKnownEverywhere(): boolean;
}

/** The link to the other memory. */
export interface Peer {
  /** Each returns a pool of handles for something whose contents must follow the commands across. */
  mirrorTable(
    table: MirroredTable,
    pool: Address,
    capacity: number,
    columns: readonly NumberArray[],
  ): Handles;
  mirrorBlocks(pool: Address, capacity: number): Handles;
  /** Translates an event into an argument that the other side can read, and back. */
  writeEvent(event: number): number;
  readEvent(stored: number): number;
  /** On the page: throws when a command with these signatures could not reach the worker whole. */
  checkCommand?(owner: string, args: string, result: string): void;
  /** On the page: takes the encoded command at `at` from the render queue, for the worker to run. */
  forward?(at: Address): void;
  /** On the worker: takes the statistics of a frame, for the page's log. */
  reportFrame?(record: number[]): void;
}

declare module '../base/locals.js' {
  interface Locals {
    /** Null where all threads share one memory. */
    peer: Peer | null;
  }
}

export const ISOLATION_HEADERS =
  '"Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp"';

export function needsIsolation(problem: string, advice: string): RenderpipeError {
  return new RenderpipeError(
    'RP_NEEDS_ISOLATION',
    `${problem}, because this page has no shared memory. ${advice}, or serve the page with ${ISOLATION_HEADERS}.`,
  );
}
