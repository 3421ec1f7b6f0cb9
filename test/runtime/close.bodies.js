// The commands and tasks that only close.test.js and its programs send.
import * as rp from 'renderpipe';
import { Arrive, SayTask } from '../support/commands.js';
import { arrive, noteError } from '../support/shared-state.js';

const { t } = rp;

export const LaunchSay = rp.defineCommand({
  name: 'LaunchSay',
  args: { text: t.string },
  run: ({ text }) => rp.launch(SayTask, { text }),
});

export const TryToWaitFor = rp.defineTask({
  name: 'TryToWaitFor',
  args: { event: t.event },
  run: ({ event }) => noteError(() => rp.waitSync(event)),
});

export const Sleep = rp.defineCommand({
  name: 'Sleep',
  args: { ms: t.u32 },
  run: ({ ms }) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms),
});

export const Print = rp.defineCommand({
  name: 'Print',
  args: { text: t.string },
  run: ({ text }) => console.log(text),
});

// Each body from here on arrives at latch 0, and then never lets its thread finish.

export const Spin = rp.defineCommand({
  name: 'Spin',
  run() {
    arrive(0);
    for (;;);
  },
});

function keepSending() {
  arrive(0);
  for (;;) rp.enqueue(Arrive, { latch: 1 });
}

export const KeepSending = rp.defineCommand({ name: 'KeepSending', run: keepSending });

export const KeepSendingTask = rp.defineTask({ name: 'KeepSendingTask', run: keepSending });

const Relaunch = rp.defineTask({ name: 'Relaunch', run: () => rp.launch(Relaunch, {}) });

export const KeepLaunching = rp.defineCommand({
  name: 'KeepLaunching',
  run() {
    arrive(0);
    rp.launch(Relaunch, {});
  },
});

export const KeepWaiting = rp.defineTask({
  name: 'KeepWaiting',
  run() {
    arrive(0);
    for (;;) {
      try {
        rp.waitSync(rp.createEvent());
      } catch {}
    }
  },
});
