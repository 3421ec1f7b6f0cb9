// Set-up runs on a made-up checkout, with a PATH that holds only stand-ins, so the machine is never changed.
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startProgram } from '../apps/cli/command.js';
import { folderWith } from '../gltf/fixtures.js';

const BUILD = `
  import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
  appendFileSync('log', 'build\\n');
  mkdirSync('dist', { recursive: true });
  writeFileSync('dist/index.js', '');`;

const DOCTOR = `
  import { existsSync } from 'node:fs';
  console.log(JSON.stringify({ defaultDevice: existsSync('driver') ? 0 : null }));`;

const STAND_INS = {
  npm: `echo "npm $*" >> log; echo '{"version":"2.0.0"}' > node_modules/a/package.json`,
  'apt-get': 'echo "apt-get $*" >> log; if [ "$1" = install ]; then : > driver; fi',
  dnf: 'echo "dnf $*" >> log',
  sudo: 'echo sudo >> log; exec "$@"',
  env: 'shift; exec "$@"',
  ldconfig: 'echo libc.so.6',
};

function checkout(programs, files) {
  const folder = folderWith({
    'package.json': '{"type":"module","engines":{"node":">=20.19"}}',
    'package-lock.json': '{"packages":{"":{},"node_modules/a":{"version":"2.0.0"}}}',
    'node_modules/a/package.json': '{"version":"2.0.0"}',
    'tsconfig.json': '{}',
    'src/a.ts': '',
    'scripts/setup.js': readFileSync(new URL('../../scripts/setup.js', import.meta.url)),
    'scripts/build.js': BUILD,
    'dist/cli/main.js': DOCTOR,
    ...Object.fromEntries(programs.map((name) => [`bin/${name}`, `#!/bin/sh\n${STAND_INS[name]}\n`])),
    ...files,
  });
  for (const name of programs) chmodSync(join(folder, 'bin', name), 0o755);
  return folder;
}

async function setUp(folder, { user = 0, flags = [] } = {}) {
  const machine = `data:text/javascript,process.getuid=()=>${user};Object.defineProperty(process,'platform',{value:'linux'})`;
  const options = { cwd: folder, env: { PATH: join(folder, 'bin') } };
  const outcome = await startProgram(
    process.execPath,
    ['--import', machine, 'scripts/setup.js', ...flags],
    options,
  ).done;
  const path = join(folder, 'log');
  const log = existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
  rmSync(path, { force: true });
  return { ...outcome, log };
}

const UPDATE = 'apt-get update -qq';
const INSTALL = 'apt-get install -y -qq --no-install-recommends libvulkan1 mesa-vulkan-drivers';

test('dependencies are installed and the package is built only when they are stale', async () => {
  const folder = checkout(['npm'], { driver: '', 'node_modules/a/package.json': '{"version":"1.0.0"}' });
  expect(await setUp(folder)).toMatchObject({ status: 0, log: ['npm ci --include=dev', 'build'] });
  expect(await setUp(folder)).toMatchObject({ status: 0, log: [], stderr: '' });
  writeFileSync(join(folder, 'src/a.ts'), 'changed');
  expect((await setUp(folder)).log).toEqual(['build']);
  rmSync(join(folder, 'dist/index.js'));
  expect((await setUp(folder)).log).toEqual(['build']);
});

test('a failed build fails set-up, and is tried again the next time', async () => {
  const folder = checkout([], { driver: '', 'scripts/build.js': `${BUILD} process.exit(1);` });
  for (const _ of [1, 2]) expect(await setUp(folder)).toMatchObject({ status: 1, log: ['build'] });
});

test('a missing driver is announced and installed, as root or through sudo', async () => {
  const programs = ['apt-get', 'sudo', 'env'];
  const stderr = expect.stringContaining('installing libvulkan1 mesa-vulkan-drivers');
  expect(await setUp(checkout(programs))).toMatchObject({
    status: 0,
    stderr,
    log: ['build', UPDATE, INSTALL],
  });
  expect((await setUp(checkout(programs), { user: 1000 })).log).toEqual([
    'build',
    'sudo',
    UPDATE,
    'sudo',
    INSTALL,
  ]);
});

test.each([
  ['with no way to be root', ['apt-get', 'env'], 'sudo apt-get install libvulkan1 mesa-vulkan-drivers'],
  ['on another system', ['dnf', 'sudo'], 'sudo dnf install vulkan-loader mesa-vulkan-drivers'],
])('%s, the command is printed and not run', async (_, programs, command) => {
  const outcome = await setUp(checkout(programs), { user: 1000 });
  expect(outcome).toMatchObject({ status: 1, log: ['build'], stderr: expect.stringContaining(command) });
});

test('--no-driver leaves the system alone, and --tests adds what the tests need', async () => {
  const folder = checkout(['apt-get', 'env', 'ldconfig']);
  expect(await setUp(folder, { flags: ['--no-driver'] })).toMatchObject({ status: 0, log: ['build'] });
  expect((await setUp(folder, { flags: ['--tests'] })).log).toEqual([
    UPDATE,
    `${INSTALL} libglfw3 xvfb xauth xdotool gcc libc6-dev chromium ffmpeg redis-server`,
  ]);
});
