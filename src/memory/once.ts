import { atomics } from '../platform/atomics.js';
import { free } from './heap.js';
import { type Address, i32 } from './views.js';

/** The heap block that `word` points to, made on first use. When threads race, one block wins. */
export function sharedOnce(word: Address, make: () => Address): Address {
  const existing = atomics.load(i32, word);
  if (existing !== 0) return existing;
  const made = make();
  const winner = atomics.compareExchange(i32, word, 0, made);
  if (winner === 0) return made;
  free(made);
  return winner;
}
