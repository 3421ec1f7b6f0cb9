// A FIFO of segments. Producers append under the lock that guards the queue; the one consumer takes everything
// under that lock, as its batch, and runs it with no lock held. An append says when it found the queue empty,
// and only then does anybody need waking.
import { type Address, i32, layout } from '../../memory/views.js';
import { Segment } from './format.js';

/** `batch` is the consumer's own: what it has taken and not yet run. */
export const Queue = layout('head', 'tail', 'batch');

/** Returns true when the queue was empty. */
export function append(queue: Address, segment: Address): boolean {
  const tail = i32[queue + Queue.tail];
  i32[tail === 0 ? queue + Queue.head : tail + Segment.next] = segment;
  i32[queue + Queue.tail] = segment;
  return tail === 0;
}

/** Moves the waiting segments to `batch`: all of them, or only the first. */
export function takeBatch(queue: Address, onlyFirst: boolean): void {
  const head = i32[queue + Queue.head];
  const rest = onlyFirst && head !== 0 ? i32[head + Segment.next] : 0;
  if (rest === 0) i32[queue + Queue.tail] = 0;
  else i32[head + Segment.next] = 0;
  i32[queue + Queue.head] = rest;
  i32[queue + Queue.batch] = head;
}

export function isEmpty(queue: Address): boolean {
  return i32[queue + Queue.head] === 0 && i32[queue + Queue.batch] === 0;
}
