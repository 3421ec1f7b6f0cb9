import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { A, Arrive, B, Off, Say, say, WaitAtLatch } from '../support/commands.js';
import { beginWith, coded, everyMode, poolRanDry, queueOf } from '../support/harness.js';
import { arrived, notes, openLatch } from '../support/shared-state.js';
import {
  AddOne,
  AddOneInNestedTask,
  ArriveAndWaitFor,
  LaunchDetachedAndNested,
  ofA,
  SendToOwnPipe,
  SendWithNoPipe,
  Trigger,
} from './pipes.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

test("a pipe's batches run one after another, while other pipes and the render thread go on", async () => {
  await begin({ workers: 3 });
  rp.startRecording();
  A.enqueue(WaitAtLatch, { latch: 0 });
  await arrived(0);
  say('next batch', A);
  B.enqueue(Arrive, { latch: 1 });
  rp.enqueue(Arrive, { latch: 1 });
  await arrived(1, 2);
  await poolRanDry(2);
  expect(notes()).toEqual([]);
  openLatch(0);
  await rp.fence().wait();
  expect(notes()).toEqual(['next batch']);
});

test('a command sent while a batch runs is picked up with no further wake-up', async () => {
  await begin();
  rp.startRecording();
  A.enqueue(WaitAtLatch, { latch: 0 });
  await arrived(0);
  say('late', A);
  openLatch(0);
  await poolRanDry(1);
  expect(notes()).toEqual(['late']);
});

test.each(everyMode)(
  'a body sends to its own pipe at once, even after the stop, with %o',
  async (settings) => {
    const runtime = await begin(settings);
    await runtime.frame(() => {
      if (runtime.mode.pipeMode === 2) A.enqueue(WaitAtLatch, { latch: 0 });
      A.enqueue(SendToOwnPipe);
    });
    openLatch(0);
    await rp.flush();
    expect(notes()).toEqual(['inner', 'outer']);
  },
);

test.each(everyMode)(
  'a body that sends to another pipe gets an error naming both, with %o',
  async (settings) => {
    const runtime = await begin({ ...settings, frameLag: 0 });
    const frame = runtime.frame(() => A.enqueue(Say, { text: 'lost', pipe: 'B' }));
    await expect(frame).rejects.toEqual(coded('RP_CROSS_PIPE', /"Say" on pipe "A" sent "Note" to pipe "B"/));
  },
);

test.each(everyMode)(
  "a body's command with no pipe joins the render queue, and it cannot submit a list, with %o",
  async (settings) => {
    const runtime = await begin(settings);
    await runtime.frame(() => {
      if (A.recording) rp.enqueue(WaitAtLatch, { latch: 0 });
      A.enqueue(SendWithNoPipe);
    });
    await rp.flush();
    await rp.flush();
    expect(notes()).toEqual(['RP_WRONG_THREAD', 'render+parallel']);
  },
);

test("a pipe's switch is read at the next start", async () => {
  const runtime = await begin();
  try {
    await runtime.frame(() => {
      [A.enabled, Off.enabled] = [false, true];
      expect([A.recording, Off.recording]).toEqual([true, false]);
    });
    await runtime.frame(() =>
      expect([A.recording, Off.recording, say('ran', A)]).toEqual([false, true, undefined]),
    );
    await rp.flush();
    expect([notes(), queueOf(runtime, 'A').commands]).toEqual([['ran'], 0]);
  } finally {
    [A.enabled, Off.enabled] = [true, false];
  }
});

test.each([1, 2])(
  'only a nested task holds back its pipe, and it blocks no worker, in mode %i',
  async (pipeMode) => {
    await begin({ pipeMode });
    const [go, never] = [rp.createEvent(), rp.createEvent()];
    rp.startRecording();
    A.enqueue(LaunchDetachedAndNested, { go, never });
    say('next', A);
    await arrived(0);
    await poolRanDry(1);
    expect(notes()).toEqual([]);
    rp.trigger(go);
    await rp.flush();
    expect(notes()).toEqual(['nested', 'next']);
  },
);

test('a pipe, command or task that some thread lacks is an error that says what to import', async () => {
  const runtime = await begin();
  const Late = rp.definePipe('Late');
  const command = rp.defineCommand({ name: 'LateCommand', run() {} });
  const task = rp.defineTask({ name: 'LateTask', run() {} });
  await runtime.frame(() => {
    expect(() => say('x', Late)).toThrow(
      coded('RP_UNKNOWN_DEFINITION', /pipe "Late" is unknown to "Render".*Import .*pipes\.test\.js/),
    );
    expect(() => rp.enqueue(command)).toThrow(coded('RP_UNKNOWN_DEFINITION', /"LateCommand"/));
    expect(() => rp.launch(task, {})).toThrow(coded('RP_UNKNOWN_DEFINITION', /"LateTask"/));
  });
});

test.each(everyMode)(
  "with checks on, a pipe's table is for that pipe and its nested tasks, with %o",
  async (settings) => {
    const runtime = await begin({ ...settings, checks: true, frameLag: 0 });
    const row = ofA.allocate();
    await runtime.frame(() => {
      A.enqueue(AddOne, { row });
      A.enqueue(AddOneInNestedTask, { row });
      rp.syncScope(() => rp.enqueue(AddOne, { row }));
    });
    expect(ofA.get(row).value).toBe(3);
    const trespass = runtime.frame(() => B.enqueue(AddOne, { row }));
    await expect(trespass).rejects.toEqual(
      coded('RP_TABLE_OWNER', /table "ofA" belongs to pipe "A".*command "AddOne".*pipe "B"/),
    );
  },
);

test.each([1, 2])(
  "with checks on, the game thread may allocate but not touch a replaying pipe's rows, in mode %i",
  async (pipeMode) => {
    await begin({ checks: true, pipeMode });
    rp.startRecording();
    A.enqueue(WaitAtLatch, { latch: 0 });
    await arrived(0);
    const row = ofA.allocate();
    for (const touch of [() => ofA.get(row), () => ofA.free(row), () => ofA.columns])
      expect(touch).toThrow(coded('RP_TABLE_OWNER'));
  },
);

test('a pipe goes on when every worker is blocked in a wait', async () => {
  await begin({ workers: 1 });
  const go = rp.createEvent();
  const blocked = rp.launch(ArriveAndWaitFor, { event: go });
  await arrived(0);
  rp.startRecording();
  A.enqueue(Trigger, { event: go });
  await rp.wait(blocked);
  expect(rp.isDone(go)).toBe(true);
});
