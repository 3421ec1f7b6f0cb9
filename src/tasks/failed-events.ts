// What tasks have thrown. An event is done whether or not its task succeeded, so whoever uses a task's output asks here.
// The task graph remembers which events failed, and a ring has the latest errors. A task adds its error, under the
// ring's lock, before its event is done.
import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { free, tryStoreText } from '../memory/heap.js';
import { lock, unlock } from '../memory/lock.js';
import { loadText } from '../memory/text.js';
import { type Address, f64, i32, layout, regions } from '../memory/views.js';
import { bodyError, reportError, serializeCause, serializeError } from './faults.js';
import { findFailure, markFailed } from './graph.js';
import { NO_EVENT, type TaskEvent } from './node.js';

const Ring = layout('lock', 'count');
const Entry = layout('event', 'eventHigh', 'cause');
const ENTRIES = 64;
const RING = regions.failedEvents;

const entryAt = (index: number): Address => RING + Ring.words + (index % ENTRIES) * Entry.words;

/** Reports what the running task threw. `event` is its own, or that of its loop. */
export function failTask(event: TaskEvent, name: string, thrown: unknown): void {
  const error = bodyError(thrown, 'task', name);
  const text = tryStoreText(serializeCause(error));
  reportError(error);
  markFailed(context.scope.parent as TaskEvent, event);
  lock(RING + Ring.lock);
  const entry = entryAt(i32[RING + Ring.count]++ >>> 0);
  const old = i32[entry + Entry.cause];
  f64[(entry + Entry.event) >> 1] = event;
  i32[entry + Entry.cause] = text;
  unlock(RING + Ring.lock);
  if (old !== 0) free(old);
}

/** For an event that is done: what its task threw, as from `serializeCause`. */
export function causesOfFailure(event: TaskEvent): string[] {
  const failure = i32[RING + Ring.count] === 0 ? NO_EVENT : findFailure(event);
  if (failure === NO_EVENT) return [];
  const causes: string[] = [];
  lock(RING + Ring.lock);
  for (let index = 0; index < ENTRIES; index++) {
    const entry = entryAt(index);
    if (f64[(entry + Entry.event) >> 1] === failure && i32[entry + Entry.cause] !== 0)
      causes.push(loadText(i32[entry + Entry.cause]));
  }
  unlock(RING + Ring.lock);
  if (causes.length > 0) return causes;
  return [
    serializeError(
      new RenderpipeError('RP_BODY_THREW', 'a task that this depends on threw. See the earlier errors.'),
    ),
  ];
}
