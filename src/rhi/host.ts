// The interface between the runtime and the RHI. The runtime imports only this, and a back end brings the
// implementation (driver-host.ts) with it, so a program without a back end loads none of the RHI.
import type { Address } from '../memory/views.js';
import type { TaskEvent } from '../tasks/events.js';
import type { ImmediateList, RhiList } from './lists.js';

export { Readback } from './readback.js';

/**
 * A graphics back end, from `vulkan()`, `webgpu()` or `nullBackend()`. Give the same one to `start` and to `serve`.
 *
 * @example
 * const runtime = await start({ backend: vulkan(), settings: { threads: 'none', workers: 0 } });
 */
export interface Backend {
  /** For example 'vulkan'. */
  readonly name: string;
  /** Whether the device lives on one thread, and needs that thread's event loop. */
  readonly usesEventLoop?: boolean;
  /** Not for users. Called once on each thread for each runtime. */
  load(): Promise<RhiHost>;
}

/** What one thread does for the RHI. With fewer threads, one thread has several duties. */
export interface RhiDuties {
  /** Owns the immediate list. */
  readonly render: boolean;
  /** Walks the submitted lists in order, and submits to the GPU. */
  readonly executor: boolean;
  /** Creates resources and compiles pipelines. */
  readonly creator: boolean;
  /** The indices of the threads with those duties, for waking them. */
  readonly executorThread: number;
  readonly creatorThread: number;
  /**
   * Runs a command that was given to `RhiHost.call`. Returns false if it cannot run yet; the thread is woken when it
   * can.
   */
  runCall(call: Address): boolean;
  /**
   * Called for each `device.release`, so that the runtime can keep the resource alive for commands that were enqueued
   * before it. `serial` is what `RhiHost.creations` returned when the resource was created.
   */
  keepForEarlierCommands(resource: number, ignoresHolds: boolean, serial: number | undefined): void;
}

/** What a body threw, which may be any value. */
export interface Thrown {
  readonly thrown: unknown;
}

/** How far work must get: submitted to the GPU, handed to the swapchain, or finished by the GPU. */
export type RhiDepth = 'rhi' | 'swapchain' | 'gpu';

/** One thread's RHI, as the runtime drives it. */
export interface RhiHost {
  /** On the game thread, before any `attach`: lays out the shared state, and returns its address. */
  create(): Address;
  /** On every thread. The executor's call opens the device, and must finish before any other begins. */
  attach(shared: Address, duties: RhiDuties): Promise<void>;
  /** On every thread, last of all, and also after a fatal error. */
  detach(): void;

  /**
   * On the executor and the creator: does all the work that needs no waiting, and returns whether there was any.
   * Whatever makes more work possible must wake this thread.
   */
  pump(): boolean;
  /** Milliseconds until `pump` should look at the GPU again, or Infinity when no GPU work is awaited. */
  pollDelay(): number;

  /** On any thread: a reference of the runtime's own, to a resource that already has one. */
  addReference(resource: number): void;
  dropReference(resource: number): void;
  /** How many resources have been created. The count wraps at 32 bits. */
  creations(): number;
  /** Frees the block of a readback that is ready, and returns a copy of its bytes, or else the causes of its failure. */
  takeReadback(block: Address): Uint8Array | string[];

  /** Creates a pipe's RHI list, and returns its non-zero handle. It moves between threads by `suspend` and `resume`. */
  createList(label: string): number;
  resume(list: number): RhiList;
  suspend(list: RhiList): void;
  /**
   * After each command body that used an RHI list. Discards a pass or upload that is still open, and throws for it
   * unless the body has thrown.
   */
  endBody(list: RhiList, failure: Thrown | undefined): void;

  // The rest is for the render thread, between bodies.

  immediate(): ImmediateList;
  /** Finishes the pipes' suspended RHI lists, and submits them in order after the immediate list's commands so far. */
  submitPipeLists(lists: readonly number[]): void;
  /** While any hold exists, released resources are not deleted. */
  takeHolds(count: number): void;
  dropHolds(count: number): void;
  /** Submits the immediate list, and triggers `event` when all that was submitted has reached `depth`. */
  signal(depth: RhiDepth, event: TaskEvent): void;
  /** Like `signal('rhi')`, and first carries out every deletion that need not wait for a hold or the GPU. */
  flush(event: TaskEvent): void;
  /**
   * Submits the immediate list, and has the executor pass `call` to `runCall` at that point. A body may call it too.
   */
  call(call: Address): void;
  beginFrame(): void;
  /** Submits the frame. The render thread goes on when the returned event is done: that bounds frames in flight. */
  endFrame(): TaskEvent;
  /**
   * Once all other work has ended: finishes lists left unfinished, waits for the GPU, destroys everything,
   * and triggers `event`. `leaks` can be read on any thread after that.
   */
  shutDown(event: TaskEvent): void;
  /** The resources that the user never released, as `kind "label"`. */
  leaks(): string[];
}
