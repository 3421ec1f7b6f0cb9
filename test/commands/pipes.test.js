import { expect, test } from 'vitest';
import { begin, coded, everyMode, poolRanDry, queueOf } from '../support/harness.js';
import * as k from '../support/kit.js';

test("a pipe's batches run one after another, while other pipes and the render thread go on", async () => {
  await begin({ workers: 3 });
  k.startRecording();
  k.A.enqueue(k.Hold, { latch: 0 });
  await k.arrived(0);
  k.say('next batch', k.A);
  k.B.enqueue(k.Arrive, { latch: 1 });
  k.enqueue(k.Arrive, { latch: 1 });
  await k.arrived(1, 2);
  await poolRanDry(2);
  expect(k.notes()).toEqual([]);
  k.open(0);
  await k.fence().wait();
  expect(k.notes()).toEqual(['next batch']);
});

test('a command sent while a batch runs is picked up with no further wake-up', async () => {
  await begin();
  k.startRecording();
  k.A.enqueue(k.Hold, { latch: 0 });
  await k.arrived(0);
  k.say('late', k.A);
  k.open(0);
  await poolRanDry(1);
  expect(k.notes()).toEqual(['late']);
});

test.each(everyMode)(
  'a body sends to its own pipe at once, even after the stop, with %o',
  async (settings) => {
    const runtime = await begin(settings);
    await runtime.frame(() => {
      if (runtime.mode.pipeMode === 2) k.A.enqueue(k.Hold, { latch: 0 });
      k.A.enqueue(
        k.Do,
        k.does((k) => k.say('inner', k.A) ?? k.note('outer')),
      );
    });
    k.open(0);
    await k.flush();
    expect(k.notes()).toEqual(['inner', 'outer']);
  },
);

test.each(everyMode)(
  'a body that sends to another pipe gets an error naming both, with %o',
  async (settings) => {
    const runtime = await begin({ ...settings, frameLag: 0 });
    const frame = runtime.frame(() =>
      k.A.enqueue(
        k.Do,
        k.does((k) => k.say('lost', k.B)),
      ),
    );
    await expect(frame).rejects.toEqual(coded('RP_CROSS_PIPE', /"Do" on pipe "A" sent "Note" to pipe "B"/));
  },
);

test.each(everyMode)(
  "a body's command with no pipe joins the render queue, and it cannot submit a list, with %o",
  async (settings) => {
    const runtime = await begin(settings);
    const body = (k) => {
      if (k.A.recording) k.arrivedSync(0);
      k.enqueue(
        k.Do,
        k.does((k) => k.note(k.roles())),
      );
      k.noteError(() => k.createCommandList({ closeOnSubmit: true }).submit());
      k.open(0);
    };
    await runtime.frame(() => {
      if (k.A.recording) k.enqueue(k.Hold, { latch: 0 });
      k.A.enqueue(k.Do, k.does(body));
    });
    await k.flush();
    await k.flush();
    expect(k.notes()).toEqual(['RP_WRONG_THREAD', 'render+parallel']);
  },
);

test("a pipe's switch is read at the next start", async () => {
  const runtime = await begin();
  try {
    await runtime.frame(() => {
      [k.A.enabled, k.Off.enabled] = [false, true];
      expect([k.A.recording, k.Off.recording]).toEqual([true, false]);
    });
    await runtime.frame(() =>
      expect([k.A.recording, k.Off.recording, k.say('ran', k.A)]).toEqual([false, true, undefined]),
    );
    await k.flush();
    expect([k.notes(), queueOf(runtime, 'A').commands]).toEqual([['ran'], 0]);
  } finally {
    [k.A.enabled, k.Off.enabled] = [true, false];
  }
});

test.each([1, 2])(
  'only a nested task holds back its pipe, and it blocks no worker, in mode %i',
  async (pipeMode) => {
    await begin({ pipeMode });
    const [go, never] = [k.createEvent(), k.createEvent()];
    k.startRecording();
    k.A.enqueue(
      k.Do,
      k.does(
        (k, { go, never }) => {
          k.task((k) => k.note('detached'), {}, { after: [never] });
          k.task((k) => k.note('nested'), {}, { after: [go], nested: true });
          k.arrive(0);
        },
        { go, never },
      ),
    );
    k.say('next', k.A);
    await k.arrived(0);
    await poolRanDry(1);
    expect(k.notes()).toEqual([]);
    k.trigger(go);
    await k.flush();
    expect(k.notes()).toEqual(['nested', 'next']);
  },
);

test('a pipe, command or task that some thread lacks is an error that says what to import', async () => {
  const runtime = await begin();
  const Late = k.definePipe('Late');
  const command = k.defineCommand({ name: 'LateCommand', run() {} });
  const task = k.defineTask({ name: 'LateTask', run() {} });
  await runtime.frame(() => {
    expect(() => k.say('x', Late)).toThrow(
      coded('RP_UNKNOWN_DEFINITION', /pipe "Late" is unknown to "Render".*Import .*pipes\.test\.js/),
    );
    expect(() => k.enqueue(command)).toThrow(coded('RP_UNKNOWN_DEFINITION', /"LateCommand"/));
    expect(() => k.launch(task, {})).toThrow(coded('RP_UNKNOWN_DEFINITION', /"LateTask"/));
  });
});

test.each(everyMode)(
  "with checks on, a pipe's table is for that pipe and its nested tasks, with %o",
  async (settings) => {
    const runtime = await begin({ ...settings, checks: true, frameLag: 0 });
    const row = k.ofA.allocate();
    const add = (k, { row }) => k.ofA.get(row).value++;
    await runtime.frame(() => {
      k.A.enqueue(k.Do, k.does(add, { row }));
      k.A.enqueue(
        k.Do,
        k.does((k, { row, add }) => k.launch(k.DoTask, add, { nested: true }) && row, {
          row,
          add: k.does(add, { row }),
        }),
      );
      k.syncScope(() => k.enqueue(k.Do, k.does(add, { row })));
    });
    expect(k.ofA.get(row).value).toBe(3);
    const trespass = runtime.frame(() => k.B.enqueue(k.Do, k.does(add, { row })));
    await expect(trespass).rejects.toEqual(
      coded('RP_TABLE_OWNER', /table "ofA" belongs to pipe "A".*command "Do".*pipe "B"/),
    );
  },
);

test.each([1, 2])(
  "with checks on, the game thread may allocate but not touch a replaying pipe's rows, in mode %i",
  async (pipeMode) => {
    await begin({ checks: true, pipeMode });
    k.startRecording();
    k.A.enqueue(k.Hold, { latch: 0 });
    await k.arrived(0);
    const row = k.ofA.allocate();
    for (const touch of [() => k.ofA.get(row), () => k.ofA.free(row), () => k.ofA.columns])
      expect(touch).toThrow(coded('RP_TABLE_OWNER'));
  },
);

test('a pipe goes on when every worker is blocked in a wait', async () => {
  await begin({ workers: 1 });
  const go = k.createEvent();
  const blocked = k.task((k, { go }) => k.arrive(0) ?? k.waitSync(go), { go });
  await k.arrived(0);
  k.startRecording();
  k.A.enqueue(
    k.Do,
    k.does((k, { go }) => k.trigger(go), { go }),
  );
  await k.wait(blocked);
  expect(k.isDone(go)).toBe(true);
});
