// This thread's view of the RHI, for the life of one runtime. driver-host.ts makes it, and drops it at close.
import { RenderpipeError } from '../base/errors.js';
import type { Handles } from '../memory/handles.js';
import type { Address } from '../memory/views.js';
import type { DeviceLimits, fixedLimits } from './descriptors.js';
import type { Driver, OpenedDevice } from './driver/driver.js';
import type { FeatureName } from './features.js';
import type { RhiDuties } from './host.js';
import type { Mailbox } from './mailbox.js';
import type { Resource } from './resources/resource.js';
import type { SurfaceOwner } from './surface.js';

export interface RhiContext {
  /** The address of the `Shared` words. */
  readonly shared: Address;
  readonly duties: RhiDuties;
  readonly driver: Driver;
  readonly device: OpenedDevice;
  readonly limits: DeviceLimits & typeof fixedLimits;
  readonly features: ReadonlySet<FeatureName>;
  /** The real device's, while `device.restrict` has replaced those two. */
  readonly unrestricted?: Pick<RhiContext, 'limits' | 'features'>;
  /** How many worker threads the runtime has. */
  readonly workers: number;
  readonly resourcePool: Handles;
  readonly resourceRows: Address;
  /** This thread's copy of each resource's description, by handle index. */
  readonly resources: (Resource | undefined)[];
  readonly listPool: Handles;
  readonly listRows: Address;
  /** To the executor, in submit order. */
  readonly submissions: Mailbox;
  /** To the creator. */
  readonly requests: Mailbox;
  /** From the creator to the executor. */
  readonly creations: Mailbox;
  /** Only on a page without shared memory: sends a retain or release to the render thread, which keeps the counts. */
  readonly forwardCount?: (call: 'retain' | 'release' | 'keep', handle: number) => void;
  /** Submits the immediate list, if this thread has it and no pass or upload is open in it. */
  readonly submitImmediateList: () => void;
  /** Builds the resources that have been asked for, if this thread is the creator. */
  readonly createNow?: () => void;
  /** The id most recently given to a `UsageScope` on this thread. */
  lastScopeId: number;
}

// The one way from the public `device` object to a runtime. Every handle lookup reads it (benchmark: draws-c).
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

/** Whether `device.restrict` holds this thread to all of WebGPU's rules. */
export function isStrict(): boolean {
  return rhiContext().unrestricted !== undefined;
}

/** The back end's part in showing native windows, if this thread has one. */
export function surfaceOwner(): SurfaceOwner | undefined {
  return current?.driver.surfaceOwner;
}
