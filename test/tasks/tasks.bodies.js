// The commands and tasks that only tasks.test.js sends.
import * as rp from 'renderpipe';
import { B, say, WaitAtLatchTask } from '../support/commands.js';
import { arrive, arrivedSync, increment, note, roles, threadId } from '../support/shared-state.js';

const { t } = rp;

export const LaunchNestedWait = rp.defineTask({
  name: 'LaunchNestedWait',
  args: { latch: t.u32 },
  run: ({ latch }) => rp.launch(WaitAtLatchTask, { latch }, { nested: true }),
});

export const NoteThreadId = rp.defineTask({ name: 'NoteThreadId', run: () => note(threadId) });

export const Increment = rp.defineTask({
  name: 'Increment',
  args: { counter: t.u32 },
  run: ({ counter }) => increment(counter),
});

export const TriggerAndAskThreadId = rp.defineCommand({
  name: 'TriggerAndAskThreadId',
  args: { event: t.event },
  returns: t.string,
  run({ event }) {
    rp.trigger(event);
    return String(threadId);
  },
});

const SayRolesToB = rp.defineTask({ name: 'SayRolesToB', run: () => say(roles(), B) });

export const LaunchSayRolesToB = rp.defineCommand({
  name: 'LaunchSayRolesToB',
  run: () => rp.launch(SayRolesToB, {}),
});

export const CountVisits = rp.defineLoop({
  name: 'CountVisits',
  args: { block: t.block(Int32Array) },
  run({ block }, begin, end) {
    for (let i = begin; i < end; i++) Atomics.add(rp.heap.view(block), i, 1);
  },
});

/** No range ends before that many have begun. */
export const MeetAndNoteThreadId = rp.defineLoop({
  name: 'MeetAndNoteThreadId',
  args: { ranges: t.u32 },
  run({ ranges }) {
    arrive(0);
    arrivedSync(0, ranges);
    note(threadId);
  },
});
