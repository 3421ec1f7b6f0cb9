// The pipes, commands and tasks that tests in several files use. Those of one file are in its `.bodies.js`.
import * as rp from 'renderpipe';
import { arrive, counted, increment, note, roles, waitAtLatch } from './shared-state.js';

const { t } = rp;

// Declared out of order, since pipe order is by name.
export const C = rp.definePipe('C');
export const A = rp.definePipe('A');
export const B = rp.definePipe('B');
export const Off = rp.definePipe('Off', { enabled: false });

export const NoOp = rp.defineCommand({ name: 'NoOp', run() {} });

export const NoOpWithRhi = rp.defineCommand({
  name: 'NoOpWithRhi',
  needs: 'rhi',
  run() {},
});

export const NoOpTask = rp.defineTask({ name: 'NoOpTask', run() {} });

export const Note = rp.defineCommand({
  name: 'Note',
  args: { text: t.string },
  category: 'loop-tick',
  run: ({ text }) => note(text),
});

export const NoteTask = rp.defineTask({
  name: 'NoteTask',
  args: { text: t.string },
  run: ({ text }) => note(text),
});

/** Enqueues a `Note`, on `pipe` if one is given. */
export const say = (text, pipe) => (pipe ? pipe.enqueue(Note, { text }) : rp.enqueue(Note, { text }));

const textAndPipe = { text: t.string, pipe: t.optional(t.enum('A', 'B', 'C')) };
const sayByName = ({ text, pipe }) => say(text, { A, B, C }[pipe]);

/** Calls `say` from a body. */
export const Say = rp.defineCommand({
  name: 'Say',
  args: textAndPipe,
  run: sayByName,
});

export const SayTask = rp.defineTask({
  name: 'SayTask',
  args: textAndPipe,
  run: sayByName,
});

export const Arrive = rp.defineCommand({
  name: 'Arrive',
  args: { latch: t.u32 },
  run: ({ latch }) => arrive(latch),
});

export const WaitAtLatch = rp.defineCommand({
  name: 'WaitAtLatch',
  args: { latch: t.u32 },
  run: ({ latch }) => waitAtLatch(latch),
});

export const WaitAtLatchTask = rp.defineTask({
  name: 'WaitAtLatchTask',
  args: { latch: t.u32 },
  run: ({ latch }) => waitAtLatch(latch),
});

/** Keeps its queue waiting for `event`, with no thread blocked, and arrives at the latch. */
export const LaunchNestedAfter = rp.defineCommand({
  name: 'LaunchNestedAfter',
  args: { event: t.event, latch: t.u32 },
  run({ event, latch }) {
    rp.launch(NoOpTask, {}, { after: [event], nested: true });
    arrive(latch);
  },
});

function culprit() {
  throw new TypeError('böse ❤');
}

export const Throw = rp.defineCommand({ name: 'Throw', run: culprit });

export const ThrowTask = rp.defineTask({ name: 'ThrowTask', run: culprit });

/** Returns its argument. */
export const Reply = rp.defineCommand({
  name: 'Reply',
  args: { text: t.string },
  returns: t.string,
  run: ({ text }) => text,
});

export const AskRoles = rp.defineCommand({
  name: 'AskRoles',
  returns: t.string,
  run: roles,
});

/** The counter of commands that came out of order or damaged. */
export const WRONG = 7;
export const outOfOrder = () => counted(WRONG);

export function expectNext(counter, serial) {
  if (increment(counter) !== serial) increment(WRONG);
}

/** Checks that a counter's commands come numbered 0, 1, 2 and so on. */
export const Next = rp.defineCommand({
  name: 'Next',
  args: { counter: t.u32, serial: t.u32 },
  run: ({ counter, serial }) => expectNext(counter, serial),
});

export const Recurse = rp.defineCommand({
  name: 'Recurse',
  args: { depth: t.u32, at: t.vec2 },
  run(args) {
    if (args.depth > 0) rp.enqueue(Recurse, { depth: args.depth - 1, at: [args.at[0] + 1, 0] });
    note(`${args.depth} at ${args.at[0]}`);
  },
});

export const Counter = rp.defineResource({
  name: 'Counter',
  pipe: A,
  needs: 'nothing',
  fields: { total: t.u32 },
  init: { args: { first: t.u32 }, run: (row, { first }) => Object.assign(row, { total: first }) },
  update: { args: { more: t.u32 }, run: (row, { more }) => Object.assign(row, { total: row.total + more }) },
  release: (row) => note(`released ${row.total} in ${roles()}`),
});
