// A mutex in one word. Whoever sleeps marks it CONTENDED first, so the unlock that follows always notifies.
//
// Locks are taken in this order, and a thread has none while a body or task runs:
//   command lists, pipes (by slot), the render queue, the RHI's own, the task graph, names,
//   handle pools and mailboxes, the heap.
import { atomics } from '../platform/atomics.js';
import { throwIfFailed } from './fatal-error.js';
import { type Address, i32 } from './views.js';

const FREE = 0;
const LOCKED = 1;
const CONTENDED = 2;
/** A thread that dies with a lock taken never notifies, so sleepers look for a failure this often. */
const FAILURE_CHECK_MS = 100;

/** Returns whether another thread had it. */
export function lock(word: Address): boolean {
  if (atomics.compareExchange(i32, word, FREE, LOCKED) === FREE) return false;
  lockContended(word);
  return true;
}

function lockContended(word: Address): void {
  while (atomics.exchange(i32, word, CONTENDED) !== FREE) {
    throwIfFailed();
    atomics.wait(i32, word, CONTENDED, FAILURE_CHECK_MS);
  }
}

export function unlock(word: Address): void {
  if (atomics.exchange(i32, word, FREE) === CONTENDED) atomics.notify(i32, word, 1);
}
