// Command lists in shared memory. One lock guards every list's record; recording itself takes none.
//
// A list is one chain of segments. Each command carries its slot, and each consumer runs those of its own. A child
// leaves an empty segment at its place in the parent, and its chain is linked in there once it is complete: closed,
// with all of its own children complete. Consumers read a list only after its `ready` event, so never while it changes.

import { context, isGameThread } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { HandlePool, indexOf, MAX_HANDLES } from '../../memory/handles.js';
import { allocate, free, storeText } from '../../memory/heap.js';
import { lock, unlock } from '../../memory/lock.js';
import { sharedOnce } from '../../memory/once.js';
import { loadText } from '../../memory/text.js';
import { type Address, f64, i32, layout, regions } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { addPrerequisite, createEvent, signal, type TaskEvent } from '../../tasks/events.js';
import { allocateReserved } from '../../threads/reserved.js';
import { pin } from '../queue/budget.js';
import { Segment } from '../queue/format.js';
import { releaseSegment } from '../queue/writer.js';

const Lists = layout('submitCount', 'submitCountHigh', 'lock', 'storage');
const LOCK = regions.lists + Lists.lock;

export const List = layout(
  'ready',
  'readyHigh',
  /** Its number among the lists submitted to the queues, or 0. */
  'submitSerial',
  'submitSerialHigh',
  'handle',
  'label',
  'closeOnSubmit',
  /** One more than the index of the thread that has it bound, or 0. */
  'boundTo',
  /** The game thread made or last bound it, and has not handed it to other code since. */
  'leftToGame',
  'closed',
  'submitted',
  'parent',
  'placeInParent',
  'incompleteChildren',
  /** Children stay until their root is freed, chained through `nextSibling`. */
  'firstChild',
  'nextSibling',
  'firstSegment',
  'lastSegment',
  /** Bit `slot % 32` for each slot that may have commands. */
  'slots',
  'pinnedBytes',
  'consumers',
  /** A chain of references to the resources that were released after some of its commands. See sync/release.ts. */
  'kept',
);

interface ListStorage {
  pool: HandlePool;
  /** An array of `List` records, by handle index. */
  records: Address;
}

/** By list: how many RHI resources had been created when recording ended, or undefined while it goes on. */
type Recorded = Map<number, number | undefined>;

declare module '../../base/locals.js' {
  interface Locals {
    /** Opened on first use. */
    listStorage: ListStorage | null;
    /** The lists that this thread has recorded into: as the game, and in bodies and tasks. Some may have been freed. */
    recordedLists: { game: Recorded; other: Recorded };
    /** With a back end: drops the references in a freed list's `kept`. */
    dropKept: ((chain: Address) => void) | undefined;
  }
}

export const recordedHere = (): Recorded => locals.recordedLists[isGameThread() ? 'game' : 'other'];

function open(): ListStorage {
  if (locals.listStorage !== null) return locals.listStorage;
  const capacity = Math.min(i32.length >> 9, MAX_HANDLES);
  const poolBytes = HandlePool.bytesFor(capacity);
  const address = sharedOnce(regions.lists + Lists.storage, () =>
    HandlePool.create(capacity, allocate(poolBytes + capacity * List.words * 4)),
  );
  locals.listStorage = { pool: new HandlePool(address), records: address + poolBytes / 4 };
  return locals.listStorage;
}

/** The record of a list, or 0 once it has been replayed and freed. */
export function findList(handle: number): Address {
  const { pool, records } = open();
  return pool.isLive(handle) ? records + indexOf(handle) * List.words : 0;
}

export function liveLists(): number[] {
  return i32[regions.lists + Lists.storage] === 0 ? [] : open().pool.live();
}

export const readyEvent = (list: Address): TaskEvent => f64[(list + List.ready) >> 1] as TaskEvent;
export const submitSerialOf = (list: Address): number => f64[(list + List.submitSerial) >> 1];
export const submitCount = (): number => f64[(regions.lists + Lists.submitCount) >> 1];

export function describeList(list: Address): string {
  return i32[list + List.label] === 0
    ? 'a command list'
    : `command list ${quote(loadText(i32[list + List.label]))}`;
}

export function listError(what: string, problem: string): RenderpipeError {
  return new RenderpipeError('RP_LIST_STATE', `${what} ${problem}`);
}

/** Events are signalled after the lock is released, since with no workers that can run tasks. */
const toSignal: TaskEvent[] = [];

export function underListLock<Result>(body: () => Result): Result {
  lock(LOCK);
  try {
    return body();
  } finally {
    const events = toSignal.splice(0);
    unlock(LOCK);
    for (const event of events) signal(event);
  }
}

export function createList(label: string | undefined, closeOnSubmit: boolean): number {
  return underListLock(() => {
    const handle = open().pool.allocate();
    if (handle === 0) {
      throw new RenderpipeError(
        'RP_TABLE_FULL',
        'too many command lists are live. Close and submit each list.',
      );
    }
    const list = findList(handle);
    i32.fill(0, list, list + List.words);
    f64[(list + List.ready) >> 1] = createEvent();
    i32[list + List.handle] = handle;
    i32[list + List.label] = label === undefined ? 0 : storeText(label);
    i32[list + List.closeOnSubmit] = Number(closeOnSubmit);
    i32[list + List.leftToGame] = Number(isGameThread());
    return handle;
  });
}

export function forgetFreed(lists: Recorded): void {
  for (const handle of lists.keys()) if (findList(handle) === 0) lists.delete(handle);
}

