// The analysis in words and tables, which the terminal and the page both show.
import { printable, quote } from '../../../index.js';
import { counted } from '../../counted.js';
import { formatTable } from '../table.js';
import type { Analysis } from './analyse.js';
import { share, sum } from './measures.js';

export interface Table {
  readonly title: string;
  /** The first row is the heading. */
  readonly rows: readonly (readonly string[])[];
  /** The columns that are aligned to the right. */
  readonly numeric: readonly number[];
}

export interface Report {
  readonly overview: readonly string[];
  readonly verdicts: readonly string[];
  readonly warnings: readonly string[];
  readonly tables: readonly Table[];
}

const CHAIN_ROWS = 10;
const MODE_RUNS_LISTED = 6;

const percent = (part: number): string => `${Math.round(part * 100)}%`;
const ms = (time: number): string => (time === 0 ? '0' : time.toFixed(time < 0.1 ? 3 : 2));

export const droppedWarning = (events: number): string =>
  `RP_TRACE_FULL: The trace was full and dropped ${counted(events, 'event')}, so its end is incomplete. ` +
  'Raise the setting trace.limitBytes, or turn off trace.command and trace.dependency.';

function overviewOf({ mode, pipeModes, frames, frameMs, latencyMs, slowestFrame }: Analysis): string[] {
  const used = [...new Set(pipeModes.map(({ pipeMode }) => pipeMode))];
  const modes =
    used.length > 1
      ? `pipe modes ${new Intl.ListFormat('en-GB').format(used.map(String))}`
      : `pipe mode ${used[0] ?? mode.pipeMode}`;
  const setup = `Threads: ${mode.threads}, ${counted(mode.workers, 'worker')}, ${modes}`;
  if (frameMs === null || latencyMs === null)
    return ['The trace has no frames, so figures are totals.', setup];
  return [
    `${counted(frames, 'frame')}, ${ms(frameMs.mean)} ms each (median ${ms(frameMs.median)}; ` +
      `the slowest, frame ${slowestFrame}, took ${ms(frameMs.max)})`,
    `Game-to-render latency: ${ms(latencyMs.mean)} ms (at most ${ms(latencyMs.max)})`,
    setup,
  ];
}

function verdictsOf({ bound, frames, overlap }: Analysis): string[] {
  const verdicts: string[] = [];
  if (bound?.pipe != null) {
    verdicts.push(
      `Pipe ${quote(bound.pipe)} bounds the frame.`,
      `The Render thread is occupied ${percent(bound.share)} of the time, mostly at joins, and longest for that pipe.`,
    );
  } else if (bound !== null) {
    verdicts.push(
      `The ${bound.thread} thread bounds the frame: it is occupied ${percent(bound.share)} of the time.`,
    );
  } else if (frames > 0) {
    verdicts.push(
      'No thread bounds the frame: none is busy half of the time. They wait for the GPU, the display, a timer or one another.',
    );
  }
  if (overlap.workMs > 0) {
    verdicts.push(
      `${percent(overlap.share)} of the pipes' work ran beside other pipe work or the Render thread's commands.`,
    );
  }
  return verdicts;
}

function chainVerdictsOf({ chain, frames }: Analysis): string[] {
  if (frames === 0) return [];
  if (chain === null) {
    return [
      'The longest chain of work is unknown: this trace has the dependencies of no whole frame. ' +
        'Record a new one with the setting trace.dependency on, in a program with shared memory.',
    ];
  }
  const covered =
    chain.frames.length < frames
      ? ` over the ${counted(chain.frames.length, 'frame')} with dependencies`
      : '';
  return [
    `A frame has ${ms(chain.workMs)} ms of work, and its longest chain of dependent work takes ` +
      `${ms(chain.chainMs)} ms: a parallelism of ${chain.parallelism.toFixed(1)} (medians of ${chain.clock} time${covered}).`,
  ];
}

function heapLockVerdictsOf({ heapLock }: Analysis): string[] {
  if (heapLock === null) return [];
  const { locks, waits, steady } = heapLock;
  return [
    `The heap's lock was taken ${counted(steady.locks, 'time')} in the last ${counted(steady.frames, 'frame')}, ` +
      `with ${counted(steady.waits, 'wait')} for it (in all frames, ${counted(locks, 'time')} with ${counted(waits, 'wait')}).`,
  ];
}

function chainTableOf({ chain }: Analysis): Table {
  const parts = chain?.parts ?? [];
  const wholeMs = sum(parts, (part) => part.chainMs);
  const rows = parts.slice(0, CHAIN_ROWS);
  const rest = parts.slice(CHAIN_ROWS);
  if (rest.length > 0) {
    const [chainMs, workMs] = [sum(rest, (part) => part.chainMs), sum(rest, (part) => part.workMs)];
    rows.push({ name: counted(rest.length, 'other'), category: '', chainMs, workMs });
  }
  return {
    title: 'The longest chain, in a typical frame',
    numeric: [2, 3, 4],
    rows: [
      ['Part', 'Kind', 'Chain ms', 'Share', 'Work ms'],
      ...rows.map(({ name, category, chainMs, workMs }) => [
        name,
        category,
        ms(chainMs),
        percent(share(chainMs, wholeMs)),
        ms(workMs),
      ]),
    ],
  };
}

