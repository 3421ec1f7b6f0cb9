import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { traceMarks } from 'renderpipe/trace';
import { expect, test } from 'vitest';
import { A, B } from '../../../support/commands.js';
import { beginWith } from '../../../support/harness.js';
import { Costly, CostlyTask, cost, Fork, LaunchPasses, RecordCostly } from './chain.bodies.js';
import { analyseText } from './traces.js';

const start = beginWith(new URL('./worker.js', import.meta.url));
const begin = (settings) => start({ trace: true, ...settings }, { backend: nullBackend() });

/** So long that all real time rounds away. */
const UNIT_MS = 1e6;

/** Stretches each span of a cost to its units, on its own thread. What remains of the run is its structure. */
function structureOf(runtime) {
  const trace = JSON.parse(runtime.trace());
  const costs = trace.traceEvents
    .filter(({ name }) => name.startsWith('Cost of '))
    .map(({ tid, ts, dur, args }) => ({ tid, middle: ts + dur / 2, us: args.count * UNIT_MS * 1000 }));
  const stretch = (thread, time) =>
    costs.reduce((total, { tid, middle, us }) => total + (tid === thread && middle < time ? us : 0), time);
  for (const event of trace.traceEvents.filter(({ ts }) => ts !== undefined)) {
    const ts = stretch(event.tid, event.ts);
    if (event.ph === 'X') event.dur = stretch(event.tid, event.ts + event.dur) - ts;
    event.ts = ts;
  }
  for (const mark of trace.marks) mark[2] = stretch(mark[1], mark[2]);
  // The threads' clocks have drifted apart, and the marks must end after every frame.
  const last = Math.max(...trace.marks.map(([number]) => number));
  trace.marks.push([last + 1, 2, 1000 * UNIT_MS * 1000, traceMarks.kinds.woke, 0]);

  const { frames, parts } = analyseText(JSON.stringify(trace)).chain;
  const units = (ms) => Math.round(ms / UNIT_MS);
  return {
    frames: frames.map(({ workMs, chainMs }) => [units(workMs), units(chainMs)]),
    parts: Object.fromEntries(
      parts
        .filter(({ chainMs }) => units(chainMs) > 0)
        .map(({ name, chainMs }) => [name.slice(8), units(chainMs)]),
    ),
  };
}

async function twoFrames(settings, body) {
  const runtime = await begin(settings);
  for (let frame = 0; frame < 2; frame++) await runtime.frame(body);
  await rp.flush();
  return structureOf(runtime);
}

test.each([
  [{ workers: 2 }, false],
  [{ workers: 2 }, true],
  [{ workers: 1, threads: 'render' }, true],
])(
  'a chain runs from the game through one pipe, one range and one pass, with %j and blocking %j',
  async (settings, blocks) => {
    const structure = await twoFrames(settings, () => {
      cost('tick', 1);
      A.enqueue(Fork, { blocks });
      A.enqueue(Costly, { name: 'after', units: 3 });
      B.enqueue(Costly, { name: 'beside', units: 9 });
      rp.syncScope(() => {
        rp.enqueue(Costly, { name: 'draw', units: 4 });
        rp.enqueue(LaunchPasses);
        rp.enqueue(Costly, { name: 'finish', units: 6 });
      });
    });
    const frame = [1 + 2 + 4 * 5 + 3 + 9 + 4 + 3 * 7 + 6, 1 + 2 + 5 + 3 + 4 + 7 + 6];
    expect(structure).toEqual({
      frames: [frame, frame],
      parts: { tick: 1, before: 2, range: 5, after: 3, draw: 4, pass: 7, finish: 6 },
    });
  },
);

test('a command depends on what the game did before sending it, and on nothing later', async () => {
  const { parts } = await twoFrames({}, () => {
    cost('early', 2);
    A.enqueue(Costly, { name: 'first', units: 10 });
    cost('late', 8);
    A.enqueue(Costly, { name: 'second', units: 1 });
  });
  expect(parts).toEqual({ early: 2, first: 10, second: 1 });
});

test.each([{ workers: 2 }, { workers: 0 }])(
  'tasks are linked by their events alone, with %j',
  async (settings) => {
    const structure = await twoFrames(settings, async () => {
      const after = [3, 5].map((units) => rp.launch(CostlyTask, { name: `task ${units}`, units }));
      await rp.wait(rp.launch(CostlyTask, { name: 'last', units: 2 }, { after }));
      cost('rest', 1);
    });
    expect(structure).toEqual({
      frames: [
        [11, 8],
        [11, 8],
      ],
      parts: { 'task 5': 5, last: 2, rest: 1 },
    });
  },
);

test('the commands of a recording loop come after its ranges, and one after another', async () => {
  const { frames } = await twoFrames({}, () => void rp.launchRecord(RecordCostly, 3, {}));
  expect(frames).toEqual([
    [18, 8],
    [18, 8],
  ]);
});

test('frames without marks are left out, and those after them are measured again', async () => {
  const runtime = await begin();
  for (const isOn of [true, false, true]) {
    runtime.set('trace.dependency', isOn);
    await runtime.frame(() => A.enqueue(Costly, { name: 'command', units: 1 }));
    await rp.flush();
  }
  expect(analyseText(runtime.trace()).chain.frames.map(({ frame }) => frame)).toEqual([0, 2]);
});
