// Submitters and workers in this process, on a real server. The studio is a stand-in, so that a test decides when a job ends.
import { readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { Worker } from 'bullmq';
import { RenderpipeError } from 'renderpipe';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { parseAddress } from '../../../../dist/apps/cli/farm/address.js';
import { openRoot } from '../../../../dist/apps/cli/farm/confine.js';
import { connect } from '../../../../dist/apps/cli/farm/connection.js';
import { temporaryOf } from '../../../../dist/apps/cli/farm/draw-job.js';
import { openQueueRunner } from '../../../../dist/apps/cli/farm/submit.js';
import { startWorker } from '../../../../dist/apps/cli/farm/worker.js';
import { folderWith } from '../../../gltf/fixtures.js';
import { listen, startRedis } from './redis.js';

const eventually = (read) => expect.poll(read, { interval: 10, timeout: 50_000 });
const DRAWN = { warnings: ['RP_A: b'], device: 'stand-in' };

let redis;
let folder;
let printed;

beforeEach(async () => {
  redis = await startRedis();
  folder = realpathSync(folderWith());
  printed = [];
  const spy = vi.spyOn(console, 'error').mockImplementation((line) => printed.push(line));
  return () => spy.mockRestore();
});

/** `draw` is given the job's name and its signal. The picture is the name. */
async function work(draw = () => {}) {
  const studio = {
    async render(_, { name, signal, timeout }) {
      expect(timeout).toBe(500);
      await draw(name, signal);
      return { data: name, ...DRAWN };
    },
  };
  const options = {
    studio,
    root: openRoot(folder),
    concurrency: 4,
    timeout: 500,
    onDrawn() {},
    onFailed() {},
  };
  const stop = await startWorker(await connect(parseAddress(redis.url)), options);
  onTestFinished(stop);
  return stop;
}

const named = (prefix, length) => Array.from({ length }, (_, at) => prefix + at);

async function submit(names, url = redis.url) {
  const runner = await openQueueRunner(url);
  onTestFinished(() => runner.close());
  const jobs = names.map((name) => ({
    model: join(folder, 'a.glb'),
    options: { name, timeout: 900 },
    output: join(folder, `${name}.png`),
  }));
  const reports = [];
  const done = runner.run(jobs, (index, outcome) => reports.push([names[index], outcome]));
  return {
    runner,
    reports,
    done: done.then(() => reports.sort(([a], [b]) => names.indexOf(a) - names.indexOf(b))),
  };
}

test('submitters share a queue, each hears once of each of its own jobs, a bad model is tried once, and nothing stays', async () => {
  const [many, few] = await Promise.all([submit(named('a', 270)), submit(['b', 'bad'])]);
  await eventually(() => printed).toEqual(Array(2).fill(expect.stringContaining(`no worker is listening`)));
  expect(await redis.waiting()).toBe(256 + 2);
  const tried = [];
  await work((name) => {
    tried.push(name);
    if (name === 'bad') throw new RenderpipeError('RP_BAD_MODEL', 'it is bad.');
  });
  expect(await many.done).toEqual(named('a', 270).map((name) => [name, DRAWN]));
  expect(await few.done).toEqual([
    ['b', DRAWN],
    ['bad', { error: { code: 'RP_BAD_MODEL', message: 'RP_BAD_MODEL: it is bad.' } }],
  ]);
  expect([tried.length, readdirSync(folder).length]).toEqual([272, 271]);
  expect(readFileSync(join(folder, 'a269.png'), 'utf8')).toBe('a269');
  expect(await redis.leftovers()).toEqual([]);
  expect(printed.join()).not.toContain('hunter');
});

test("a failure that may be the machine's own names the machine", async () => {
  await work(() => {
    throw new RenderpipeError('RP_NO_FFMPEG', 'it is missing.');
  });
  const [[, { error }]] = await (await submit(['a'])).done;
  expect(error.message).toBe(`RP_NO_FFMPEG: it is missing. This was the worker on "${hostname()}".`);
});

test("closing a runner withdraws its jobs, also those being drawn, and leaves another's", async () => {
  const drawing = [];
  await work((name, signal) => {
    drawing.push(name);
    return name === 'b' || new Promise((_, reject) => signal.addEventListener('abort', reject));
  });
  const first = await submit(named('a', 9));
  await eventually(() => drawing).toHaveLength(4);
  const second = await submit(['b']);
  await eventually(redis.waiting).toBe(6);
  await first.runner.close();
  expect([await first.done, await second.done]).toEqual([[], [['b', DRAWN]]]);
  expect([readdirSync(folder), await redis.leftovers(), printed]).toEqual([['b.png'], [], []]);
});

test('a worker that is stopped finishes the jobs that it has, and takes no more', async () => {
  const latches = [];
  const stop = await work(() => new Promise((open) => latches.push(open)));
  const { reports } = await submit(named('a', 6));
  await eventually(() => latches).toHaveLength(4);
  const stopped = stop();
  for (const open of latches) open();
  await stopped;
  await eventually(() => reports).toHaveLength(4);
  expect([readdirSync(folder).length, await redis.waiting()]).toEqual([4, 2]);
});

test('a run outlasts a connection that drops in the middle of the answers to a batch', async () => {
  let drops = 0;
  const proxy = await listen((socket) => {
    const server = createConnection(redis.port, '127.0.0.1');
    for (const each of [socket, server]) each.on('error', () => {});
    socket.pipe(server).on('data', (answers) => {
      const cut = drops === 0 ? answers.indexOf('-1\r\n') : -1;
      if (cut < 0 || !/^\$38/m.test(answers)) return socket.write(answers);
      drops++;
      socket.end(answers.subarray(0, cut));
      server.destroy();
    });
  });
  onTestFinished(() => void proxy.close());
  await work();
  const { done } = await submit(named('a', 3), redis.url.replace(/\d+$/, proxy.port));
  expect([await done, drops]).toEqual([named('a', 3).map((name) => [name, DRAWN]), 1]);
});

test('a run outlasts a server that restarts and forgets its jobs', async () => {
  const { done } = await submit(['a', 'b']);
  await eventually(redis.waiting).toBe(2);
  await redis.restart();
  await work();
  expect(await done).toEqual([
    ['a', DRAWN],
    ['b', DRAWN],
  ]);
  expect(printed.join()).toMatch(/is lost.*is back/);
});

test("a dead worker's jobs come back one at a time, its files are removed, and a job that has ended four workers fails", async () => {
  const { done } = await submit(['a', 'b', 'deadly']);
  await eventually(redis.waiting).toBe(3);
  const dead = new Worker('renderpipe', null, {
    connection: redis.client.duplicate({ maxRetriesPerRequest: null }),
  });
  onTestFinished(() => dead.opts.connection.disconnect());
  for (const retries of [0, 2, 3]) {
    const job = await dead.getNextJob('token');
    await job.updateProgress(retries);
    writeFileSync(temporaryOf(job.data.output, { id: job.id, number: job.attemptsStarted }), 'half');
  }
  await dead.close();
  await redis.expireLocks();

  const seen = [];
  await work(async () => {
    const ids = await redis.client.keys('bull:renderpipe:*-[01]');
    seen.push(await Promise.all(ids.sort().map((id) => redis.client.hget(id, 'progress'))));
  });
  expect(await done).toEqual([
    ['a', DRAWN],
    ['b', DRAWN],
    ['deadly', { error: { code: 'RP_JOB_FAILED', message: expect.stringContaining('4 workers died') } }],
  ]);
  // While the first is drawn, only it has counted a retry.
  expect([
    ['1', '2'],
    ['0', '3'],
  ]).toContainEqual(seen[0]);
  expect(readdirSync(folder).sort()).toEqual(['a.png', 'b.png']);
});

test('a wrong password, database or port is an error at once, which does not hold the password', async () => {
  const { port, close } = await listen();
  await close();
  for (const [url, cause] of [
    [`redis://:hunter3@127.0.0.1:${redis.port}`, /WRONGPASS/],
    [`${redis.url}/99`, /out of range/],
    [`redis://:hunter3@127.0.0.1:${port}`, /ECONNREFUSED/],
  ]) {
    const error = await openQueueRunner(url).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'RP_QUEUE_FAILED', message: expect.stringMatching(cause) });
    expect(inspect(error)).not.toContain('hunter');
  }
});
