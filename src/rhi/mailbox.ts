// A FIFO from any thread to one. Letters are heap blocks, linked under the lock. A sender rings the receiver after it
// has unlocked, so a receiver that found the box empty is always woken.
import { allocateZeroed, free } from '../memory/heap.js';
import { lock, unlock } from '../memory/lock.js';
import { type Address, f64, i32, layout } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { NO_EVENT, type TaskEvent } from '../tasks/graph.js';
import { allocateReserved } from '../threads/reserved.js';
import { ring } from '../threads/table.js';

const Box = layout('lock', 'first', 'last');
const MessageBlock = layout('event', 'eventHigh', 'next', 'kind', 'value');

export const MessageKind = {
  // To the executor.
  list: 0,
  signalSubmitted: 1,
  signalDone: 2,
  call: 3,
  deletions: 4,
  freeWhenDone: 5,
  endFrame: 6,
  flush: 7,
  shutDown: 8,
  // To the creator.
  create: 9,
  destroy: 10,
  trigger: 11,
  trim: 12,
  // From the creator.
  created: 13,
} as const;

export interface Message {
  readonly kind: number;
  readonly value: number;
  readonly event: TaskEvent;
}

export class Mailbox {
  private readonly box: Address;
  private readonly receiver: number;

  static create(): Address {
    return allocateZeroed(Box.words * 4);
  }

  constructor(box: Address, receiver: number) {
    this.box = box;
    this.receiver = receiver;
  }

  send(kind: number, value: number, event: TaskEvent = NO_EVENT): void {
    const { box } = this;
    // What the letter tells of has happened, and somebody may be waiting to hear of it.
    const block = allocateReserved(MessageBlock.words * 4);
    f64[(block + MessageBlock.event) / 2] = event;
    i32[block + MessageBlock.kind] = kind;
    i32[block + MessageBlock.value] = value;
    lock(box + Box.lock);
    const wasEmpty = i32[box + Box.first] === 0;
    if (wasEmpty) atomics.store(i32, box + Box.first, block);
    else i32[i32[box + Box.last] + MessageBlock.next] = block;
    i32[box + Box.last] = block;
    unlock(box + Box.lock);
    if (wasEmpty) ring(this.receiver);
  }

  take(): Message | null {
    const { box } = this;
    if (atomics.load(i32, box + Box.first) === 0) return null;
    lock(box + Box.lock);
    const block = i32[box + Box.first];
    atomics.store(i32, box + Box.first, i32[block + MessageBlock.next]);
    unlock(box + Box.lock);
    const message = {
      kind: i32[block + MessageBlock.kind],
      value: i32[block + MessageBlock.value],
      event: f64[(block + MessageBlock.event) / 2] as TaskEvent,
    };
    free(block);
    return message;
  }
}
