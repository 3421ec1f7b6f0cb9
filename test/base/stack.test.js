// Real stacks are tested on the packed package. These are the forms that other systems and bundlers give.
import { expect, test } from 'vitest';
import { callerFile, callerFrames } from '../../dist/base/stack.js';
import { INNER_LAYERS } from '../../scripts/layers.js';

const inV8 = (files) => ({ stack: ['Error', ...files.map((file) => `    at f (${file}:1:2)`)].join('\n') });
const inFirefox = (files) => ({ stack: files.map((file, depth) => `f${depth}/<@${file}:1:2\n`).join('') });

const layers = Object.keys(INNER_LAYERS);
const coreFolders = layers.slice(0, layers.indexOf('core.ts'));

test.each([
  ['every folder of the core', coreFolders.map((folder) => `/rp/src/${folder}a.ts`), '/rp/src/three/a.ts'],
  [
    'built files',
    ['file:///rp/dist/chunks/core.js', '/rp/dist/chunks/device.mjs'],
    '/rp/dist/chunks/graph.js',
  ],
  [
    'Windows',
    ['C:\\a (1)\\rp\\src\\base\\a.ts', 'C:\\a (1)\\rp\\src\\rhi\\a.ts'],
    'C:\\a (1)\\src\\rhi\\a.ts',
  ],
  [
    'a page',
    ['http://a:80/dist/chunks/core.js?v=1', 'http://a:80/dist/chunks/device.mjs'],
    'http://a:80/a.js',
  ],
  ['a bundle of dependencies', ['http://a/deps/core-1.js', 'http://a/deps/core-1.js'], 'http://a/src/a.ts'],
])("the core's caller is found in %s", (_, core, caller) => {
  for (const error of [inV8, inFirefox].map((form) => form([...core, caller, core[0]]))) {
    expect(callerFile(error)).toBe(caller);
    expect(callerFrames(error)).toEqual([expect.stringContaining(caller), expect.stringContaining(core[0])]);
  }
});

test("a bundle's files are not named as a module to import, and the caller's frames are kept", () => {
  const [shared, main] = ['http://a/assets/shared-1.js', 'http://a/assets/main-2.js'];
  expect(callerFile(inV8([main, main]))).toBeUndefined();
  expect(callerFrames(inV8([main, main]))).toHaveLength(2);
  expect(callerFile(inV8([shared, main]))).toBeUndefined();
  expect(callerFrames(inV8([shared, main]))).toEqual([expect.stringContaining(main)]);
});

test('an error with no stack has no caller', () => {
  expect([callerFile({}), callerFrames({})]).toEqual([undefined, []]);
});
