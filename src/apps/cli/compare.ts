// `render --compare-modes`: times the same frames in each pipe mode. The modes take turns on one runtime, so that
// neither the cold start nor a noisy moment falls on one alone.
import type { Mode, Runtime, Statistics } from '../../index.js';
import { counted } from '../counted.js';
import { formatTable } from './table.js';
import { workBetween } from './work.js';

const PIPE_MODES = [0, 1, 2] as const;
const ROUNDS = 3;

/** One mode's round of median length. */
export interface ModeRun extends Pick<Statistics, 'threads' | 'queues'> {
  readonly pipeMode: number;
  /** What was in force. Its pipe mode is lower than `pipeMode` when the runtime cannot run pipes. */
  readonly mode: Mode;
  readonly msPerFrame: number;
  /** The milliseconds for a frame in the fastest round and in the slowest. */
  readonly range: readonly [number, number];
}

/** `draw` draws all the frames, and waits for the GPU. */
export async function compareModes(
  runtime: Runtime,
  frames: number,
  draw: () => Promise<void>,
): Promise<ModeRun[]> {
  const runs: Omit<ModeRun, 'range'>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (let turn = 0; turn < PIPE_MODES.length; turn++) {
      const pipeMode = PIPE_MODES[(round + turn) % PIPE_MODES.length];
      runtime.set('pipeMode', pipeMode);
      const before = runtime.statistics();
      await draw();
      const after = runtime.statistics();
      const msPerFrame = (after.wallMs - before.wallMs) / frames;
      runs.push({ pipeMode, mode: runtime.mode, msPerFrame, ...workBetween(before, after) });
    }
  }
  return PIPE_MODES.map((pipeMode) => {
    const own = runs.filter((run) => run.pipeMode === pipeMode).sort((a, b) => a.msPerFrame - b.msPerFrame);
    return { ...own[ROUNDS >> 1], range: [own[0].msPerFrame, own[ROUNDS - 1].msPerFrame] };
  });
}

function verdict(runs: readonly ModeRun[]): string {
  const [best] = [...runs].sort((a, b) => a.msPerFrame - b.msPerFrame);
  const tied = runs.filter(({ range }) => range[0] <= best.range[1]).map(({ pipeMode }) => pipeMode);
  if (tied.length === runs.length) return 'No mode was clearly the fastest: their rounds overlap.';
  return tied.length === 1
    ? `Pipe mode ${best.pipeMode} was the fastest.`
    : `Pipe modes ${tied.join(' and ')} were the fastest, and their rounds overlap.`;
}

export function formatComparison(runs: readonly ModeRun[], frames: number): string[] {
  const row = (title: string, cell: (run: ModeRun) => string) => [title, ...runs.map(cell)];
  const total = (title: string, field: 'commands' | 'batches' | 'joinWaitMs', digits: number) =>
    row(title, ({ queues }) =>
      (queues.reduce((all, queue) => all + queue[field], 0) / frames).toFixed(digits),
    );
  const rows = [
    row('For each frame', ({ pipeMode }) => `Pipe mode ${pipeMode}`),
    row('Wall ms', ({ msPerFrame }) => msPerFrame.toFixed(2)),
    row('Fastest to slowest round', ({ range }) => range.map((ms) => ms.toFixed(2)).join('-')),
    row('Speed-up over mode 0', ({ msPerFrame }) => `${(runs[0].msPerFrame / msPerFrame).toFixed(2)}x`),
    ...runs[0].threads.map(({ name }, index) =>
      row(`${name} busy ms`, ({ threads }) => (threads[index].busyMs / frames).toFixed(2)),
    ),
    total('Join wait ms', 'joinWaitMs', 2),
    total('Commands', 'commands', 1),
    total('Batches', 'batches', 1),
  ];
  return [
    `The median of ${ROUNDS} rounds of ${counted(frames, 'frame')} in each mode, after that warm-up:`,
    ...formatTable(rows, [1, 2, 3]),
    '',
    ...runs
      .filter(({ pipeMode, mode }) => mode.pipeMode !== pipeMode)
      .map(({ pipeMode, mode }) => `Pipe mode ${pipeMode} ran as mode ${mode.pipeMode} (${mode.reason}).`),
    verdict(runs),
  ];
}
