// What the core's tests share between threads: a log, latches to force an order, and commands and tasks that run
// a function given by the test. Such a function travels as its source, so it sees only its parameters.
import * as rp from 'renderpipe';
import * as kit from './kit.js';

export * from 'renderpipe';

const { t } = rp;

// Declared out of order, since pipe order is by name.
export const C = rp.definePipe('C');
export const A = rp.definePipe('A');
export const B = rp.definePipe('B');
export const Off = rp.definePipe('Off', { enabled: false });

const boardTable = rp.defineTable('board', { cell: t.i32 }, { capacity: 1 << 18 });
export const ofA = rp.defineTable('ofA', { value: t.u32 }, { owner: A, capacity: 16 });

const LOG_END = 0;
const COUNTERS = 8;
const ARRIVED = 64;
const OPEN = 128;
const LOG = 256;

export const board = () => boardTable.columns.cell;

export function note(text) {
  const line = `${text}\n`;
  const at = LOG + Atomics.add(board(), LOG_END, line.length);
  for (let i = 0; i < line.length; i++) Atomics.store(board(), at + i, line.charCodeAt(i));
}

export function notes(cells = board()) {
  const codes = cells.subarray(LOG, LOG + Atomics.load(cells, LOG_END));
  return Array.from(codes, (code) => String.fromCharCode(code))
    .join('')
    .split('\n')
    .slice(0, -1);
}

export const count = (counter, amount = 1) => Atomics.add(board(), COUNTERS + counter, amount);
export const counted = (counter) => Atomics.load(board(), COUNTERS + counter);

export function arrive(latch) {
  Atomics.add(board(), ARRIVED + latch, 1);
  Atomics.notify(board(), ARRIVED + latch);
}

/** Blocks this thread until `open(latch)`. */
export function hold(latch) {
  arrive(latch);
  Atomics.wait(board(), OPEN + latch, 0);
}

export function open(latch, cells = board()) {
  Atomics.store(cells, OPEN + latch, 1);
  Atomics.notify(cells, OPEN + latch);
}

export function openAll(cells) {
  for (let latch = 0; latch < 64; latch++) open(latch, cells);
}

const arrivals = (latch) => Atomics.load(board(), ARRIVED + latch);

/** False on a page, where test/browser/ordering.test.js runs these tests too. */
export const canBlock = !('document' in globalThis);

/** Does not return to the event loop. A page spins. */
export function arrivedSync(latch, times = 1) {
  for (let seen = arrivals(latch); seen < times; seen = arrivals(latch))
    if (canBlock) Atomics.wait(board(), ARRIVED + latch, seen);
}

export async function arrived(latch, times = 1) {
  for (let seen = arrivals(latch); seen < times; seen = arrivals(latch)) {
    await Atomics.waitAsync(board(), ARRIVED + latch, seen).value;
  }
}

export function roles() {
  const all = {
    game: rp.isGameThread(),
    render: rp.isRenderThread(),
    rhi: rp.isRhiThread(),
    parallel: rp.isParallelRender(),
  };
  return (
    Object.keys(all)
      .filter((role) => all[role])
      .join('+') || 'none'
  );
}

export { threadId } from 'node:worker_threads';

/** Notes the code of the error that `action` throws. */
export function noteError(action) {
  try {
    action();
    note('no error');
  } catch (error) {
    note(error.code);
  }
}

const script = { source: t.string, data: t.string, list: t.optional(t.commandList) };
const compiled = new Map();

function play({ source, data, list }, rhi, begin, end) {
  if (!compiled.has(source)) compiled.set(source, new Function(`return ${source}`)());
  return compiled.get(source)(kit, { ...JSON.parse(data), list, rhi, begin, end });
}

/** The arguments that make one of the commands below run `body(kit, data)`. */
export const does = (body, { list, ...data } = {}) => ({
  source: String(body),
  data: JSON.stringify(data),
  list,
});

