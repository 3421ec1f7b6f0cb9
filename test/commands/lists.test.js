import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { liveLists } from '../../dist/commands/lists/tree.js';
import { bytesUsed, LIST_BUDGET } from '../../dist/commands/queue/budget.js';
import { atomics } from '../../dist/platform/atomics.js';
import { A, Arrive, B, C, Next, outOfOrder, say, WaitAtLatch } from '../support/commands.js';
import {
  beginWith,
  coded,
  everyMode,
  flushInScope,
  poolRanDry,
  queueOf,
  waitInScope,
} from '../support/harness.js';
import { arrived, arrivedSync, canBlock, counted, notes, openLatch } from '../support/shared-state.js';
import {
  FillAndClose,
  SendNumbered,
  SubmitEveryKindOfList,
  SubmitManyLists,
  TryToRecord,
} from './lists.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

const listOf = (body, options) => {
  const list = rp.createCommandList(options);
  list.record(body);
  return list;
};

test('recording into a list takes no lock or atomic, and runs nothing', async () => {
  await begin();
  rp.startRecording();
  const original = { ...atomics };
  let operations = 0;
  const list = listOf(
    () => {
      A.enqueue(Next, { counter: 0, serial: 0 });
      for (const name of Object.keys(atomics))
        atomics[name] = (...args) => ++operations && original[name](...args);
      for (let serial = 1; serial < 5; serial++) A.enqueue(Next, { counter: 0, serial });
      for (let serial = 0; serial < 5; serial++) rp.enqueue(Next, { counter: 1, serial });
      Object.assign(atomics, original);
    },
    { closeOnSubmit: true },
  );
  await rp.fence().wait();
  expect([operations, counted(0), counted(1)]).toEqual([0, 0, 0]);
  list.submit();
  await rp.fence().wait();
  expect([counted(0), counted(1), outOfOrder()]).toEqual([5, 5, 0]);
});

test('a list cannot be bound twice, nested or on two threads, nor used past its state', async () => {
  await begin();
  const list = rp.createCommandList({ label: 'mine' });
  const misuse = coded('RP_LIST_STATE');
  list.record(() => {
    for (const action of [() => list.record(() => {}), () => list.close(), () => list.submit()])
      expect(action).toThrow(misuse);
    rp.launch(TryToRecord, { list });
    arrivedSync(0);
  });
  list.close();
  for (const action of [
    () => list.record(() => {}),
    () => list.close(),
    () => rp.createCommandList().submit(list),
  ])
    expect(action).toThrow(coded('RP_LIST_STATE', /"mine"/));
  list.submit();
  expect(() => list.submit()).toThrow(misuse);
  await rp.flush();
  expect(() => list.submit()).toThrow(misuse);
  expect(notes()).toEqual(['RP_LIST_STATE']);
});

test.each(everyMode)(
  'a list submitted before it is closed keeps later commands behind it, with %o',
  async (settings) => {
    await begin(settings);
    rp.startRecording();
    const list = rp.createCommandList();
    list.submit();
    say('pipe later', A);
    say('render later');
    if (A.recording && settings.workers === undefined) await poolRanDry(0);
    expect(notes()).toEqual([]);
    rp.launch(FillAndClose, { list });
    await rp.flush();
    for (const where of ['pipe', 'render'])
      expect(notes().filter((text) => text.startsWith(where))).toEqual([`${where} listed`, `${where} later`]);
  },
);

test('a close-on-submit list allocates on its first command', async () => {
  const runtime = await begin();
  const before = runtime.statistics().heapBytes;
  rp.createCommandList({ closeOnSubmit: true }).record(() => {}, { onExit: 'submit' });
  expect(runtime.statistics().heapBytes).toBe(before);
  const list = listOf(() => say('ran'), { closeOnSubmit: true });
  list.submit();
  expect(() => list.record(() => {})).toThrow(coded('RP_LIST_STATE'));
  await rp.flush();
  expect(notes()).toEqual(['ran']);
});

test.each(everyMode)(
  "a child takes its place in its parent, which waits for the child's close, with %o",
  async (settings) => {
    await begin(settings);
    const [late, grandchild] = [rp.createCommandList(), rp.createCommandList()];
    const parent = listOf(() => {
      say('1');
      late.submit();
      say('4');
    });
    listOf(() => say('5'), { closeOnSubmit: true }).submit(parent);
    parent.close();
    parent.submit();
    say('6');
    late.record(() => grandchild.submit() ?? say('3'), { onExit: 'close' });
    expect(notes()).toEqual([]);
    grandchild.record(() => say('2'), { onExit: 'close' });
    await rp.flush();
    expect([notes().join(''), liveLists(), bytesUsed(LIST_BUDGET)]).toEqual(['123456', [], 0]);
  },
);

