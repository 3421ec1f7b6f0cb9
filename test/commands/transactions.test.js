import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { A, Counter, Reply, say } from '../support/commands.js';
import { begin, coded, everyMode, waitInScope } from '../support/harness.js';
import { canBlock, note, notes } from '../support/shared-state.js';

test.each(everyMode)(
  'a transaction holds its commands until it commits, and drops them otherwise, with %o',
  async (settings) => {
    await begin(settings);
    rp.startRecording();
    rp.transaction(() => {
      say('1', A);
      rp.transaction(() => say('2', A));
      rp.transaction((inner) => inner.abort(say('aborted', A)));
      expect(() => rp.transaction(() => say('thrown') ?? JSON.parse('{'))).toThrow(SyntaxError);
      waitInScope(rp.fence());
      expect(notes()).toEqual([]);
      say('3', A);
    });
    rp.transaction((outer) => outer.abort(rp.transaction(() => say('inner of an aborted one'))));
    await rp.flush();
    expect(notes()).toEqual(['1', '2', '3']);
  },
);

test('an abort rejects results, frees the rows of resources and drops cleanups', async () => {
  await begin();
  let answer;
  rp.transaction((tx) => {
    answer = rp.enqueue(Reply, { text: '' });
    Counter.init({ first: 1 });
    rp.deferCleanup(() => note('cleaned'));
    tx.abort();
  });
  await expect(answer).rejects.toEqual(coded('RP_ABORTED'));
  await rp.flush();
  expect([Counter.table.handles(), notes()]).toEqual([[], []]);
});

test('commands keep the list that was bound when a transaction took them', async () => {
  await begin();
  const list = rp.createCommandList();
  rp.transaction(() => {
    list.record(() => say('listed'), { onExit: 'close' });
    say('first');
    list.submit();
    say('last');
  });
  await rp.flush();
  expect(notes()).toEqual(['first', 'listed', 'last']);
});

test('start and stop are errors in a transaction or record scope, and no scope spans an await', async () => {
  const runtime = await begin();
  const list = rp.createCommandList({ closeOnSubmit: true });
  const actions = [rp.startRecording, rp.stopRecording, () => rp.syncScope(() => {})];
  if (canBlock) actions.push(() => runtime.frameSync(() => {}));
  for (const action of actions) {
    expect(() => rp.transaction(() => action())).toThrow(coded('RP_BAD_SCOPE'));
    expect(() => list.record(action)).toThrow(coded('RP_BAD_SCOPE'));
  }
  expect(() => rp.transaction(rp.flushSync)).toThrow(coded('RP_BAD_SCOPE'));
  const waits = [];
  rp.transaction(() =>
    waits.push(
      runtime.frame(() => {}),
      rp.flush(),
    ),
  );
  list.record(() => waits.push(runtime.frame(() => {})));
  for (const wait of waits) await expect(wait).rejects.toEqual(coded('RP_BAD_SCOPE'));
  for (const scope of [rp.transaction, rp.syncScope, rp.bundleFences, (body) => list.record(body)]) {
    expect(() => scope(async () => say('never'))).toThrow(coded('RP_BAD_SCOPE', /await/));
  }
  await rp.flush();
  expect(notes()).toEqual([]);
});

test("an interceptor sees the users' commands bound for the render thread, and may take them", async () => {
  const runtime = await begin();
  const seen = [];
  const taken = [];
  rp.setInterceptor((command) => {
    seen.push(`${command.name} ${command.category} ${command.pipe} ${command.args.text}`);
    if (command.args.text.startsWith('take')) taken.push(command.take());
  });
  await runtime.frame(() => {
    say('piped', A);
    rp.syncScope(() => say('turned away', A));
    say('take me');
    rp.transaction(() => say('take and drop'));
    say('passed');
    rp.fence();
  });
  taken[0].enqueue();
  taken[1].drop();
  expect(() => taken[0].enqueue()).toThrow(coded('RP_STALE_HANDLE'));
  rp.setInterceptor(undefined);
  say('unseen');
  await rp.flush();
  expect(seen).toEqual(
    ['A turned away', 'undefined take me', 'undefined take and drop', 'undefined passed'].map(
      (end) => `Note loop-tick ${end}`,
    ),
  );
  expect(notes()).toEqual(['piped', 'turned away', 'passed', 'take me', 'unseen']);
});
