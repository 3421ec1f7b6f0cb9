// Gives each name (of a command, pipe, span and so on) an id that is the same on every thread, whatever each imported
// first. Entries are appended under the lock and never change, but for `knownBy` and `data`, which are atomic.

import { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { allocate, free } from '../memory/heap.js';
import { lock, unlock } from '../memory/lock.js';
import { sharedOnce } from '../memory/once.js';
import { loadText } from '../memory/text.js';
import { type Address, i32, layout, regions } from '../memory/views.js';
import { allocateReserved, storeReservedText } from './reserved.js';

export type NameKind = 'command' | 'task' | 'pipe' | 'table' | 'label';

const Names = layout('lock', 'count', 'entries');
/** `knownBy` has a bit for each thread that has declared the name. `signature` and `data` are the definition's. */
export const NameEntry = layout('key', 'knownBy', 'signature', 'data');
/** An id has 16 bits in a command's header. */
const MAX_NAMES = 0xffff;

declare module '../base/locals.js' {
  interface Locals {
    /** The ids that this thread has seen, by `kind:name`. */
    nameIds: Map<string, number>;
  }
}

function entries(): Address {
  return sharedOnce(regions.names + Names.entries, () => allocate((MAX_NAMES + 1) * 4));
}

export function nameCount(): number {
  return i32[regions.names + Names.count];
}

export function nameEntry(id: number): Address {
  return i32[i32[regions.names + Names.entries] + id];
}

function keyOf(id: number): string {
  return loadText(i32[nameEntry(id) + NameEntry.key]);
}

export function nameOf(id: number): string {
  const key = keyOf(id);
  return key.slice(key.indexOf(':') + 1);
}

/** The id of a name, from 1 up. */
export function intern(kind: NameKind, name: string): number {
  const key = `${kind}:${name}`;
  const ids = locals.nameIds;
  const known = ids.get(key);
  if (known !== undefined) return known;

  const table = entries();
  const entry = allocateReserved(NameEntry.words * 4);
  i32[entry + NameEntry.key] = storeReservedText(key);
  lock(regions.names + Names.lock);
  const count = i32[regions.names + Names.count];
  for (let id = ids.size + 1; id <= count; id++) ids.set(keyOf(id), id);
  const isNew = !ids.has(key) && count < MAX_NAMES;
  if (isNew) {
    i32[table + count + 1] = entry;
    i32[regions.names + Names.count] = count + 1;
    ids.set(key, count + 1);
  }
  unlock(regions.names + Names.lock);
  if (!isNew) {
    free(i32[entry + NameEntry.key]);
    free(entry);
  }
  const id = ids.get(key);
  if (id !== undefined) return id;
  throw new RenderpipeError('RP_BAD_DEFINITION', `there are more than ${MAX_NAMES} names. Declare fewer.`);
}
