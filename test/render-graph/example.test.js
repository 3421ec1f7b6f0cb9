import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { PNG } from 'pngjs';
import { expect, onTestFinished, test } from 'vitest';

test('the indirect draw example draws exactly the cells that its compute pass picks, and leaks nothing', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'renderpipe-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const [main, output] = [
    fileURLToPath(new URL('../../examples/indirect-draw/main.js', import.meta.url)),
    join(folder, 'ring.png'),
  ];
  const { stderr } = await promisify(execFile)(process.execPath, [main, output], { timeout: 50_000 });
  expect(stderr).not.toContain('leak');

  const { data, width } = PNG.sync.read(await readFile(output));
  const cells = Array.from({ length: 32 * 32 }, (_, cell) => [cell % 32, Math.floor(cell / 32)]);
  const drawn = cells.map(([x, y]) => data[((y * 8 + 4) * width + x * 8 + 4) * 4 + 2] === 255);
  expect(drawn).toEqual(cells.map(([x, y]) => Math.abs(Math.hypot(x - 15.5, y - 15.5) / 16 - 0.7) < 0.2));
});
