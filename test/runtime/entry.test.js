// How the other threads find the code that they run, in Node.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { startProgram } from '../apps/cli/command.js';
import { folderWith } from '../gltf/fixtures.js';

const project = fileURLToPath(new URL('../..', import.meta.url));

function run(files, ...args) {
  const cwd = folderWith(files);
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(project, join(cwd, 'node_modules/renderpipe'));
  symlinkSync(join(project, 'node_modules/tsx'), join(cwd, 'node_modules/tsx'));
  return startProgram(process.execPath, args, { cwd }).done;
}

const NAMES = '{ defineCommand, enqueue, isRenderThread, serve, start, t, Worker }';
const COMMAND = "const where = defineCommand({ name: 'Where', returns: t.bool, run: isRenderThread });";
const useRuntime = (worker) => `
  const runtime = await start({ worker: ${worker} });
  console.log(await enqueue(where));
  await runtime.close();`;

test.each([
  ['main.mjs', `import ${NAMES} from 'renderpipe'; ${COMMAND} ${useRuntime('import.meta.url')}`],
  [
    'a #1.cjs',
    `const ${NAMES} = require('renderpipe'); ${COMMAND}
     setTimeout(async () => { ${useRuntime('__filename')} });`,
  ],
])(
  'a program in one file, %s, runs its game code once and its command on the render thread',
  async (name, source) => {
    expect(await run({ [name]: source }, name)).toMatchObject({ status: 0, stdout: 'true\n', stderr: '' });
  },
);

const appWith = (named, actual, entry = "import './commands.mjs'; serve();") => ({
  'commands.mjs': `import ${NAMES} from 'renderpipe'; export ${COMMAND}`,
  [actual]: `import { serve } from 'renderpipe'; ${entry}`,
  'main.mjs': `import ${NAMES} from 'renderpipe'; import { where } from './commands.mjs'; ${useRuntime(named)}`,
});

test.each([
  ["() => new Worker(new URL('./worker.mts', import.meta.url))", 'worker.mjs'],
  ["() => new Worker(new URL('./worker.mjs', import.meta.url))", 'worker.mts'],
  ["new URL('./worker.mts', import.meta.url)", 'worker.mjs'],
])('the entry %s is found as %s', async (named, actual) => {
  expect(await run(appWith(named, actual), 'main.mjs')).toMatchObject({ status: 0, stdout: 'true\n' });
});

test.each([
  ["new URL('./worker.mjs', import.meta.url)", '', /RP_THREAD_FAILED.*must call serve\(\)/],
  ["new URL('./worker.mjs', import.meta.url)", 'throw new Error("broken");', /RP_THREAD_FAILED.*broken/],
  ["new URL('./missing.ts', import.meta.url)", '', /RP_THREAD_FAILED.*missing\.ts/],
  ["'./worker.mjs'", '', /RP_BAD_ARGUMENT.*needs the entry/],
])('the entry %s with the code %j is refused, with the cause', async (named, entry, message) => {
  const { status, stderr } = await run(appWith(named, 'worker.mjs', entry), 'main.mjs');
  expect(status).toBe(1);
  expect(stderr).toMatch(message);
});
