// The runtime's own commands. They carry a few numbers, and skip lists, transactions, the interceptor and the limit.
import { type Address, f64, i32 } from '../../memory/views.js';
import { NO_EVENT, type TaskEvent } from '../../tasks/graph.js';
import { Flag, Header, idIn, tagOf } from './format.js';
import type { ListSource } from './rhi-access.js';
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

/** Takes the commands of a queue that another memory's thread will run. */
export interface Relay {
  command(at: Address): void;
  system(at: Address): void;
}

/** Whoever is running a queue. */
export interface Consumer {
  /** Whose queue it is. */
  readonly slot: number;
  readonly source: ListSource;
  /** Commands run so far. */
  count: number;
  /** What the last event returned to it stands for, in words. */
  waitsFor: string;
  /** A step may set it to an event whose tasks the consumer can run while it waits, besides the awaited one's. */
  mayRetractFor?: TaskEvent;
  /** While a step runs: the next command of its segment, or 0. */
  following?: Address;
  relay?: Relay;
}

/**
 * `numbers` is the index in `f64` of the command's numbers. A step that returns an event other than `NO_EVENT`
 * is run again when that event is done, and may keep its progress in its numbers.
 */
type Step = (numbers: number, consumer: Consumer) => TaskEvent;

const steps: Step[] = [];

export function defineSystemCommand(id: number, step: Step): void {
  steps[id] = step;
}

export function runSystemCommand(at: Address, consumer: Consumer): TaskEvent {
  const id = idIn(i32[at + Header.tag]);
  if (consumer.relay === undefined || id === System.list)
    return steps[id]((at + Header.words) >> 1, consumer);
  consumer.relay.system(at);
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
