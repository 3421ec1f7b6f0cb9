// What decides where the calling code's commands go. Each depth of scope has its own, so a task or body never
// inherits a bound list or a transaction from the code that it interrupted.
import { context, describePlace, onDetach } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { immediateSource, type ListSource } from '../queue/rhi-access.js';
import type { Writer } from '../queue/writer.js';

/** A command list, as the code that routes commands sees it. */
export interface BoundList {
  /** The writer for a command to this slot. The list must be bound on this thread. */
  writerFor(slot: number): Writer;
  /** Runs `body` with the list bound, whether or not it is already. */
  whileBound(body: () => void): void;
}

/** Something that a transaction has put off. */
export interface HeldStep {
  commit(): void;
  abort(): void;
}

/** Has no room and no credit, and so sends every command down the full path. */
export const NO_WRITER = { cursor: 0, end: 0, credit: 0 } as Writer;

export class Route {
  /** Takes plain commands for the render thread with no further questions. */
  plain = NO_WRITER;
  /** The lists of the record scopes that are open here, innermost last. */
  readonly lists: BoundList[] = [];
  held: HeldStep[] | null = null;
  /** Where the body at this depth gets its RHI list. */
  source: ListSource = immediateSource;
}

export const routes = [new Route()];

export function currentRoute(): Route {
  while (routes.length <= context.depth) routes.push(new Route());
  return routes[context.depth];
}

/** Call when anything that routing depends on has changed. The next command finds its way again. */
export function reroute(): void {
  currentRoute().plain = NO_WRITER;
}

onDetach(() => {
  routes[0].plain = NO_WRITER;
});

/** Runs the body of a scope, which ends when the body returns and so cannot span an `await`. */
export function runSynchronously<Result, Args extends unknown[]>(
  scope: string,
  body: (...args: Args) => Result,
  ...args: Args
): Result {
  // Not by what it returns: a body may well return the promise of a command's result or of a fence.
  if (body.constructor.name !== 'AsyncFunction') return body(...args);
  throw new RenderpipeError(
    'RP_BAD_SCOPE',
    `${scope} was given an async function, but a scope cannot span an await. Await before or after it.`,
  );
}

export function requireOutsideTransaction(action: string): void {
  if (currentRoute().held === null) return;
  throw new RenderpipeError(
    'RP_BAD_SCOPE',
    `${action} cannot be undone, but was called inside a transaction ${describePlace()}. Call it before or after.`,
  );
}
