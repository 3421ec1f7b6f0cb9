import { defineSettings } from '../base/settings/table.js';

const KiB = 2 ** 10;
const MiB = 2 ** 20;

const settings = defineSettings(({ choice, flag, integer }) => ({
  pipeMode: choice(
    2,
    [0, 1, 2],
    'live',
    '0: a task for each command; 1: batches; 2: batches and parallel pipes.',
  ),
  checks: flag(false, 'live', 'Check table ownership, and keep the stack of each enqueue for errors.'),
  'fences.bundle': flag(true, 'live', 'Let the fences inside a bundler share one event.'),
  'cleanup.bundle': flag(true, 'live', 'Run each batch of deferred cleanups inside a fence bundler.'),
  'queue.limitBytes': integer(
    32 * MiB,
    [KiB, 1024 * MiB],
    'live',
    'Memory for commands that wait in queues.',
  ),
  'queue.chunkBytes': integer(
    32 * KiB,
    [256, MiB],
    'at start',
    'Size of the chunks that commands are written to.',
  ),
  'lists.limitBytes': integer(
    128 * MiB,
    [KiB, 1024 * MiB],
    'live',
    'Memory for command lists and transactions.',
  ),
}));

declare module '../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
