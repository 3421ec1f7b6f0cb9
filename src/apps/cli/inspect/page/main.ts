// The script of the page that `inspect --html` writes. scripts/build-viewer.js bundles it, and ../html.ts has its markup.
import { TimelineChart } from '../../../timeline/chart.js';
import type { Lane, Metrics } from '../../../timeline/model.js';
import { Tooltip } from '../../../timeline/tooltip.js';
import type { Frame } from '../frames.js';
import type { PageData } from './data.js';
import { find } from './dom.js';
import { FrameStrip } from './frame-strip.js';
import { showText } from './text.js';
import { Viewport } from './viewport.js';

const METRICS: Metrics = {
  namesWidth: 76,
  rightMargin: 0,
  lanePadding: 4,
  barHeight: 17,
  minBarWidth: 1,
  barRadius: 0,
  cutLabelsFrom: 24,
};

function lanesOf({ threads, texts, kinds }: PageData): Lane[] {
  const labels = texts.map((text) => [text]);
  return threads.map(({ name, rows }) => ({
    name,
    tracks: rows.map((bars, row) => ({
      row,
      bars: bars.map(([begin, length, kind, label, detail]) => ({
        begin,
        end: begin + length,
        className: kinds[kind].className,
        labels: labels[label],
        detail: texts[detail],
      })),
    })),
  }));
}

const data: PageData = JSON.parse(find('data').textContent ?? '');
const lanes = lanesOf(data);
const lastTime = lanes
  .flatMap(({ tracks }) => tracks.flatMap(({ bars }) => bars))
  .reduce((last, { end }) => Math.max(last, end), 1);

const svg = find<SVGElement>('timeline');
const tooltip = new Tooltip();
const chart = new TimelineChart(svg, tooltip);
const strip = new FrameStrip(find('frames'), data.frames, METRICS.namesWidth, tooltip, showFrame);
const viewport = new Viewport(svg, METRICS.namesWidth, lastTime, draw);

function draw(): void {
  const { shown } = viewport;
  strip.draw(shown);
  chart.draw({ shown, lanes }, METRICS);
}

/** From where the game thread began the frame, and on into the time in which the RHI thread works on it. */
function showFrame({ begin, end, latencyMs }: Frame): void {
  const length = Math.max(latencyMs, end - begin);
  viewport.show(end - length * 1.05, length * 1.1 + (end - begin) / 2);
}

showText(data);
addEventListener('resize', draw);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
if (strip.medianFrame) showFrame(strip.medianFrame);
else draw();
