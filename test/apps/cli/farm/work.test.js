// The real commands, on a real server.
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../../gltf/fixtures.js';
import { cli, MAIN, square, startCli, startProgram } from '../command.js';
import { startRedis } from './redis.js';

const FRAMES = 12;
const LOOK = `--each --frames ${FRAMES} --fps 6 --size 24 --view base-color --samples 1 --shadow none`;

/** The worst moment: the picture has been written, and not yet renamed. */
const DIE_IN_FIFTH_WRITE = `
  const files = require('node:fs/promises');
  const { rename } = files;
  let count = 0;
  files.rename = (...paths) => (++count === 5 ? process.kill(process.pid, 'SIGKILL') : rename(...paths));`;

const filesIn = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'base64')]));

const says = (stream, pattern) =>
  new Promise((resolve) => {
    let text = '';
    stream.on('data', (more) => {
      text += more;
      if (pattern.test(text)) resolve();
    });
  });

test("with two workers, one killed midway, every frame of every model arrives whole and equal to a local run's", async () => {
  const redis = await startRedis();
  const top = folderWith({
    'shop/in/a.glb': square().glb(),
    'shop/in/b.glb': square().material({}).glb(),
    'shop/in/bad.glb': 'not a model',
    'die.cjs': DIE_IN_FIFTH_WRITE,
    'private/c.glb': square().glb(),
  });
  const shop = join(top, 'shop');
  const local = await cli(shop, `render in ${LOOK} -o local/{model}-{frame}.png`);
  expect(local.status).toBe(1);
  symlinkSync('../../private/c.glb', join(shop, 'in/c.glb'));

  const submitter = startCli(shop, `render in ${LOOK} -o farm/{model}-{frame}.png --queue ${redis.url}`);
  await says(submitter.child.stderr, /no worker is listening/);
  const doomed = startProgram(process.execPath, ['-r', '../die.cjs', MAIN, 'work', redis.url], { cwd: shop });
  // Its streams close only when the process that drew for it has ended too.
  expect(await doomed.done).toMatchObject({ signal: 'SIGKILL' });
  expect(readdirSync(join(shop, 'farm')).join()).toContain('.tmp');
  await redis.expireLocks();
  const survivor = startCli(top, `work ${redis.url} --root shop`);

  const { status, stdout, stderr } = await submitter.done;
  expect(status).toBe(1);
  expect(stderr).toMatch(/RP_\w+: "in\/bad.glb"/);
  expect(stderr).toMatch(/RP_JOB_REFUSED: .*c\.glb/);
  const pictures = filesIn(join(shop, 'local'));
  expect(Object.keys(pictures)).toHaveLength(2 * FRAMES);
  expect(new Set(Object.values(pictures)).size).toBeGreaterThanOrEqual(FRAMES);
  expect(filesIn(join(shop, 'farm'))).toEqual(pictures);
  expect(await redis.leftovers()).toEqual([]);

  survivor.child.kill('SIGTERM');
  const ended = await survivor.done;
  expect(ended.status, ended.stderr).toBe(0);
  expect(stdout + stderr + ended.stdout + ended.stderr).not.toContain('hunter');
});

test('a second signal ends a worker, and the process in which its job hangs', async () => {
  const redis = await startRedis();
  const hangs = square().edit(({ asset }) => Object.assign(asset, { generator: 'hang' }));
  const folder = folderWith({ 'a.glb': hangs.glb(), log: '' });
  const log = join(folder, 'log');
  startCli(folder, `render a.glb --queue ${redis.url}`);
  const { child, done } = startCli(folder, `work ${redis.url} --backend null`, {
    STUDIO_LOG: log,
    NODE_OPTIONS: `--import=${new URL('../../../studio/watch-loads.js', import.meta.url)}`,
  });
  await expect.poll(() => readFileSync(log, 'utf8'), { timeout: 50_000 }).toContain('hang');
  child.kill('SIGINT');
  await says(child.stderr, /finishing the jobs/);
  child.kill('SIGINT');
  // Its streams close only when the process that drew for it has ended too.
  expect(await done).toMatchObject({ status: 130 });
});

test('Ctrl-C withdraws the jobs of a submitter', async () => {
  const redis = await startRedis();
  const folder = folderWith({ 'a.glb': square().glb() });
  const { child, done } = startCli(folder, `render a.glb --frames 1000 -o %04d.png --queue ${redis.url}`);
  await says(child.stderr, /no worker is listening/);
  expect(await redis.waiting()).toBeGreaterThan(0);
  child.kill('SIGINT');
  expect(await done).toMatchObject({ signal: 'SIGINT' });
  expect(await redis.leftovers()).toEqual([]);
});

test('without the optional packages, the message says what to install', async () => {
  const hooks = `export const resolve = (name, context, next) => next(name === 'bullmq' ? 'not-installed' : name, context)`;
  const folder = folderWith({
    'hooks.mjs': hooks,
    'hide.mjs': `(await import('node:module')).register('./hooks.mjs', import.meta.url)`,
  });
  const { url } = await startRedis();
  const { status, stderr } = await startProgram(
    process.execPath,
    ['--import', './hide.mjs', MAIN, 'work', url],
    { cwd: folder },
  ).done;
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^RP_QUEUE_FAILED: .*npm install bullmq@6 ioredis@6\n$/),
  ]);
});
