// The commands and tasks that only pipes.test.js sends.
import * as rp from 'renderpipe';
import { A, NoteTask, say } from '../support/commands.js';
import { arrive, arrivedSync, note, noteError, openLatch, roles } from '../support/shared-state.js';

const { t } = rp;

/** For pipe A. */
export const SendToOwnPipe = rp.defineCommand({
  name: 'SendToOwnPipe',
  run() {
    say('inner', A);
    note('outer');
  },
});

const NoteRoles = rp.defineCommand({ name: 'NoteRoles', run: () => note(roles()) });

/** For pipe A. If that pipe records, the render thread waits at latch 0 meanwhile. */
export const SendWithNoPipe = rp.defineCommand({
  name: 'SendWithNoPipe',
  run() {
    if (A.recording) arrivedSync(0);
    rp.enqueue(NoteRoles);
    noteError(() => rp.createCommandList({ closeOnSubmit: true }).submit());
    openLatch(0);
  },
});

export const LaunchDetachedAndNested = rp.defineCommand({
  name: 'LaunchDetachedAndNested',
  args: { go: t.event, never: t.event },
  run({ go, never }) {
    rp.launch(NoteTask, { text: 'detached' }, { after: [never] });
    rp.launch(NoteTask, { text: 'nested' }, { after: [go], nested: true });
    arrive(0);
  },
});

export const ofA = rp.defineTable('ofA', { value: t.u32 }, { owner: A, capacity: 16 });

const addOne = ({ row }) => ofA.get(row).value++;

export const AddOne = rp.defineCommand({
  name: 'AddOne',
  args: { row: ofA.handle },
  run: addOne,
});

const AddOneTask = rp.defineTask({
  name: 'AddOneTask',
  args: { row: ofA.handle },
  run: addOne,
});

export const AddOneInNestedTask = rp.defineCommand({
  name: 'AddOneInNestedTask',
  args: { row: ofA.handle },
  run: ({ row }) => rp.launch(AddOneTask, { row }, { nested: true }),
});

export const ArriveAndWaitFor = rp.defineTask({
  name: 'ArriveAndWaitFor',
  args: { event: t.event },
  run({ event }) {
    arrive(0);
    rp.waitSync(event);
  },
});

export const Trigger = rp.defineCommand({
  name: 'Trigger',
  args: { event: t.event },
  run: ({ event }) => rp.trigger(event),
});
