// All that differs between Node and browsers. "#platform" in package.json picks node.ts or browser.ts.

/** One end of a message channel. */
export interface Port {
  postMessage(message: unknown, transfer: never[]): void;
  close(): void;
}

/** The messages that have come to a port, in order. */
export interface Inbox {
  /** Whether a message that is known to have been sent can be taken without a turn of the event loop. */
  isReady(): boolean;
  take(): unknown;
}

export interface Platform {
  /** False on a page. */
  readonly mayBlock: boolean;
  /** Whether the render and RHI threads always need their event loops, to receive messages and to present. */
  readonly needsEventLoop: boolean;
  /** Whether the system's timed waits drop fractions of a millisecond, as those of Windows do. */
  readonly sleepsWholeMs: boolean;
  canShareMemory(): boolean;
  /** Frees address space for a runtime. Returns nothing where there is no known shortage. */
  makeRoom(): Promise<void> | undefined;
  /** The address space that is left for a heap beside this many more threads, or Infinity where only trying tells. */
  roomBeside(threads: number, isWebAssembly: boolean): number;
  /** Milliseconds, on one clock for all threads. */
  now(): number;
  /** How long this thread's event loop has had nothing to do, where that can be known. */
  eventLoopIdleMs(): number | undefined;
  /** How long this thread was asleep or waiting for a core between its last call and `now`, or 0 if that is unknown. */
  offCoreMs(now: number): number;
  /** Resolves after the event loop has had a turn. No timer is involved, since hidden tabs slow those down. */
  nextTurn(): Promise<void>;
  defaultWorkerCount(): number;
  pinThread(kind: 'recorder' | 'auxiliary'): Promise<boolean>;
  createChannel(): [sender: Port, receiver: Port];
  openInbox(port: Port, onArrival: () => void): Inbox;
  /** Calls `close` when the process has nothing left to do. Returns how to cancel that. */
  beforeExit(close: () => void): () => void;
}