export const Do = rp.defineCommand({ name: 'Do', args: script, run: play });
export const DoRhi = rp.defineCommand({ name: 'DoRhi', args: script, needs: 'rhi', run: play });
export const DoImmediate = rp.defineCommand({
  name: 'DoImmediate',
  args: script,
  needs: 'immediate',
  run: play,
});
export const Ask = rp.defineCommand({ name: 'Ask', args: script, returns: t.string, run: play });
export const Read = rp.defineCommand({
  name: 'Read',
  args: script,
  needs: 'immediate',
  returns: t.uint8Array,
  run: play,
});
export const DoTask = rp.defineTask({ name: 'DoTask', args: script, run: play });
export const DoLoop = rp.defineLoop({
  name: 'DoLoop',
  args: script,
  run: (args, begin, end) => play(args, undefined, begin, end),
});
export const Relaunch = rp.defineTask({ name: 'Relaunch', run: () => rp.launch(Relaunch, {}) });
export const task = (body, data, options) => rp.launch(DoTask, does(body, data), options);

export const Note = rp.defineCommand({
  name: 'Note',
  args: { text: t.string },
  category: 'loop-tick',
  run: ({ text }) => note(text),
});
export const Hold = rp.defineCommand({
  name: 'Hold',
  args: { latch: t.u32 },
  run: ({ latch }) => hold(latch),
});
export const Arrive = rp.defineCommand({
  name: 'Arrive',
  args: { latch: t.u32 },
  run: ({ latch }) => arrive(latch),
});

export const say = (text, pipe) => (pipe ? pipe.enqueue(Note, { text }) : rp.enqueue(Note, { text }));

const WRONG = 7;
export const outOfOrder = () => counted(WRONG);

function expectNext(counter, serial) {
  if (count(counter) !== serial) count(WRONG);
}

/** Checks that a counter's commands come numbered 0, 1, 2 and so on. */
export const Next = rp.defineCommand({
  name: 'Next',
  args: { counter: t.u32, serial: t.u32 },
  run: ({ counter, serial }) => expectNext(counter, serial),
});

export const pattern = (serial, length) => Uint8Array.from({ length }, (_, i) => serial * 7 + i);

/** Like `Next`, and checks its bytes against `pattern`. */
export const NextBytes = rp.defineCommand({
  name: 'NextBytes',
  args: { serial: t.u32, length: t.u32, bytes: t.uint8Array },
  run({ serial, length, bytes }) {
    expectNext(0, serial);
    if (bytes.length !== length || bytes.some((byte, i) => byte !== ((serial * 7 + i) & 255))) count(WRONG);
  },
});

export const everyType = {
  f32: t.f32,
  f64: t.f64,
  i32: t.i32,
  u32: t.u32,
  bool: t.bool,
  side: t.enum('left', 'right'),
  vec3: t.vec3,
  mat4: t.mat4,
  text: t.string,
  doubles: t.float64Array,
  shorts: t.int16Array,
  maybe: t.optional(t.u32),
  rows: t.array(t.struct({ name: t.string, at: t.vec2 })),
  '"];throw 1;//': t.u32,
  ['__proto__']: t.u32,
};
export const Echo = rp.defineCommand({
  name: 'Echo',
  args: everyType,
  returns: t.struct(everyType),
  run: (args) => args,
});

export const Recurse = rp.defineCommand({
  name: 'Recurse',
  args: { depth: t.u32, at: t.vec2 },
  run(args) {
    if (args.depth > 0) rp.enqueue(Recurse, { depth: args.depth - 1, at: [args.at[0] + 1, 0] });
    note(`${args.depth} at ${args.at[0]}`);
  },
});

const objects = { map: t.cloned(), bytes: t.transferred(), passOn: t.bool };
export const TakeObjects = rp.defineCommand({
  name: 'TakeObjects',
  args: objects,
  run({ map, bytes, passOn }) {
    note(`${roles()} ${map.get('key')} ${bytes.byteLength}`);
    if (passOn) rp.enqueueOnRhiThread(TakeObjects, { map, bytes, passOn: false });
  },
});

export const visits = rp.defineRenderState('visits', () => ({ count: 0 }));

export const Counter = rp.defineResource({
  name: 'Counter',
  pipe: A,
  needs: 'nothing',
  fields: { total: t.u32 },
  init: { args: { first: t.u32 }, run: (row, { first }) => Object.assign(row, { total: first }) },
  update: { args: { more: t.u32 }, run: (row, { more }) => Object.assign(row, { total: row.total + more }) },
  release: (row) => note(`released ${row.total} in ${roles()}`),
});
