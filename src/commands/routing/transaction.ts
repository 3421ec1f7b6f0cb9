import { callForAll } from '../../base/call-all.js';
import { requireRuntime } from '../../base/context.js';
import { leaveFastPath, routingScope, runSynchronously, type TransactionStep } from './scope.js';

export interface Transaction {
  /** Drops the transaction's commands when its body ends, those enqueued after this call included. */
  abort(): void;
}

/**
 * Keeps the commands that `body` enqueues. They are enqueued in order when it returns, and dropped when it aborts or
 * throws. An inner transaction commits into the outer one.
 *
 * @example
 * transaction(({ abort }) => {
 *   enqueue(removeMesh, { id: 7 });
 *   if (!replacementIsReady) abort();
 * });
 */
export function transaction<Result>(body: (transaction: Transaction) => Result): Result {
  requireRuntime('transaction()');
  const scope = routingScope();
  const outer = scope.transaction;
  const steps: TransactionStep[] = [];
  let isAborted = false;
  const abort = (): void => {
    isAborted = true;
  };
  scope.transaction = steps;
  leaveFastPath();
  try {
    return runSynchronously('transaction()', body, { abort });
  } catch (error) {
    abort();
    throw error;
  } finally {
    scope.transaction = outer;
    if (isAborted) for (const step of steps) step.abort();
    else if (outer === null) callForAll(steps, (step) => step.commit());
    else for (const step of steps) outer.push(step);
  }
}
