import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../gltf/fixtures.js';
import { startDisplay } from '../../window/display.js';
import { cli, square, startCli } from './command.js';

/** Big-endian words at the start of the file in which Xvfb keeps its screen. */
const XWD = { headerBytes: 0, colorCount: 76, bytesOfColor: 12 };

/** The window and the screen belong to other processes, so all that we can do is look until they change. */
const eventually = (look) => expect.poll(look, { timeout: 40_000, interval: 100 });

function countRedPixels(folder) {
  const screen = readFileSync(join(folder, 'Xvfb_screen0'));
  const start = screen.readUInt32BE(XWD.headerBytes) + XWD.bytesOfColor * screen.readUInt32BE(XWD.colorCount);
  let count = 0;
  for (let at = start; at < screen.length; at += 4) {
    if (screen.readUIntLE(at, 3) === 0xff0000) count++;
  }
  return count;
}

test('the window shows the model, follows the pointer, its size and the keys, and closes with no leak', async () => {
  const folder = folderWith({ 'a.glb': square().glb() });
  const display = await startDisplay('-fbdir', folder);
  onTestFinished(() => display.stop());
  const env = { DISPLAY: display.name, WAYLAND_DISPLAY: '' };
  const xdotool = (line) =>
    spawnSync('xdotool', line.split(' '), {
      env: { ...process.env, ...env },
      encoding: 'utf8',
    }).stdout.trim();
  const title = () => xdotool('search --name a.glb getwindowname');
  const red = () => countRedPixels(folder);

  const flags =
    '--view base-color --samples 1 --animation none --size 128x128 --eye 0,0,4 --target 0,0,0 --fov 90';
  const { done } = startCli(folder, `view a.glb ${flags} --trace t.json`, env);
  await eventually(red).toBe(32 * 32);
  await eventually(title).toMatch(
    /^a\.glb \| [\d.]+ ms \(Game [\d.]+, Render [\d.]+, RHI [\d.]+\) \| pipe mode 2$/,
  );

  const window = xdotool('search --name a.glb');
  xdotool(`mousemove --window ${window} 20 20 key 1 key space`);
  await eventually(title).toMatch(/pipe mode 1 \| paused$/);
  xdotool('click 4');
  await eventually(red).toBe(36 * 36);
  // Three quarters of the height is 135 degrees: round to the square's back, which is not drawn.
  xdotool('mousedown 1 mousemove_relative 96 0 mouseup 1');
  await eventually(red).toBe(0);
  xdotool('key r');
  await eventually(red).toBe(32 * 32);
  xdotool(`windowsize ${window} 300 256`);
  await eventually(red).toBe(64 * 64);

  xdotool('key q');
  expect(await done).toMatchObject({ status: 0, stderr: expect.not.stringContaining('leak') });
  const { traceEvents } = JSON.parse(readFileSync(join(folder, 't.json'), 'utf8'));
  expect(traceEvents.some(({ name }) => name === 'Present')).toBe(true);
});

test('with no display, view gives one message', async () => {
  const outcome = await cli(folderWith(), 'view', { DISPLAY: '', WAYLAND_DISPLAY: '' });
  expect(outcome).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^RP_NO_WINDOW: .*display.*\n$/),
  });
});
