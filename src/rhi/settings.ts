import { defineSettings } from '../base/settings/table.js';

const MANY = 2 ** 30;

const settings = defineSettings(({ flag, integer, text }) => ({
  'rhi.device': text('', 'Index or part of the name of the device to use; empty picks the best.'),
  'rhi.maxResources': integer(131_072, [64, 1_000_000], 'at start', 'Resources that can exist at once.'),
  'rhi.auxThread': flag(true, 'at start', 'Create resources and compile pipelines on a thread of their own.'),
  'rhi.parallelPasses': flag(
    true,
    'live',
    'Translate whole passes on workers, each into a primary of its own.',
  ),
  'rhi.minDrawsPerPrimary': integer(
    4096,
    [1, MANY],
    'live',
    'Fewest draws, or as much other work, worth a primary on a worker.',
  ),
  'rhi.secondaries': flag(true, 'live', 'Split the draws of a large pass over secondary command buffers.'),
  'rhi.minDrawsPerChunk': integer(
    0,
    [0, MANY],
    'live',
    'Fewest draws worth a secondary command buffer; 0 follows the CPU.',
  ),
  'rhi.asyncPrimaries': flag(
    true,
    'live',
    "Go on in a new primary while a split pass's secondaries are translated.",
  ),
  'rhi.parallelRecording': flag(
    true,
    'live',
    'Record pass tasks and the ranges of drawParallel in parallel.',
  ),
  'rhi.minItemsPerRecorder': integer(4096, [1, MANY], 'live', 'The default grain of drawParallel.'),
  'rhi.pairedTranslation': flag(
    true,
    'live',
    'Translate each range of drawParallel as soon as it is recorded.',
  ),
  'rhi.computeQueue': flag(true, 'live', 'Run compute lists on a queue of their own, where there is one.'),
  'rhi.transferQueue': flag(true, 'live', 'Run buffer uploads on a queue of their own, where there is one.'),
  'rhi.deferSubmit': flag(true, 'live', 'Record the next frame while this one is translated and submitted.'),
  'rhi.framesInFlight': integer(
    2,
    [0, 8],
    'live',
    'Frames that the GPU may still owe when the next one is recorded.',
  ),
}));

declare module '../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
