import { layout } from '../memory/views.js';

export const Shared = layout(
  'resourcePool',
  'resourceRows',
  'listPool',
  'listRows',
  // Mailboxes: the executor's, in submit order; the creator's; and the creator's answers, which skip that order.
  'submissions',
  'requests',
  'creations',
  // Counts each creation asked for, so that a flush can wait for those before it.
  'creationsRequested',
  'holds',
  // The lock guards both deletion queues and the names of the recently deleted.
  'deletionLock',
  'heldDeletions',
  'unheldDeletions',
  'tombstones',
  'tombstoneCount',
  'frame',
  'attachedThreads',
  'executorHasLeft',
  'closing',
  // JSON.
  'device',
  'leaks',
);