function modeWarningOf(runs: Analysis['pipeModes']): string {
  const listed = runs.slice(0, MODE_RUNS_LISTED).map(({ pipeMode, firstFrame, lastFrame }) => {
    const frames = firstFrame === lastFrame ? `frame ${firstFrame}` : `frames ${firstFrame} to ${lastFrame}`;
    return `${pipeMode} in ${frames}`;
  });
  if (runs.length > listed.length) listed.push(counted(runs.length - listed.length, 'more change'));
  return (
    `RP_MODE_CHANGED: The pipe mode changed: ${listed.join(', then ')}. ` +
    'The figures mix these frames, so record a trace for each mode to compare them.'
  );
}

function stallWarningOf([longest, ...others]: Analysis['stalls']): string {
  const more = others.length > 0 ? `, and ${counted(others.length, 'more time')}` : '';
  return (
    `RP_GAME_STALLED: The Game thread was blocked for ${Math.round(longest.ms)} ms in ${quote(longest.name)} ` +
    `before frame ${longest.frame}${more}. It sends no frame meanwhile, so move such work to a task, or split it.`
  );
}

function warningsOf({ droppedEvents, pipeModes, stalls, flushes, pipes }: Analysis): string[] {
  const warnings = droppedEvents > 0 ? [droppedWarning(droppedEvents)] : [];
  if (pipeModes.length > 1) warnings.push(modeWarningOf(pipeModes));
  if (stalls.length > 0) warnings.push(stallWarningOf(stalls));
  if (flushes.length > 0) {
    const [first] = flushes;
    const others = flushes.length > 1 ? ` and ${counted(flushes.length - 1, 'other frame')}` : '';
    const commands = sum(flushes, (flush) => flush.commands ?? 0);
    const time = sum(flushes, (flush) => flush.commandsMs ?? 0);
    const cost =
      commands > 0 ? `, so the Render thread ran ${commands} of their commands (${ms(time)} ms)` : '';
    warnings.push(
      `RP_FLUSH_IN_FRAME: A flush switched ${counted(first.pipes, 'pipe')} off for the rest of frame ${first.frame}${others}${cost}. ` +
        'Flush between frames, wait for a fence instead, or call startRecording() after it.',
    );
  }
  for (const { name, usPerCommand, workMs, batches } of pipes.filter(({ tooLight }) => tooLight)) {
    warnings.push(
      `RP_PIPE_TOO_LIGHT: Pipe ${quote(name)} is too light to pay: a command takes ${usPerCommand.toFixed(1)} µs and a batch ` +
        `${((workMs * 1000) / batches).toFixed(0)} µs. Give each command more work, or switch the pipe off.`,
    );
  }
  return warnings;
}

function tablesOf(analysis: Analysis): Table[] {
  const { frames, wallMs, threads, joins, pipes, commands, tasks } = analysis;
  const per = frames > 0 ? '/frame' : '';
  const time = (total: number) => ms(total / (frames || 1));
  const number = (total: number) => (total / (frames || 1)).toFixed(1);
  const costs = (title: string, kind: string, costliest: Analysis['commands']): Table => ({
    title,
    numeric: [1, 2, 3, 4],
    rows: [
      [kind, `Runs${per}`, `ms${per}`, 'Mean µs', 'Longest ms'],
      ...costliest.map(({ name, runs, totalMs, maxMs }) => [
        name,
        number(runs),
        time(totalMs),
        ((totalMs * 1000) / runs).toFixed(1),
        ms(maxMs),
      ]),
    ],
  });
  const tables: Table[] = [
    {
      title: 'Threads',
      numeric: [1, 2],
      rows: [
        ['Thread', `Busy ms${per}`, 'Share'],
        ...threads.map(({ name, busyMs }) => [name, time(busyMs), percent(share(busyMs, wallMs))]),
      ],
    },
    chainTableOf(analysis),
    {
      title: 'Joins, in their order within a frame',
      numeric: [1, 2],
      rows: [
        ['Join', `Wait ms${per}`, 'Longest ms', 'Held up by'],
        ...joins.map(({ place, waitMs, maxMs, heldBy }) => [
          `${place}`,
          time(waitMs),
          ms(maxMs),
          heldBy.map((part) => `${part.pipe} ${percent(share(part.waitMs, waitMs))}`).join(', ') || 'nothing',
        ]),
      ],
    },
    {
      title: 'Pipes',
      numeric: [1, 2, 3, 4, 5],
      rows: [
        ['Pipe', `Commands${per}`, 'Commands/batch', 'µs/command', `Work ms${per}`, `Join wait ms${per}`],
        ...pipes.map((pipe) => [
          pipe.name,
          number(pipe.commands),
          pipe.commandsPerBatch.toFixed(1),
          pipe.usPerCommand.toFixed(1),
          time(pipe.workMs),
          time(pipe.joinWaitMs),
        ]),
      ],
    },
    costs('The costliest commands', 'Command', commands),
    costs('The costliest tasks', 'Task', tasks),
  ];
  return tables.filter(({ rows }) => rows.length > 1);
}

export function reportOn(analysis: Analysis): Report {
  return {
    overview: overviewOf(analysis),
    verdicts: [...verdictsOf(analysis), ...chainVerdictsOf(analysis), ...heapLockVerdictsOf(analysis)],
    warnings: warningsOf(analysis),
    tables: tablesOf(analysis),
  };
}

export function formatReport({ overview, verdicts, warnings, tables }: Report): string {
  const paragraphs = [
    overview.map(printable),
    [...verdicts, ...warnings.map((warning) => `Warning: ${warning}`)].map(printable),
    ...tables.map(({ title, rows, numeric }) => [
      title,
      ...formatTable(
        rows.map((row) => row.map(printable)),
        numeric,
      ),
    ]),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
