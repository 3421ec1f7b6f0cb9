import { expect, test } from 'vitest';
import { compileWgsl } from '../../dist/backends/vulkan/wgsl.js';
import { linkModule, membersIn, wordsIn } from '../../dist/scene/shaders/link.js';

const sources = (text) => [{ origin: 'material', text }];

test.each([
  ['a /* b /* c */ in.d */ e', ['a', 'e']],
  ['a // /* in.b\nc /* // */ d', ['a', 'c', 'd']],
  ['a/*/ in.b */c', ['a', 'c']],
])('what is in a comment is no code: %j', (text, words) => {
  expect([...wordsIn(sources(text))]).toEqual(words);
  expect([...membersIn(sources(text), 'in')]).toEqual([]);
});

test("a name of ours gives way to a user's that follows a brace in a nested comment", () => {
  const wgsl = linkModule({
    main: '@compute @workgroup_size(1) fn main() { _ = PI; }',
    library: ['const PI = 3.14;'],
    declarations: sources('/* /* */ { */ const PI = 3.0;'),
    bodies: [],
  });
  expect(wgsl).toContain('const PI_scene = 3.14;');
  expect(compileWgsl(wgsl, 'linked').length).toBeGreaterThan(0);
});
