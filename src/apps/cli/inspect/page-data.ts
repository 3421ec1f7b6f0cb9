// Packs a trace for the page: a bar for each span, in a row for its depth and with a kind that gives its colour.
import { counted } from '../../counted.js';
import type { Analysis } from './analyse.js';
import { framesOf } from './frames.js';
import { isFrame, lengthOf, parentsOf } from './measures.js';
import type { PackedBar, PageData } from './page/data.js';
import type { Span, Trace } from './read.js';
import { reportOn } from './report.js';

/** About 10 MB of page. */
const MAX_BARS = 300_000;
const WAITS = ['Frame sync', 'Fence', 'Flush'];
/** page/style.css has the classes `pipe-0` and up for this many, and further pipes use them again. */
const PIPE_COLOURS = 8;
/** Each kind that is not a pipe, with its class in page/style.css. */
const CLASSES = new Map([
  ['Frame', 'frame'],
  ['Command', 'command'],
  ['Task', 'task'],
  ['RHI', 'rhi'],
  ['Join', 'join'],
  ['Wait', 'wait'],
  ['Start, stop, gate', 'gate'],
]);

function kindOf(span: Span): string {
  if (span.category === 'sync') {
    if (span.name === 'Join') return 'Join';
    return WAITS.includes(span.name) ? 'Wait' : 'Start, stop, gate';
  }
  const pipe = span.category === 'pipe' ? span.name : span.pipe;
  if (span.category === 'rhi') return 'RHI';
  if (pipe !== undefined) return `Pipe ${pipe}`;
  if (span.category === 'frame') return 'Frame';
  return span.category === 'task' ? 'Task' : 'Command';
}

function detailOf(span: Span): string {
  if (span.category === 'pipe') return `a batch of ${counted(span.count ?? 0, 'command')}`;
  if (span.pipe === undefined) return '';
  return span.category === 'sync' ? `held up by ${span.pipe}` : `for pipe ${span.pipe}`;
}

export function pageDataOf(title: string, trace: Trace, analysis: Analysis): PageData {
  const lengths = Float64Array.from(trace.spans, lengthOf).sort();
  const tooShort = lengths[lengths.length - MAX_BARS - 1] ?? -1;
  const spans = trace.spans.filter((span) => lengthOf(span) > tooShort);
  const kinds = [...new Set(spans.map(kindOf))].sort();
  const texts = new Map<string, number>();
  const indexOfText = (text: string): number => texts.get(text) ?? texts.set(text, texts.size).size - 1;
  const pack = (span: Span): PackedBar => [
    +span.begin.toFixed(4),
    +lengthOf(span).toFixed(4),
    kinds.indexOf(kindOf(span)),
    indexOfText(isFrame(span) ? `Frame ${span.count ?? ''}` : span.name),
    indexOfText(detailOf(span)),
  ];

  const parents = parentsOf(spans);
  const depths = new Map<Span | undefined, number>();
  const rowsOfThread = new Map<string, PackedBar[][]>(trace.threads.map((name) => [name, []]));
  for (const span of spans) {
    const depth = (depths.get(parents.get(span)) ?? -1) + 1;
    depths.set(span, depth);
    const rows = rowsOfThread.get(span.thread) as PackedBar[][];
    rows[depth] ??= [];
    rows[depth].push(pack(span));
  }

  const pipes = kinds.filter((kind) => !CLASSES.has(kind));
  const chains = new Map(analysis.chain?.frames.map((chain) => [chain.frame, chain]));
  const heapLocks = new Map(analysis.heapLock?.frames.map((counts) => [counts.frame, counts]));
  const leftOut = trace.spans.length - spans.length;
  return {
    title,
    report: reportOn(analysis),
    threads: [...rowsOfThread].map(([name, rows]) => ({ name, rows })),
    texts: [...texts.keys()],
    kinds: kinds.map((name) => ({
      name,
      className: CLASSES.get(name) ?? `pipe-${pipes.indexOf(name) % PIPE_COLOURS}`,
    })),
    frames: framesOf(trace).map((frame) => ({
      ...frame,
      chain: chains.get(frame.number),
      heapLock: heapLocks.get(frame.number),
    })),
    note: leftOut > 0 ? `The ${counted(leftOut, 'shortest span')} are not drawn; the tables count them.` : '',
  };
}
