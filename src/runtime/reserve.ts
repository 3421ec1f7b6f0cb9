// Reserves a runtime's memory. A phone, or a process with a limit on its address space, may not have the default.
import { platform } from '#platform';
import { RenderpipeError } from '../base/errors.js';
import type { Settings } from '../base/settings/table.js';
import type { HeapMemory } from '../memory/views.js';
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
  /** The game thread's, which all threads share if they can. */
  memory: HeapMemory;
  /** For the worker of a page that cannot. */
  workerHeap: ArrayBuffer | undefined;
}

export function reserveWebAssembly(bytes: number, shared: boolean): WebAssembly.Memory {
  const pages = Math.ceil(bytes / 2 ** 16);
  return new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
}

function tryReserve(
  bytes: number,
  { isShared, threads }: Plan,
  isWebAssembly: boolean,
): Omit<Reservation, 'settings'> | undefined {
  try {
    const Plain = isShared ? SharedArrayBuffer : ArrayBuffer;
    return {
      memory: isWebAssembly ? reserveWebAssembly(bytes, isShared) : new Plain(bytes),
      workerHeap: isShared || threads === 'none' ? undefined : new ArrayBuffer(bytes),
    };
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
  const isGiven = given['heap.bytes'] !== undefined;
  // The scene needs a WebAssembly memory, so a smaller one of those is better than a larger plain buffer.
  for (const isWebAssembly of [true, false]) {
    const room = platform.roomBeside(threads, isWebAssembly) - (hasDriver ? DRIVER_BYTES : 0);
    for (let bytes = wanted; bytes >= (isGiven ? wanted : SMALLEST_DEFAULT); bytes /= 2) {
      // A default heap larger than that leaves as much again free, for the GPU's resources and JavaScript's own heaps.
      const spare = isGiven ? 0 : Math.max(bytes - USEFUL_BYTES, 0);
      const reserved = bytes + spare <= room && tryReserve(bytes, plan, isWebAssembly);
      if (!reserved) continue;
      const fitted = { ...settings, 'heap.bytes': bytes };
      for (const name of isGiven ? [] : (Object.keys(SHARES) as (keyof typeof SHARES)[]))
        fitted[name] = given[name] ?? Math.min(settings[name], bytes * SHARES[name]);
      return { settings: fitted, ...reserved };
    }
  }
  throw isGiven
    ? noRoom(wanted, threads, 'Lower the setting "heap.bytes", or leave it out to take what fits')
    : noRoom(SMALLEST_DEFAULT, threads, 'Lower the settings "workers", "threads" or "heap.bytes"');
}
