import { defineSettings } from '../base/settings/table.js';

const MiB = 2 ** 20;

/** Threads are tracked in 32-bit masks, and four bits belong to the named threads. */
export const MAX_WORKERS = 28;

const settings = defineSettings(({ choice, flag, integer }) => ({
  threads: choice(
    'full',
    ['none', 'render', 'full'],
    'at start',
    'Which of the render and RHI threads exist.',
  ),
  bypass: flag(false, 'at start', 'Translate each immediate command or pass as it ends, with no RHI thread.'),
  workers: integer(-1, [-1, MAX_WORKERS], 'at start', 'Size of the pool; -1 follows the CPU.'),
  pinThreads: flag(false, 'at start', 'Pin recorders to big cores and the auxiliary thread to a little one.'),
  frameLag: integer(1, [0, 4], 'live', 'Frames that the game thread may run ahead of the render thread.'),
  'heap.bytes': integer(
    1024 * MiB,
    [MiB, 2047 * MiB],
    'at start',
    'Shared heap to reserve; unused, it is free. Where the default does not fit, it shrinks, and the default byte limits with it.',
  ),
}));

declare module '../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
