import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publint } from 'publint';
import { expect, test } from 'vitest';
import { readPicture, startProgram } from '../apps/cli/command.js';
import { install, manifest, ROOT, scripts } from './install.js';

const node = (cwd, ...args) => startProgram(process.execPath, args, { cwd }).done;

/** The bridge needs its optional peer. */
const ENTRIES = Object.keys(manifest.exports)
  .filter((entry) => !/\.json$|three$/.test(entry))
  .map((entry) => manifest.name + entry.slice(1));

test('the packed package is well formed, and works with its declared dependencies alone', async () => {
  const { folder, installed } = install();
  expect((await publint({ pkgDir: installed, level: 'warning', pack: false })).messages).toEqual([]);

  writeFileSync(join(folder, 'all.mjs'), ENTRIES.map((entry) => `import '${entry}';`).join('\n'));
  expect(await node(folder, 'all.mjs')).toMatchObject({ status: 0, stderr: '' });

  // A user's own WGSL needs the compiler, which comes inside the package with its licences.
  const example = await node(folder, join(installed, 'examples/indirect-draw/main.js'));
  expect(example).toMatchObject({ status: 0, stderr: '' });
  expect(readdirSync(join(installed, 'dist/backends/vulkan/shaders/naga-wasm'))).toEqual(
    expect.arrayContaining(['LICENSE-APACHE', 'LICENSE-MIT']),
  );

  const demo = await node(
    folder,
    join(installed, manifest.bin.renderpipe),
    'render',
    '--size=64x36',
    '--copies=6',
  );
  expect(demo.status, demo.stderr).toBe(0);
  expect(new Set(readPicture(folder, 'render.png').data).size).toBeGreaterThan(100);
});

test('a CommonJS project can require every entry point, with its types, and start threads', async () => {
  const files = {
    'package.json': '{ "type": "commonjs" }',
    'all.ts': ENTRIES.map((entry, index) => `export * as entry${index} from '${entry}';`).join('\n'),
    'main.ts': `
      import { defineCommand, enqueue, start, t } from 'renderpipe';
      const double = defineCommand({ name: 'Double', args: { x: t.i32 }, returns: t.i32, run: ({ x }) => 2 * x });
      start({ worker: __filename, settings: { workers: 0 } }).then(async (runtime) => {
        // @ts-expect-error The argument is a number.
        const wrong = () => enqueue(double, { x: 'text' });
        const result: number = await enqueue(double, { x: 21 });
        console.log(result);
        await runtime.close();
      });`,
  };
  const { folder } = install(files, ['@types/node']);
  const flags = '--strict --module nodenext --types node all.ts main.ts'.split(' ');
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  expect(await node(folder, tsc, ...flags)).toMatchObject({ status: 0, stdout: '' });
  expect(readFileSync(join(folder, 'main.js'), 'utf8')).toContain('require("renderpipe")');
  expect(await node(folder, 'all.js')).toMatchObject({ status: 0, stderr: '' });
  expect(await node(folder, 'main.js')).toMatchObject({ status: 0, stdout: '42\n', stderr: '' });
});

// Every thread loads them for itself (benchmark: startup).
test('importing the package loads six of its files, and starting a back end four more', async () => {
  const program = `
    import { Session } from 'node:inspector';
    const loaded = [];
    const session = new Session();
    session.connect();
    session.on('Debugger.scriptParsed', ({ params: { url } }) => url.includes('/dist/') && loaded.push(url));
    session.post('Debugger.enable');
    const { start } = await import('renderpipe');
    const imported = loaded.splice(0);
    const { nullBackend } = await import('renderpipe/null');
    await (await start({ backend: nullBackend(), settings: { threads: 'none', workers: 0 } })).close();
    console.log(JSON.stringify([imported, loaded]));`;
  const { stdout } = await node(ROOT, '--input-type=module', '-e', program);
  const [imported, started] = JSON.parse(stdout);
  expect([imported.length, started.length], stdout).toEqual([6, 4]);
  // Only a page without shared memory needs that folder.
  const code = [...imported, ...started].map((url) => readFileSync(new URL(url), 'utf8')).join('');
  expect(code.match(/^\/\/ dist\/\S+/gm)).toContain('// dist/runtime/start.js');
  expect(code.match(/^\/\/ dist\/non-isolated\/\S+/gm)).toBeNull();
});

// npm warns of each package whose "engines" leave out the Node that runs it.
test('nothing that is installed asks for a newer Node than 20', () => {
  const read = (path) => JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));
  const refusesNode20 = ({ engines }) =>
    engines?.node?.split('||').every((range) => Number.parseInt(range.match(/\d+/), 10) > 20);
  const locked = Object.entries(read('package-lock.json').packages).filter(([, entry]) => !entry.optional);
  expect(locked.filter(([, entry]) => refusesNode20(entry)).map(([path]) => path)).toEqual([]);
  // A user's npm reads each package's own manifest, and not our lock file.
  const forUsers = locked.filter(([path, { dev }]) => path && !dev).map(([path]) => path);
  expect(forUsers.filter((path) => refusesNode20(read(`${path}/package.json`)))).toEqual([]);
});

test('installing the package runs nothing but its build', () => {
  expect(['preinstall', 'install', 'postinstall'].filter((name) => name in scripts)).toEqual([]);
  expect(scripts.prepare).toBe(scripts.build);
});
