import { traceMarks } from 'renderpipe/trace';
import { expect, test } from 'vitest';
import { analyseText, frame, marksOf, span, traceOf, words } from './traces.js';

const { renderQueue } = traceMarks.strands;
const [SEGMENT, TASK] = [5000, 6000];

const analysed = (events, marks) => analyseText(traceOf(events, {}, marks));
const partsOf = ({ chain }) => Object.fromEntries(chain.parts.map(({ name, chainMs }) => [name, chainMs]));

/** The game ticks for 2 ms. Then a command works for 1, helps with two of three ranges, sleeps, and works for 1 more. */
function forkAndJoin(number, at, offCoreMs = 0) {
  const [own, other] = [TASK + number * 2, TASK + number * 2 + 1];
  const done = 7000 + number;
  const events = [
    span('Game', 'frame:Frame', at, at + 2, { count: number }),
    span('Render', 'command:Draw', at + 3, at + 15),
    span('Render', 'task:Range', at + 4, at + 7),
    span('Render', 'task:Range', at + 7, at + 10),
    span('Worker 1', 'task:Range', at + 8, at + 13),
    frame(number, at + 3, at + 15),
  ];
  const marks = [
    ['Game', 0, 'runs'],
    ['Game', 2, 'send', SEGMENT],
    ['Render', 3, 'resume', renderQueue],
    ['Render', 3, 'receive', SEGMENT],
    ['Render', 4, 'signal', -own],
    ['Render', 4, 'signal', -other],
    ['Render', 4, 'signal', done],
    ['Render', 4, 'needs', own],
    ['Render', 4, 'needs', other],
    ['Render', 4, 'block'],
    ['Render', 4, 'begin', own],
    ['Render', 7, 'end'],
    ['Render', 7, 'begin', own],
    ['Worker 1', 8, 'begin', other],
    ['Render', 10, 'end'],
    ...(offCoreMs > 0 ? [['Worker 1', 13, 'offCore', offCoreMs]] : []),
    ['Worker 1', 13, 'end'],
    ['Render', 14, 'end'],
    ['Render', 14, 'after', done],
    ['Render', 15, 'end'],
  ];
  return { events, marks: marks.map(([thread, time, ...rest]) => [thread, at + time, ...rest]) };
}

function analysedFrames(frames, change = (marks) => marks) {
  return analysed(
    frames.map(({ events }) => events),
    change(marksOf(frames.flatMap(({ marks }) => marks))),
  );
}

test('the chain has the longest range alone, and neither helping nor waiting counts for the blocked command', () => {
  const analysis = analysedFrames([forkAndJoin(0, 0)]);
  expect(analysis.chain).toMatchObject({ clock: 'wall', workMs: 15, chainMs: 9, parallelism: 15 / 9 });
  expect(partsOf(analysis)).toEqual({ Range: 5, Draw: 2, 'Game thread, in the frame': 2 });
  expect(words(analysis)).toMatch(/15\.00 ms of work, .* takes 9\.00 ms: a parallelism of 1\.7/);
  expect(words(analysis)).toMatch(/Range +task +5\.00 +56% +11\.00/);
});

test('time off the core is no work', () => {
  const analysis = analysedFrames([forkAndJoin(0, 0, 4)]);
  expect(analysis.chain).toMatchObject({ clock: 'processor', workMs: 11, chainMs: 7 });
});

test('each frame has a chain of its own, though the render queue links them', () => {
  const { chain } = analysedFrames([0, 1, 2].map((number) => forkAndJoin(number, number * 20)));
  expect(chain.frames).toMatchObject([0, 1, 2].map((frame) => ({ frame, workMs: 15, chainMs: 9 })));
});

test('a frame that lacks a mark is left out, and the report says how many are left', () => {
  const frames = [0, 1, 2].map((number) => forkAndJoin(number, number * 20));
  const analysis = analysedFrames(frames, (marks) => marks.filter((_, index) => index !== 30));
  expect(analysis.chain.frames.map(({ frame }) => frame)).toEqual([0, 2]);
  expect(words(analysis)).toMatch(/over the 2 frames with dependencies/);
});

test('marks may come in any order, and their numbers may wrap', () => {
  const wrapped = (marks) =>
    marks.map(([number, ...rest]) => [(number + 2 ** 31 - 9) | 0, ...rest]).reverse();
  expect(analysedFrames([forkAndJoin(0, 0)], wrapped).chain).toMatchObject({ workMs: 15, chainMs: 9 });
});

test("by wall time, a promise wait is no work, and the rest of the game's busy time comes first", () => {
  const analysis = analysed(
    [span('Game', 'frame:Frame', 0, 10, { count: 0 }), frame(0, 0, 10, { Game: 7 })],
    marksOf([
      ['Game', 0, 'runs'],
      ['Game', 1, 'runs'],
      ['Game', 8, 'woke'],
      ['Game', 10, 'send', SEGMENT],
    ]),
  );
  expect(partsOf(analysis)).toEqual({ 'Game thread, between frames': 4, 'Game thread, in the frame': 3 });
});

test('a trace without marks says that the chain is unknown', () => {
  const analysis = analysed(forkAndJoin(0, 0).events);
  expect(analysis.chain).toBe(null);
  expect(words(analysis)).toMatch(/longest chain of work is unknown/);
});

test.each([
  [[[0, 1, 0, 'begin', 0]], /mark 0 is not five numbers/],
  [[[0, 9, 0, 0, 0]], /mark 0 is on thread 9/],
  ['none', /"marks" is missing or wrong/],
])('the marks %j are refused', (marks, cause) => {
  expect(() => analysed([], marks)).toThrow(cause);
});
