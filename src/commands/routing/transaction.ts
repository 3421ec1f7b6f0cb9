import { requireRuntime } from '../../base/context.js';
import { currentRoute, type HeldStep, reroute, runSynchronously } from './route.js';

export interface Transaction {
  /** Drops the transaction's commands when its body ends, those enqueued after this call included. */
  abort(): void;
}

/** One step that fails must not lose those behind it. */
function commit(steps: readonly HeldStep[]): void {
  const errors: unknown[] = [];
  for (const step of steps) {
    try {
      step.commit();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

/**
 * Holds the commands that `body` enqueues. They are enqueued in order when it returns, and dropped when it
 * aborts or throws. An inner transaction commits into the outer one.
 */
export function transaction<Result>(body: (transaction: Transaction) => Result): Result {
  requireRuntime('transaction()');
  const route = currentRoute();
  const outer = route.held;
  const steps: HeldStep[] = [];
  let isAborted = false;
  const abort = (): void => {
    isAborted = true;
  };
  route.held = steps;
  reroute();
  try {
    return runSynchronously('transaction()', body, { abort });
  } catch (error) {
    abort();
    throw error;
  } finally {
    route.held = outer;
    if (isAborted) for (const step of steps) step.abort();
    else if (outer === null) commit(steps);
    else for (const step of steps) outer.push(step);
  }
}
