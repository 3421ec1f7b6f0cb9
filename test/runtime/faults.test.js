import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { describe, expect, test } from 'vitest';
import { A, AskRoles, Recurse, Reply, say, Throw, WaitAtLatch } from '../support/commands.js';
import { beginWith, coded, everyMode } from '../support/harness.js';
import { inProcess } from '../support/process.js';
import { arrived, arrivedSync, increment, notes, openLatch } from '../support/shared-state.js';
import { ExhaustHeap, Exit, ExitRhiThread } from './faults.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));
const programs = new URL('./programs.js', import.meta.url);

test.each(everyMode)(
  'a body that throws does not stop its queue, and rejects the next wait, with %o',
  async (settings) => {
    await begin(settings);
    rp.startRecording();
    A.enqueue(Throw);
    A.enqueue(Throw);
    say('after', A);
    const error = await rp.flush().catch((error) => error);
    expect(error).toMatchObject({
      code: 'RP_BODY_THREW',
      command: 'Throw',
      pipe: 'A',
      thread: expect.any(String),
      others: [{ pipe: 'A' }],
    });
    expect([error.message, error.stack]).toEqual([
      expect.stringContaining('TypeError: böse ❤'),
      expect.stringMatching(/at .*culprit.*support\/commands\.js:\d+/),
    ]);
    expect(notes()).toEqual(['after']);
    await rp.flush();
  },
);

test('onError gets the errors instead, with the stack of the enqueue when checks are on', async () => {
  const errors = [];
  await begin({ checks: true }, { onError: (error) => errors.push(error) });
  (function sender() {
    rp.enqueue(Throw);
  })();
  rp.flushSync();
  expect(errors).toMatchObject([{ thread: 'Render', enqueueStack: expect.stringMatching(/^\s+at sender/) }]);
});

describe.each(['await', 'block'])('while the game thread does %s', (how) => {
  const deaths = {
    Render: () => rp.enqueue(Exit),
    RHI: () => rp.enqueue(ExitRhiThread),
    'Worker 1'() {
      rp.startRecording();
      A.enqueue(Exit);
      arrivedSync(0);
    },
  };
  const flush = async () => (how === 'await' ? rp.flush() : rp.flushSync());

  test.each(Object.keys(deaths))(
    'the exit of %s fails pending and later waits, and names the thread',
    async (thread) => {
      const runtime = await begin({ workers: 1 }, { backend: nullBackend() });
      const death = coded('RP_THREAD_FAILED', new RegExp(`"${thread}" died while running "Exit".*code 3`));
      const pending = rp.wait(rp.createEvent()).catch((error) => error);
      deaths[thread]();
      await expect(flush()).rejects.toEqual(death);
      expect(await pending).toEqual(death);
      await expect(runtime.frame(() => {})).rejects.toEqual(death);
      await expect(rp.enqueue(Reply, { text: '' })).rejects.toEqual(death);
    },
  );

  test.each(['Render', 'RHI', 'RHI Aux', 'Worker 1'])(
    'an exception that escapes on %s fails the wait',
    async (thread) => {
      const worker = () =>
        new rp.Worker(new URL(`./faulty-worker.js?fault=escape&thread=${thread}`, import.meta.url));
      await begin({ workers: 1 }, { backend: nullBackend(), worker });
      const { presentThreads, ringAll } = await import('../../dist/threads/table.js');
      increment(0);
      ringAll(presentThreads());
      const never = rp.createEvent();
      const wait = async () => (how === 'await' ? rp.wait(never) : rp.waitSync(never));
      await expect(wait()).rejects.toEqual(coded('RP_THREAD_FAILED', new RegExp(`"${thread}".*escaped`)));
    },
  );

  test('a thread that runs out of heap fails the wait', async () => {
    const worker = () =>
      new rp.Worker(new URL('./worker.js', import.meta.url), {
        resourceLimits: { maxOldGenerationSizeMb: 24 },
      });
    await begin({ workers: 0 }, { worker });
    rp.enqueue(ExhaustHeap);
    await expect(flush()).rejects.toEqual(coded('RP_THREAD_FAILED', /"Render".*memory/));
  });

  test('a wait that makes no progress reports what each thread is doing', async () => {
    const reports = [];
    const onStall = (report) => {
      reports.push(report);
      if (/Render: waiting for the join/.test(report)) openLatch(0);
    };
    const runtime = await begin({ workers: 1 }, { onStall });
    rp.startRecording();
    A.enqueue(WaitAtLatch, { latch: 0 });
    await arrived(0);
    runtime.set('stallMs', 50);
    await flush();
    expect(reports).toContainEqual(
      expect.stringMatching(
        /^renderpipe: RP_STALLED: .*\n.*Game: waiting for a flush\n.*Render: waiting for the join of pipe "A"\n.*Worker 1: running "WaitAtLatch"/,
      ),
    );
  });
});

describe.each(['Render', 'RHI', 'RHI Aux', 'Worker 2'])('when %s', (thread) => {
  test.each(['throw', 'exit'])('does %s while it loads, start rejects and names it', async (fault) => {
    const worker = () =>
      new rp.Worker(new URL(`./faulty-worker.js?fault=${fault}&thread=${thread}`, import.meta.url));
    const starting = rp.start({ worker, backend: nullBackend(), settings: { workers: 2 } });
    await expect(starting).rejects.toEqual(
      coded('RP_THREAD_FAILED', new RegExp(`"${thread}" failed to start`)),
    );
  });
});

test('an entry that is missing, or does not call serve, rejects start', async () => {
  const from = (file) =>
    rp.start({ worker: () => new rp.Worker(new URL(file, import.meta.url)), settings: { workers: 0 } });
  await expect(from('./missing.js')).rejects.toEqual(coded('RP_THREAD_FAILED', /missing\.js/));
  await expect(from('../support/commands.js')).rejects.toEqual(
    coded('RP_THREAD_FAILED', /must call serve\(\)/),
  );
});

test('console.log in a body appears while the game thread blocks', async () => {
  const { stdout } = await inProcess(programs, 'printWhileBlocked');
  expect(stdout).toBe(`from render 200000\n${'y'.repeat(200_000)}\n`);
});

test.each([{}, { threads: 'none' }])(
  'a command that sends itself for ever is an error, and the queue goes on, with %o',
  async (settings) => {
    await begin(settings);
    rp.enqueue(Recurse, { depth: 1_000_000, at: [0, 0] });
    await expect(rp.flush()).rejects.toEqual(coded('RP_BAD_SCOPE', /"Recurse" would run inside/));
    expect(await rp.enqueue(AskRoles)).toBe('render+parallel');
  },
);
