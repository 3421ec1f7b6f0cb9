// Runs in the page. Its source is copied there, so `showPage` may use nothing from outside itself.
import type { Report } from './report.js';

/** Times are in milliseconds. `kind` indexes `kinds`, and the last two `texts`. */
type Bar = [begin: number, length: number, depth: number, kind: number, label: number, detail: number];

export interface PageData {
  readonly title: string;
  readonly report: Report;
  readonly threads: readonly { name: string; bars: Bar[] }[];
  readonly texts: readonly string[];
  readonly kinds: readonly { name: string; colour: string }[];
  readonly frames: readonly { number: number; begin: number; end: number; latencyMs: number }[];
  readonly note: string;
}

export function showPage({ title, report, threads, texts, kinds, frames, note }: PageData): void {
  const [GUTTER, AXIS, ROW, GAP, STRIP] = [76, 24, 18, 8, 56];
  const find = (selector: string) => document.querySelector(selector) as HTMLElement;
  const strip = find('#frames') as HTMLCanvasElement;
  const timeline = find('#timeline') as HTMLCanvasElement;

  function add(parent: HTMLElement, tag: string, textContent = '', className = ''): HTMLElement {
    return parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
  }

  function showReport(): void {
    document.title = find('h1').textContent = title;
    find('#overview').textContent = report.overview.join('  ·  ');
    find('#note').textContent = note;
    for (const verdict of report.verdicts) add(find('#findings'), 'p', verdict);
    for (const warning of report.warnings) add(find('#findings'), 'p', warning, 'warning');
    for (const { name, colour } of kinds) {
      const entry = add(find('#legend'), 'span');
      add(entry, 'i').style.background = colour;
      entry.append(name);
    }
    for (const { title: heading, rows, numeric } of report.tables) {
      const section = add(find('#tables'), 'section');
      add(section, 'h2', heading);
      const table = add(section, 'table');
      for (const cells of rows) {
        const row = add(table, 'tr');
        for (const [column, cell] of cells.entries()) {
          add(row, cells === rows[0] ? 'th' : 'td', cell, numeric.includes(column) ? 'number' : '');
        }
      }
    }
  }

  let height = AXIS;
  let lastTime = 1;
  const lanes = threads.map(({ name, bars }) => {
    const top = height;
    height += (bars.reduce((deepest, bar) => Math.max(deepest, bar[2]), 0) + 1) * ROW + GAP;
    lastTime = bars.reduce((last, bar) => Math.max(last, bar[0] + bar[1]), lastTime);
    return { name, bars, top };
  });
  const lengths = frames.map(({ begin, end }) => end - begin).sort((a, b) => a - b);
  const view = { begin: 0, length: lastTime };
  const plotWidth = () => timeline.clientWidth - GUTTER;
  const xOf = (time: number) => GUTTER + ((time - view.begin) / view.length) * plotWidth();
  const timeAt = (x: number) => view.begin + ((x - GUTTER) / plotWidth()) * view.length;
  const colour = (name: string) => getComputedStyle(document.body).getPropertyValue(name);
  const duration = (ms: number) => (ms < 1 ? `${(ms * 1000).toFixed(1)} µs` : `${ms.toFixed(2)} ms`);

  function clear(canvas: HTMLCanvasElement, cssHeight: number): CanvasRenderingContext2D {
    canvas.style.height = `${cssHeight}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = cssHeight * devicePixelRatio;
    const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
    pen.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(pen, { font: '11px system-ui, sans-serif', textBaseline: 'middle' });
  }

  function drawFrames(): void {
    const pen = clear(strip, frames.length > 0 ? STRIP : 0);
    // One very slow frame, as the first often is, would flatten all the others.
    const longest = Math.min(lengths[lengths.length - 1], lengths[lengths.length >> 1] * 3);
    const step = plotWidth() / frames.length;
    const [faint, room] = [colour('--faint'), STRIP - GAP];
    pen.fillStyle = faint;
    pen.fillText(duration(longest), 0, 7);
    pen.fillText('Frames', 0, room - 6);
    for (const [place, { begin, end }] of frames.entries()) {
      const tall = Math.max(Math.min((end - begin) / longest, 1) * room, 1);
      const outOfView = end - begin > longest ? '#ee6a5f90' : '#aab4c480';
      pen.fillStyle = end > view.begin && begin < view.begin + view.length ? '#6aa3ec' : outOfView;
      pen.fillRect(GUTTER + place * step, room - tall, Math.max(step - 2, step / 2, 1), tall);
    }
  }

  function drawAxis(pen: CanvasRenderingContext2D): void {
    const rough = (view.length * 100) / plotWidth();
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const first = Math.ceil(view.begin / step);
    for (let count = 0; count <= view.length / step; count++) {
      const time = (first + count) * step;
      pen.fillStyle = colour('--line');
      pen.fillRect(xOf(time), 4, 1, height);
      pen.fillStyle = colour('--faint');
      pen.fillText(`${+time.toFixed(4)} ms`, xOf(time) + 4, 10);
    }
  }

  function drawBars(pen: CanvasRenderingContext2D, bars: Bar[], top: number): void {
    const [scale, right] = [plotWidth() / view.length, timeline.clientWidth];
    const drawnUntil: number[] = [];
    for (const [begin, length, depth, kind, label] of bars) {
      const from = Math.max(GUTTER + (begin - view.begin) * scale, GUTTER);
      const until = Math.min(GUTTER + (begin + length - view.begin) * scale, right);
      if (from > right) break;
      if (until < (drawnUntil[depth] ?? GUTTER)) continue;
      const [width, y] = [Math.max(until - from - 0.5, 0.75), top + depth * ROW];
      drawnUntil[depth] = from + width;
      pen.fillStyle = kinds[kind].colour;
      pen.fillRect(from, y, width, ROW - 1);
      if (width < 24) continue;
      pen.save();
      pen.beginPath();
      pen.rect(from, y, width - 2, ROW);
      pen.clip();
      pen.fillStyle = '#12161c';
      pen.fillText(texts[label], from + 4, y + ROW / 2);
      pen.restore();
    }
  }

  function show(begin: number, length: number): void {
    view.length = Math.min(Math.max(length, 0.005), lastTime);
    view.begin = Math.min(Math.max(begin, 0), lastTime - view.length);
    drawFrames();
    const pen = clear(timeline, height);
    drawAxis(pen);
    for (const { name, bars, top } of lanes) {
      pen.fillStyle = colour('--line');
      pen.fillRect(0, top - GAP / 2 - 1, timeline.clientWidth, 1);
      pen.fillStyle = colour('--ink');
      pen.fillText(name, 0, top + ROW / 2, GUTTER - 4);
      drawBars(pen, bars, top);
    }
  }

  /** From where the game thread began it, and on into the time in which the RHI thread has it. */
  function showFrame({ begin, end, latencyMs }: PageData['frames'][0]): void {
    const length = Math.max(latencyMs, end - begin);
    show(end - length * 1.05, length * 1.1 + (end - begin) / 2);
  }

  const zoom = (about: number, factor: number) =>
    show(about - (about - view.begin) * factor, view.length * factor);
  const frameAt = (x: number) => frames[Math.floor(((x - GUTTER) / plotWidth()) * frames.length)];

  function tip({ clientX, clientY }: MouseEvent, ...lines: string[]): void {
    find('#tip').textContent = lines.filter(Boolean).join('\n');
    find('#tip').style.left = `${Math.min(clientX + 12, innerWidth - 240)}px`;
    find('#tip').style.top = `${clientY + 16}px`;
  }

  function describeBarAt(x: number, y: number): string[] {
    const lane = lanes.filter(({ top }) => top <= y).at(-1);
    if (lane === undefined || x < GUTTER) return [];
    const [row, time, slack] = [Math.floor((y - lane.top) / ROW), timeAt(x), view.length / plotWidth()];
    const bar = lane.bars.find(
      ([begin, length, depth]) => depth === row && begin - slack <= time && time <= begin + length + slack,
    );
    return bar ? [texts[bar[4]], duration(bar[1]), texts[bar[5]]] : [];
  }

  strip.onclick = ({ offsetX }) => frameAt(offsetX) && showFrame(frameAt(offsetX));
  strip.onpointermove = (event) => {
    const frame = frameAt(event.offsetX);
    if (frame === undefined) tip(event);
    else
      tip(
        event,
        `Frame ${frame.number}`,
        duration(frame.end - frame.begin),
        `latency ${duration(frame.latencyMs)}`,
      );
  };
  strip.onpointerleave = timeline.onpointerleave = (event) => tip(event);
  timeline.onpointerdown = ({ pointerId }) => timeline.setPointerCapture(pointerId);
  timeline.onpointermove = (event) => {
    if (event.buttons === 1) show(timeAt(GUTTER - event.movementX), view.length);
    tip(event, ...describeBarAt(event.offsetX, event.offsetY));
  };
  timeline.ondblclick = () => show(0, lastTime);
  timeline.onwheel = (event) => {
    event.preventDefault();
    view.begin = timeAt(GUTTER + event.deltaX);
    zoom(timeAt(event.offsetX), 1.002 ** event.deltaY);
  };
  timeline.onkeydown = ({ key }) => {
    const move = { ArrowLeft: -0.2, ArrowRight: 0.2 }[key] ?? 0;
    view.begin += move * view.length;
    zoom(view.begin + view.length / 2, { '+': 0.7, '=': 0.7, '-': 1 / 0.7 }[key] ?? 1);
  };
  const redraw = () => show(view.begin, view.length);
  addEventListener('resize', redraw);
  matchMedia('(prefers-color-scheme: dark)').onchange = redraw;

  showReport();
  const typical = frames.find(({ begin, end }) => end - begin === lengths[lengths.length >> 1]);
  if (typical) showFrame(typical);
  else show(0, lastTime);
}
