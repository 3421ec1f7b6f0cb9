// The sets and ranges that instances and rows are kept in, against plain arrays.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Bitset } from '../../dist/scene/game/bitset.js';
import { RowRanges } from '../../dist/scene/game/row-ranges.js';

const SLOTS = 160;
const slot = fc.oneof(fc.nat(SLOTS), fc.constantFrom(0, 31, 32, 33, 63, 64, 128));

function runsOf(members, from, limit) {
  const runs = [];
  for (let each = from; each < limit; each++) {
    if (!members.has(each)) continue;
    if (runs.at(-1)?.[1] === each) runs.at(-1)[1]++;
    else runs.push([each, each + 1]);
  }
  return runs;
}

test('a bitset has the members, gaps and runs of a plain set, as it grows and is cleared', () => {
  const kind = fc.constantFrom('add', 'addRun', 'delete', 'addAll', 'deleteAll', 'clear');
  const steps = fc.array(fc.tuple(kind, slot, fc.nat(70), slot, slot), { maxLength: 20 });
  const property = fc.property(steps, (all) => {
    const [set, members] = [new Bitset(), new Set()];
    for (const [kind, first, count, ...ends] of all) {
      const some = Array.from({ length: count }, (_, index) => first + index);
      const other = new Bitset();
      for (const each of [set, other]) each.grow(first + count);
      for (const each of some) other.add(each);
      if (kind === 'clear') members.clear();
      else for (const each of some) members[kind.replace(/All|Run/, '')](each);
      if (kind === 'add' || kind === 'delete') for (const each of some) set[kind](each);
      else if (kind !== 'addRun') set[kind](other);
      else if (count > 0) set.addRun(first, first + count);

      const [from, limit] = ends.sort((a, b) => a - b);
      const [expected, runs] = [runsOf(members, from, limit), []];
      set.forEachRun(from, limit, (...run) => runs.push(run));
      expect({
        runs,
        has: set.has(from),
        next: set.next(from, limit),
        gap: set.nextGap(from, limit),
      }).toEqual({
        runs: expected,
        has: members.has(from),
        next: expected[0]?.[0] ?? limit,
        gap: expected[0]?.[0] === from ? expected[0][1] : from,
      });
    }
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test('a range of rows is the lowest that fits, and is refused only when none does', () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 12 })), {
    maxLength: 60,
    size: 'max',
  });
  const property = fc.property(steps, (all) => {
    const [ranges, rows, taken] = [new RowRanges(), Array(40).fill('.'), []];
    for (const [givesBack, number] of all) {
      if (givesBack && taken.length > 0) {
        const [[first, count]] = taken.splice(number % taken.length, 1);
        ranges.giveBack(first, count);
        rows.fill('.', first, first + count);
      } else {
        const first = rows.join('').indexOf('.'.repeat(number));
        expect(ranges.take(number, rows.length) ?? -1).toBe(first);
        if (first < 0) continue;
        taken.push([first, number]);
        rows.fill('x', first, first + number);
      }
      expect(ranges.end).toBe(rows.lastIndexOf('x') + 1);
    }
  });
  fc.assert(property, { seed: 5 });
});
