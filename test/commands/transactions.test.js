import { expect, test } from 'vitest';
import { begin, coded, everyMode, waitInScope } from '../support/harness.js';
import * as k from '../support/kit.js';

test.each(everyMode)(
  'a transaction holds its commands until it commits, and drops them otherwise, with %o',
  async (settings) => {
    await begin(settings);
    k.startRecording();
    k.transaction(() => {
      k.say('1', k.A);
      k.transaction(() => k.say('2', k.A));
      k.transaction((inner) => inner.abort(k.say('aborted', k.A)));
      expect(() => k.transaction(() => k.say('thrown') ?? JSON.parse('{'))).toThrow(SyntaxError);
      waitInScope(k.fence());
      expect(k.notes()).toEqual([]);
      k.say('3', k.A);
    });
    k.transaction((outer) => outer.abort(k.transaction(() => k.say('inner of an aborted one'))));
    await k.flush();
    expect(k.notes()).toEqual(['1', '2', '3']);
  },
);

test('an abort rejects results, frees the rows of resources and drops cleanups', async () => {
  await begin();
  let answer;
  k.transaction((tx) => {
    answer = k.enqueue(
      k.Ask,
      k.does(() => ''),
    );
    k.Counter.init({ first: 1 });
    k.deferCleanup(() => k.note('cleaned'));
    tx.abort();
  });
  await expect(answer).rejects.toEqual(coded('RP_ABORTED'));
  await k.flush();
  expect([k.Counter.table.handles(), k.notes()]).toEqual([[], []]);
});

test('commands keep the list that was bound when a transaction took them', async () => {
  await begin();
  const list = k.createCommandList();
  k.transaction(() => {
    list.record(() => k.say('listed'), { onExit: 'close' });
    k.say('first');
    list.submit();
    k.say('last');
  });
  await k.flush();
  expect(k.notes()).toEqual(['first', 'listed', 'last']);
});

test('start and stop are errors in a transaction or record scope, and no scope spans an await', async () => {
  const runtime = await begin();
  const list = k.createCommandList({ closeOnSubmit: true });
  const actions = [k.startRecording, k.stopRecording, () => k.syncScope(() => {})];
  if (k.canBlock) actions.push(() => runtime.frameSync(() => {}));
  for (const action of actions) {
    expect(() => k.transaction(() => action())).toThrow(coded('RP_BAD_SCOPE'));
    expect(() => list.record(action)).toThrow(coded('RP_BAD_SCOPE'));
  }
  expect(() => k.transaction(k.flushSync)).toThrow(coded('RP_BAD_SCOPE'));
  const waits = [];
  k.transaction(() =>
    waits.push(
      runtime.frame(() => {}),
      k.flush(),
    ),
  );
  list.record(() => waits.push(runtime.frame(() => {})));
  for (const wait of waits) await expect(wait).rejects.toEqual(coded('RP_BAD_SCOPE'));
  for (const scope of [k.transaction, k.syncScope, k.bundleFences, (body) => list.record(body)]) {
    expect(() => scope(async () => k.say('never'))).toThrow(coded('RP_BAD_SCOPE', /await/));
  }
  await k.flush();
  expect(k.notes()).toEqual([]);
});

test("an interceptor sees the users' commands bound for the render thread, and may take them", async () => {
  const runtime = await begin();
  const seen = [];
  const taken = [];
  k.setInterceptor((command) => {
    seen.push(`${command.name} ${command.category} ${command.pipe} ${command.args.text}`);
    if (command.args.text.startsWith('take')) taken.push(command.take());
  });
  await runtime.frame(() => {
    k.say('piped', k.A);
    k.syncScope(() => k.say('turned away', k.A));
    k.say('take me');
    k.transaction(() => k.say('take and drop'));
    k.say('passed');
    k.fence();
  });
  taken[0].enqueue();
  taken[1].drop();
  expect(() => taken[0].enqueue()).toThrow(coded('RP_STALE_HANDLE'));
  k.setInterceptor(undefined);
  k.say('unseen');
  await k.flush();
  expect(seen).toEqual(
    ['A turned away', 'undefined take me', 'undefined take and drop', 'undefined passed'].map(
      (end) => `Note loop-tick ${end}`,
    ),
  );
  expect(k.notes()).toEqual(['piped', 'turned away', 'passed', 'take me', 'unseen']);
});
