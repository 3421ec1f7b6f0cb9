// Arguments may have more keys than their type declares: a game's own object or another body's arguments can be passed
// as they are. An extra key does harm only where it is a misspelling of an optional field, which is then dropped.
// So only a value that lacks an optional field has its keys looked at.
import { quote } from '../base/errors.js';
import { Misspellings } from '../base/keys.js';
import { TableRow } from './row.js';
import { BadValue, inside } from './type.js';

/** For each field name, the names of all the fields of each struct, command, task and table that has it. */
const declared = new Map<string, (readonly string[])[]>();

export function declareFields(names: readonly string[]): void {
  for (const name of names) {
    const shapes = declared.get(name) ?? [];
    if (!shapes.some((shape) => String(shape) === String(names))) declared.set(name, [...shapes, names]);
  }
}

/** Whether `value` has all the fields of some declaration that `key` belongs to, as forwarded arguments do. */
function isForwarded(key: string, value: object): boolean {
  for (const names of declared.get(key) ?? []) {
    let found = 0;
    while (found < names.length && names[found] in value) found++;
    if (found === names.length) return true;
  }
  return false;
}

/** Makes a function that throws when a value has a misspelling of one of the `optional` fields among `names`. */
export function spellingCheck(
  names: readonly string[],
  optional: readonly string[],
): (value: object) => void {
  const misspellings = new Misspellings(optional);
  return (value) => {
    if (value instanceof TableRow) return;
    // Keys mostly come in the declared order, and then each takes one comparison.
    let next = 0;
    for (const key in value) {
      while (next < names.length && names[next] !== key) next++;
      if (next < names.length) continue;
      next = 0;
      if (names.includes(key)) continue;
      const meant = misspellings.meantBy(key, value);
      if (meant === undefined || isForwarded(key, value)) continue;
      const advice = `Did you mean ${quote(meant)}? If not, pass ${quote(meant)} as undefined.`;
      throw inside(key, new BadValue('is not declared', advice));
    }
  };
}
