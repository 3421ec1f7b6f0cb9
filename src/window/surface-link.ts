// The window's side of the words that it shares with the executor. Their protocol is in rhi/surface.ts.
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
/** Failures to show a picture are reported once there are this many in a row, or the first is this old. */
const PATIENCE = { failures: 100, ms: 3000 };

/** Joins one window to one runtime, and must not be used once that has closed. */
export class SurfaceLink {
  readonly address: Address = allocateZeroed(Surface.words * 4);
  private readonly create: CreateSurface;
  /** The start of the last run of failures that was reported. */
  private reported = 0;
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

  get isInUse(): boolean {
    return (atomics.load(i32, this.address + Surface.state) & SurfaceState.inUse) !== 0;
  }

  mark(state: 'closed' | 'exiting'): void {
    atomics.or(i32, this.address + Surface.state, SurfaceState[state]);
  }

  publishSize(width: number, height: number): void {
    atomics.store(i32, this.address + Surface.width, width);
    atomics.store(i32, this.address + Surface.height, height);
  }

  /** Does what the executor has left for this thread. Returns the milliseconds until it wants to look again. */
  serve(): number {
    // Read first: a call that is seen to be over has left all that it will.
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

  private reportLastingFailure(): number {
    const failures = atomics.load(i32, this.address + Surface.failures);
    const since = f64[(this.address + Surface.failingSince) >> 1];
    if (failures === 0 || since === this.reported) return Number.POSITIVE_INFINITY;
    const left = since + PATIENCE.ms - now();
    if (left > 0 && failures < PATIENCE.failures) return left;
    this.reported = since;
    const problem = nameOf(i32[this.address + Surface.problem]);
    reportError(
      new RenderpipeError('RP_NO_WINDOW', `cannot present, so the window's frames are dropped. ${problem}`),
    );
    return Number.POSITIVE_INFINITY;
  }
}
