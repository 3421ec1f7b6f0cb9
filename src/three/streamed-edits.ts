// Edits as numbers in a frame's stream. A colour or a uniform that changes in each frame would cost the page several
// times as much as objects in a message (benchmark: three-recoloured).
//
// An edit is its count of properties, and for each a key, a tag and what the tag says. A key is an index of an array, or
// below 0 a name from the table that `key` steps have built.
import type { Edit, Patch } from './protocol.js';

const Tag = { number: 0, false: 1, true: 2, null: 3, id: 4, items: 5, edit: 6 } as const;

/** Appends the edit to `numbers`. Returns false, leaving them unfinished, if it has something that is not a number. */
export function writeEdit(edit: Edit, numbers: number[], indexOfName: (name: string) => number): boolean {
  if (edit.make !== undefined || edit.length !== undefined || edit.drop !== undefined) return false;
  numbers.push(edit.set.length);
  for (const [key, patch] of edit.set) {
    if (typeof patch !== 'number' && typeof patch !== 'boolean' && typeof patch !== 'object') return false;
    numbers.push(typeof key === 'number' ? key : ~indexOfName(key));
    if (typeof patch === 'number') numbers.push(Tag.number, patch);
    else if (typeof patch === 'boolean') numbers.push(patch ? Tag.true : Tag.false);
    else if (patch === null) numbers.push(Tag.null);
    else if ('id' in patch) numbers.push(Tag.id, patch.id);
    else if ('numbers' in patch || patch.make !== undefined) return false;
    else if ('items' in patch) {
      numbers.push(Tag.items, patch.items.length);
      for (const item of patch.items) numbers.push(item);
    } else {
      numbers.push(Tag.edit);
      if (!writeEdit(patch, numbers, indexOfName)) return false;
    }
  }
  return true;
}

/** Reads an edit from `cursor.at`, and moves that past it. */
export function readEdit(stream: Float64Array, cursor: { at: number }, names: string[]): Edit {
  const next = (): number => stream[cursor.at++];
  const readPatch = (tag: number): Patch => {
    if (tag === Tag.number) return next();
    if (tag === Tag.id) return { id: next() };
    if (tag === Tag.edit) return readEdit(stream, cursor, names);
    if (tag !== Tag.items) return tag === Tag.null ? null : tag === Tag.true;
    const items: number[] = [];
    for (let count = next(); count > 0; count--) items.push(next());
    return { items };
  };
  const set: Edit['set'] = [];
  for (let count = next(); count > 0; count--) {
    const key = next();
    set.push([key < 0 ? names[~key] : key, readPatch(next())]);
  }
  return { set };
}
