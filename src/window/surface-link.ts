// The window's side of the memory that it shares with the executor, the thread that executes RHI lists and presents.
// The window writes its size and makes the VkSurfaceKHR when asked; the executor counts its swapchain calls and its
// failures. rhi/surface.ts has the protocol.
import { RenderpipeError } from '../base/errors.js';
import { allocateZeroed } from '../memory/heap.js';
import { type Address, f64, i32 } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { now } from '../platform/clock.js';
import { surfaceOwner } from '../rhi/context.js';
import { type CreateSurface, SURFACE_TAG, Surface, SurfaceState } from '../rhi/surface.js';
import { reportError } from '../tasks/faults.js';
import { nameOf } from '../threads/names.js';

/** How often messages are pumped during a swapchain call, and so the longest that one waits for its answer. */
const ANSWER_MS = 1;
/** Failures to present are reported once there are this many in a row, or the first is this old. */
const REPORT_AFTER = { failures: 100, ms: 3000 };

/** Joins one window to one runtime, and must not be used once that has closed. */
export class SurfaceLink {
  readonly address: Address = allocateZeroed(Surface.words * 4);
  private readonly create: CreateSurface;
  /** When the last run of failures that was reported began, so that each run is reported once. */
  private reportedSince = 0;
  private isEnded = false;

  constructor(create: CreateSurface) {
    this.create = create;
    i32[this.address + Surface.tag] = SURFACE_TAG;
    i32[this.address + Surface.state] = SurfaceState.needsHandle;
  }

  /** Whether the executor is in a call that may be waiting for this thread to pump. */
  get isInCall(): boolean {
    return (atomics.load(i32, this.address + Surface.calls) & 1) === 1;
  }

  /** Whether the executor still has a swapchain or anything else for this window. */
  get isInUse(): boolean {
    return (atomics.load(i32, this.address + Surface.state) & SurfaceState.inUse) !== 0;
  }

  /** Tells the executor that the window has closed, or that the process is exiting. */
  mark(state: 'closed' | 'exiting'): void {
    atomics.or(i32, this.address + Surface.state, SurfaceState[state]);
  }

  publishSize(width: number, height: number): void {
    atomics.store(i32, this.address + Surface.width, width);
    atomics.store(i32, this.address + Surface.height, height);
  }

  /**
   * Makes a VkSurfaceKHR if the executor has asked for one, and reports failures that have lasted. Returns the
   * milliseconds until it should be called again.
   */
  serve(): number {
    // Read before the state. A call that ended between the two reads could otherwise leave a request that nobody sees.
    const delay = this.isInCall ? ANSWER_MS : Number.POSITIVE_INFINITY;
    const state = atomics.load(i32, this.address + Surface.state);
    if (state & SurfaceState.closed) return delay;
    if (state & SurfaceState.needsHandle && surfaceOwner()) {
      surfaceOwner()?.renew(this.address, this.create);
      atomics.and(i32, this.address + Surface.state, ~SurfaceState.needsHandle);
    }
    return Math.min(delay, this.reportLastingFailure());
  }

  /** Serves the executor from the event loop until `end`. It sleeps between calls, and keeps no process alive. */
  async watch(pump: () => void): Promise<void> {
    const calls = this.address + Surface.calls;
    while (!this.isEnded) {
      const seen = atomics.load(i32, calls);
      if (seen & 1) pump();
      const delay = this.serve();
      await atomics.waitAsync(i32, calls, seen, delay);
    }
  }

  end(): void {
    this.isEnded = true;
    atomics.notify(i32, this.address + Surface.calls, 1);
    surfaceOwner()?.destroy(this.address);
  }

  /** Returns the milliseconds until a run of failures will be old enough to report. */
  private reportLastingFailure(): number {
    const failures = atomics.load(i32, this.address + Surface.failures);
    const since = f64[(this.address + Surface.failingSince) >> 1];
    if (failures === 0 || since === this.reportedSince) return Number.POSITIVE_INFINITY;
    const left = since + REPORT_AFTER.ms - now();
    if (left > 0 && failures < REPORT_AFTER.failures) return left;
    this.reportedSince = since;
    const problem = nameOf(i32[this.address + Surface.problem]);
    reportError(
      new RenderpipeError('RP_NO_WINDOW', `cannot present, so the window's frames are dropped. ${problem}`),
    );
    return Number.POSITIVE_INFINITY;
  }
}
