// What the runtime needs from the RHI. The command core knows only these types, and a back end brings the
// implementation with it, so a program without a back end loads none of it.
import type { Address } from '../memory/views.js';
import type { TaskEvent } from '../tasks/graph.js';
import type { ImmediateList, RhiList } from './lists.js';

export { Readback } from './readback.js';

/** A graphics back end. Give the same one to `start` and to `serve`. */
export interface Backend {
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
  /** The indices of the threads with those duties, for ringing them. */
  readonly executorThread: number;
  readonly creatorThread: number;
  /** Runs a command that was handed to `RhiHost.call`. After false, this thread is rung when it can be run. */
  runCall(call: Address): boolean;
  /** Called for each release, before its reference is dropped. `serial` is what `creations` gave as it was made. */
  keepForEarlierCommands(resource: number, ignoresHolds: boolean, serial: number | undefined): void;
}

/** What a body threw, which may be any value. */
export interface Thrown {
  readonly thrown: unknown;
}

export type RhiDepth = 'rhi' | 'swapchain' | 'gpu';

export interface RhiHost {
  /** On the game thread, before any `attach`: lays out the shared state. */
  create(): Address;
  /** On every thread. The executor's opens the device, and has finished before any other begins. */
  attach(shared: Address, duties: RhiDuties): Promise<void>;
  /** On every thread, last of all, and also after a fatal error. */
  detach(): void;

  /**
   * On the executor and the creator: does all that can be done without waiting, and says whether there was
   * anything. Whatever makes more possible must ring this thread.
   */
  pump(): boolean;
  /** Milliseconds until `pump` should look at the GPU again, or Infinity when no GPU work is awaited. */
  pollDelay(): number;

  /** On any thread: a reference of the runtime's own, to a resource that already has one. */
  addReference(resource: number): void;
  dropReference(resource: number): void;
  /** How many resources have been created. It wraps. */
  creations(): number;
  /** Frees the block of a readback that is ready, and returns a copy of its bytes, or else the causes of its failure. */
  takeReadback(block: Address): Uint8Array | string[];

  /** A pipe's list, as a non-zero 32-bit handle. It moves between threads by `suspend` and `resume`. */
  createList(label: string): number;
  resume(list: number): RhiList;
  suspend(list: RhiList): void;
  /**
   * After each body that had a list. Discards a pass or upload that is still open, and then throws unless
   * the body has thrown. Under bypass, it is also where the immediate list is translated.
   */
  endBody(list: RhiList, failure: Thrown | undefined): void;

  // The rest is for the render thread, between bodies.

  immediate(): ImmediateList;
  /** Finishes the suspended pipe lists, and submits them in order after what the immediate list holds. */
  submitPipeLists(lists: readonly number[]): void;
  takeHolds(count: number): void;
  dropHolds(count: number): void;
  /** Submits the immediate list, and triggers `event` when all that was submitted has reached `depth`. */
  signal(depth: RhiDepth, event: TaskEvent): void;
  /** Like `signal('rhi')`, and first carries out every deletion that need not wait for a hold or the GPU. */
  flush(event: TaskEvent): void;
  /** Submits the immediate list, and has the executor pass `call` to `runCall` at that place. Also in a body. */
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
