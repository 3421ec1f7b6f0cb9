import { defineSettings } from '../base/settings/table.js';

const KiB = 2 ** 10;
const MiB = 2 ** 20;

const settings = defineSettings(({ flag, integer }) => ({
  trace: flag(false, 'live', 'Record a trace.'),
  'trace.frame': flag(true, 'live', 'Trace frames.'),
  'trace.command': flag(true, 'live', 'Trace each command.'),
  'trace.pipe': flag(true, 'live', "Trace each pipe's batches."),
  'trace.task': flag(true, 'live', 'Trace each task.'),
  'trace.sync': flag(true, 'live', 'Trace sync points, windows and scopes.'),
  'trace.rhi': flag(true, 'live', 'Trace recording, translation, creation and submits.'),
  'trace.dependency': flag(true, 'live', 'Trace what work depends on what.'),
  'trace.limitBytes': integer(
    64 * MiB,
    [64 * KiB, 128 * MiB],
    'live',
    'Memory for the trace; past it, events are dropped.',
  ),
}));

declare module '../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
