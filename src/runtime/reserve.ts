// Reserves a runtime's memory. A phone, or a process with a limit on its address space, may not have the default.
import { platform } from '#platform';
import { RenderpipeError } from '../base/errors.js';
import type { Settings } from '../base/settings/table.js';
import type { Backend } from '../rhi/host.js';
import { threadsIn } from '../threads/table.js';
import type { Plan } from './plan.js';

const MiB = 2 ** 20;
const SMALLEST_DEFAULT = 32 * MiB;
/** What a program that draws needs. The default takes this much even if that leaves little else. */
const USEFUL_BYTES = 128 * MiB;
/** What a graphics driver maps beside the heap. Measured with lavapipe. */
const DRIVER_BYTES = 320 * MiB;
/** The most of a smaller heap that each limit takes by default, so that it is reached before the heap is full. */
const SHARES = { 'queue.limitBytes': 1 / 8, 'lists.limitBytes': 1 / 4, 'trace.limitBytes': 1 / 8 } as const;

export interface Reservation {
  /** With the sizes that are in force. */
  settings: Settings;
  /** The one that all threads share, or else one for each. */
  heaps: ArrayBufferLike[];
}

function tryReserve(bytes: number, { isShared, present }: Plan): ArrayBufferLike[] | undefined {
  try {
    return isShared ? [new SharedArrayBuffer(bytes)] : threadsIn(present).map(() => new ArrayBuffer(bytes));
  } catch {
    // Not always a RangeError: Firefox throws the string "out of memory".
    return undefined;
  }
}

function noRoom(bytes: number, threads: number, advice: string): RenderpipeError {
  const beside = threads === 0 ? '' : ` beside ${threads} more ${threads === 1 ? 'thread' : 'threads'}`;
  return new RenderpipeError(
    'RP_OUT_OF_MEMORY',
    `there is no room to reserve a heap of ${bytes} bytes${beside}. ${advice}, or allow the program more memory.`,
  );
}

/** `given` is the part of `settings` that the user chose, which is never changed. */
export function reserveHeaps(
  settings: Settings,
  given: Partial<Settings>,
  plan: Plan,
  backend: Backend | undefined,
): Reservation {
  const wanted = settings['heap.bytes'] & ~7;
  const threads = threadsIn(plan.present).length - 1;
  const hasDriver = backend !== undefined && backend.name !== 'null';
  const room = platform.roomBeside(threads) - (hasDriver ? DRIVER_BYTES : 0);
  if (given['heap.bytes'] !== undefined) {
    const heaps = wanted <= room && tryReserve(wanted, plan);
    if (heaps) return { settings, heaps };
    throw noRoom(wanted, threads, 'Lower the setting "heap.bytes", or leave it out to take what fits');
  }
  for (let bytes = wanted; bytes >= SMALLEST_DEFAULT; bytes /= 2) {
    // A heap larger than that leaves as much again free, for the GPU's resources and JavaScript's own heaps.
    const heaps = bytes + Math.max(bytes - USEFUL_BYTES, 0) <= room && tryReserve(bytes, plan);
    if (!heaps) continue;
    const fitted = { ...settings, 'heap.bytes': bytes };
    for (const name of Object.keys(SHARES) as (keyof typeof SHARES)[])
      fitted[name] = given[name] ?? Math.min(settings[name], bytes * SHARES[name]);
    return { settings: fitted, heaps };
  }
  throw noRoom(SMALLEST_DEFAULT, threads, 'Lower the settings "workers", "threads" or "heap.bytes"');
}
