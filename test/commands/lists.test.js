import { expect, test } from 'vitest';
import { liveLists } from '../../dist/commands/lists/tree.js';
import { bytesUsed, LIST_BUDGET } from '../../dist/commands/queue/budget.js';
import { atomics } from '../../dist/platform/atomics.js';
import {
  begin,
  coded,
  everyMode,
  flushInScope,
  poolRanDry,
  queueOf,
  waitInScope,
} from '../support/harness.js';
import * as k from '../support/kit.js';

const listOf = (body, options) => {
  const list = k.createCommandList(options);
  list.record(body);
  return list;
};

test('recording into a list takes no lock or atomic, and runs nothing', async () => {
  await begin();
  k.startRecording();
  const original = { ...atomics };
  let operations = 0;
  const list = listOf(
    () => {
      k.A.enqueue(k.Next, { counter: 0, serial: 0 });
      for (const name of Object.keys(atomics))
        atomics[name] = (...args) => ++operations && original[name](...args);
      for (let serial = 1; serial < 5; serial++) k.A.enqueue(k.Next, { counter: 0, serial });
      for (let serial = 0; serial < 5; serial++) k.enqueue(k.Next, { counter: 1, serial });
      Object.assign(atomics, original);
    },
    { closeOnSubmit: true },
  );
  await k.fence().wait();
  expect([operations, k.counted(0), k.counted(1)]).toEqual([0, 0, 0]);
  list.submit();
  await k.fence().wait();
  expect([k.counted(0), k.counted(1), k.outOfOrder()]).toEqual([5, 5, 0]);
});

test('a list cannot be bound twice, nested or on two threads, nor used past its state', async () => {
  await begin();
  const list = k.createCommandList({ label: 'mine' });
  const misuse = coded('RP_LIST_STATE');
  list.record(() => {
    for (const action of [() => list.record(() => {}), () => list.close(), () => list.submit()])
      expect(action).toThrow(misuse);
    k.task((k, { list }) => k.noteError(() => list.record(() => {})) ?? k.arrive(0), { list });
    k.arrivedSync(0);
  });
  list.close();
  for (const action of [
    () => list.record(() => {}),
    () => list.close(),
    () => k.createCommandList().submit(list),
  ])
    expect(action).toThrow(coded('RP_LIST_STATE', /"mine"/));
  list.submit();
  expect(() => list.submit()).toThrow(misuse);
  await k.flush();
  expect(() => list.submit()).toThrow(misuse);
  expect(k.notes()).toEqual(['RP_LIST_STATE']);
});

test.each(everyMode)(
  'a list submitted before it is closed keeps later commands behind it, with %o',
  async (settings) => {
    await begin(settings);
    k.startRecording();
    const list = k.createCommandList();
    list.submit();
    k.say('pipe later', k.A);
    k.say('render later');
    if (k.A.recording && settings.workers === undefined) await poolRanDry(0);
    expect(k.notes()).toEqual([]);
    k.task(
      (k, { list }) =>
        list.record(() => k.say('render listed') ?? k.say('pipe listed', k.A), { onExit: 'close' }),
      { list },
    );
    await k.flush();
    for (const where of ['pipe', 'render'])
      expect(k.notes().filter((text) => text.startsWith(where))).toEqual([
        `${where} listed`,
        `${where} later`,
      ]);
  },
);

test('a close-on-submit list allocates on its first command', async () => {
  const runtime = await begin();
  const before = runtime.statistics().heapBytes;
  k.createCommandList({ closeOnSubmit: true }).record(() => {}, { onExit: 'submit' });
  expect(runtime.statistics().heapBytes).toBe(before);
  const list = listOf(() => k.say('ran'), { closeOnSubmit: true });
  list.submit();
  expect(() => list.record(() => {})).toThrow(coded('RP_LIST_STATE'));
  await k.flush();
  expect(k.notes()).toEqual(['ran']);
});

test.each(everyMode)(
  "a child takes its place in its parent, which waits for the child's close, with %o",
  async (settings) => {
    await begin(settings);
    const [late, grandchild] = [k.createCommandList(), k.createCommandList()];
    const parent = listOf(() => {
      k.say('1');
      late.submit();
      k.say('4');
    });
    listOf(() => k.say('5'), { closeOnSubmit: true }).submit(parent);
    parent.close();
    parent.submit();
    k.say('6');
    late.record(() => grandchild.submit() ?? k.say('3'), { onExit: 'close' });
    expect(k.notes()).toEqual([]);
    grandchild.record(() => k.say('2'), { onExit: 'close' });
    await k.flush();
    expect([k.notes().join(''), liveLists(), bytesUsed(LIST_BUDGET)]).toEqual(['123456', [], 0]);
  },
);

test("slots go to their pipes, or run on the render thread in pipe order before the render thread's own", async () => {
  const runtime = await begin();
  k.startRecording([k.B]);
  k.B.enqueue(k.Hold, { latch: 0 });
  listOf(
    () => {
      k.say('render');
      for (const pipe of [k.C, k.B, k.A, k.C]) k.say(pipe.name, pipe);
    },
    { closeOnSubmit: true },
  ).submit();
  k.enqueue(k.Arrive, { latch: 1 });
  await k.arrived(1);
  expect([k.notes(), liveLists().length]).toEqual([['A', 'C', 'C', 'render'], 1]);
  k.open(0);
  await k.flush();
  expect([k.notes().at(-1), queueOf(runtime, 'B').commands, liveLists()]).toEqual(['B', 2, []]);
});

