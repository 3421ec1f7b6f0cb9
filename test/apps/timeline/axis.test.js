import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Axis } from '../../../dist/apps/timeline/axis.js';

const interval = (begin, end) => ({ begin, end });

test('a long gap is folded, and the work on both sides keeps one scale', () => {
  const axis = new Axis(interval(0, 103), [interval(0, 1), interval(101, 103)], 320, 20);
  expect(axis.folds).toEqual([interval(1, 101)]);
  expect([0, 1, 101, 103].map((time) => Math.round(axis.x(time)))).toEqual([0, 100, 120, 320]);
});

test('time never runs backwards or off the chart, whatever the work', () => {
  const work = fc.array(
    fc.tuple(fc.nat(1000), fc.nat(60)).map(([begin, length]) => interval(begin, begin + length)),
  );
  const isOrdered = (intervals) => {
    const axis = new Axis(interval(100, 900), intervals, 300, 26);
    const places = Array.from({ length: 101 }, (_, step) => axis.x(step * 10));
    return places.every((x, step) => x >= (places[step - 1] ?? 0) - 1e-9 && x <= 300 + 1e-9);
  };
  fc.assert(fc.property(work, isOrdered), { seed: 1 });
});
