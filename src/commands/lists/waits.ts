// Finds the waits of the game thread that could end only through a list that it has yet to close or submit itself.

import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { type Address, i32 } from '../../memory/views.js';
import {
  closeList,
  describeList,
  findList,
  List,
  liveLists,
  rootOf,
  submitSerialOf,
  underListLock,
} from './tree.js';

declare module '../../base/locals.js' {
  interface Locals {
    /** The lists that the game thread made or bound. Freed ones are removed when there are `pruneAt`. */
    gameLists: { handles: Set<number>; pruneAt: number };
  }
}

export function noteGameList(handle: number): void {
  const { handles, pruneAt } = locals.gameLists;
  handles.add(handle);
  if (handles.size < pruneAt) return;
  for (const known of handles) if (findList(known) === 0) handles.delete(known);
  locals.gameLists.pruneAt = Math.max(64, handles.size * 2);
}

function deadlock(wait: string, list: Address, verb: string): RenderpipeError {
  return new RenderpipeError(
    'RP_WOULD_DEADLOCK',
    `${wait} depends on ${describeList(list)}, which this thread has yet to ${verb}. Do that before waiting.`,
  );
}

/** The wait covers the first `submitsBefore` lists that went to the queues, and the list `inside`, if not 0. */
export function requireNoOwnListInTheWay(wait: string, submitsBefore: number, inside: number): void {
  const gameLists = locals.gameLists.handles;
  if (gameLists.size === 0) return;
  underListLock(() => {
    const home = findList(inside) && rootOf(findList(inside));
    if (home !== 0 && i32[home + List.submitted] === 0 && i32[home + List.leftToGame] === 1) {
      throw deadlock(wait, home, 'submit');
    }
    const covered = Math.max(submitsBefore, home && submitSerialOf(home));
    for (const handle of gameLists) {
      const list = findList(handle);
      if (list === 0) gameLists.delete(handle);
      if (list === 0 || i32[list + List.closed] === 1 || i32[list + List.leftToGame] === 0) continue;
      const serial = submitSerialOf(rootOf(list));
      if (rootOf(list) === home || (serial !== 0 && serial <= covered)) throw deadlock(wait, list, 'close');
    }
  });
}

/** Whether the list's commands have no place in the queues yet. */
export function isOutsideQueues(handle: number): boolean {
  return underListLock(() => findList(handle) !== 0 && submitSerialOf(rootOf(findList(handle))) === 0);
}

/** The lists that contain commands of the game thread and have no place in the queues yet. */
export function gameListsOutsideQueues(): number[] {
  const hasCommands = (list: Address): boolean =>
    i32[list + List.firstSegment] !== 0 || i32[list + List.boundTo] !== 0;
  return [...locals.gameLists.handles].filter(
    (handle) => isOutsideQueues(handle) && hasCommands(findList(handle)),
  );
}

/** For close, once nothing moves: closes the lists that queues are waiting for. Returns whether there were any. */
export function closeAbandonedLists(): boolean {
  return underListLock(() => {
    const open = liveLists()
      .map(findList)
      .filter((list) => i32[list + List.closed] === 0 && i32[list + List.boundTo] === 0)
      .filter((list) => submitSerialOf(rootOf(list)) !== 0);
    open.forEach(closeList);
    return open.length > 0;
  });
}

/** The lists whose commands will never run. */
export function unsubmittedLists(): string[] {
  return liveLists()
    .map(findList)
    .filter((list) => i32[list + List.submitted] === 0 && i32[list + List.firstSegment] !== 0)
    .map((list) => `${describeList(list)} that was never submitted`);
}
