// The RHI's shared state, and this thread's view of it for the life of one runtime.
import { RenderpipeError } from '../base/errors.js';
import type { Handles } from '../memory/handles.js';
import type { Address } from '../memory/views.js';
import type { DeviceLimits, fixedLimits } from './descriptors.js';
import type { Driver, OpenedDevice } from './driver/driver.js';
import type { RhiDuties } from './host.js';
import type { Mailbox } from './mailbox.js';
import type { Resource } from './resources/resource.js';
import type { SurfaceOwner } from './surface.js';

export interface RhiContext {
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
  readonly forwardCount?: (call: 'retain' | 'release' | 'keep', handle: number) => void;
  readonly submitImmediateList: () => void;
  lastScopeId: number;
}

let current: RhiContext | null = null;

export function setRhiContext(value: RhiContext | null): void {
  current = value;
}

export function rhiContext(): RhiContext {
  if (current !== null) return current;
  throw new RenderpipeError(
    'RP_NO_BACKEND',
    'the device was used with no runtime, or in one without a back end. Give the same back end to start and serve.',
  );
}

export function surfaceOwner(): SurfaceOwner | undefined {
  return current?.driver.surfaceOwner;
}