export function noteRecording(handle: number, creations?: number): void {
  const lists = recordedHere();
  // Only at each power of two, so that many live lists are not walked again and again.
  if (lists.size >= 64 && (lists.size & (lists.size - 1)) === 0) forgetFreed(lists);
  lists.set(handle, creations);
}

// The functions from here to `markSubmitted` need the lock.

export function requireList(handle: number): Address {
  const list = findList(handle);
  if (list !== 0) return list;
  throw listError('this command list', 'was already closed and submitted. Create a new one.');
}

export function rootOf(list: Address): Address {
  let root = list;
  while (i32[root + List.parent] !== 0) root = i32[root + List.parent];
  return root;
}

export function isComplete(list: Address): boolean {
  return i32[list + List.closed] === 1 && i32[list + List.incompleteChildren] === 0;
}

export function isCompleteOnceSubmitted(list: Address): boolean {
  return (
    (i32[list + List.closed] | i32[list + List.closeOnSubmit]) === 1 &&
    i32[list + List.incompleteChildren] === 0
  );
}

export function appendSegment(list: Address, segment: Address): void {
  const last = i32[list + List.lastSegment];
  i32[last === 0 ? list + List.firstSegment : last + Segment.next] = segment;
  i32[list + List.lastSegment] = segment;
}

function linkIntoParent(child: Address, parent: Address): void {
  const place = i32[child + List.placeInParent];
  const last = i32[child + List.lastSegment];
  if (last !== 0) {
    i32[last + Segment.next] = i32[place + Segment.next];
    i32[place + Segment.next] = i32[child + List.firstSegment];
    if (i32[parent + List.lastSegment] === place) i32[parent + List.lastSegment] = last;
  }
  i32[parent + List.slots] |= i32[child + List.slots];
  i32[parent + List.pinnedBytes] += i32[child + List.pinnedBytes];
  i32[parent + List.incompleteChildren]--;
}

/** Follows a close or submit up the tree. A list passes here once as both complete and submitted. */
function settle(first: Address): void {
  for (let list = first; isComplete(list); ) {
    toSignal.push(readyEvent(list));
    const parent = i32[list + List.parent];
    if (parent === 0) {
      if (i32[list + List.submitted] === 1) pin(-i32[list + List.pinnedBytes]);
      return;
    }
    linkIntoParent(list, parent);
    list = parent;
  }
}

export function bindList(list: Address): void {
  if (i32[list + List.closed] === 1)
    throw listError(describeList(list), 'is closed, and takes no more commands.');
  if (i32[list + List.boundTo] !== 0) throw boundTwice(describeList(list));
  i32[list + List.boundTo] = context.thread + 1;
  i32[list + List.leftToGame] = Number(isGameThread());
}

export function boundTwice(what: string): RenderpipeError {
  return listError(what, 'is already bound by a record scope. Give each scope and thread a list of its own.');
}

function markClosed(list: Address): void {
  if (i32[list + List.closed] === 1) throw listError(describeList(list), 'is already closed.');
  if (i32[list + List.boundTo] !== 0) {
    throw listError(
      describeList(list),
      'cannot be closed while it is bound. Close it after its record scope.',
    );
  }
  i32[list + List.closed] = 1;
}

export function closeList(list: Address): void {
  markClosed(list);
  settle(list);
}

/** Gives the list its place: at the end of `parent`, or with 0, in the queues. */
export function markSubmitted(list: Address, parent: Address): void {
  if (i32[list + List.submitted] === 1) throw listError(describeList(list), 'was already submitted.');
  if (parent !== 0 && i32[parent + List.closed] === 1) {
    throw listError(describeList(parent), 'is closed, and takes no more children.');
  }
  if (parent !== 0 && rootOf(parent) === list) {
    throw listError(
      describeList(list),
      'cannot be submitted into itself. Submit it outside its own record scope.',
    );
  }
  if (i32[list + List.closeOnSubmit] === 1 && i32[list + List.closed] === 0) markClosed(list);
  i32[list + List.submitted] = 1;
  if (parent === 0) {
    f64[(list + List.submitSerial) >> 1] = ++f64[(regions.lists + Lists.submitCount) >> 1];
  } else {
    i32[list + List.placeInParent] = allocateReserved(Segment.words * 4);
    appendSegment(parent, i32[list + List.placeInParent]);
    i32[list + List.parent] = parent;
    i32[list + List.nextSibling] = i32[parent + List.firstChild];
    i32[parent + List.firstChild] = list;
    i32[parent + List.incompleteChildren]++;
    addPrerequisite(readyEvent(parent), readyEvent(list));
  }
  settle(list);
}

/** A consumer is done with a root list. The last one frees it. */
export function leaveList(root: Address): void {
  if (atomics.add(i32, root + List.consumers, -1) !== 1) return;
  const kept: Address[] = [];
  for (let segment = i32[root + List.firstSegment]; segment !== 0; ) segment = releaseSegment(segment);
  underListLock(() => {
    const lists = [root];
    for (let list = lists.pop(); list !== undefined; list = lists.pop()) {
      for (let child = i32[list + List.firstChild]; child !== 0; child = i32[child + List.nextSibling])
        lists.push(child);
      if (i32[list + List.label] !== 0) free(i32[list + List.label]);
      if (i32[list + List.kept] !== 0) kept.push(i32[list + List.kept]);
      open().pool.free(i32[list + List.handle]);
    }
  });
  for (const chain of kept) locals.dropKept?.(chain);
}
