// A FIFO of messages from any thread to one. Each message is a heap block, linked in under the lock. The sender that
// makes the mailbox non-empty wakes the receiver after unlocking, so a receiver that found it empty is always woken.
import { allocateZeroed, free } from '../memory/heap.js';
import { lock, unlock } from '../memory/lock.js';
import { type Address, f64, i32, layout } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { NO_EVENT, type TaskEvent } from '../tasks/events.js';
import { allocateReserved } from '../threads/reserved.js';
import { ring } from '../threads/table.js';
import { Mark, mark } from '../trace/marks.js';

const Box = layout('lock', 'first', 'last');
const MessageBlock = layout('event', 'eventHigh', 'next', 'kind', 'value');

export const MessageKind = {
  // To the executor.
  /** Run the RHI list `value`. */
  list: 0,
  /** Trigger `event` when all earlier work is submitted, or when the GPU has done it. */
  signalSubmitted: 1,
  signalDone: 2,
  /** Pass `value` to `RhiDuties.runCall`. */
  call: 3,
  /** Delete the chain of resource rows that starts at `value`. */
  deletions: 4,
  /** Free the readback block `value` when the GPU is done with it. */
  freeWhenDone: 5,
  endFrame: 6,
  /** Trigger `event` once `value` creations, and then all possible deletions, are done. */
  flush: 7,
  shutDown: 8,
  // To the creator.
  create: 9,
  destroy: 10,
  /** Trigger `event`, which shows that all earlier requests are done. */
  trigger: 11,
  /** Give back unused staging memory. */
  trim: 12,
  // From the creator to the executor.
  /** `value` is the address of a `Created`. */
  created: 13,
  // To the executor, and from there to the creator once the GPU is done.
  /** Destroy the API object of the resource `value`, which stays as a failed one. */
  evict: 14,
} as const;

export interface Message {
  readonly kind: number;
  readonly value: number;
  readonly event: TaskEvent;
}

export class Mailbox {
  private readonly box: Address;
  private readonly receiver: number;
  private isBatching = false;
  private owesRing = false;

  static create(): Address {
    return allocateZeroed(Box.words * 4);
  }

  constructor(box: Address, receiver: number) {
    this.box = box;
    this.receiver = receiver;
  }

  send(kind: number, value: number, event: TaskEvent = NO_EVENT): void {
    const { box } = this;
    // From the heap's reserve: what the message reports cannot be undone, and a thread may be waiting for it.
    const block = allocateReserved(MessageBlock.words * 4);
    f64[(block + MessageBlock.event) / 2] = event;
    i32[block + MessageBlock.kind] = kind;
    i32[block + MessageBlock.value] = value;
    mark(Mark.send, block);
    lock(box + Box.lock);
    const wasEmpty = i32[box + Box.first] === 0;
    if (wasEmpty) atomics.store(i32, box + Box.first, block);
    else i32[i32[box + Box.last] + MessageBlock.next] = block;
    i32[box + Box.last] = block;
    unlock(box + Box.lock);
    if (wasEmpty && this.isBatching) this.owesRing = true;
    else if (wasEmpty) ring(this.receiver);
  }

  /** Wakes the receiver once for all that `sendAll` sends, which must not wait for it. */
  batch(sendAll: () => void): void {
    this.isBatching = true;
    try {
      sendAll();
    } finally {
      if (this.owesRing) ring(this.receiver);
      this.isBatching = this.owesRing = false;
    }
  }

  get isEmpty(): boolean {
    return atomics.load(i32, this.box + Box.first) === 0;
  }

  take(): Message | null {
    const { box } = this;
    if (this.isEmpty) return null;
    lock(box + Box.lock);
    const block = i32[box + Box.first];
    atomics.store(i32, box + Box.first, i32[block + MessageBlock.next]);
    unlock(box + Box.lock);
    mark(Mark.receive, block);
    const message = {
      kind: i32[block + MessageBlock.kind],
      value: i32[block + MessageBlock.value],
      event: f64[(block + MessageBlock.event) / 2] as TaskEvent,
    };
    free(block);
    return message;
  }
}
