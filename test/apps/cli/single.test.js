import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../gltf/fixtures.js';
import {
  childrenOf,
  cli,
  glittering,
  isRunning,
  QUICK,
  readPicture,
  square,
  startCli,
  succeed,
} from './command.js';

test('--timeout holds while the thread is stuck, and leaves no file', async () => {
  // It stops the child for good, once that has begun the animation.
  const stuck = `
    import { existsSync, watch } from 'node:fs';
    if (process.channel) watch('.', (_, name) => {
      if (existsSync(name)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0);
    });`;
  const folder = folderWith({ 'a.glb': square().glb(), 'a.gif': 'old', 'stuck.mjs': stuck });
  const line = `render a.glb ${QUICK} --frames 10000000 -o a.gif --timeout 1500ms`;
  expect(await cli(folder, line, { NODE_OPTIONS: '--import=./stuck.mjs' })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^RP_TIMEOUT: "a.glb" took over 1.5 s.*--timeout.*\n$/),
  });
  expect(readdirSync(folder).sort()).toEqual(['a.gif', 'a.glb', 'stuck.mjs']);
  expect(readFileSync(join(folder, 'a.gif'), 'utf8')).toBe('old');
});

test('a run within its --timeout ends when it is done, and braces that are no field stay in its name', async () => {
  const folder = folderWith({ 'a.glb': square().glb() });
  await succeed(folder, `render a.glb ${QUICK} --timeout 1h -o a{b}.png`);
  expect(readPicture(folder, 'a{b}.png').width).toBe(4);
});

test.each(['', ' --timeout 1h'])('Ctrl-C in a video%s leaves no file and no process', async (more) => {
  const folder = folderWith({ 'a.glb': glittering().glb() });
  const { child, done } = startCli(folder, `render a.glb ${QUICK} --frames 10000000 -o a.mp4${more}`);
  await once(child.stderr, 'data');
  const children = childrenOf(child.pid);
  child.kill('SIGINT');
  expect((await done).signal).toBe('SIGINT');
  expect([readdirSync(folder), children.map(isRunning)]).toEqual([['a.glb'], [false]]);
});

test('the time before the models are read counts as starting, and not as loading', async () => {
  const HOUR = 3_600_000;
  const late = `const now = performance.now.bind(performance); performance.now = () => now() + ${HOUR};`;
  const folder = folderWith({ 'late.cjs': late, 'a.glb': square().glb() });
  const line = `render a.glb ${QUICK} --backend null --json`;
  const { ms } = JSON.parse((await cli(folder, line, { NODE_OPTIONS: '--require ./late.cjs' })).stdout);
  expect([ms.load >= HOUR, ms.start >= HOUR]).toEqual([false, true]);
});
