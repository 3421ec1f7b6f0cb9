// The runtime's own commands, such as a gate or a fence. They carry a few numbers, and skip routing and the limit on
// memory. runtime/wiring.ts says which function runs each.
import { locals } from '../../base/locals.js';
import { type Address, f64, i32 } from '../../memory/views.js';
import { NO_EVENT, type TaskEvent } from '../../tasks/events.js';
import { Flag, Header, idIn, tagOf } from './format.js';
import type { RhiListSource } from './rhi-access.js';
import type { Writer } from './writer.js';

export const System = {
  gate: 0,
  join: 1,
  fence: 2,
  beginFrame: 3,
  endFrame: 4,
  list: 5,
  caughtUp: 6,
  release: 7,
} as const;

/** Whoever is running a queue. */
export interface Consumer {
  /** Whose queue it is. */
  readonly slot: number;
  readonly source: RhiListSource;
  /** Commands run so far. */
  count: number;
  /** What the last event returned to it stands for, in words. */
  waitsFor: string;
  /** A system command may set it to an event whose tasks the consumer can run while it waits, besides the awaited one's. */
  mayRetractFor?: TaskEvent;
  /** While a system command runs: the next command of its segment, or 0. */
  following?: Address;
}

/**
 * `numbers` is the index in `f64` of the command's numbers. One that returns an event other than `NO_EVENT`
 * is run again when that event is done, and may keep its progress in its numbers.
 */
type SystemCommand = (numbers: number, consumer: Consumer) => TaskEvent;

declare module '../../base/locals.js' {
  interface Locals {
    /** By the ids in `System`. */
    systemCommands: Record<number, SystemCommand>;
  }
}

export function runSystemCommand(at: Address, consumer: Consumer): TaskEvent {
  const id = idIn(i32[at + Header.tag]);
  const { peer } = locals;
  // A list lies in this memory, so it is walked here, and its commands are forwarded one by one.
  if (!peer?.forward || id === System.list)
    return locals.systemCommands[id]((at + Header.words) >> 1, consumer);
  peer.forward(at);
  return NO_EVENT;
}

/** Appends one to a writer, unpublished. */
export function putSystem(writer: Writer, id: number, slot: number, ...numbers: number[]): void {
  const words = Header.words + numbers.length * 2;
  writer.reserve(words, 'exempt', '');
  const at = writer.cursor;
  i32[at + Header.tag] = tagOf(id, slot) | Flag.system;
  i32[at + Header.size] = words;
  f64.set(numbers, (at + Header.words) >> 1);
  writer.cursor = at + words;
}
