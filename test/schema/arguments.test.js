import {
  createCommandList,
  defineCommand,
  defineResource,
  defineTable,
  defineTask,
  enqueue,
  flushSync,
  launch,
  t,
} from 'renderpipe';
import { beforeEach, expect, test } from 'vitest';
import { expectRefusal, misspelt, useOneThread } from '../support/misspell.js';

const received = [];
const keep = (args) => void received.push(structuredClone(args));
const command = (name, args, run = keep) => defineCommand({ name, args, run });

const move = command('Move', { id: t.u32, at: t.vec3 });
const moveAll = command('MoveAll', { all: t.array(t.struct({ at: t.vec3 })) });
const moveTask = defineTask({ name: 'MoveTask', args: { at: t.vec3 }, run: keep });
const paintArgs = { id: t.u32, colors: t.optional(t.vec3) };
const paint = command('Paint', paintArgs);
const paintAll = command('PaintAll', { all: t.array(t.struct(paintArgs)) });
const paintTask = defineTask({ name: 'PaintTask', args: paintArgs, run: keep });
const painted = defineResource({
  name: 'Painted',
  needs: 'nothing',
  fields: {},
  init: { args: paintArgs, run() {} },
});
const forward = command('Forward', { id: t.u32, color: t.u32, weight: t.f32 }, (args) => {
  enqueue(paint, args);
  enqueue(paint, { ...args, id: 2 });
});
const things = defineTable('things', {
  id: t.u32,
  at: t.vec3,
  colours: t.u32,
  side: t.enum('left', 'right'),
});

useOneThread();
beforeEach(() => {
  received.length = 0;
});

const withHole = [1, 2, 3];
delete withHole[1];

const badVectors = [
  ['strings', ['1', '2', '3'], '"1" at index 0'],
  ['a last string', [1, 2, '3'], '"3" at index 2'],
  ['null', [1, null, 3], 'null at index 1'],
  ['a hole', withHole, 'undefined at index 1'],
  ['a boolean', [1, 2, true], 'true at index 2'],
  ['a BigInt', [1, 2n, 3], '2n at index 1'],
  ['an array', [1, [2], 3], 'an array at index 1'],
  ['nothing but a length', { length: 3 }, 'undefined at index 0'],
  ['64-bit integers', new BigInt64Array(3), '0n at index 0'],
];

test.each(badVectors)('a vector with %s is refused on every path, and nothing runs', (_, at, found) => {
  const refused = (action, name) => expectRefusal(action, 'RP_BAD_ARGUMENT', name, found);
  refused(() => enqueue(move, { id: 0, at }), '"at" of command "Move"');
  refused(() => enqueue(moveAll, { all: [{ at }] }), '"all.0.at"');
  refused(() => enqueue(paint, { id: 0, colors: at }), '"colors"');
  refused(() => launch(moveTask, { at }), '"at" of task "MoveTask"');
  const fill = () => {
    // The first opens the fastest path for the second.
    enqueue(move, { id: 1, at: [1, 2, 3] });
    refused(() => enqueue(move, { id: 2, at }), '"at" of command "Move"');
    enqueue(move, { id: 3, at: Float64Array.of(4, 5, 6) });
  };
  createCommandList({ closeOnSubmit: true }).record(fill, { onExit: 'submit' });
  flushSync();
  expect(received).toEqual([
    { id: 1, at: Float32Array.of(1, 2, 3) },
    { id: 3, at: Float32Array.of(4, 5, 6) },
  ]);
});

test.each(badVectors)('a row refuses a vector with %s, and keeps its value', (_, at, found) => {
  const row = Object.assign(things.get(things.allocate()), { at: [7, 8, 9] });
  expectRefusal(() => Object.assign(row, { at }), 'RP_BAD_ARGUMENT', '"at" of table "things"', found);
  expect([...row.at]).toEqual([7, 8, 9]);
});

test('a row refuses a field that its table lacks, and a misspelt value', () => {
  const row = things.get(things.allocate());
  expectRefusal(
    () => Object.assign(row, { sied: 'left' }),
    'RP_BAD_ARGUMENT',
    '"things"',
    ...misspelt('sied', 'side'),
  );
  expectRefusal(
    () => Object.assign(row, { side: 'rihgt' }),
    'RP_BAD_ARGUMENT',
    ...misspelt('rihgt', 'right'),
  );
  expect([row.sied, row.side]).toEqual([undefined, 'left']);
});

test('a misspelt optional argument is refused wherever it is', () => {
  const args = { id: 1, colrs: [1, 0, 0] };
  for (const [send, path] of [
    [() => enqueue(paint, args), 'colrs'],
    [() => enqueue(paintAll, { all: [{ id: 0 }, args] }), 'all.1.colrs'],
    [() => launch(paintTask, args), 'colrs'],
    [() => painted.init(args), 'args.colrs'],
    // Another command has a "color", but these are not its arguments.
    [() => enqueue(paint, { color: [1, 0, 0], id: 1 }), 'color'],
  ])
    expectRefusal(send, 'RP_BAD_ARGUMENT', ...misspelt(path, 'colors'));
  expect([received, painted.table.handles()]).toEqual([[], []]);
});

test('a misspelt required argument is named beside the one that is missing', () => {
  expectRefusal(() => enqueue(moveAll, { alll: [] }), 'RP_BAD_ARGUMENT', 'Did you mean "all" by "alll"?');
  expectRefusal(
    () => enqueue(move, { ID: 1, at: [0, 0, 0] }),
    'RP_BAD_ARGUMENT',
    'Did you mean "id" by "ID"?',
  );
});

test("other keys are allowed in arguments: a game's object, a row, and arguments that are forwarded", () => {
  enqueue(forward, { id: 1, color: 7, weight: 1 });
  enqueue(paint, Object.assign(things.get(things.allocate()), { id: 3 }));
  enqueue(paint, { health: 10, id: 4, name: 'knight' });
  enqueue(paint, { id: 5, colrs: 'on purpose', colors: undefined });
  enqueue(paint, { id: 6, colrs: undefined });
  flushSync();
  expect(received).toEqual([1, 2, 3, 4, 5, 6].map((id) => ({ id, colors: undefined })));
});

test('a DataView is no array, and a block has only the kinds of the heap', () => {
  expectRefusal(
    () => enqueue(moveAll, { all: new DataView(new ArrayBuffer(8)) }),
    'RP_BAD_ARGUMENT',
    '"all"',
  );
  expectRefusal(() => t.block(Array), 'RP_BAD_DEFINITION', 'Float32Array');
});
