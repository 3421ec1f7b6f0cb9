// The way back to the game thread: a stack of heap blocks whose first word links them. Senders push by
// compare-and-swap and ring when it was empty; the game thread takes the whole stack at once.
import { GAME_THREAD } from '../base/context.js';
import { type Address, i32 } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { ring } from './table.js';

export function post(mailbox: Address, letter: Address): void {
  let top: Address;
  do {
    top = atomics.load(i32, mailbox);
    i32[letter] = top;
  } while (atomics.compareExchange(i32, mailbox, top, letter) !== top);
  if (top === 0) ring(GAME_THREAD);
}

const NO_LETTERS: readonly Address[] = [];

/** The letters, oldest first. The caller frees them. */
export function collect(mailbox: Address): readonly Address[] {
  if (atomics.load(i32, mailbox) === 0) return NO_LETTERS;
  const letters: Address[] = [];
  for (let letter = atomics.exchange(i32, mailbox, 0); letter !== 0; letter = i32[letter])
    letters.push(letter);
  return letters.reverse();
}
