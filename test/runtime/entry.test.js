// How the other threads find the code that they run, in Node.
import { expect, test } from 'vitest';
import { runApp } from '../support/app.js';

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
    expect(await runApp({ [name]: source }, name)).toMatchObject({ status: 0, stdout: 'true\n', stderr: '' });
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
  expect(await runApp(appWith(named, actual))).toMatchObject({ status: 0, stdout: 'true\n' });
});

test.each([
  ["new URL('./worker.mjs', import.meta.url)", '', /RP_THREAD_FAILED.*must call serve\(\)/],
  ["new URL('./worker.mjs', import.meta.url)", 'throw new Error("broken");', /RP_THREAD_FAILED.*broken/],
  ["new URL('./missing.ts', import.meta.url)", '', /RP_THREAD_FAILED.*missing\.ts/],
  ["'./worker.mjs'", '', /RP_BAD_ARGUMENT.*needs the entry/],
])('the entry %s with the code %j is refused, with the cause', async (named, entry, message) => {
  const { status, stderr } = await runApp(appWith(named, 'worker.mjs', entry));
  expect(status).toBe(1);
  expect(stderr).toMatch(message);
});
