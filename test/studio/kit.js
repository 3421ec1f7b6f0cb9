import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { createStudio } from 'renderpipe/studio';
import { afterAll, beforeAll, beforeEach, vi } from 'vitest';
import { square } from '../apps/cli/command.js';
import { png } from '../gltf/fixtures.js';

/** Quick to draw, and a model's colour comes out as it is. */
export const FLAT = { size: 8, view: 'base-color', samples: 1, background: 'transparent' };

/** A square with a texture of one colour, whose red is `red`. `generator` is what watch-loads.js sees. */
export function tile(red, generator = `tile ${red}`) {
  return square()
    .attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 1, 1, 0, 1])
    .baseColorTexture(png(1, 1, [red, 40, 200, 255]))
    .edit(({ asset }) => Object.assign(asset, { generator }));
}

export function middleOf({ data }) {
  const { width, height, data: pixels } = PNG.sync.read(data);
  const at = 4 * ((height >> 1) * width + (width >> 1));
  return [...pixels.subarray(at, at + 4)];
}

export const redOf = (rendered) => middleOf(rendered)[0];

/** What each call came to: its picture's red, or its error's code or name. */
export const outcomesOf = (calls) =>
  Promise.all(
    calls.map((call) => call.then(redOf, ({ code, name }) => (typeof code === 'string' ? code : name))),
  );

/** One studio for a file's tests, with `preload` in its processes. `loads()` lists this test's, as [pid, generator]. */
export function useWatchedStudio(preload, options) {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-'));
  const log = join(folder, 'loads');
  const watched = {
    loads: () =>
      [...readFileSync(log, 'utf8').matchAll(/^(\d+) (.*)$/gm)].map(([, pid, name]) => [Number(pid), name]),
  };
  beforeAll(async () => {
    vi.stubEnv('STUDIO_LOG', log);
    vi.stubEnv('NODE_OPTIONS', `--import=${new URL(preload, import.meta.url)}`);
    watched.studio = await createStudio(options);
  });
  beforeEach(() => writeFileSync(log, ''));
  afterAll(async () => {
    await watched.studio.close();
    rmSync(folder, { recursive: true });
  });
  return watched;
}
