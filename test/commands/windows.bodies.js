// The commands and tasks that only windows.test.js sends.
import * as rp from 'renderpipe';
import { A, say } from '../support/commands.js';
import { arrive, note, noteError, roles, threadId, waitAtLatch } from '../support/shared-state.js';

const { t } = rp;

export const SayToAThenArrive = rp.defineCommand({
  name: 'SayToAThenArrive',
  args: { text: t.string, latch: t.u32 },
  run({ text, latch }) {
    say(text, A);
    arrive(latch);
  },
});

export const SayToAThenNote = rp.defineCommand({
  name: 'SayToAThenNote',
  args: { said: t.string, noted: t.string },
  run({ said, noted }) {
    say(said, A);
    note(noted);
  },
});

export const SayToABetweenLatches = rp.defineTask({
  name: 'SayToABetweenLatches',
  args: { text: t.string, waitAt: t.u32, arriveAt: t.u32 },
  run({ text, waitAt, arriveAt }) {
    waitAtLatch(waitAt);
    say(text, A);
    arrive(arriveAt);
  },
});

export const NoteThreadAndRoles = rp.defineCommand({
  name: 'NoteThreadAndRoles',
  run: () => note(`${threadId} ${roles()}`),
});

export const AskThreadId = rp.defineCommand({
  name: 'AskThreadId',
  returns: t.string,
  run: () => String(threadId),
});

function trySyncPoints() {
  for (const action of [
    rp.startRecording,
    rp.stopRecording,
    rp.fence,
    rp.flushSync,
    () => rp.syncScope(() => {}),
    () => rp.bundleFences(() => {}),
  ])
    noteError(action);
}

export const TrySyncPoints = rp.defineCommand({ name: 'TrySyncPoints', run: trySyncPoints });

export const TrySyncPointsTask = rp.defineTask({ name: 'TrySyncPointsTask', run: trySyncPoints });
