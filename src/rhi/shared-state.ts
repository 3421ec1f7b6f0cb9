// The RHI's root record in the shared heap. The game thread lays it out, and every thread finds the rest from it.
import { layout } from '../memory/views.js';

export const Shared = layout(
  // The addresses of the handle pools and of the tables that the handles index.
  'resourcePool',
  'resourceRows',
  'listPool',
  'listRows',
  // Mailboxes: to the executor, in submit order; to the creator; and from the creator to the executor.
  'submissions',
  'requests',
  'creations',
  // Counts each creation asked for, so that a flush can wait for those before it.
  'creationsRequested',
  'holds',
  // The lock guards `holds`, both deletion queues and the tombstones. See resources/lifetime.ts.
  'deletionLock',
  'heldDeletions',
  'unheldDeletions',
  'tombstones',
  'tombstoneCount',
  // Counts frames, so that a driver can cycle its command pools.
  'frame',
  'attachedThreads',
  'executorHasLeft',
  'closing',
  // The `OpenedDevice`, as JSON.
  'device',
  // The names of the resources that were never released. Written at shutdown.
  'leaks',
);
