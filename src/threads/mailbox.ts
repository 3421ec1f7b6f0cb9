// Carries messages from any thread to the game thread. A mailbox is a stack of heap blocks, linked by their first
// words. A sender pushes by compare-and-swap, and rings the game thread when the stack was empty. The game thread takes
// the whole stack at once.
import { GAME_THREAD } from '../base/context.js';
import { type Address, i32 } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { ring } from './table.js';

export function post(mailbox: Address, message: Address): void {
  let top: Address;
  do {
    top = atomics.load(i32, mailbox);
    i32[message] = top;
  } while (atomics.compareExchange(i32, mailbox, top, message) !== top);
  if (top === 0) ring(GAME_THREAD);
}

const NO_MESSAGES: readonly Address[] = [];

/** The messages, oldest first. The caller frees them. */
export function collect(mailbox: Address): readonly Address[] {
  if (atomics.load(i32, mailbox) === 0) return NO_MESSAGES;
  const messages: Address[] = [];
  for (let message = atomics.exchange(i32, mailbox, 0); message !== 0; message = i32[message])
    messages.push(message);
  return messages.reverse();
}
