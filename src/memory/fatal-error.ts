// The error that has ended the runtime, kept where every thread can read it without a lock or the heap.
// The first thread to fail claims `state`, writes the text, and then marks it written.

import { type ErrorCode, RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { atomics } from '../platform/atomics.js';
import { loadText, writeText } from './text.js';
import { i32, layout, regions } from './views.js';

const FatalError = layout('state', 'text');
const NONE = 0;
const CLAIMED = 1;
const WRITTEN = 2;
const MAX_UNITS = 4000;

export function recordFailure(error: RenderpipeError): void {
  if (atomics.compareExchange(i32, regions.failure + FatalError.state, NONE, CLAIMED) !== NONE) return;
  writeText(regions.failure + FatalError.text, error.message.slice(0, MAX_UNITS));
  atomics.store(i32, regions.failure + FatalError.state, WRITTEN);
}

export function hasFailed(): boolean {
  return atomics.load(i32, regions.failure + FatalError.state) === WRITTEN;
}

declare module '../base/locals.js' {
  interface Locals {
    /** Whether this thread has been given the fatal error, by a wait that failed. */
    hasSeenFailure: boolean;
  }
}

export function failure(): RenderpipeError {
  locals.hasSeenFailure = true;
  const message = loadText(regions.failure + FatalError.text);
  const colon = message.indexOf(': ');
  return new RenderpipeError(message.slice(0, colon) as ErrorCode, message.slice(colon + 2));
}

export function throwIfFailed(): void {
  if (hasFailed()) throw failure();
}
