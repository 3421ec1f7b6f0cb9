import { flush, start } from 'renderpipe';
import { defineTraceSpan, droppedTraceEvents, followTrace, traceFile } from 'renderpipe/trace';
import { expect, test } from 'vitest';
import { say } from '../support/commands.js';
import { begin } from '../support/harness.js';

const ALONE = { trace: true, threads: 'none', workers: 0 };
const step = defineTraceSpan('task', 'Step');
const hasCode = (code) => expect.objectContaining({ code });

function recordSteps(from, until) {
  for (let count = from; count < until; count++) step.end(step.begin(), count);
}
const stepsIn = (spans) => spans.filter(({ name }) => name === 'Step').map(({ count }) => count);
const upTo = (until) => Array.from({ length: until }, (_, count) => count);

test("a reader gives each thread's spans once, on one clock", async () => {
  const runtime = await begin({ trace: true });
  const reader = followTrace();
  expect(reader.threads).toEqual(['Game', 'Render', 'Worker 1', 'Worker 2']);
  await runtime.frame(() => say('x'));
  await flush();
  const spans = reader.read();
  const frame = spans.find(({ name }) => name === 'Frame');
  const note = spans.find(({ name }) => name === 'Note');
  expect(frame).toMatchObject({ thread: 'Game', category: 'frame', count: 0 });
  expect(note).toMatchObject({ thread: 'Render', category: 'command', count: undefined });
  const times = [0, frame.begin, note.begin, note.end, runtime.statistics().wallMs];
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(reader.read().filter(({ name }) => name === 'Note')).toEqual([]);
});

test("a program's own span is in the trace's file while its category is on", async () => {
  const runtime = await begin(ALONE);
  recordSteps(7, 8);
  runtime.set('trace.task', false);
  recordSteps(8, 9);
  const { metadata, traceEvents } = JSON.parse(runtime.trace());
  expect(traceEvents.filter(({ name }) => name === 'Step')).toMatchObject([
    { cat: 'task', args: { count: 7 } },
  ]);
  expect(metadata).toMatchObject(traceFile);
});

test('with keepMs a trace never fills, and a second reader goes on from what is left', async () => {
  await begin({ ...ALONE, 'trace.limitBytes': 65_536 });
  const [freeing, other] = [followTrace({ keepMs: 0 }), followTrace()];
  recordSteps(0, 10);
  expect(stepsIn(other.read())).toEqual(upTo(10));
  const counts = [];
  for (let from = 10; from < 5000; from += 499) {
    recordSteps(from, from + 499);
    counts.push(...stepsIn(freeing.read()));
  }
  expect([counts, droppedTraceEvents()]).toEqual([upTo(5000), 0]);
  const left = stepsIn(other.read());
  expect(left.length).toBeGreaterThan(0);
  expect(left).toEqual(upTo(5000).slice(-left.length));
  expect(other.read()).toEqual([]);
});

test('without keepMs nothing is freed, and what does not fit is counted', async () => {
  await begin({ ...ALONE, 'trace.limitBytes': 65_536, 'trace.dependency': false, 'trace.sync': false });
  const reader = followTrace();
  recordSteps(0, 1500);
  const first = reader.read();
  recordSteps(1500, 3000);
  const kept = stepsIn([...first, ...reader.read()]).length;
  expect([kept < 3000, kept + droppedTraceEvents()]).toEqual([true, 3000]);
});

test('a reader ends with its runtime, and bad arguments are refused', async () => {
  expect(() => followTrace()).toThrow(hasCode('RP_NOT_STARTED'));
  expect(() => droppedTraceEvents()).toThrow(hasCode('RP_NOT_STARTED'));
  const runtime = await start({ settings: ALONE });
  const reader = followTrace();
  await runtime.close();
  await begin(ALONE);
  expect(() => reader.read()).toThrow(hasCode('RP_CLOSED'));
  expect(() => followTrace({ keepMs: -1 })).toThrow(hasCode('RP_BAD_ARGUMENT'));
  expect(() => followTrace({ keepMS: 1 })).toThrow(/"keepMs"/);
  expect(() => defineTraceSpan('tasks', 'Step')).toThrow(/^RP_BAD_DEFINITION.*Did you mean "task"/);
  expect(() => defineTraceSpan('task')).toThrow(hasCode('RP_BAD_DEFINITION'));
});