test.each(everyMode)(
  'a wait in a record scope first submits what a close-on-submit list holds, with %o',
  async (settings) => {
    await begin(settings);
    k.startRecording();
    k.createCommandList({ closeOnSubmit: true }).record(
      () => {
        k.say('1', k.A);
        waitInScope(k.fence());
        expect(k.notes()).toEqual(['1']);
        k.say('2');
        flushInScope();
        k.say('3');
        expect(k.notes()).toEqual(['1', '2']);
      },
      { onExit: 'submit' },
    );
    await k.flush();
    expect(k.notes()).toEqual(['1', '2', '3']);
  },
);

test('a fence begun in a record scope goes into every slot in use', async () => {
  await begin();
  k.startRecording();
  const fence = k
    .createCommandList()
    .record(() => k.A.enqueue(k.Hold, { latch: 0 }) ?? k.fence(), { onExit: 'close and submit' });
  k.enqueue(k.Arrive, { latch: 1 });
  await k.arrived(1);
  expect(fence.done).toBe(false);
  k.open(0);
  await fence.wait();
});

test("a wait that depends on this thread's own unclosed or unsubmitted list is an error", async () => {
  await begin();
  const earlier = k.fence();
  const open = k.createCommandList({ label: 'open' });
  open.submit();
  await earlier.wait();
  const stuck = coded('RP_WOULD_DEADLOCK', /"open".*close/);
  if (k.canBlock) expect(() => k.fence().waitSync()).toThrow(stuck);
  await expect(k.fence().wait()).rejects.toEqual(stuck);
  await expect(k.flush()).rejects.toEqual(coded('RP_WOULD_DEADLOCK'));
  open.close();
  const unsent = k.createCommandList({ label: 'unsent' });
  const inside = unsent.record(k.fence, { onExit: 'close' });
  await expect(inside.wait()).rejects.toEqual(coded('RP_WOULD_DEADLOCK', /"unsent".*submit/));
  unsent.submit();
  await inside.wait();
});

const numbered = k.does((k, { begin, end }) => {
  for (let serial = begin; serial < end; serial++) {
    k.enqueue(k.Next, { counter: 0, serial });
    k.A.enqueue(k.Next, { counter: 1, serial });
  }
});

test.each([0, 1, 3])("a recording loop gives the plain loop's order with %i workers", async (workers) => {
  const runtime = await begin({ workers });
  await runtime.frame(() => {
    k.parallelRecord(k.DoLoop, 0, numbered);
    k.parallelRecord(k.DoLoop, 20_000, numbered);
  });
  await k.flush();
  expect([k.counted(0), k.counted(1), k.outOfOrder(), liveLists()]).toEqual([20_000, 20_000, 0, []]);
});

test.each(everyMode)(
  'a recording loop that runs as a task keeps the place that it reserved, with %o',
  async (settings) => {
    const runtime = await begin(settings);
    const go = k.createEvent();
    await runtime.frame(() => {
      k.launchRecord(k.DoLoop, 100, numbered, { after: [go] });
      k.enqueue(k.Next, { counter: 0, serial: 100 });
      k.A.enqueue(k.Next, { counter: 1, serial: 100 });
    });
    k.trigger(go);
    await k.flush();
    expect([k.counted(0), k.counted(1), k.outOfOrder()]).toEqual([101, 101, 0]);
  },
);

test('several threads record and submit lists at once', async () => {
  const runtime = await begin({ workers: 3, 'lists.limitBytes': 65_536 });
  const produce = (k, { counter }) => {
    for (let first = 0; first < 10_000; first += 50) {
      k.createCommandList({ closeOnSubmit: true }).record(
        () => {
          for (let serial = first; serial < first + 50; serial++) k.A.enqueue(k.Next, { counter, serial });
        },
        { onExit: 'submit' },
      );
    }
  };
  const tasks = [0, 1, 2].map((counter) => k.task(produce, { counter }));
  while (!tasks.every(k.isDone)) await runtime.frame(() => {});
  await k.flush();
  expect([[0, 1, 2].map(k.counted), k.outOfOrder()]).toEqual([[10_000, 10_000, 10_000], 0]);
});

test('a list that the render thread submits runs at once, like its commands, and so must be closed', async () => {
  await begin();
  k.enqueue(
    k.Do,
    k.does((k) => {
      const list = k.createCommandList();
      list.record(() => k.say('2') ?? k.say('1', k.A));
      k.noteError(() => list.submit());
      list.close();
      list.submit();
      k.parallelRecord(
        k.DoLoop,
        2,
        k.does((k, { begin }) => k.say(`${begin + 3}`)),
      );
      k.createCommandList({ closeOnSubmit: true }).record(() => k.say('5'), { onExit: 'submit' });
    }),
  );
  await k.flush();
  expect([k.notes(), liveLists()]).toEqual([['RP_WOULD_DEADLOCK', '1', '2', '3', '4', '5'], []]);
});
