// What `render` prints when it has finished.
import type { DeviceInfo, Mode, Statistics } from '../../index.js';
import { printable } from '../../index.js';
import { counted } from '../counted.js';
import { formatComparison, type ModeRun } from './compare.js';
import { formatTable } from './table.js';

/** What `render --json` prints. Threads and queues count the drawing alone. */
export interface Report extends Pick<Statistics, 'threads' | 'queues'> {
  readonly frames: number;
  readonly width: number;
  readonly height: number;
  readonly device: Pick<DeviceInfo, 'backend' | 'name' | 'type'>;
  readonly mode: Mode;
  /** The phases of the run, which follow one another. */
  readonly ms: Record<'load' | 'start' | 'draw' | 'finish', number>;
  readonly msPerFrame: number;
  /** With --compare-modes. The rest of the report is then about the warm-up. */
  readonly modes?: readonly ModeRun[];
  readonly output: string | null;
  readonly trace: string | null;
  readonly warnings: readonly string[];
  readonly leaks: readonly string[];
}

const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;

function bottleneck({ threads, ms }: Report): string {
  const busiest = threads.reduce((most, thread) => (thread.busyMs > most.busyMs ? thread : most));
  return busiest.busyMs > ms.draw / 2
    ? `The busiest thread was ${busiest.name}.`
    : 'No thread was busy half of the time: they waited for the device, the disk or a free core.';
}

export function formatReport(report: Report): string {
  const { frames, ms, mode } = report;
  const each = (total: number, digits = 2) => (total / frames).toFixed(digits);
  const threads = report.threads.map(({ name, busyMs }) => [
    name,
    each(busyMs),
    `${Math.round((100 * busyMs) / ms.draw)}%`,
  ]);
  const queues = report.queues
    .filter(({ commands }) => commands > 0)
    .map(({ name, commands, batches, joinWaitMs }) => [
      name,
      each(commands, 1),
      each(batches, 1),
      each(joinWaitMs),
    ]);
  return [
    `Drew ${counted(frames, 'frame')} of ${report.width}x${report.height} in ${seconds(ms.draw)}, ` +
      `${each(ms.draw, 1)} ms each, on ${report.device.name}`,
    `Loading took ${seconds(ms.load)}, starting ${seconds(ms.start)}, and finishing ${seconds(ms.finish)}`,
    `Threads: ${mode.threads}, ${counted(mode.workers, 'worker')}, pipe mode ${mode.pipeMode}` +
      (mode.reason ? ` (${mode.reason})` : ''),
    '',
    ...(report.modes
      ? formatComparison(report.modes, frames)
      : [
          ...formatTable([['Thread', 'Busy ms/frame', 'Share'], ...threads], [1, 2]),
          '',
          ...formatTable(
            [['Queue', 'Commands/frame', 'Batches/frame', 'Join wait ms/frame'], ...queues],
            [1, 2, 3],
          ),
          '',
          bottleneck(report),
        ]),
    ...(report.output ? [`Picture: ${printable(report.output)}`] : []),
    ...(report.trace
      ? [`Trace:   ${printable(report.trace)} (for renderpipe inspect, or https://ui.perfetto.dev)`]
      : []),
  ]
    .join('\n')
    .trimEnd();
}
