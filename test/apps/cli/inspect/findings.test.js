import { expect, test } from 'vitest';
import { analysed, analyseText, frame, span, traceOf, words } from './traces.js';

const batch = (thread, pipe, begin, end, count = 1) => span(thread, `pipe:${pipe}`, begin, end, { count });
const join = (begin, end, pipe) => span('Render', 'sync:Join', begin, end, { count: 2, pipe });

test('frames have their length, latency and slowest one', () => {
  expect(analysed(frame(7, 0, 10, {}, 12), frame(8, 10, 40, {}, 35), frame(9, 40, 60, {}, 13))).toMatchObject(
    {
      frames: 3,
      wallMs: 60,
      frameMs: { mean: 20, median: 20, max: 30 },
      latencyMs: { mean: 20, median: 13, max: 35 },
      slowestFrame: 8,
    },
  );
});

test.each([
  [{ Game: 9, Render: 4 }, [], { thread: 'Game', share: 0.9, pipe: null }, /The Game thread bounds .* 90%/],
  [
    { Game: 6, Render: 7 },
    [join(0, 1, 'A')],
    { thread: 'Render', share: 0.8, pipe: null },
    /The Render thread/,
  ],
  [{ Game: 6, Render: 2 }, [join(0, 7, 'A')], { thread: 'Render', share: 0.9, pipe: 'A' }, /Pipe "A" bounds/],
  [{ Game: 3, Render: 4 }, [], null, /No thread bounds/],
])(
  'with busy times %j the bound is the thread, or the pipe, that leaves no room',
  (busy, joins, bound, text) => {
    const analysis = analysed(frame(0, 0, 10, busy), joins, batch('Worker 1', 'A', 0, 1));
    expect(analysis.bound).toEqual(bound);
    expect(words(analysis)).toMatch(text);
  },
);

test('a batch that the render thread runs at a join is not counted twice', () => {
  const { bound } = analysed(frame(0, 0, 10, { Render: 6 }), join(0, 7, 'A'), batch('Render', 'A', 0, 5));
  expect(bound).toEqual({ thread: 'Render', share: 0.8, pipe: 'A' });
});

test('each join of a frame has the pipes that delayed it', () => {
  const { joins } = analysed(
    [frame(0, 0, 10), join(1, 2, 'A'), join(5, 5.5)],
    [frame(1, 10, 20), join(11, 14, 'B'), join(15, 15.5)],
  );
  const heldBy = [
    { pipe: 'B', times: 1, waitMs: 3 },
    { pipe: 'A', times: 1, waitMs: 1 },
  ];
  expect(joins).toEqual([
    { place: 1, times: 2, waitMs: 4, maxMs: 3, heldBy },
    { place: 2, times: 2, waitMs: 0, maxMs: 0, heldBy: [] },
  ]);
});

test.each([
  ['one after the other', [batch('Worker 2', 'B', 4, 8)], 8, 0],
  ['partly together', [batch('Worker 2', 'B', 3, 7)], 8, 2],
  ["beside the render thread's command", [span('Render', 'command:Draw', 1, 9)], 4, 3],
  ['while the render thread stands at the join', [join(0, 4, 'A')], 4, 0],
  ['beside the game thread', [span('Game', 'frame:Frame', 0, 4)], 4, 0],
  ['with a nested task elsewhere', [span('Worker 2', 'task:Skin', 2, 6, { pipe: 'A' })], 8, 4],
  ['with a nested task inside', [span('Worker 1', 'task:Skin', 2, 4, { pipe: 'A' })], 4, 0],
])(
  'overlap counts only work that would have queued on the render thread: %s',
  (_, more, workMs, overlappedMs) => {
    const { overlap } = analysed(frame(0, 0, 10), batch('Worker 1', 'A', 0, 4), more);
    expect(overlap).toEqual({ workMs, overlappedMs, share: overlappedMs / workMs });
  },
);

test('a pipe has its commands for each batch, without what ran before the first frame', () => {
  const batches = [
    batch('Worker 1', 'A', 0, 5, 99),
    batch('Worker 1', 'A', 11, 12, 2),
    batch('Worker 2', 'A', 13, 16, 6),
  ];
  expect(analysed(frame(0, 10, 20), batches, join(15, 16, 'A')).pipes).toEqual([
    {
      name: 'A',
      commands: 8,
      batches: 2,
      commandsPerBatch: 4,
      workMs: 4,
      usPerCommand: 500,
      joinWaitMs: 1,
      tooLight: false,
    },
  ]);
});

test('the costliest commands are ranked by their own time, with or without frames', () => {
  const analysis = analysed(
    span('Render', 'command:Outer', 0, 6),
    span('Render', 'command:Inner', 1, 6),
    span('Worker 1', 'command:Inner', 2, 4),
    span('Worker 2', 'command:Other', 2, 5),
  );
  expect(analysis.commands).toEqual([
    { name: 'Inner', runs: 2, totalMs: 7, maxMs: 5 },
    { name: 'Other', runs: 1, totalMs: 3, maxMs: 3 },
    { name: 'Outer', runs: 1, totalMs: 1, maxMs: 1 },
  ]);
  expect(words(analysis)).toMatch(/no frames.*Inner +2\.0 +7\.00 +3500\.0 +5\.00/s);
});