test("slots go to their pipes, or run on the render thread in pipe order before the render thread's own", async () => {
  const runtime = await begin();
  rp.startRecording([B]);
  B.enqueue(WaitAtLatch, { latch: 0 });
  listOf(
    () => {
      say('render');
      for (const pipe of [C, B, A, C]) say(pipe.name, pipe);
    },
    { closeOnSubmit: true },
  ).submit();
  rp.enqueue(Arrive, { latch: 1 });
  await arrived(1);
  expect([notes(), liveLists().length]).toEqual([['A', 'C', 'C', 'render'], 1]);
  openLatch(0);
  await rp.flush();
  expect([notes().at(-1), queueOf(runtime, 'B').commands, liveLists()]).toEqual(['B', 2, []]);
});

test.each(everyMode)(
  'a wait in a record scope first submits what a close-on-submit list holds, with %o',
  async (settings) => {
    await begin(settings);
    rp.startRecording();
    rp.createCommandList({ closeOnSubmit: true }).record(
      () => {
        say('1', A);
        waitInScope(rp.fence());
        expect(notes()).toEqual(['1']);
        say('2');
        flushInScope();
        say('3');
        expect(notes()).toEqual(['1', '2']);
      },
      { onExit: 'submit' },
    );
    await rp.flush();
    expect(notes()).toEqual(['1', '2', '3']);
  },
);

test('a fence begun in a record scope goes into every slot in use', async () => {
  await begin();
  rp.startRecording();
  const fence = rp
    .createCommandList()
    .record(() => A.enqueue(WaitAtLatch, { latch: 0 }) ?? rp.fence(), { onExit: 'close and submit' });
  rp.enqueue(Arrive, { latch: 1 });
  await arrived(1);
  expect(fence.done).toBe(false);
  openLatch(0);
  await fence.wait();
});

test("a wait that depends on this thread's own unclosed or unsubmitted list is an error", async () => {
  await begin();
  const earlier = rp.fence();
  const open = rp.createCommandList({ label: 'open' });
  open.submit();
  await earlier.wait();
  const stuck = coded('RP_WOULD_DEADLOCK', /"open".*close/);
  if (canBlock) expect(() => rp.fence().waitSync()).toThrow(stuck);
  await expect(rp.fence().wait()).rejects.toEqual(stuck);
  await expect(rp.flush()).rejects.toEqual(coded('RP_WOULD_DEADLOCK'));
  open.close();
  const unsent = rp.createCommandList({ label: 'unsent' });
  const inside = unsent.record(rp.fence, { onExit: 'close' });
  await expect(inside.wait()).rejects.toEqual(coded('RP_WOULD_DEADLOCK', /"unsent".*submit/));
  unsent.submit();
  await inside.wait();
});

test.each([0, 1, 3])("a recording loop gives the plain loop's order with %i workers", async (workers) => {
  const runtime = await begin({ workers });
  await runtime.frame(() => {
    rp.parallelRecord(SendNumbered, 0, {});
    rp.parallelRecord(SendNumbered, 20_000, {});
  });
  await rp.flush();
  expect([counted(0), counted(1), outOfOrder(), liveLists()]).toEqual([20_000, 20_000, 0, []]);
});

test.each(everyMode)(
  'a recording loop that runs as a task keeps the place that it reserved, with %o',
  async (settings) => {
    const runtime = await begin(settings);
    const go = rp.createEvent();
    await runtime.frame(() => {
      rp.launchRecord(SendNumbered, 100, {}, { after: [go] });
      rp.enqueue(Next, { counter: 0, serial: 100 });
      A.enqueue(Next, { counter: 1, serial: 100 });
    });
    rp.trigger(go);
    await rp.flush();
    expect([counted(0), counted(1), outOfOrder()]).toEqual([101, 101, 0]);
  },
);

test('several threads record and submit lists at once', async () => {
  const runtime = await begin({ workers: 3, 'lists.limitBytes': 65_536 });
  const tasks = [0, 1, 2].map((counter) => rp.launch(SubmitManyLists, { counter }));
  while (!tasks.every(rp.isDone)) await runtime.frame(() => {});
  await rp.flush();
  expect([[0, 1, 2].map(counted), outOfOrder()]).toEqual([[10_000, 10_000, 10_000], 0]);
});

test('a list that the render thread submits runs at once, like its commands, and so must be closed', async () => {
  await begin();
  rp.enqueue(SubmitEveryKindOfList);
  await rp.flush();
  expect([notes(), liveLists()]).toEqual([['RP_WOULD_DEADLOCK', '1', '2', '3', '4', '5'], []]);
});
