import { choice, flag, integer } from './kinds.js';

const KiB = 1024;
const MiB = 1024 * KiB;

/** Threads are tracked in 32-bit masks, and four places belong to the named threads. */
export const MAX_WORKERS = 28;

export const coreSettings = {
  threads: choice(
    'full',
    ['none', 'render', 'full'],
    'at start',
    'Which of the render and RHI threads exist.',
  ),
  bypass: flag(false, 'at start', 'Translate each immediate command or pass as it ends, with no RHI thread.'),
  workers: integer(-1, [-1, MAX_WORKERS], 'at start', 'Size of the pool; -1 follows the CPU.'),
  pinThreads: flag(false, 'at start', 'Pin recorders to big cores and the auxiliary thread to a little one.'),
  pipeMode: choice(
    2,
    [0, 1, 2],
    'live',
    '0: a task for each command; 1: batches; 2: batches and parallel pipes.',
  ),
  frameLag: integer(1, [0, 4], 'live', 'Frames that the game thread may run ahead of the render thread.'),
  checks: flag(false, 'live', 'Check table ownership, and keep the stack of each enqueue for errors.'),
  stallMs: integer(
    10_000,
    [0, 3_600_000],
    'live',
    'Report a wait that makes no progress this long, and have close give up after twice that; 0 never.',
  ),
  'fences.bundle': flag(true, 'live', 'Let the fences inside a bundler share one event.'),
  'cleanup.bundle': flag(true, 'live', 'Run each batch of deferred cleanups inside a fence bundler.'),
  'heap.bytes': integer(
    1024 * MiB,
    [MiB, 2047 * MiB],
    'at start',
    'Shared heap to reserve; unused, it is free. Where the default does not fit, it shrinks, and the default byte limits with it.',
  ),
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
  trace: flag(false, 'live', 'Record a trace.'),
  'trace.frame': flag(true, 'live', 'Trace frames.'),
  'trace.command': flag(true, 'live', 'Trace each command.'),
  'trace.pipe': flag(true, 'live', "Trace each pipe's batches."),
  'trace.task': flag(true, 'live', 'Trace each task.'),
  'trace.sync': flag(true, 'live', 'Trace sync points, windows and scopes.'),
  'trace.rhi': flag(true, 'live', 'Trace recording, translation, creation and submits.'),
  'trace.limitBytes': integer(
    64 * MiB,
    [64 * KiB, 128 * MiB],
    'live',
    'Memory for the trace; past it, events are dropped.',
  ),
};
