// The transaction and the command lists that the calling code has open. Each depth of `context.scope` has its own,
// so a task or body never inherits them from the code that it interrupted.
import { context, describePlace } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { immediateSource, type RhiListSource } from '../queue/rhi-access.js';
import type { Writer } from '../queue/writer.js';

/** A command list, as the code that routes commands sees it. */
export interface BoundList {
  /** The writer for a command to this slot. The list must be bound on this thread. */
  writerFor(slot: number): Writer;
  /** Runs `body` with the list bound, whether or not it is already. */
  whileBound(body: () => void): void;
}

/** Something that a transaction has put off until it ends. */
export interface TransactionStep {
  commit(): void;
  abort(): void;
}

/** Has no room and no credit, and so keeps every command off the fast path. */
const NO_WRITER = { cursor: 0, end: 0, credit: 0 } as Writer;

export class RoutingScope {
  /** Where the last command went, if the next one for the render thread can follow it with no further questions. */
  fastWriter = NO_WRITER;
  /** The lists of the record scopes that are open here, innermost last. */
  readonly lists: BoundList[] = [];
  /** The steps of the innermost open transaction. */
  transaction: TransactionStep[] | null = null;
  /** Where the body at this depth gets its RHI list. */
  rhiListSource: RhiListSource = immediateSource;
}

/** By depth. A constant, so that the fast path finds its writer with two loads (benchmark: enqueue-postmessage). */
export const routingScopes = [new RoutingScope()];

export function routingScope(): RoutingScope {
  while (routingScopes.length <= context.depth) routingScopes.push(new RoutingScope());
  return routingScopes[context.depth];
}

/** Call when anything that a destination depends on has changed. The next command is routed afresh. */
export function leaveFastPath(scope = routingScope()): void {
  scope.fastWriter = NO_WRITER;
}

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
  if (routingScope().transaction === null) return;
  throw new RenderpipeError(
    'RP_BAD_SCOPE',
    `${action} cannot be undone, but was called inside a transaction ${describePlace()}. Call it before or after.`,
  );
}
