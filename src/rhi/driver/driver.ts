// What a back end implements. The RHI checks every argument, works out barriers, and decides what runs where and when.
// A driver makes the API calls, and owns the memory, queues and swapchains.
//
// Each thread has a Driver object of its own, so what they share lives in the shared heap: for the device at
// `OpenedDevice.shared`, and for each resource at `nativeOf(handle)`. The "executor" is the thread that submits,
// normally the RHI thread. The "creator" is the one that creates resources, normally the auxiliary RHI thread.
import type { RenderpipeError } from '../../base/errors.js';
import type { Address } from '../../memory/views.js';
import type { DeviceInfo, DeviceLimits } from '../descriptors.js';
import type { FeatureName } from '../features.js';
import type { SurfaceOwner } from '../surface.js';
import type { CommandSink } from './commands.js';
import type { Description, PassDescription, Subresources } from './descriptions.js';

/**
 * Each queue has one timeline, which counts up from 0. Buffers, and textures that are not render attachments, may be
 * used on any queue with no transfer of ownership; attachments and query sets stay on the graphics queue. The transfer
 * queue is given only buffer writes, clears and copies, and the compute queue no draws and no texture copies.
 */
export const Queue = { graphics: 0, compute: 1, transfer: 2 } as const;
export type Queue = (typeof Queue)[keyof typeof Queue];

/** How a resource is used. Shader accesses are by any stage that the queue has. */
export const Access = {
  /** A new resource: there is nothing to wait for or to preserve. */
  none: 0,
  indirect: 1 << 0,
  index: 1 << 1,
  vertex: 1 << 2,
  uniform: 1 << 3,
  sampled: 1 << 4,
  storageRead: 1 << 5,
  depthRead: 1 << 6,
  stencilRead: 1 << 7,
  copySource: 1 << 8,
  /** The writes, each of which may also read. */
  storageWrite: 1 << 9,
  /** Also a resolve target. */
  colorAttachment: 1 << 10,
  depthWrite: 1 << 11,
  stencilWrite: 1 << 12,
  /** Also occlusion queries that a pass writes. */
  copyTarget: 1 << 13,
} as const;

/** The names of the accesses in a mask, for messages and logs. */
export function accessNames(mask: number): string[] {
  return Object.entries(Access).flatMap(([name, bit]) => (mask & bit ? name : []));
}

/** The accesses that write. */
export const WRITES =
  Access.storageWrite | Access.colorAttachment | Access.depthWrite | Access.stencilWrite | Access.copyTarget;

/**
 * `before` is always the `after` of the last barrier on these subresources, so each mask implies an image layout. A
 * texture's mask is one access, or `sampled` with `storageRead`, or an attachment's access for each of depth and stencil,
 * with `sampled` if one is only read. `before` may have happened on another queue; the submit then waits for it. The
 * barrier of a buffer or query set covers all of it, and its ranges are 0. A 3D texture has one layer.
 */
export interface Barrier extends Subresources {
  resource: number;
  isTexture: boolean;
  before: number;
  after: number;
}

/** The driver's own name for a recorded command buffer, valid on every thread: any non-zero 31-bit number. */
export type CommandBuffer = number;

/**
 * Records one command buffer at a time, on this thread. `frame` never decreases by much, and is a hint for choosing a
 * pool. A transfer may throw RP_OUT_OF_MEMORY or RP_UNSUPPORTED before it has recorded anything, and then fails alone.
 * Any other throw fails the runtime.
 */
export interface Encoder extends CommandSink {
  beginPrimary(queue: Queue, frame: number): void;
  /** For draws inside `pass`, on the graphics queue. It may be recorded long before its primary. */
  beginSecondary(pass: PassDescription, frame: number): void;
  end(): CommandBuffer;
  /** Never inside a render pass. No two of one call overlap. */
  barriers(barriers: readonly Barrier[]): void;
  /** With `secondaries`, the pass contains one `executeSecondaries` and nothing else. */
  beginRenderPass(pass: PassDescription, secondaries: boolean): void;
  executeSecondaries(secondaries: readonly CommandBuffer[]): void;
  endRenderPass(): void;
  /** Translates a stream, as `replay(stream, this)` does. */
  translate(stream: Address): void;
}

/** What `Driver.open` tells every thread. It must be plain data. */
export interface OpenedDevice {
  /** The driver's shared state, for `attach`. */
  shared: Address;
  info: DeviceInfo;
  features: FeatureName[];
  limits: DeviceLimits;
  /** Whether these are queues of their own. If not, their work goes to the graphics queue. */
  computeQueue: boolean;
  transferQueue: boolean;
  /** False keeps translation on the executor, with no secondaries, for an API whose objects cannot cross threads. */
  threaded: boolean;
  /** The fewest draws worth a secondary on this machine, where that is not the usual number. */
  minDrawsPerChunk?: number;
  /** Whether the driver wakes the executor when a timeline advances, so that the executor need not poll it. */
  ringsWhenDone?: boolean;
}

/** One thread's part of a back end. Each member says on which thread it is used. */
export interface Driver {
  /** On the executor, first of all. */
  open(): Promise<OpenedDevice>;
  /** Then on every thread, the executor included. */
  attach(shared: Address): Promise<void>;
  /** On every thread that attached, in no order, and also after a fatal error. */
  detach(): void;
  /** On one thread, once every other has detached or been stopped. After a fatal error, resources may still exist. */
  close(): void;

  /** On any thread. */
  readonly encoder: Encoder;
  /** On the game thread, for a back end that presents to native windows. */
  readonly surfaceOwner?: SurfaceOwner;

  /**
   * On the creator, after all that the description names. A throw fails this resource alone, which is then never
   * used or destroyed. First contents come separately, as commands to the creator's encoder. A back end that
   * `usesEventLoop` may return a promise, which later creations wait for; a rejection is like a throw.
   */
  create(resource: number, description: Description): Promise<void> | void;
  /**
   * On the creator, with a primary open: may write all the levels of a new texture without a copy command, and leave it as
   * a copy's target. Returns whether it has.
   */
  fillInPlace?(texture: number, contents: Address): boolean;
  /**
   * On the creator, once the GPU has finished with the resource, and before anything that it names. An
   * evicted buffer or texture goes before the bind groups that name it, which are then never used again.
   */
  destroy(resource: number, description: Description): void;
  /** On the creator, once the GPU has taken some first contents: a chance to give their staging memory back. */
  trim?(): void;

  // The rest is for the executor. A throw fails the runtime.

  /**
   * Runs `primaries` in order once each other queue's timeline has reached `waits[queue]` (0: no wait), and then
   * sets this queue's timeline to `signal`. What it waits for has already been submitted.
   */
  submit(queue: Queue, primaries: readonly CommandBuffer[], waits: readonly number[], signal: number): void;
  /**
   * Copies level 0 of `texture`, a copy source, to `surface` and shows it, on the graphics queue. It sets that
   * timeline to `signal` also when nothing can be shown.
   */
  present(texture: number, surface: number, signal: number): void;
  /** The queue's timeline now. It must not block. */
  completed(queue: Queue): number;
  /**
   * Once for each command buffer, when the GPU has finished with it or it will never be submitted. Delivers its
   * readbacks. A pool whose buffers have all been retired can be reset. It returns the error, which the driver has
   * reported, if the device refused the command buffer and ran none of it.
   */
  retire(commandBuffer: CommandBuffer): RenderpipeError | undefined;
}
