// The commands and tasks that only lists.test.js sends.
import * as rp from 'renderpipe';
import { A, Next, say } from '../support/commands.js';
import { arrive, noteError } from '../support/shared-state.js';

const { t } = rp;

/** Notes the error, and arrives at latch 0. */
export const TryToRecord = rp.defineTask({
  name: 'TryToRecord',
  args: { list: t.commandList },
  run({ list }) {
    noteError(() => list.record(() => {}));
    arrive(0);
  },
});

export const FillAndClose = rp.defineTask({
  name: 'FillAndClose',
  args: { list: t.commandList },
  run({ list }) {
    const fill = () => {
      say('render listed');
      say('pipe listed', A);
    };
    list.record(fill, { onExit: 'close' });
  },
});

/** Sends each index to the render queue and to pipe A. */
export const SendNumbered = rp.defineLoop({
  name: 'SendNumbered',
  run(_, begin, end) {
    for (let serial = begin; serial < end; serial++) {
      rp.enqueue(Next, { counter: 0, serial });
      A.enqueue(Next, { counter: 1, serial });
    }
  },
});

/** Sends 10,000 numbered commands to pipe A, in lists of 50. */
export const SubmitManyLists = rp.defineTask({
  name: 'SubmitManyLists',
  args: { counter: t.u32 },
  run({ counter }) {
    for (let first = 0; first < 10_000; first += 50) {
      const fill = () => {
        for (let serial = first; serial < first + 50; serial++) A.enqueue(Next, { counter, serial });
      };
      rp.createCommandList({ closeOnSubmit: true }).record(fill, { onExit: 'submit' });
    }
  },
});

const SayIndex = rp.defineLoop({
  name: 'SayIndex',
  args: { first: t.u32 },
  run: ({ first }, begin) => say(`${first + begin}`),
});

/** Notes the error of submitting an open list, and then says 1 to 5 through lists. */
export const SubmitEveryKindOfList = rp.defineCommand({
  name: 'SubmitEveryKindOfList',
  run() {
    const list = rp.createCommandList();
    list.record(() => {
      say('2');
      say('1', A);
    });
    noteError(() => list.submit());
    list.close();
    list.submit();
    rp.parallelRecord(SayIndex, 2, { first: 3 });
    rp.createCommandList({ closeOnSubmit: true }).record(() => say('5'), { onExit: 'submit' });
  },
});
