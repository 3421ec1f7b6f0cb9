import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { A, Arrive, Next, say } from '../support/commands.js';
import { begin } from '../support/harness.js';
import { arrivedSync } from '../support/shared-state.js';

async function traceOf(runtime) {
  await runtime.frame(() => {
    say('x', A);
    A.enqueue(Arrive, { latch: 0 });
    arrivedSync(0);
    rp.syncScope(() => rp.bundleFences(() => rp.fence().waitSync()));
  });
  await rp.flush();
  return JSON.parse(runtime.trace());
}

const namesOf = (events, phase) =>
  new Set(events.filter(({ ph }) => ph === phase).map(({ cat, name }) => `${cat}:${name}`));

test('a trace has named threads on one clock, spans, regions, flow arrows and a version', async () => {
  const { metadata, traceEvents: events } = await traceOf(await begin({ trace: true }));
  const threads = new Map(
    events.filter(({ name }) => name === 'thread_name').map(({ tid, args }) => [tid, args.name]),
  );
  expect(metadata).toMatchObject({ format: 'renderpipe-trace', version: 1, droppedEvents: 0 });
  expect([...threads.values()]).toEqual(['Game', 'Render', 'Worker 1', 'Worker 2']);
  const sync = ['Start', 'Stop', 'Gate', 'Join', 'Fence', 'Flush', 'Frame sync'].map(
    (name) => `sync:${name}`,
  );
  expect(namesOf(events, 'X')).toEqual(
    new Set(['frame:Frame', 'command:Note', 'command:Arrive', 'pipe:A', ...sync]),
  );
  expect(namesOf(events, 'b')).toEqual(
    new Set(['sync:Recording window', 'sync:Sync scope', 'sync:Fence bundler']),
  );

  const first = (name) => events.find((event) => event.ph === 'X' && event.name === name);
  expect(threads.get(first('Note').tid)).toMatch(/^Worker/);
  expect(first('Start').ts <= first('Gate').ts && first('Gate').ts <= first('Note').ts).toBe(true);
  const ids = (phase) =>
    events
      .filter(({ ph }) => ph === phase)
      .map(({ id }) => id)
      .sort();
  expect([ids('s').length > 0, ids('s')]).toEqual([true, ids('f')]);
});

test('categories are switched one by one, and nothing is recorded while tracing is off', async () => {
  const runtime = await begin({ 'trace.sync': false, 'trace.command': false });
  expect(namesOf((await traceOf(runtime)).traceEvents, 'X').size).toBe(0);
  runtime.set('trace', true);
  expect(namesOf((await traceOf(runtime)).traceEvents, 'X')).toEqual(new Set(['frame:Frame', 'pipe:A']));
});

test('a full trace drops events and says how many', async () => {
  const runtime = await begin({
    trace: true,
    'trace.limitBytes': 65_536,
    'trace.sync': false,
    'trace.dependency': false,
  });
  for (let serial = 0; serial < 5000; serial++) rp.enqueue(Next, { counter: 0, serial });
  await rp.flush();
  const { metadata, traceEvents } = JSON.parse(runtime.trace());
  expect(metadata.droppedEvents).toBeGreaterThan(0);
  expect(metadata.droppedEvents + traceEvents.filter(({ ph }) => ph === 'X').length).toBe(5000);
});

test("users' names stay text in a trace", async () => {
  const name = '"},</script>\n\u2028\\';
  const command = rp.defineCommand({ name, run() {} });
  const runtime = await begin({ trace: true, threads: 'none', workers: 0 });
  rp.enqueue(command);
  expect(namesOf(JSON.parse(runtime.trace()).traceEvents, 'X')).toContain(`command:${name}`);
});
