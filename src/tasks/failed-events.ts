// The latest tasks that threw, by event. An event is done whether or not its task succeeded, so whoever uses a task's
// output looks here. A task adds itself, under the ring's lock, before its event is done.
import { free } from '../memory/heap.js';
import { lock, unlock } from '../memory/lock.js';
import { loadText, tryStoreText } from '../memory/text.js';
import { type Address, f64, i32, layout, regions } from '../memory/views.js';
import { bodyError, reportError, serializeCause } from './faults.js';
import type { TaskEvent } from './node.js';

const Ring = layout('lock', 'count');
const Entry = layout('event', 'eventHigh', 'cause');
const ENTRIES = 64;
const RING = regions.failedEvents;

const entryAt = (place: number): Address => RING + Ring.words + (place % ENTRIES) * Entry.words;

/** Reports what the task or loop of `event` threw. */
export function failTask(event: TaskEvent, name: string, thrown: unknown): void {
  const error = bodyError(thrown, 'task', name);
  const text = tryStoreText(serializeCause(error));
  reportError(error);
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
  const causes: string[] = [];
  if (i32[RING + Ring.count] === 0) return causes;
  lock(RING + Ring.lock);
  for (let place = 0; place < ENTRIES; place++) {
    const entry = entryAt(place);
    if (f64[(entry + Entry.event) >> 1] === event && i32[entry + Entry.cause] !== 0)
      causes.push(loadText(i32[entry + Entry.cause]));
  }
  unlock(RING + Ring.lock);
  return causes;
}
