import { quote } from './errors.js';

/** The optimal string alignment distance: how many insertions, deletions, changes and swaps turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const change = rows[i - 1][j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(change, rows[i - 1][j] + 1, row[j - 1] + 1, isSwap ? rows[i - 2][j - 2] + 1 : change);
    }
    rows[i] = row;
  }
  return rows[a.length][b.length];
}

/**
 * The known word that `word` is most likely a misspelling of. Case is ignored. It may be one edit away, and one more
 * for every `lettersPerEdit` letters. Words of one or two letters, such as `x` and `y`, are all that close, so they
 * get no edit.
 */
export function nearest(word: unknown, known: readonly unknown[], lettersPerEdit = 6): string | undefined {
  if (typeof word !== 'string') return undefined;
  let best: string | undefined;
  let least = Infinity;
  for (const candidate of known) {
    if (typeof candidate !== 'string') continue;
    const letters = Math.max(word.length, candidate.length);
    const limit = letters < 3 ? 0 : 1 + Math.floor(candidate.length / lettersPerEdit);
    if (Math.abs(word.length - candidate.length) > limit) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance <= limit && distance < least) [best, least] = [candidate, distance];
  }
  return best;
}

/** The last sentence of an error about `word`: the nearest known word, or all of them when none is near. */
export function suggest(word: unknown, known: readonly unknown[]): string {
  const meant = nearest(word, known);
  return meant === undefined ? `Use one of ${known.join(', ')}.` : `Did you mean ${quote(meant)}?`;
}
