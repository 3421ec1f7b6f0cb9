import { once } from 'node:events';
import { join } from 'node:path';
import { loadModel } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { folderWith } from '../../gltf/fixtures.js';
import { cli, inShell, QUICK, readPicture, square, startCli, startProgram, succeed } from './command.js';
import { frame, span, traceOf } from './inspect/traces.js';

const using = (name) => square().edit((json) => Object.assign(json, { extensionsUsed: [name] }));
const warning = () => folderWith({ 'a.glb': using('ACME_glitter').glb(), 't.json': traceOf([]) });
const RENDER = `render a.glb ${QUICK} --threads full -o a.png --trace new.json`;

test('a render whose readers have gone still writes its picture and trace', async () => {
  const folder = warning();
  const { child, done } = startCli(folder, RENDER);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await done).status).toBe(0);
  expect(readPicture(folder, 'a.png').width).toBe(4);
  await succeed(folder, 'inspect new.json');
});

test.each([
  ['2>/dev/full', 0, ''],
  ['1<a.glb 2<a.glb', 0, ''],
  ['>/dev/full', 1, /\nRP_FILE_UNWRITABLE: standard output cannot be written: no space left.*\n$/],
])('render %s writes its picture, and fails only for a lost report', async (redirection, status, message) => {
  const folder = warning();
  const outcome = await inShell(folder, `${RENDER} ${redirection}`);
  expect(outcome).toMatchObject({ status, stderr: expect.stringMatching(message) });
  expect(readPicture(folder, 'a.png').width).toBe(4);
});

test.each(['inspect t.json --html', '--help'])('%s says once that its output had no room', async (line) => {
  expect(await inShell(warning(), `${line} >/dev/full`)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^RP_FILE_UNWRITABLE: standard output .*\n$/),
  });
});

test("a thread's console loses nothing to a full pipe, and outlives a closed one", async () => {
  const program = `
    import { useDirectConsole } from '${new URL('../../../dist/platform/direct-console.js', import.meta.url)}';
    // Opening the stream makes the pipe non-blocking, as the main thread does.
    process.stdout;
    useDirectConsole();
    console.error('unread');
    console.log('é'.repeat(2 ** 21));
    console.error('unread');`;
  const { child, done } = startProgram(process.execPath, ['--input-type=module', '-e', program]);
  child.stderr.destroy();
  await once(child.stdout, 'data');
  const { status, stdout } = await done;
  expect([status, stdout === `${'é'.repeat(2 ** 21)}\n`]).toEqual([0, true]);
});

test("a program whose standard error is closed outlives the runtime's warnings", async () => {
  const program = `
    import { BufferUsage, device, start, Worker } from 'renderpipe';
    import { nullBackend } from 'renderpipe/null';
    const worker = () => new Worker(${JSON.stringify(new URL('../../support/worker.js', import.meta.url))});
    const runtime = await start({ worker, backend: nullBackend(), settings: { workers: 0, threads: 'render' } });
    device.createBuffer({ label: 'leaked', size: 4, usage: BufferUsage.UNIFORM });
    console.log((await runtime.close()).leaks.length);`;
  const { child, done } = startProgram(process.execPath, ['--input-type=module', '-e', program]);
  child.stderr.destroy();
  expect(await done).toMatchObject({ status: 0, stdout: '1\n' });
});

const CONTROLS = 'x\u009b2J\u007f\u202e\u2067\u061c\u2028y';
const ESCAPED = String.raw`x\u009b2J\u007f\u202e\u2067\u061c\u2028y`;
const READABLE = '👩‍👩‍👧❤️می‌خواهمשלום走る';
const NAME = CONTROLS + READABLE;
const RAW = /(?!\n)[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/u;

test.each([
  ['a clip', square().clip(NAME, 'scale', [0], 'VEC3', [1, 1, 1]).glb(), '--animation Fly'],
  ['an extension', using(NAME).glb(), '--threads none'],
  ['a flag', '', `--${NAME}`],
])(
  'the name of %s reaches the terminal as text, and ordinary scripts stay readable',
  async (_, model, flags) => {
    const { stdout, stderr } = await cli(folderWith({ 'a.glb': model }), `render a.glb ${QUICK} ${flags}`);
    expect(stdout + stderr).not.toMatch(RAW);
    expect(stderr).toContain(READABLE);
    expect(stderr).toContain(String.raw`\u202e\u2067`);
  },
);

test.each([
  [
    'a node',
    square()
      .edit((json) => Object.assign(json.nodes[0], { name: NAME, mesh: 9 }))
      .gltf(),
  ],
  ['a URI', square().gltf(NAME)],
  [
    'a version',
    square()
      .edit((json) => Object.assign(json.asset, { version: NAME }))
      .gltf(),
  ],
  [
    'a key',
    square()
      .edit((_, { primitive }) => Object.assign(primitive.attributes, { [NAME]: 'a' }))
      .gltf(),
  ],
  [
    'a value',
    square()
      .edit((json) => Object.assign(json, { scene: NAME }))
      .gltf(),
  ],
  ['broken JSON', '{"a": \u202e}'],
])("loadModel's error holds no control character from %s", async (_, model) => {
  const error = await loadModel(join(folderWith({ 'a.gltf': model }), 'a.gltf')).catch((thrown) => thrown);
  expect(error.stack).not.toMatch(RAW);
  expect(error.message).toContain(String.raw`\u202e`);
});

test("a model's warnings hold no control character", async () => {
  const { warnings } = await loadModel(using(NAME).glb());
  expect(warnings).toEqual([expect.stringContaining(`"${ESCAPED}${READABLE}"`)]);
});

test('the names of files are escaped in summaries, and --json escapes without changing a value', async () => {
  const folder = folderWith({
    'a.glb': square().glb(),
    [`${NAME}\n.json`]: traceOf([frame(0, 0, 10), span('Game', `command:${NAME}`, 0, 10)]),
  });
  const printed = async (line) => {
    const { stdout } = await succeed(folder, line);
    expect(stdout).not.toMatch(RAW);
    return stdout;
  };
  const [render, inspect] = [`render a.glb ${QUICK} -o ${NAME}\n.png`, `inspect ${NAME}\n.json`];
  expect(await printed(render)).toContain(`${ESCAPED}${READABLE}\\u000a.png`);
  expect(await printed(`${inspect} --html`)).toContain(`${ESCAPED}${READABLE}\\u000a.html`);
  expect(JSON.parse(await printed(`${render} --json`)).output).toContain(`${NAME}\n.png`);
  expect(JSON.parse(await printed(`${inspect} --json`)).commands[0].name).toBe(NAME);
});
