// The RHI's shared state, and this thread's view of it for the life of one runtime.
import { RenderpipeError } from '../base/errors.js';
import type { Handles } from '../memory/handles.js';
import { type Address, layout } from '../memory/views.js';
import type { DeviceLimits, fixedLimits } from './descriptors.js';
import type { Driver, OpenedDevice } from './driver/driver.js';
import type { RhiDuties } from './host.js';
import type { Mailbox } from './mailbox.js';
import type { ImmediateRecorder } from './record/immediate.js';
import type { Resource } from './resources/resource.js';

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
  'epitaphs',
  'epitaphCount',
  'frame',
  'attachedThreads',
  'executorHasLeft',
  'closing',
  // JSON.
  'device',
  'leaks',
);

export interface Session {
  readonly shared: Address;
  readonly duties: RhiDuties;
  readonly driver: Driver;
  readonly device: OpenedDevice;
  readonly limits: DeviceLimits & typeof fixedLimits;
  readonly workers: number;
  readonly resourcePool: Handles;
  readonly resourceRows: Address;
  /** By handle index: what this thread has read of each resource. */
  readonly resources: (Resource | undefined)[];
  readonly listPool: Handles;
  readonly listRows: Address;
  readonly submissions: Mailbox;
  readonly requests: Mailbox;
  readonly creations: Mailbox;
  /** On a page without shared memory, where the render thread keeps the counts. */
  readonly passOn?: (call: 'retain' | 'release' | 'keep', handle: number) => void;
  /** On the render thread. */
  immediate: ImmediateRecorder | null;
}

let current: Session | null = null;

export function setSession(value: Session | null): void {
  current = value;
}

export function session(): Session {
  if (current !== null) return current;
  throw new RenderpipeError(
    'RP_NO_BACKEND',
    'the device was used with no runtime, or in one without a back end. Give the same back end to start and serve.',
  );
}
