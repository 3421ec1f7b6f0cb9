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
  ["new URL('./worker.mjs', import.meta.url)", '', /RP_THREAD_FAILED.*must call start\(\) or serve\(\)/],
  ["new URL('./worker.mjs', import.meta.url)", 'throw new Error("broken");', /RP_THREAD_FAILED.*broken/],
  ["new URL('./missing.ts', import.meta.url)", '', /RP_THREAD_FAILED.*missing\.ts/],
  ["'./worker.mjs'", '', /RP_BAD_ARGUMENT.*needs the entry/],
])('the entry %s with the code %j is refused, with the cause', async (named, entry, message) => {
  const { status, stderr } = await runApp(appWith(named, 'worker.mjs', entry));
  expect(status).toBe(1);
  expect(stderr).toMatch(message);
});

const oneFile = (code) => ({ 'main.mjs': `import ${NAMES} from 'renderpipe'; ${code}` });
const ON_A_THREAD = "(await import('node:worker_threads')).threadId > 0";

test("every thread of a one-file program sees the program's arguments", async () => {
  const { stdout, stderr } = await runApp(
    oneFile(`
      const name = process.argv[1].slice(-8);
      const read = defineCommand({ name: 'Read', returns: t.string, run: () => name });
      const runtime = await start({ worker: import.meta.url, settings: { workers: 0 } });
      console.log(await enqueue(read));
      await runtime.close();`),
  );
  expect(stdout, stderr).toBe('main.mjs\n');
});

test.each([
  [
    'a second start with another back end',
    `import { nullBackend } from 'renderpipe/null';
     await (await start({ worker: import.meta.url, settings: { workers: 0 } })).close();
     await start({ worker: import.meta.url, backend: nullBackend(), settings: { workers: 0 } });`,
    /back end is "null", but the worker entry .* gave none/,
  ],
  [
    'threads that never reach start, and have a timer',
    `if (${ON_A_THREAD}) setInterval(() => {}, 1000);
     else await start({ worker: import.meta.url, onStall() {}, settings: { workers: 0, stallMs: 20 } });`,
    /must call start\(\) or serve\(\), on every thread/,
  ],
  [
    'an error on the threads after start was called',
    `const isThread = ${ON_A_THREAD};
     const starting = start({ worker: import.meta.url, settings: { workers: 0 } });
     if (isThread) throw new Error('late');
     await starting;`,
    /RP_THREAD_FAILED.*late/,
  ],
])('a one-file program fails with the cause: %s', async (_, code, message) => {
  const { status, stderr } = await runApp(oneFile(code));
  expect(status).toBe(1);
  expect(stderr).toMatch(message);
});

test.each(['undefined', 'nullBackend()'])(
  'CommonJS under tsx is told to use .mts, with the back end %s',
  async (backend) => {
    const source = `import { start } from 'renderpipe'; import { nullBackend } from 'renderpipe/null';
    start({ worker: __filename, backend: ${backend}, settings: { workers: 0 } });`;
    const files = {
      'main.ts': source,
      'run.cjs': "require('tsx/cjs'); require('./main.ts');",
      'package.json': '{}',
    };
    const { status, stderr } = await runApp(files, 'run.cjs');
    expect(status).toBe(1);
    expect(stderr).toMatch(/RP_THREAD_FAILED.*Name your files \.mts/);
  },
);
