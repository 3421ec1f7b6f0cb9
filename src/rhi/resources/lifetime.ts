// Reference counts, holds and deletion.
//
// Any thread adds and drops references. The drop to zero links the resource's row into a deletion queue, under the
// deletion lock. A queued resource can still gain a reference, so the executor deletes it by a compare-and-swap from
// zero to DELETED, under the same lock.
//
// There are two queues. Resources with `ignoreHolds` go to one that can always be taken. The other is taken only while
// there is no hold. Holds are counted under the lock as well, so whatever reaches zero during one stays queued until it
// is dropped.
import { RenderpipeError } from '../../base/errors.js';
import { indexOf } from '../../memory/handles.js';
import { allocateZeroed, free } from '../../memory/heap.js';
import { lock, unlock } from '../../memory/lock.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32, layout } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { storeReservedText } from '../../threads/reserved.js';
import { rhiContext } from '../context.js';
import type { ResourceKind } from '../driver/descriptions.js';
import { MessageKind } from '../mailbox.js';
import { Shared } from '../shared-state.js';
import { kindNames, type Resource } from './resource.js';
import { Row, resourceOf, rowOf, State } from './table.js';

/** Far enough below zero that failed attempts to add a reference leave it there. */
const DELETED = -(2 ** 30);

/** A deleted resource leaves its name in a ring buffer, so that an error about a stale handle can say whose it was. */
const Tombstone = layout('handle', 'name');
const TOMBSTONES = 1024;

export function createTombstones(): Address {
  return allocateZeroed(TOMBSTONES * Tombstone.words * 4);
}

export function isLive(handle: number): boolean {
  return (
    (handle | 0) === handle &&
    handle > 0 &&
    rhiContext().resourcePool.isLive(handle) &&
    atomics.load(i32, rowOf(handle) + Row.handle) === handle
  );
}

export function hasFailed(handle: number): boolean {
  return atomics.load(i32, lookUp(handle).row + Row.state) >= State.failed;
}

function staleHandle(handle: unknown, kind?: ResourceKind): RenderpipeError {
  const { shared } = rhiContext();
  let name = '';
  lock(shared + Shared.deletionLock);
  for (let index = 0; index < TOMBSTONES; index++) {
    const tombstone = i32[shared + Shared.tombstones] + index * Tombstone.words;
    if (handle !== 0 && i32[tombstone + Tombstone.handle] === handle)
      name = loadText(i32[tombstone + Tombstone.name]);
  }
  unlock(shared + Shared.deletionLock);
  const shown =
    typeof handle === 'number' || handle == null ? String(handle) : `a value of type ${typeof handle}`;
  return new RenderpipeError(
    'RP_STALE_HANDLE',
    name
      ? `${name} was released and has been deleted. Retain it, or use it inside a hold.`
      : `${shown} is not the handle of a live ${kind ? kindNames[kind] : 'resource'}. Pass one that the device created and that is not released.`,
  );
}

/** Returns the resource behind a handle that the user gave. Throws if the handle is stale, or of another kind. */
export function lookUp<Kind extends ResourceKind>(handle: number, kind?: Kind): Resource<Kind> {
  let resource = rhiContext().resources[indexOf(handle)];
  if (
    resource === undefined ||
    handle === 0 ||
    i32[resource.row + Row.handle] !== handle ||
    i32[resource.row + Row.serial] !== resource.serial
  ) {
    if (!isLive(handle)) throw staleHandle(handle, kind);
    // The reference keeps the description from being freed while it is read.
    addReference(handle, rowOf(handle));
    resource = resourceOf(handle);
    dropReference(resource.row);
  }
  if (resource.kind !== kind && kind !== undefined) {
    throw new RenderpipeError(
      'RP_WRONG_USAGE',
      `${resource} was given in place of a ${kindNames[kind]}. Check the order of the arguments.`,
    );
  }
  return resource as Resource<Kind>;
}

/** Adds a reference of the RHI's own. `retain` adds one of the user's. */
export function addReference(handle: number, row: Address): void {
  if (atomics.add(i32, row + Row.references, 1) >= 0) {
    if (atomics.load(i32, row + Row.handle) === handle) return;
    // The row has gone to a new resource since the handle was checked.
    dropReference(row);
  }
  throw staleHandle(handle);
}

