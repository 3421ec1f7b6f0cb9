import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { startDisplay } from '../window/display.js';

const run = promisify(execFile);
const MAIN = fileURLToPath(new URL('../../examples/three-in-node/main.js', import.meta.url));
const SCREEN = new URL('../window/screen.js', import.meta.url).href;
const LIMITS = { timeout: 50_000, killSignal: 'SIGKILL' };

const PLACES = { sky: [600, 40], floor: [560, 360], shadow: [310, 315] };

function expectScene({ sky, floor, shadow }) {
  expect(sky[2]).toBeGreaterThan(sky[0] + 30);
  expect(floor[1]).toBeGreaterThan(sky[1] + 80);
  expect(shadow[1]).toBeLessThan(floor[1] - 25);
  expect(shadow[1]).toBeGreaterThan(sky[1] + 30);
}

test('the example draws its scene to a PNG, and exits', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-three-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const output = await run(process.execPath, [MAIN], { cwd: folder, ...LIMITS });
  expect(output).toEqual({ stdout: 'Wrote three.png\n', stderr: '' });
  const { data, info } = await sharp(join(folder, 'three.png')).raw().toBuffer({ resolveWithObject: true });
  const at = ([x, y]) => data.subarray((y * info.width + x) * 4).subarray(0, 3);
  expectScene({ sky: at(PLACES.sky), floor: at(PLACES.floor), shadow: at(PLACES.shadow) });
  expect(at([345, 160])[0], 'gold').toBeGreaterThan(at([345, 160])[2] + 80);
});

test('the example shows its scene in a window, until Escape', async () => {
  const display = await startDisplay();
  onTestFinished(() => display.stop());
  const options = { env: { ...process.env, DISPLAY: display.name, WAYLAND_DISPLAY: undefined }, ...LIMITS };
  const example = run(process.execPath, [MAIN, '--window'], options);
  onTestFinished(() => example.child.kill());
  const watch = `
    const { pixelAt } = await import(${JSON.stringify(SCREEN)});
    const { setTimeout } = await import('node:timers/promises');
    while (pixelAt(560, 360)[1] === 0) await setTimeout(50);
    const places = Object.entries(${JSON.stringify(PLACES)});
    console.log(JSON.stringify(Object.fromEntries(places.map(([name, place]) => [name, pixelAt(...place)]))));`;
  expectScene(
    JSON.parse((await run(process.execPath, ['--input-type=module', '-e', watch], options)).stdout),
  );
  await run('xdotool', ['mousemove', '100', '100', 'key', 'Escape'], options);
  expect(await example).toEqual({ stdout: '', stderr: '' });
});
