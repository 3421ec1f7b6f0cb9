// Draws an excerpt as SVG: a lane for each thread, top to bottom in the order that work flows.
import { FIRST_WORKER, GAME_THREAD, RENDER_THREAD, RHI_THREAD, threadName } from '../../../base/context.js';
import { Axis, formatMs } from './axis.js';
import { type Bar, type Excerpt, kinds } from './recorder.js';

const TOP = 20;
const BOTTOM = 20;
const LANE = 34;
const BAR = 22;
const RIGHT_MARGIN = 10;
const CHARACTER_WIDTH = 6.3;
const BADGE_RADIUS = 8;
const WIDE = { from: 640, labels: 132, fold: 26 };
const NARROW = { labels: 72, fold: 10 };

const RESTS: readonly string[] = ['stall', 'wait', 'join'];
const PURPOSES: Record<number, string | undefined> = {
  [GAME_THREAD]: 'your code',
  [RENDER_THREAD]: 'records the draws',
  [RHI_THREAD]: 'calls WebGPU',
};

type Attributes = Record<string, string | number>;

function add(parent: Element, tag: string, attributes: Attributes, text = ''): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return parent.appendChild(element);
}

/** What a bar is called, longest first. */
function labelsOf({ kind, name, count, begin, end }: Bar): string[] {
  if (kind === 'page') return [`frame ${count}`, `${count}`];
  if (kind === 'stall') return [`page blocked for ${formatMs(end - begin)}`, 'page blocked', 'blocked'];
  if (kind === 'wait') return ['waits for the render thread', 'waits'];
  if (kind === 'join') return ['waits at the join', 'waits'];
  if (kind === 'batch' && count > 0) return [`${name}: ${count} command${count === 1 ? '' : 's'}`, name];
  if (name === 'Present') return [`Present frame ${count}`, 'Present'];
  return [name.replace(' primary', '')];
}

/** The gates and joins. A sync scope reopens the pipes for the rest of the frame, and that empty window only confuses. */
function marksOf(bars: readonly Bar[]): Bar[] {
  const marks = bars
    .filter(({ kind }) => kind === 'gate' || kind === 'join')
    // A worker may start on a pipe before the render thread has left the gate.
    .map((mark) => (mark.kind === 'gate' ? { ...mark, end: mark.begin } : mark))
    .sort((a, b) => a.end - b.end);
  const batches = bars.filter(({ kind }) => kind === 'batch');
  const used = marks.filter((mark, place) => {
    const [gate, join] = mark.kind === 'gate' ? [mark, marks[place + 1]] : [marks[place - 1], mark];
    return batches.some(({ end }) => end >= (gate?.begin ?? 0) && end <= (join?.end ?? Infinity));
  });
  return used.length > 0 ? used : marks;
}

class Chart {
  readonly #svg: SVGElement;
  readonly #excerpt: Excerpt;
  readonly #lanes: number[];
  readonly #isWide: boolean;
  readonly #left: number;
  readonly #right: number;
  readonly #bottom: number;
  readonly #axis: Axis;
  readonly #pipes: readonly string[];

  constructor(svg: SVGElement, excerpt: Excerpt, pipes: readonly string[]) {
    const rank = (thread: number) => (thread === RHI_THREAD ? Infinity : thread);
    this.#svg = svg;
    this.#excerpt = excerpt;
    this.#pipes = pipes;
    this.#lanes = excerpt.threads.toSorted((a, b) => rank(a) - rank(b));
    this.#isWide = svg.clientWidth >= WIDE.from;
    const { labels, fold } = this.#isWide ? WIDE : NARROW;
    this.#left = labels;
    this.#right = svg.clientWidth - RIGHT_MARGIN;
    this.#bottom = TOP + this.#lanes.length * LANE;
    const work = excerpt.bars.filter(({ kind }) => !RESTS.includes(kind));
    this.#axis = new Axis(excerpt, work, this.#right - labels, fold);
  }

