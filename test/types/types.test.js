import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { enqueue, start, Worker } from 'renderpipe';
import { expect, test } from 'vitest';
import { double } from './commands.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));
const node = (...args) => spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8', timeout: 50_000 });
const ours = [
  'test/types/usage.ts',
  'test/types/components.ts',
  'test/types/extending.ts',
  'test/types/gpu.ts',
  'test/types/materials.ts',
];
const example = ['commands', 'worker', 'main'].map((name) => `examples/ropes/${name}.mjs`);

test('right use compiles with no casts, and wrong use does not', () => {
  const flags =
    '--ignoreConfig --noEmit --strict --checkJs --skipLibCheck --module nodenext --types node'.split(' ');
  expect(node('node_modules/typescript/bin/tsc', ...flags, ...ours, ...example)).toMatchObject({
    status: 0,
    stdout: '',
  });
});

test('a worker entry may be TypeScript', async () => {
  const worker = () => new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  const runtime = await start({ worker, settings: { workers: 0 } });
  expect(await enqueue(double, { value: 21 }).finally(() => runtime.close())).toBe(42);
});

test("the guide's example of a pipe is the one in examples/, and runs", () => {
  const read = (file) => readFileSync(`${root}/${file}`, 'utf8');
  for (const file of example) expect(read('docs/guides/pipes.md')).toContain(read(file));
  expect(node(example[2])).toMatchObject({
    status: 0,
    stdout: [5, 10, 15].map((m) => `drawing ${m} m of rope\n`).join(''),
    stderr: '',
  });
});
