// Measures how long this thread was off its core, asleep or waiting for one, by the clock of its processor time.
import { createRequire } from 'node:module';

const CLOCK_THREAD_CPUTIME_ID = 3;
/** A reading is a system call, so a stretch this short is taken to have run without a break. */
const SHORTEST_MS = 0.05;

function openClock(): (() => number) | null {
  if (process.platform !== 'linux' || !['x64', 'arm64'].includes(process.arch)) return null;
  try {
    // Loaded on first use, since only a trace needs it.
    const { load } = createRequire(import.meta.url)('koffi') as typeof import('koffi');
    const clockGetTime = load(null).func('int clock_gettime(int, void *)');
    const timespec = new Int32Array(new ArrayBuffer(16));
    const read = (): number => {
      clockGetTime(CLOCK_THREAD_CPUTIME_ID, timespec);
      return timespec[0] * 1e3 + timespec[2] / 1e6;
    };
    // Some sandboxes count processor time only in ticks of several milliseconds.
    return new Set([read(), read(), read()]).size === 3 ? read : null;
  } catch {
    return null;
  }
}

let processorMs: (() => number) | null | undefined;
let calledAt = 0;
/** Wall time less processor time, at the latest reading. */
let behindMs = 0;

/** From this thread's last call until `time`, which is the present. It is 0 where the system does not tell. */
export function offCoreMs(time: number): number {
  if (processorMs === undefined) processorMs = openClock();
  if (processorMs === null) return 0;
  const elapsed = time - calledAt;
  calledAt = time;
  if (elapsed < SHORTEST_MS) return 0;
  const before = behindMs;
  behindMs = time - processorMs();
  const off = Math.min(behindMs - before, elapsed);
  return off < SHORTEST_MS ? 0 : off;
}
