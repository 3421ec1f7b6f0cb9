import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { folderWith } from '../gltf/fixtures.js';

function node(...args) {
  const cwd = fileURLToPath(new URL('.', import.meta.url));
  return execFileSync(process.execPath, args, { cwd, encoding: 'utf8', timeout: 50_000, stdio: 'pipe' });
}

test('on Windows no sleep rounds down to a spin', () => {
  const given = JSON.parse(
    node('windows-sleeps.js', JSON.stringify(['0.1', '0.5', '1', '3.7', '0', 'Infinity'])),
  );
  for (const timeouts of [given.wait, given.waitAsync]) {
    // What the system is asked for, once V8 has spent 10 µs getting there.
    const asked = timeouts.map((timeoutMs) => Math.floor(Math.max(timeoutMs - 0.01, 0)));
    expect(asked).toEqual([1, 1, 1, 4, 0, Infinity]);
  }
});

test('on Windows the clock ticks every millisecond for as long as the GPU is polled', () => {
  expect(JSON.parse(node('fine-timers.js'))).toEqual(['timeBeginPeriod(1)', 'running', 'timeEndPeriod(1)']);
});

test.each(['deno', 'bun'])(
  'under %s a TypeScript entry loads without tsx, though that is installed',
  (runtime) => {
    const folder = folderWith({
      'worker.ts': "console.log('loaded'); process.exit(0);",
      'node_modules/tsx/esm/api.js': "throw new Error('tsx was loaded');",
    });
    expect(node('own-typescript.js', runtime, pathToFileURL(join(folder, 'worker.ts')).href)).toBe(
      'loaded\n',
    );
  },
);
