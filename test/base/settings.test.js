import { defineSettings, parseSetting, setting, settingsTable, start } from 'renderpipe';
import { expect, onTestFinished, test } from 'vitest';
import { runApp } from '../support/app.js';

const coded = (code, message) => expect.objectContaining({ code, message: expect.stringMatching(message) });

test("a program's own settings reach every thread, whatever order each declares them in", async () => {
  const { stdout, stderr } = await runApp({
    'fog.mjs': `import { defineSettings } from 'renderpipe';
      defineSettings(({ choice }) => ({ 'game.fog': choice('thin', ['none', 'thin', 'thick'], 'live', 'Fog.') }));`,
    'lod.mjs': `import { defineSettings } from 'renderpipe';
      defineSettings(({ integer }) => ({ 'game.lod': integer(1, [0, 9], 'live', 'Detail.') }));`,
    'read.mjs': `import { defineCommand, setting, t } from 'renderpipe';
      export const read = defineCommand({
        name: 'Read', returns: t.string, run: () => [setting('game.fog'), setting('game.lod')].join() });`,
    'worker.mjs': `import { serve } from 'renderpipe'; import './lod.mjs'; import './fog.mjs'; import './read.mjs'; serve();`,
    'main.mjs': `import { enqueue, start } from 'renderpipe';
      import './fog.mjs'; import './lod.mjs'; import { read } from './read.mjs';
      const worker = new URL('./worker.mjs', import.meta.url);
      const runtime = await start({ worker, settings: { workers: 0, 'game.lod': 7 } });
      console.log(await enqueue(read));
      runtime.set('game.fog', 'thick');
      console.log(await enqueue(read));
      await runtime.close();`,
  });
  expect(stdout, stderr).toBe('thin,7\nthick,7\n');
});

test('the settings of the scene and of Vulkan are known and checked without importing either', async () => {
  expect(Object.keys(settingsTable)).toEqual(expect.arrayContaining(['scene.skin', 'vulkan.vsync']));
  expect(parseSetting('scene.shadowSize', '512')).toBe(512);
  await expect(start({ settings: { 'scene.skin': 'gup' } })).rejects.toEqual(
    coded('RP_BAD_SETTING', /"gpu"/),
  );
  const runtime = await start({ settings: { threads: 'none', 'scene.skin': 'gpu', 'vulkan.vsync': false } });
  onTestFinished(() => runtime.close());
  expect([setting('scene.skin'), setting('vulkan.vsync')]).toEqual(['gpu', false]);
});

test('a setting that is declared after start has its default, and cannot be set until the next', async () => {
  const first = await start({ settings: { threads: 'none' } });
  onTestFinished(() => first.close());
  defineSettings(({ flag }) => ({ 'late.flag': flag(true, 'live', 'Late.') }));
  expect(setting('late.flag')).toBe(true);
  expect(() => first.set('late.flag', false)).toThrow(coded('RP_BAD_SETTING', /fixed at start/));
  await first.close();
  const second = await start({ settings: { threads: 'none' } });
  onTestFinished(() => second.close());
  second.set('late.flag', false);
  expect(setting('late.flag')).toBe(false);
});

test.each([
  [({ flag }) => ({ checks: flag(true, 'live', '') }), /"checks" is taken/],
  [({ flag }) => ({ toString: flag(true, 'live', '') }), /"toString" is taken/],
  [({ integer }) => ({ 'bad.default': integer(10, [0, 9], 'live', '') }), /needs a default that is a whole/],
  [({ integer }) => ({ 'bad.range': integer(0, [0, 2 ** 31], 'live', '') }), /32 bits/],
  [({ flag }) => ({ 'bad.change': flag(true, 'Draw the fog.') }), /'live' or 'at start'/],
  [() => ({ 'bad.kind': { default: 1 } }), /must come from flag/],
])('a bad declaration is refused: %#', (declare, message) => {
  expect(() => defineSettings(declare)).toThrow(coded('RP_BAD_DEFINITION', message));
});