  draw(): void {
    this.#svg.replaceChildren();
    this.#svg.setAttribute('height', String(this.#bottom + BOTTOM));
    for (const thread of this.#lanes) this.#drawLane(thread);
    this.#drawWindows();
    for (const kind of kinds) this.#drawBars(this.#excerpt.bars.filter((bar) => bar.kind === kind));
    this.#drawFolds();
    this.#drawScale();
    this.#drawSteps();
  }

  #x(time: number): number {
    return this.#left + this.#axis.x(time);
  }

  #top(thread: number): number {
    return TOP + this.#lanes.indexOf(thread) * LANE;
  }

  #drawLane(thread: number): void {
    const y = this.#top(thread);
    const name = thread === GAME_THREAD ? 'Page' : threadName(thread);
    const lane = add(this.#svg, 'g', { class: 'lane', 'data-thread': name });
    add(lane, 'rect', { x: this.#left, y: y + 2, width: this.#right - this.#left, height: LANE - 4, rx: 4 });
    add(lane, 'text', { class: 'name', x: 0, y: y + (this.#isWide ? 14 : 21) }, name);
    if (this.#isWide) add(lane, 'text', { x: 0, y: y + 27 }, PURPOSES[thread] ?? 'runs pipes and tasks');
  }

  /** From each gate to its join: the only time that pipes may run. */
  #drawWindows(): void {
    const { bars, begin, end } = this.#excerpt;
    const marks = marksOf(bars);
    const lastWorker = this.#lanes.findLast((thread) => thread >= FIRST_WORKER);
    if (marks.length === 0 || lastWorker === undefined) return;
    const [top, bottom] = [this.#top(marks[0].thread), this.#top(lastWorker) + LANE];
    const shade = (from: number, to: number) => {
      const x = this.#x(from);
      add(this.#svg, 'rect', { class: 'window', x, y: top, width: this.#x(to) - x, height: bottom - top });
    };
    if (marks[0].kind === 'join') shade(begin, marks[0].end);
    let labelledUntil = 0;
    marks.forEach((mark, place) => {
      const next = marks[place + 1]?.end ?? end;
      if (mark.kind === 'gate') shade(mark.end, next);
      if (mark.end > end) return;
      const x = this.#x(mark.end);
      add(this.#svg, 'line', { class: `mark ${mark.kind}`, x1: x, x2: x, y1: TOP - 6, y2: bottom });
      if (x - 14 < labelledUntil) return;
      add(this.#svg, 'text', { class: 'mark', x, y: TOP - 9 }, mark.kind);
      labelledUntil = x + 14;
    });
  }

  #drawBars(bars: readonly Bar[]): void {
    let last = { thread: -1, to: 0 };
    for (const bar of bars.toSorted((a, b) => a.thread - b.thread || a.begin - b.begin || b.end - a.end)) {
      const x = this.#x(bar.begin);
      const width = Math.max(this.#x(bar.end) - x, 2);
      // Bars inside another, and thousands on one pixel, would add nothing.
      if (bar.kind === 'gate' || (bar.thread === last.thread && x + width < last.to + 1)) continue;
      last = { thread: bar.thread, to: x + width };
      const y = this.#top(bar.thread) + (LANE - BAR) / 2;
      const pipe = bar.pipe === undefined ? '' : ` pipe-${this.#pipes.indexOf(bar.pipe)}`;
      const group = add(this.#svg, 'g', { class: `bar ${bar.kind}${pipe}` });
      const labels = labelsOf(bar);
      add(group, 'title', {}, `${labels[0]} (${formatMs(bar.end - bar.begin)})`);
      add(group, 'rect', { x, y, width, height: BAR, rx: 3 });
      const label = labels.find((text) => text.length * CHARACTER_WIDTH + 8 < width);
      if (label && !this.#isCovered(bar)) add(group, 'text', { x: x + width / 2, y: y + 15 }, label);
    }
  }

  /** A thread that waits may help meanwhile, and that work is painted over the wait. */
  #isCovered(wait: Bar): boolean {
    const isInside = (bar: Bar) =>
      bar !== wait && bar.thread === wait.thread && bar.begin >= wait.begin && bar.end <= wait.end;
    return RESTS.includes(wait.kind) && this.#excerpt.bars.some(isInside);
  }

  #drawFolds(): void {
    const { folds, foldWidth } = this.#axis;
    let labelledUntil = 0;
    for (const { begin, end } of folds) {
      const x = this.#x(begin) + foldWidth / 2;
      const fold = add(this.#svg, 'g', { class: 'fold' });
      add(fold, 'title', {}, `No thread worked on a frame for ${formatMs(end - begin)}.`);
      const zigzag = 'l 2.5 4.25 l -2.5 4.25 '.repeat(this.#lanes.length * 4);
      add(fold, 'path', { d: `M ${x - 1.25} ${TOP} ${zigzag}` });
      const half = (formatMs(end - begin).length * CHARACTER_WIDTH) / 2;
      if (x - half < labelledUntil) continue;
      add(fold, 'text', { x, y: this.#bottom + 13 }, formatMs(end - begin));
      labelledUntil = x + half + 10;
    }
  }

  /** A ruler of a round length, under the lanes' names. */
  #drawScale(): void {
    const { pixelsPerMs } = this.#axis;
    const longest = (this.#isWide ? 72 : 24) / pixelsPerMs;
    const power = 10 ** Math.floor(Math.log10(longest));
    const ms = power * ([5, 2].find((factor) => factor * power <= longest) ?? 1);
    const y = this.#bottom + 9;
    add(this.#svg, 'path', { class: 'scale', d: `M 1 ${y - 3} v 3 h ${ms * pixelsPerMs} v -3` });
    add(
      this.#svg,
      'text',
      { class: 'scale', x: ms * pixelsPerMs + 5, y: y + 4 },
      `${Number(ms.toPrecision(1))} ms`,
    );
  }

  /** Numbers the steps of the first frame, as the text beside the chart does. */
  #drawSteps(): void {
    const { bars, replay, firstFrame } = this.#excerpt;
    const longest = (some: Bar[]) => some.sort((a, b) => b.end - b.begin - (a.end - a.begin)).at(0);
    const replayed = bars.filter(({ begin, end }) => begin >= replay.begin && end <= replay.end);
    const present = bars.find(({ name, count }) => name === 'Present' && count === firstFrame);
    const join = replayed.find(({ kind }) => kind === 'join');
    const translated = bars.find(
      ({ name, begin }) => name.startsWith('Translate') && begin >= (join?.end ?? replay.begin),
    );
    const steps = [
      bars.find(({ kind, count }) => kind === 'page' && count === firstFrame),
      replayed.find(({ kind }) => kind === 'gate'),
      longest(replayed.filter(({ pipe }) => pipe !== undefined)),
      join && { ...join, begin: join.end },
      longest(replayed.filter(({ kind, pipe }) => kind === 'command' && pipe === undefined)),
      translated ?? present,
    ];
    const taken = new Map<number, number>();
    steps.forEach((bar, place) => {
      if (bar === undefined) return;
      const x = Math.max(this.#x(bar.begin), taken.get(bar.thread) ?? 0);
      taken.set(bar.thread, x + 2 * BADGE_RADIUS + 1);
      const y = this.#top(bar.thread) + 5;
      const badge = add(this.#svg, 'g', { class: 'step', 'data-step': place + 1 });
      add(badge, 'circle', { cx: x, cy: y, r: BADGE_RADIUS });
      add(badge, 'text', { x, y: y + 3.8 }, String(place + 1));
    });
  }
}

/** `pipes` are the pipes' names, whose order gives their colours. */
export function drawChart(svg: SVGElement, excerpt: Excerpt, pipes: readonly string[]): void {
  new Chart(svg, excerpt, pipes).draw();
}
