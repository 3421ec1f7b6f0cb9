// Fitting into a limit on address space, such as that of `ulimit -v` on Linux. Reserved memory counts in full against
// it, and V8 aborts the process when it cannot reserve a thread's, so the room has to be worked out beforehand.
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { ResourceLimits } from 'node:worker_threads';

const MiB = 2 ** 20;
/** For a thread's compiled code. V8's default is 512. */
const CODE_RANGE_MIB = 32;
/** Measured: that range, a stack and a small JavaScript heap. */
const THREAD_BYTES = 56 * MiB;
/** Enough for the largest heap and pool, with malloc's arenas. */
const AMPLE_BYTES = 6144 * MiB;
/** What V8 reserves for a WebAssembly memory of any size, so that its code needs no bounds checks. */
const WEBASSEMBLY_BYTES = 10_240 * MiB;
const IMPOSSIBLE_BYTES = 2 ** 48;
const M_ARENA_MAX = -8;

/** Each limit's line in /proc/self/limits, in bytes, and that of its use in /proc/self/status, in KiB. */
const LIMITS = [
  [/^Max address space +(\d+)/m, /^VmSize:\s+(\d+)/m],
  [/^Max data size +(\d+)/m, /^VmData:\s+(\d+)/m],
];

/** Empty on a system without such files. */
function readProcessFile(name: string): string {
  try {
    return readFileSync(`/proc/self/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** `guardBytes` is address space that will be reserved and never used, which does not count as data. */
function bytesLeft(guardBytes = 0): number {
  const limits = readProcessFile('limits');
  const left = LIMITS.map(([limitLine, useLine]) => {
    const limit = limits.match(limitLine)?.[1];
    if (limit === undefined) return Infinity;
    return Number(limit) - Number(readProcessFile('status').match(useLine)?.[1] ?? 0) * 1024;
  });
  return Math.min(left[0] - guardBytes, left[1]);
}

export function threadLimits(): ResourceLimits {
  return bytesLeft() === Infinity ? {} : { codeRangeSizeMb: CODE_RANGE_MIB };
}

/** glibc reserves an arena of 64 MiB for each new thread. This has them share, as MALLOC_ARENA_MAX does. */
async function stopAddingArenas(): Promise<void> {
  try {
    const { load } = await import('koffi');
    load(null).func('int mallopt(int parameter, int value)')(M_ARENA_MAX, 1);
  } catch {
    // Other C libraries have neither the function nor the arenas.
  }
}

async function freeClosedHeaps(): Promise<void> {
  // A runtime's last Atomics.waitAsync keeps its heap alive until the event loop has gone all the way round.
  await setImmediate();
  await setImmediate();
  try {
    new ArrayBuffer(IMPOSSIBLE_BYTES);
  } catch {
    // V8 collects garbage before it refuses an allocation.
  }
}

export function makeRoom(): Promise<void> | undefined {
  return bytesLeft() < AMPLE_BYTES ? stopAddingArenas().then(freeClosedHeaps) : undefined;
}

export function roomBeside(threads: number, isWebAssembly: boolean): number {
  const options = `${process.execArgv} ${process.env.NODE_OPTIONS}`;
  const guardBytes =
    isWebAssembly && !options.includes('--disable-wasm-trap-handler') ? WEBASSEMBLY_BYTES : 0;
  // The other threads have a supervisor.
  return bytesLeft(guardBytes) - (threads === 0 ? 0 : (threads + 1) * THREAD_BYTES);
}
