// One page that needs no other file. Whatever came from the trace travels as JSON, and is shown only as text.
import { createHash } from 'node:crypto';
import { counted } from '../table.js';
import { framesOf } from './analyse.js';
import { groupBy, isFrame, lengthOf, parentsOf } from './measures.js';
import { type PageData, showPage } from './page-script.js';
import type { Span, Trace } from './read.js';
import type { Report } from './report.js';

/** About 10 MB of page. */
const MAX_BARS = 300_000;
const WAITS = ['Frame sync', 'Fence', 'Flush'];
const PIPE_COLOURS = ['#e8963a', '#58b368', '#c678c9', '#3fb8b0', '#d4bd3f', '#e07f9a', '#9bb83f', '#b98d68'];
const COLOURS = new Map([
  ['Frame', '#aab4c4'],
  ['Command', '#6aa3ec'],
  ['Task', '#8fcbe8'],
  ['RHI', '#a394ee'],
  ['Join', '#ee6a5f'],
  ['Wait', '#d5d9e0'],
  ['Start, stop, gate', '#79828f'],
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

function dataOf(title: string, trace: Trace, report: Report): PageData {
  const lengths = Float64Array.from(trace.spans, lengthOf).sort();
  const tooShort = lengths[lengths.length - MAX_BARS - 1] ?? -1;
  const spans = trace.spans.filter((span) => lengthOf(span) > tooShort);
  const parents = parentsOf(spans);
  const depths = new Map<Span | undefined, number>();
  const texts = new Map<string, number>();
  const idOf = (text: string): number => texts.get(text) ?? texts.set(text, texts.size).size - 1;
  const kinds = [...new Set(spans.map(kindOf))].sort();
  const pipes = kinds.filter((kind) => !COLOURS.has(kind));
  const byThread = groupBy(spans, ({ thread }) => thread);
  const threads = trace.threads.map((name) => ({
    name,
    bars: (byThread.get(name) ?? []).map((span): PageData['threads'][0]['bars'][0] => {
      const depth = (depths.get(parents.get(span)) ?? -1) + 1;
      depths.set(span, depth);
      const label = isFrame(span) ? `Frame ${span.count ?? ''}` : span.name;
      const [begin, length] = [+span.begin.toFixed(4), +lengthOf(span).toFixed(4)];
      return [begin, length, depth, kinds.indexOf(kindOf(span)), idOf(label), idOf(detailOf(span))];
    }),
  }));
  const leftOut = trace.spans.length - spans.length;
  return {
    title,
    report,
    threads,
    texts: [...texts.keys()],
    kinds: kinds.map((name) => ({
      name,
      colour: COLOURS.get(name) ?? PIPE_COLOURS[pipes.indexOf(name) % PIPE_COLOURS.length],
    })),
    frames: framesOf(trace),
    note: leftOut > 0 ? `The ${counted(leftOut, 'shortest span')} are not drawn; the tables count them.` : '',
  };
}

const STYLE = `
:root { color-scheme: light dark; --ink: #1d232c; --faint: #626c7a; --line: #e1e5ea; --card: #fff; --page: #f4f6f8; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --faint: #98a2b0; --line: #2e3540; --card: #1b2028; --page: #12161c; }
}
body { margin: 0 auto; padding: 24px; max-width: 1400px; background: var(--page); color: var(--ink);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 22px; }
h2 { margin: 0 0 6px; font-size: 14px; }
p { margin: 0; }
section { margin-top: 16px; padding: 14px 16px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
#overview, .hint, th { color: var(--faint); }
#findings p { margin: 4px 0; padding-left: 10px; border-left: 3px solid #6aa3ec; }
#findings p:first-child { font-size: 17px; font-weight: 600; }
#findings p.warning { border-color: #e8963a; }
#findings:empty, #tip:empty { display: none; }
canvas { display: block; width: 100%; }
#frames { cursor: pointer; }
#timeline { cursor: grab; touch-action: pan-y; }
#legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 8px 0 2px; font-size: 12px; }
#legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; }
.hint { font-size: 12px; }
#tables { display: flex; flex-wrap: wrap; gap: 0 16px; }
#tables section { flex: 1 1 40%; min-width: min(480px, 80%); overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 3px 16px 3px 0; text-align: left; }
th { font-size: 12px; font-weight: 500; }
td { border-top: 1px solid var(--line); }
.number { text-align: right; }
#tip { position: fixed; max-width: 280px; padding: 5px 9px; border-radius: 5px; background: var(--ink); color: var(--card);
  font-size: 12px; white-space: pre-line; pointer-events: none; }
`;

export function pageOf(title: string, trace: Trace, report: Report): string {
  const data = JSON.stringify(dataOf(title, trace, report)).replaceAll('<', '\\u003c');
  const script = `(${showPage})(JSON.parse(document.getElementById('data').textContent));`;
  const hash = createHash('sha256').update(script).digest('base64');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>renderpipe inspect</title>
<style>${STYLE}</style>
<h1></h1>
<p id="overview"></p>
<section id="findings"></section>
<section>
  <h2>Timeline</h2>
  <canvas id="frames" role="img" aria-label="The length of each frame"></canvas>
  <canvas id="timeline" tabindex="0" role="img" aria-label="What each thread ran"></canvas>
  <div id="legend"></div>
  <p class="hint">Click a frame to go to it. Drag or use ← → to move, scroll or use + − to zoom, and double-click to see it all.
  <span id="note"></span></p>
</section>
<div id="tables"></div>
<div id="tip"></div>
<script id="data" type="application/json">${data}</script>
<script>${script}</script>
</html>
`;
}
