// The limits on memory for commands. `used` changes atomically. A producer that waits for room sets its bit in
// `waiters` before it looks at `used` again, and whoever gives room back rings them after changing `used`.
import { platform } from '#platform';
import { context, describePlace, requireGameThread } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { setting } from '../../base/settings/values.js';
import { type Address, f64, i32, layout, regions } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { isDone, type TaskEvent } from '../../tasks/events.js';
import { runForRoom } from '../../tasks/run.js';
import { blockUntil } from '../../tasks/wait.js';
import { until } from '../../tasks/wait-async.js';
import { ringAll } from '../../threads/table.js';
import { pipeCount, Slot, slotRecord } from './slots.js';

/** `pinned` is the part of `used` that no consumer can free yet: open lists and transactions. */
const Budget = layout('used', 'pinned', 'waiters');

export const QUEUE_BUDGET: Address = regions.queueBudget;
export const LIST_BUDGET: Address = regions.listBudget;

/**
 * What to do at the limit when waiting is not possible: `strict` throws, and `accepted` goes past it, for
 * commands that can no longer be refused. `exempt` does not even wait.
 */
export type Limit = 'strict' | 'accepted' | 'exempt';

/** Producers that can wait stop here, which leaves the rest to bodies, which cannot. */
const WAITERS_SHARE = 0.75;

const settingOf = (budget: Address) => (budget === QUEUE_BUDGET ? 'queue.limitBytes' : 'lists.limitBytes');

export function limitOf(budget: Address): number {
  return setting(settingOf(budget));
}

function tryCharge(budget: Address, bytes: number, ceiling: number): boolean {
  for (;;) {
    const used = atomics.load(i32, budget + Budget.used);
    if (used > 0 && used + bytes > ceiling) return false;
    if (atomics.compareExchange(i32, budget + Budget.used, used, used + bytes) === used) return true;
  }
}

function isStalledBehindList(): boolean {
  for (let slot = pipeCount(); slot >= 0; slot--) {
    if (!isDone(f64[(slotRecord(slot) + Slot.stalledOn) >> 1] as TaskEvent)) return true;
  }
  return false;
}

/** Why waiting for `used` to fall to `ceiling` would never end, or undefined when it would. */
function obstacle(budget: Address, bytes: number, ceiling: number): string | undefined {
  if (context.scope.blocksQueue)
    return `Code ${describePlace()} cannot wait for room, since a queue waits for it`;
  const pinned = atomics.load(i32, budget + Budget.pinned);
  if (pinned > 0 && pinned + bytes > ceiling)
    return 'Open lists and transactions hold it all. Submit or commit them';
  if (isStalledBehindList()) return 'A queue is stalled behind a list that is not closed. Close the list';
  return undefined;
}

function waitAndCharge(budget: Address, bytes: number): string | undefined {
  const limit = limitOf(budget);
  if (!platform.mayBlock) {
    if (tryCharge(budget, bytes, limit)) return undefined;
    return obstacle(budget, bytes, limit) ?? 'A page cannot block. Await waitForRoom() and send it again';
  }
  let refusal: string | undefined;
  const isOver = (): boolean => {
    atomics.or(i32, budget + Budget.waiters, 1 << context.thread);
    if (tryCharge(budget, bytes, limit * WAITERS_SHARE)) return true;
    if (obstacle(budget, bytes, limit * WAITERS_SHARE) === undefined) return false;
    if (tryCharge(budget, bytes, limit)) return true;
    refusal = obstacle(budget, bytes, limit);
    return refusal !== undefined;
  };
  blockUntil('room for commands', isOver, runForRoom);
  return refusal;
}

/** Takes room for a command of `owner`. While it waits, other code may run on this thread. */
export function charge(budget: Address, bytes: number, limit: Limit, owner: string): void {
  if (limit !== 'exempt') {
    if (tryCharge(budget, bytes, limitOf(budget) * WAITERS_SHARE)) return;
    const refusal = waitAndCharge(budget, bytes);
    if (refusal === undefined) return;
    if (limit === 'strict') {
      throw new RenderpipeError(
        'RP_QUEUE_FULL',
        `there is no room for ${owner}, so it was not enqueued. ${refusal}; or raise the setting ` +
          `"${settingOf(budget)}", now ${limitOf(budget)}.`,
      );
    }
  }
  atomics.add(i32, budget + Budget.used, bytes);
}

/**
 * Resolves when at least half of the memory for queued commands is free. A page, where enqueue throws at the limit
 * instead of waiting, awaits it between bursts.
 */
export async function waitForRoom(): Promise<void> {
  requireGameThread('waitForRoom()');
  const hasRoom = (budget: Address): boolean => {
    atomics.or(i32, budget + Budget.waiters, 1 << context.thread);
    // No consumer can free the memory of open lists and transactions.
    const pinned = atomics.load(i32, budget + Budget.pinned);
    if (bytesUsed(budget) - pinned <= Math.max(limitOf(budget) - pinned, 0) / 2) return true;
    if (!isStalledBehindList()) return false;
    throw new RenderpipeError(
      'RP_QUEUE_FULL',
      'no room will come, because a queue is stalled behind a list that is not closed. Close the list.',
    );
  };
  await until('room for commands', () => hasRoom(QUEUE_BUDGET) && hasRoom(LIST_BUDGET));
}

export function requireFits(budget: Address, bytes: number, owner: string): void {
  if (bytes <= limitOf(budget)) return;
  throw new RenderpipeError(
    'RP_COMMAND_TOO_LARGE',
    `${owner} takes ${bytes} bytes, and the setting "${settingOf(budget)}" allows ${limitOf(budget)}. ` +
      'Raise it, or pass bulk data as a heap block.',
  );
}

/** Has the producers that wait for room look again. */
export function wakeProducers(budget: Address): void {
  if (atomics.load(i32, budget + Budget.waiters) !== 0)
    ringAll(atomics.exchange(i32, budget + Budget.waiters, 0));
}

export function refund(budget: Address, bytes: number): void {
  atomics.add(i32, budget + Budget.used, -bytes);
  wakeProducers(budget);
}

/** Marks charged list memory as out of the consumers' reach, or with a negative amount, as within it. */
export function pin(bytes: number): void {
  atomics.add(i32, LIST_BUDGET + Budget.pinned, bytes);
  if (bytes > 0) wakeProducers(LIST_BUDGET);
}

/** A consumer says that it must wait for a list to close. */
export function noteStall(slot: number, listReady: TaskEvent): void {
  f64[(slotRecord(slot) + Slot.stalledOn) >> 1] = listReady;
  wakeProducers(QUEUE_BUDGET);
  wakeProducers(LIST_BUDGET);
}

export function bytesUsed(budget: Address): number {
  return atomics.load(i32, budget + Budget.used);
}
