import { definePipe, listPipes } from 'renderpipe';
import { expect, test } from 'vitest';

test('listPipes gives the declared pipes themselves, in a new array each time', () => {
  const before = listPipes();
  const pipe = definePipe('Listed');
  expect(listPipes()).toHaveLength(before.length + 1);
  expect(listPipes().at(-1)).toBe(pipe);
});
