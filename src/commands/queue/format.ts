// How commands lie in memory.
//
// A chunk is filled by one thread: commands grow up from its start, and segment records grow down from its end.
// A segment is a run of commands, and is what queues and lists link together, so nothing is copied on the way.
import { type Address, i32, layout } from '../../memory/views.js';

/** `tag` packs a name id (16 bits), a slot (8 bits) and flags. `size` counts words, and is even. */
export const Header = layout('tag', 'size');
/** Follows the header with `Flag.extra`. Each is 0 when absent. */
export const Extra = layout('request', 'enqueueStack');
/** Follows the header with `Flag.large`: the command has a heap block of its own, freed as soon as it has run. */
export const Large = layout('block', 'bytes', 'budget');

/** `objects`: the command has a message beside the queue. */
export const Flag = { extra: 1 << 24, large: 1 << 25, system: 1 << 26, objects: 1 << 27 } as const;

/** The render thread's slot. Pipes have the others. */
export const RENDER_SLOT = 0;
export const MAX_PIPES = 255;

export const tagOf = (id: number, slot: number): number => id | (slot << 16);
export const idIn = (tag: number): number => tag & 0xffff;
export const slotIn = (tag: number): number => (tag >> 16) & 0xff;

export function argsOf(command: Address): Address {
  return command + Header.words + (i32[command + Header.tag] & Flag.extra ? Extra.words : 0);
}

export const Chunk = layout('references', 'chargedBytes', 'budget');
export const Segment = layout('next', 'chunk', 'start', 'end');
