import { runInNewContext } from 'node:vm';
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { createRenderer } from 'renderpipe/three';
import vitePlugin from 'renderpipe/vite';
import { vulkan } from 'renderpipe/vulkan';
import { webgpu } from 'renderpipe/webgpu';
import { expect, test } from 'vitest';
import { expectEveryKeyChecked, expectRefusal, misspelt, useOneThread } from '../support/misspell.js';

const { t } = rp;
const run = () => {};
const task = rp.defineTask({ name: 'Empty', run });
const loop = rp.defineLoop({ name: 'Loop', run });
const pipe = rp.definePipe('Pipe');

let runtime;
useOneThread((started) => {
  runtime = started;
});

// The right spelling comes last under the same name, which would be taken if a refusal had declared anything.
test.each([
  [
    'defineCommand',
    rp.defineCommand,
    { name: 'A', args: {}, needs: 'rhi', category: 'unknown', returns: Object.create(t.u32), run },
  ],
  ['defineTask', rp.defineTask, { name: 'B', args: {}, run }],
  ['defineLoop', rp.defineLoop, { name: 'C', args: {}, run }],
  ['defineDrawLoop', rp.defineDrawLoop, { name: 'D', args: {}, run }],
  ['definePassTask', rp.definePassTask, { name: 'E', kind: 'copy', args: {}, run }],
  [
    'defineResource',
    rp.defineResource,
    {
      name: 'F',
      pipe,
      needs: 'rhi',
      capacity: 4,
      fields: {},
      init: { args: {}, run },
      update: { args: {}, run },
      release: run,
    },
  ],
])('%s refuses each misspelt key, and declares nothing', (_, define, spec) => {
  expectEveryKeyChecked('RP_BAD_DEFINITION', spec, define);
});

test('pipes and tables refuse each misspelt option', () => {
  expectEveryKeyChecked('RP_BAD_DEFINITION', { enabled: false }, (options) => rp.definePipe('G', options));
  expectEveryKeyChecked('RP_BAD_DEFINITION', { owner: pipe, capacity: 4 }, (options) =>
    rp.defineTable('H', {}, options),
  );
});

const launching = { after: [], priority: 'low', nested: false };

test.each([
  ['launch', launching, (options) => rp.launch(task, {}, options)],
  ['parallelFor', { grain: 2 }, (options) => rp.parallelFor(loop, 1, {}, options)],
  ['parallelRecord', { grain: 2 }, (options) => rp.parallelRecord(loop, 1, {}, options)],
  ['launchFor', { grain: 2, ...launching }, (options) => rp.launchFor(loop, 1, {}, options)],
  ['launchRecord', { grain: 2, ...launching }, (options) => rp.launchRecord(loop, 1, {}, options)],
  ['fence', { depth: 'gpu' }, rp.fence],
  ['createCommandList', { closeOnSubmit: true, label: 'list' }, rp.createCommandList],
  [
    'record',
    { onExit: 'submit' },
    (options) => rp.createCommandList({ closeOnSubmit: true }).record(run, options),
  ],
  ['nullBackend', { log: true }, nullBackend],
  ['the Vite plugin', { isolation: false }, vitePlugin],
])('%s refuses each misspelt option', (_, options, use) => {
  expectEveryKeyChecked('RP_BAD_ARGUMENT', options, use);
});

test.each([
  ['a depth in place of the options', () => rp.fence('gpu'), ['"gpu"', 'depth']],
  ['events in place of the options', () => rp.launch(task, {}, [rp.createEvent()]), ['an array', 'after']],
  ['one event in place of a list', () => rp.launch(task, {}, { after: rp.createEvent() }), ['"after"']],
  ['a key that is near no other', () => rp.fence({ timeout: 1 }), ['"timeout"', 'Use one of depth.']],
  ['a key of Object.prototype', () => rp.fence({ constructor: 1 }), ['"constructor"']],
  ['an inherited key', () => rp.fence(Object.create({ until: 'gpu' })), ['"until"']],
  ['a key from another realm', () => rp.fence(runInNewContext('({ until: "gpu" })')), ['"until"']],
  ['a key with a line break', () => rp.fence({ 'a\nb': 1 }), ['"a\\nb"']],
  ['a misspelt depth', () => rp.fence({ depth: 'GPU' }), misspelt('GPU', 'gpu')],
  ['a misspelt priority', () => rp.launch(task, {}, { priority: 'hihg' }), misspelt('hihg', 'high')],
  [
    'a string for a flag',
    () => rp.createCommandList({ closeOnSubmit: 'false' }),
    ['closeOnSubmit', '"false"'],
  ],
  ["a string for a pipe's switch", () => Object.assign(pipe, { enabled: 'no' }), ['enabled', '"no"']],
  [
    'a priority for a loop that waits',
    () => rp.parallelFor(loop, 1, {}, { priority: 'low' }),
    ['"priority"'],
  ],
  [
    'a misspelt isolation',
    () => vitePlugin({ isolation: 'require-cors' }),
    misspelt('require-cors', 'require-corp'),
  ],
  ['a misspelt option of serve', () => rp.serve({ backnd: nullBackend() }), misspelt('backnd', 'backend')],
  ['an option for Vulkan', () => vulkan({ device: 1 }), ['"device"', 'rhi.device']],
  ['an option for WebGPU', () => webgpu({ powerPreference: 'low-power' }), ['"powerPreference"']],
])('%s is refused', (_, action, parts) => {
  expectRefusal(action, 'RP_BAD_ARGUMENT', ...parts);
});

test('a class instance may have fields of its own, but no misspelt key and no bad value', () => {
  class Wait {
    began = 3;
    #depth;
    constructor(depth, more) {
      this.#depth = depth;
      Object.assign(this, more);
    }
    get depth() {
      return this.#depth;
    }
  }
  expect(rp.fence(new Wait('gpu', { _depth: 'its own' })).done).toBe(true);
  expectRefusal(() => rp.fence(new Wait('gup')), 'RP_BAD_ARGUMENT', ...misspelt('gup', 'gpu'));
  const Misspelt = class {
    dept = 'gpu';
  };
  expectRefusal(() => rp.fence(new Misspelt()), 'RP_BAD_ARGUMENT', ...misspelt('dept', 'depth'));
});

test('a key whose value is undefined counts as absent', () => {
  expect(rp.fence({ depth: undefined, timeout: undefined }).done).toBe(true);
});

test('a misspelt setting or value gets the nearest', () => {
  for (const [name, meant] of [
    ['framelag', 'frameLag'],
    ['scene.shadowSzie', 'scene.shadowSize'],
    ['shadowSize', 'scene.shadowSize'],
  ])
    expectRefusal(() => runtime.set(name, 1), 'RP_BAD_SETTING', ...misspelt(name, meant));
  expectRefusal(() => runtime.set('scene.skin', 'GPU'), 'RP_BAD_SETTING', ...misspelt('GPU', 'gpu'));
  expectRefusal(() => runtime.set('quality', 1), 'RP_BAD_SETTING', '"quality"', 'The settings are');
});

test('createRenderer refuses a misspelling of its own options, which would go to three.js', async () => {
  await expect(createRenderer({ worker: run, antialias: true, onErorr: run })).rejects.toThrow(
    '"onErorr" is not a known key. Did you mean "onError"?',
  );
  // The others pass: this gets as far as finding that the canvas is none.
  await expect(createRenderer({ worker: run, canvas: {}, antialias: true, quality: 2 })).rejects.toThrow(
    'needs a canvas element',
  );
});
