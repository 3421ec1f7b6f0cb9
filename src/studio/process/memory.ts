// Gives back the memory that a process no longer needs.
import { totalmem } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const MIB = 2 ** 20;
/** V8 is in no hurry to free large arrays, so it is asked to once models of this size have gone. Those that go meanwhile share the collection. */
const COLLECT = { bytes: 32 * MIB, ms: 500 };
/**
 * Allocators and drivers keep what they once needed: lavapipe some megabytes for each kind of material. Past this, and
 * four times what its work needs, a process is replaced.
 */
const BLOATED_BYTES = Math.min(1536 * MIB, (process.constrainedMemory() || Infinity) / 2, totalmem() / 2);

/** What a call that was given up may leave behind, once the collector and the decoders have had this time. */
const LEFT_BEHIND = { bytes: 128 * MIB, ms: 1000 };

let gc: (() => void) | undefined;
let garbage = 0;

function collect(): void {
  garbage = 0;
  // A process that starts with this flag cannot use the bytecode that we ship.
  if (!gc) setFlagsFromString('--expose-gc');
  gc ??= runInNewContext('gc') as () => void;
  gc();
}

export function noteGarbage(bytes: number): void {
  const wasDue = garbage >= COLLECT.bytes;
  garbage += bytes;
  if (!wasDue && garbage >= COLLECT.bytes) setTimeout(collect, COLLECT.ms).unref();
}

export const isBloated = (neededBytes: number): boolean =>
  process.memoryUsage.rss() > BLOATED_BYTES + 4 * neededBytes;

/** Calls `act` if the process does not soon get back to about `bytes`. */
export function unlessBackTo(bytes: number, act: () => void): void {
  setTimeout(() => process.memoryUsage.rss() > bytes + LEFT_BEHIND.bytes && act(), LEFT_BEHIND.ms).unref();
}
