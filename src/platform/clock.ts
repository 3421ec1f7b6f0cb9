// performance.now() is cheap and makes no garbage, but its origin may differ between threads. The process's
// monotonic clock is the same on all, so each thread measures its offset from that once.
function measureOffset(): number {
  let best = { error: Number.POSITIVE_INFINITY, offset: 0 };
  // Several readings, because the thread may lose the CPU in the middle of one.
  for (let reading = 0; reading < 8; reading++) {
    const before = performance.now();
    const shared = Number(process.hrtime.bigint()) / 1e6;
    const error = performance.now() - before;
    if (error < best.error) best = { error, offset: shared - before - error / 2 };
  }
  return best.offset;
}

const offset = measureOffset();

/** Milliseconds, on one clock for all threads. */
export function now(): number {
  return performance.now() + offset;
}

/** How long this thread's event loop has had nothing to do. */
export function eventLoopIdleMs(): number {
  return performance.eventLoopUtilization().idle;
}