export function dropReference(row: Address): void {
  if (atomics.add(i32, row + Row.references, -1) !== 1) return;
  const { shared } = rhiContext();
  lock(shared + Shared.deletionLock);
  if (i32[row + Row.queued] === 0 && atomics.load(i32, row + Row.references) === 0) {
    const queue = shared + (i32[row + Row.ignoreHolds] ? Shared.unheldDeletions : Shared.heldDeletions);
    i32[row + Row.queued] = 1;
    i32[row + Row.nextQueued] = i32[queue];
    i32[queue] = row;
  }
  unlock(shared + Shared.deletionLock);
}

export function retain(handle: number): void {
  const { row } = lookUp(handle);
  addReference(handle, row);
  atomics.add(i32, row + Row.userReferences, 1);
}

export function release(handle: number): void {
  const resource = lookUp(handle);
  if (atomics.add(i32, resource.row + Row.userReferences, -1) <= 0) {
    atomics.add(i32, resource.row + Row.userReferences, 1);
    throw new RenderpipeError(
      'RP_STALE_HANDLE',
      `${resource} has no reference left to release. Release once for the creation and once for each retain.`,
    );
  }
  rhiContext().duties.keepForEarlierCommands(
    handle,
    i32[resource.row + Row.ignoreHolds] === 1,
    resource.serial,
  );
  dropReference(resource.row);
}

/** Retains or releases, on the thread that keeps the counts. */
export function changeCount(call: 'retain' | 'release', handle: number): void {
  const { forwardCount } = rhiContext();
  if (forwardCount !== undefined) forwardCount(call, handle);
  else (call === 'retain' ? retain : release)(handle);
}

/** Adds `change` to the number of holds, and returns the new number. */
export function changeHolds(change: number): number {
  const { shared } = rhiContext();
  lock(shared + Shared.deletionLock);
  i32[shared + Shared.holds] += change;
  const holds = i32[shared + Shared.holds];
  unlock(shared + Shared.deletionLock);
  return holds;
}

export function dropHolds(count: number): void {
  if (changeHolds(-count) !== 0) return;
  rhiContext().submitImmediateList();
  dispatchDeletions();
}

/** Empties the deletion queues that no hold blocks, and returns the first row of each one's chain. */
export function takeDeletions(): Address[] {
  const { shared } = rhiContext();
  lock(shared + Shared.deletionLock);
  const queues =
    i32[shared + Shared.holds] === 0
      ? [Shared.unheldDeletions, Shared.heldDeletions]
      : [Shared.unheldDeletions];
  const chains = queues.map((queue) => atomics.exchange(i32, shared + queue, 0));
  unlock(shared + Shared.deletionLock);
  return chains.filter((first) => first !== 0);
}

/** Sends the deletions that are due to the executor, behind all the work submitted so far. */
export function dispatchDeletions(): void {
  for (const chain of takeDeletions()) rhiContext().submissions.send(MessageKind.deletions, chain);
}

/** On the executor: deletes the resources in a chain that still have no reference, and returns them. */
export function processDeletions(chain: Address): Resource[] {
  const { shared } = rhiContext();
  const deleted: Resource[] = [];
  for (let row = chain; row !== 0; ) {
    const resource = resourceOf(i32[row + Row.handle]);
    let unusedName = storeReservedText(resource.toString());
    lock(shared + Shared.deletionLock);
    const next = i32[row + Row.nextQueued];
    i32[row + Row.queued] = 0;
    if (atomics.compareExchange(i32, row + Row.references, 0, DELETED) === 0) {
      atomics.store(i32, row + Row.handle, 0);
      const index = i32[shared + Shared.tombstoneCount]++ & (TOMBSTONES - 1);
      const tombstone = i32[shared + Shared.tombstones] + index * Tombstone.words;
      i32[tombstone + Tombstone.handle] = resource.handle;
      unusedName = atomics.exchange(i32, tombstone + Tombstone.name, unusedName);
      deleted.push(resource);
    }
    unlock(shared + Shared.deletionLock);
    if (unusedName !== 0) free(unusedName);
    row = next;
  }
  return deleted;
}