const singles = Array.from({ length: 20 }, (_, at) => batch('Worker 1', 'A', at / 4, at / 4 + 0.01));

test.each([
  ['1 µs bodies', [batch('Worker 1', 'A', 0, 1, 1000)], true],
  ['10 µs bodies, each a batch', singles, true],
  ['10 µs bodies in one batch', [batch('Worker 1', 'A', 0, 1, 100)], false],
  [
    'light bodies with heavy tasks',
    [batch('Worker 1', 'A', 0, 0.1, 100), span('Worker 2', 'task:T', 0, 5, { pipe: 'A' })],
    false,
  ],
  ['too few bodies to tell', singles.slice(1), false],
])('a pipe is too light to pay, or not: %s', (_, events, tooLight) => {
  const analysis = analysed(frame(0, 0, 10), events);
  expect([analysis.pipes[0].tooLight, /"A" is too light/.test(words(analysis))]).toEqual([
    tooLight,
    tooLight,
  ]);
});

const late = [
  span('Render', 'command:Early', 0.25, 0.5, { pipe: 'A' }),
  span('Render', 'command:Late', 7, 9, { pipe: 'A' }),
  span('Render', 'command:Unpiped', 9, 10),
];
const harm = { frame: 4, commands: 1, commandsMs: 2 };

test.each([
  ['Start2 Stop2 Flush Stop0', late, [{ ...harm, pipes: 2 }]],
  ['Start2 Stop1 Stop1 Flush Start1 Stop1', late, [{ ...harm, pipes: 1 }]],
  ['Start2 Stop2 Flush Stop0', [], [{ frame: 4, pipes: 2, commands: null, commandsMs: null }]],
  ['Start2 Stop2 Flush Stop0', [late[2]], []],
  ['Start2 Stop2 Flush Start2 Stop2', late, []],
  ['Start2 Stop2 Stop0 Flush Start2 Stop2', late, []],
  ['Start0 Stop0 Flush Stop0', late, []],
])(
  'a flush is pointed out only when it left pipes off that had work: %s (%#)',
  (steps, commands, flushes) => {
    const sync = steps.split(' ').map((step, at) => {
      const [, name, count] = step.match(/(\D+)(\d)?/);
      return span('Game', `sync:${name}`, at, at + 0.5, count && { count: Number(count) });
    });
    const analysis = analysed(
      frame(4, 0, 10),
      span('Game', 'frame:Frame', 0, 6, { count: 4 }),
      sync,
      commands,
    );
    expect(analysis.flushes).toEqual(flushes);
    expect(/A flush switched .* off for the rest of frame 4/.test(words(analysis))).toBe(flushes.length > 0);
  },
);

test('dropped events are reported', () => {
  expect(words(analyseText(traceOf([], { droppedEvents: 1200 })))).toMatch(/dropped 1,200 events/);
});

/** Frame 2 follows a stall, inside which the wait for frame 1 could not end. */
const stalled = (gameBusyInFrame2) => [
  span('Game', 'task:Load', 0, 100),
  [0, 1].map((count) => span('Game', 'frame:Frame', 100 + 10 * count, 102 + 10 * count, { count })),
  span('Game', 'task:Around a frame', 109, 613),
  span('Game', 'task:In a frame', 100, 101),
  span('Game', 'task:Brief', 103, 106),
  span('Game', 'sync:Frame sync', 112, 613),
  span('Game', 'frame:Stall', 112, 612),
  span('Game', 'task:In the stall', 200, 300),
  span('Game', 'frame:Frame', 614, 616, { count: 2 }),
  span('Game', 'task:Close', 620, 900),
  frame(0, 100, 108, { Game: 2 }),
  frame(1, 108, 118, { Game: 2 }),
  frame(2, 118, 619, { Game: gameBusyInFrame2 }),
];

test.each([
  ['a page, whose busy time lacks it', 'frames', 2, 509],
  ['Node, whose busy time has it', 'all', 502, 506],
])('work between frames is counted once, and a long one is a finding: %s', (_, gameBusy, busyMs, totalMs) => {
  const analysis = analyseText(traceOf(stalled(busyMs), { gameBusy }));
  expect(analysis.threads[0]).toEqual({ name: 'Game', busyMs: totalMs });
  expect(analysis.bound.thread).toBe('Game');
  expect(analysis.stalls).toEqual([{ frame: 2, name: 'Stall', ms: 500 }]);
  expect(words(analysis)).toMatch(/RP_GAME_STALLED: .* blocked for 500 ms in "Stall" before frame 2\./);
});
