// How commands lie in memory.
//
//   chunk:    | Chunk | command | command | command | ...free... | Segment | Segment |
//   command:  | Header | Extra (if flagged) | arguments |
//
// A chunk is filled by one thread: commands grow up from its start, and segment records grow down from its end.
// A segment is a run of commands. Queues and lists are chains of segments, so nothing is copied on the way.
import { free } from '../../memory/heap.js';
import { type Address, i32, layout } from '../../memory/views.js';

/** `tag` packs a name id (16 bits), a slot (8 bits) and flags. `size` counts words, and is even. */
export const Header = layout('tag', 'size');
/** Follows the header with `Flag.extra`: the id of the promise for its result, and its stack as text. 0 when absent. */
export const Extra = layout('request', 'enqueueStack');
/** Follows the header with `Flag.large`: the command has a heap block of its own, freed as soon as it has run. */
export const Large = layout('block', 'bytes', 'budget');

/** `system`: one of the runtime's own commands. `objects`: it has cloned or transferred arguments, in a message. */
export const Flag = { extra: 1 << 24, large: 1 << 25, system: 1 << 26, objects: 1 << 27 } as const;

/** A slot is a destination's number. This is the render thread's, and each pipe has one of the others. */
export const RENDER_SLOT = 0;
export const MAX_PIPES = 255;

export const tagOf = (id: number, slot: number): number => id | (slot << 16);
export const idIn = (tag: number): number => tag & 0xffff;
export const slotIn = (tag: number): number => (tag >> 16) & 0xff;

export function argsOf(command: Address): Address {
  return command + Header.words + (i32[command + Header.tag] & Flag.extra ? Extra.words : 0);
}

export function extraOf(command: Address, field: number): number {
  return i32[command + Header.tag] & Flag.extra ? i32[command + Header.words + field] : 0;
}

/** Frees what a command owns outside its own words. */
export function releaseExtras(command: Address): void {
  const stack = extraOf(command, Extra.enqueueStack);
  if (stack !== 0) free(stack);
}

export const Chunk = layout('references', 'chargedBytes', 'budget');
export const Segment = layout('next', 'chunk', 'start', 'end');

/**
 * A FIFO of segments. Producers append under the lock that guards the queue. The one consumer moves everything to
 * `batch` under that lock, and runs it with the lock released. `batch` is the consumer's alone.
 */
export const Queue = layout('head', 'tail', 'batch');

/** Returns true when the queue was empty. Only then does anybody need waking. */
export function append(queue: Address, segment: Address): boolean {
  const tail = i32[queue + Queue.tail];
  i32[tail === 0 ? queue + Queue.head : tail + Segment.next] = segment;
  i32[queue + Queue.tail] = segment;
  return tail === 0;
}

/** Moves the waiting segments to `batch`: all of them, or only the first. */
export function takeBatch(queue: Address, onlyFirst: boolean): void {
  const head = i32[queue + Queue.head];
  const rest = onlyFirst && head !== 0 ? i32[head + Segment.next] : 0;
  if (rest === 0) i32[queue + Queue.tail] = 0;
  else i32[head + Segment.next] = 0;
  i32[queue + Queue.head] = rest;
  i32[queue + Queue.batch] = head;
}

export function isEmpty(queue: Address): boolean {
  return i32[queue + Queue.head] === 0 && i32[queue + Queue.batch] === 0;
}
