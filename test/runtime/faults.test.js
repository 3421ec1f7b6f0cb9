import { nullBackend } from 'renderpipe/null';
import { describe, expect, test } from 'vitest';
import { begin, coded, everyMode, inProcess } from '../support/harness.js';
import * as k from '../support/kit.js';

const throws = k.does(function culprit() {
  throw new TypeError('böse ❤');
});

test.each(everyMode)(
  'a body that throws does not stop its queue, and rejects the next wait, with %o',
  async (settings) => {
    await begin(settings);
    k.startRecording();
    k.A.enqueue(k.Do, throws);
    k.A.enqueue(k.Do, throws);
    k.say('after', k.A);
    const error = await k.flush().catch((error) => error);
    expect(error).toMatchObject({
      code: 'RP_BODY_THREW',
      command: 'Do',
      pipe: 'A',
      thread: expect.any(String),
      others: [{ pipe: 'A' }],
    });
    expect([error.message, error.stack]).toEqual([
      expect.stringContaining('TypeError: böse ❤'),
      expect.stringContaining('culprit'),
    ]);
    expect(k.notes()).toEqual(['after']);
    await k.flush();
  },
);

test('onError gets the errors instead, with the stack of the enqueue when checks are on', async () => {
  const errors = [];
  await begin({ checks: true }, { onError: (error) => errors.push(error) });
  (function sender() {
    k.enqueue(k.Do, throws);
  })();
  k.flushSync();
  expect(errors).toMatchObject([{ thread: 'Render', enqueueStack: expect.stringMatching(/^\s+at sender/) }]);
});

describe.each(['await', 'block'])('while the game thread does %s', (how) => {
  const deaths = {
    Render: (k) =>
      k.enqueue(
        k.Do,
        k.does(() => process.exit(3)),
      ),
    RHI: (k) =>
      k.enqueue(
        k.Do,
        k.does((k) =>
          k.enqueueOnRhiThread(
            k.Do,
            k.does(() => process.exit(3)),
          ),
        ),
      ),
    'Worker 1': (k) =>
      k.startRecording() ??
      k.A.enqueue(
        k.Do,
        k.does((k) => k.arrive(0) ?? process.exit(3)),
      ) ??
      k.arrivedSync(0),
  };
  const flush = async () => (how === 'await' ? k.flush() : k.flushSync());

  test.each(Object.keys(deaths))(
    'the exit of %s fails pending and later waits, and names the thread',
    async (thread) => {
      const runtime = await begin({ workers: 1 }, { backend: nullBackend() });
      const death = coded('RP_THREAD_FAILED', new RegExp(`"${thread}" died while running "Do".*code 3`));
      const pending = k.wait(k.createEvent()).catch((error) => error);
      deaths[thread](k);
      await expect(flush()).rejects.toEqual(death);
      expect(await pending).toEqual(death);
      await expect(runtime.frame(() => {})).rejects.toEqual(death);
      await expect(
        k.enqueue(
          k.Ask,
          k.does(() => ''),
        ),
      ).rejects.toEqual(death);
    },
  );

  test.each(['Render', 'RHI', 'RHI Aux', 'Worker 1'])(
    'an exception that escapes on %s fails the wait',
    async (thread) => {
      const worker = () =>
        new k.Worker(new URL(`./faulty-worker.js?fault=escape&thread=${thread}`, import.meta.url));
      await begin({ workers: 1 }, { backend: nullBackend(), worker });
      const { presentThreads, ringAll } = await import('../../dist/threads/table.js');
      k.count(0);
      ringAll(presentThreads());
      const never = k.createEvent();
      const wait = async () => (how === 'await' ? k.wait(never) : k.waitSync(never));
      await expect(wait()).rejects.toEqual(coded('RP_THREAD_FAILED', new RegExp(`"${thread}".*escaped`)));
    },
  );

  test('a thread that runs out of heap fails the wait', async () => {
    const worker = () =>
      new k.Worker(new URL('../support/worker.js', import.meta.url), {
        resourceLimits: { maxOldGenerationSizeMb: 24 },
      });
    await begin({ workers: 0 }, { worker });
    k.enqueue(
      k.Do,
      k.does(() => {
        for (let kept = null; ; ) kept = { kept };
      }),
    );
    await expect(flush()).rejects.toEqual(coded('RP_THREAD_FAILED', /"Render".*memory/));
  });

  test('a wait that makes no progress reports what each thread is doing', async () => {
    const reports = [];
    const onStall = (report) => {
      reports.push(report);
      if (/Render: waiting for the join/.test(report)) k.open(0);
    };
    const runtime = await begin({ workers: 1 }, { onStall });
    k.startRecording();
    k.A.enqueue(k.Hold, { latch: 0 });
    await k.arrived(0);
    runtime.set('stallMs', 50);
    await flush();
    expect(reports).toContainEqual(
      expect.stringMatching(
        /Game: waiting for a flush\n.*Render: waiting for the join of pipe "A"\n.*Worker 1: running "Hold"/,
      ),
    );
  });
});

describe.each(['Render', 'RHI', 'RHI Aux', 'Worker 2'])('when %s', (thread) => {
  test.each(['throw', 'exit'])('does %s while it loads, start rejects and names it', async (fault) => {
    const worker = () =>
      new k.Worker(new URL(`./faulty-worker.js?fault=${fault}&thread=${thread}`, import.meta.url));
    const starting = k.start({ worker, backend: nullBackend(), settings: { workers: 2 } });
    await expect(starting).rejects.toEqual(
      coded('RP_THREAD_FAILED', new RegExp(`"${thread}" failed to start`)),
    );
  });
});

test('an entry that is missing, or does not call serve, rejects start', async () => {
  const from = (file) =>
    k.start({ worker: () => new k.Worker(new URL(file, import.meta.url)), settings: { workers: 0 } });
  await expect(from('./missing.js')).rejects.toEqual(coded('RP_THREAD_FAILED', /missing\.js/));
  await expect(from('../support/kit.js')).rejects.toEqual(coded('RP_THREAD_FAILED', /must call serve\(\)/));
});

test('console.log in a body appears while the game thread blocks', async () => {
  const { stdout } = await inProcess(async (k, begin) => {
    await begin();
    k.enqueue(
      k.Do,
      k.does(
        () =>
          console.log('from %s', 'render', 'x'.repeat(200_000).length) ?? console.log('y'.repeat(200_000)),
      ),
    );
    k.flushSync();
    process.kill(process.pid, 'SIGKILL');
  });
  expect(stdout).toBe(`from render 200000\n${'y'.repeat(200_000)}\n`);
});

test.each([{}, { threads: 'none' }])(
  'a command that sends itself for ever is an error, and the queue goes on, with %o',
  async (settings) => {
    await begin(settings);
    k.enqueue(k.Recurse, { depth: 1_000_000, at: [0, 0] });
    await expect(k.flush()).rejects.toEqual(coded('RP_BAD_SCOPE', /"Recurse" would run inside/));
    expect(
      await k.enqueue(
        k.Ask,
        k.does((k) => k.roles()),
      ),
    ).toBe('render+parallel');
  },
);
