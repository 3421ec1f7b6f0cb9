// The first fatal error, kept where every thread can read it without a lock or the heap.
// A writer claims `state`, writes the text, and then marks it written.
import { onDetach } from '../base/context.js';
import { type ErrorCode, RenderpipeError } from '../base/errors.js';
import { atomics } from '../platform/atomics.js';
import { loadText, writeText } from './text.js';
import { i32, layout, regions } from './views.js';

const Failure = layout('state', 'text');
const NONE = 0;
const CLAIMED = 1;
const WRITTEN = 2;
const MAX_UNITS = 4000;

export function recordFailure(error: RenderpipeError): void {
  if (atomics.compareExchange(i32, regions.failure + Failure.state, NONE, CLAIMED) !== NONE) return;
  writeText(regions.failure + Failure.text, error.message.slice(0, MAX_UNITS));
  atomics.store(i32, regions.failure + Failure.state, WRITTEN);
}

export function hasFailed(): boolean {
  return atomics.load(i32, regions.failure + Failure.state) === WRITTEN;
}

let wasRead = false;
onDetach(() => {
  wasRead = false;
});

/** Whether this thread has been given the error, by a wait that failed. */
export function wasFailureRead(): boolean {
  return wasRead;
}

export function failure(): RenderpipeError {
  wasRead = true;
  const message = loadText(regions.failure + Failure.text);
  const colon = message.indexOf(': ');
  return new RenderpipeError(message.slice(0, colon) as ErrorCode, message.slice(colon + 2));
}

export function throwIfFailed(): void {
  if (hasFailed()) throw failure();
}
