// Keeps the chart up to date, at a pace that a person can read, and holds it still to be looked at.
import { listPipes, type Runtime } from '../../../index.js';
import { TimelineChart } from '../../timeline/chart.js';
import type { Metrics } from '../../timeline/model.js';
import { Tooltip } from '../../timeline/tooltip.js';
import { element, setText } from '../dom.js';
import { Cursor } from './cursor.js';
import { diagramOf } from './diagram.js';
import { Figures } from './figures.js';
import { type Excerpt, excerptOf, type History } from './history.js';
import { KEPT_MS, Recorder } from './recorder.js';

const REFRESH_MS = 700;
/** The lanes have captions when the chart is this wide, and they are no more than so many. */
const ROOMY = { width: 640, lanes: 7 };
const BARS = { rightMargin: 10, minBarWidth: 2, barRadius: 3 };
const WIDE: Metrics = { ...BARS, lanePadding: 6, barHeight: 22, namesWidth: 132, foldWidth: 26 };
const COMPACT: Metrics = { ...BARS, lanePadding: 3, barHeight: 20, namesWidth: 72, foldWidth: 10 };

export class TimelinePanel {
  /** Their order gives their colours. */
  readonly pipes = listPipes().toSorted((a, b) => a.name.localeCompare(b.name));
  readonly #svg = element<SVGElement>('chart');
  readonly #frames = element<HTMLSelectElement>('frames');
  readonly #figures = new Figures();
  readonly #chart: TimelineChart;
  readonly #cursor: Cursor;
  readonly #pipeOfCommand = new Map<string, string>();
  /** `openedAt` is in the recorder's time. Frames from before then are old news. */
  #live:
    | { readonly runtime: Runtime; readonly recorder: Recorder; lastStall: number; openedAt: number }
    | undefined;
  #shown: { readonly history: History; readonly lastFrame: number } | undefined;
  /** While paused: what to say of that, and the trace, once the runtime is about to forget what is shown. */
  #pause: { readonly note: string; trace?: string } | undefined;
  #isUnderPointer = false;
  #drawnWidth = 0;

  constructor() {
    const [svg, tooltip] = [this.#svg, new Tooltip()];
    this.#chart = new TimelineChart(svg, tooltip);
    this.#cursor = new Cursor(svg, this.#chart, tooltip, () =>
      this.#setPause(this.#pause ?? { note: 'Paused.' }),
    );
    element('pause').addEventListener('click', () =>
      this.#setPause(this.#pause ? undefined : { note: 'Paused.' }),
    );
    this.#frames.addEventListener('change', () => this.#draw());
    // Not `:hover`, which stays on after a tap.
    for (const type of ['pointerenter', 'pointerleave'] as const)
      svg.addEventListener(type, ({ pointerType }) => {
        this.#isUnderPointer = type === 'pointerenter' && pointerType !== 'touch';
        this.#showState();
      });
    new ResizeObserver(() => svg.clientWidth !== this.#drawnWidth && this.#draw()).observe(svg);
    setInterval(() => this.#refresh(), REFRESH_MS);
  }

  get isShown(): boolean {
    return !element('timeline').hidden;
  }

  setShown(isShown: boolean): void {
    if (isShown === this.isShown) return;
    element('timeline').hidden = !isShown;
    if (this.#live) this.#live.openedAt = this.#live.recorder.now;
    this.#forget();
  }

  /** Follows the runtime that has just started. */
  start(runtime: Runtime): void {
    this.#live = { runtime, recorder: new Recorder(this.#pipeOfCommand), lastStall: -1, openedAt: 0 };
    this.resume();
  }

  /** Call it before the runtime closes, since the trace ends with it. */
  stop(): void {
    this.#live = undefined;
    this.#forget();
  }

  /** Call it when no frame is on its way. */
  settle(framesSent: number): void {
    this.#keepTrace();
    this.#live?.recorder.settle(framesSent);
  }

  resume(): void {
    this.#setPause(undefined);
  }

  /** The latest of the trace. While the chart is paused, it has the frames that are shown. */
  trace(): string | undefined {
    return this.#pause?.trace ?? this.#live?.runtime.trace();
  }

  #forget(): void {
    this.#shown = undefined;
    this.#figures.reset();
    this.resume();
    this.#draw();
  }

  #setPause(pause: { readonly note: string } | undefined): void {
    this.#pause = pause;
    if (pause === undefined) this.#cursor.clear();
    this.#showState();
  }

  #showState(): void {
    const whileLive = this.#isUnderPointer
      ? 'Held while the pointer is over it.'
      : 'Point at a bar, tap it, or use the arrow keys.';
    setText('pause', this.#pause ? 'Resume' : 'Pause');
    setText('timeline-note', this.#pause?.note ?? whileLive);
  }

  #excerpt(): Excerpt | undefined {
    return this.#shown && excerptOf(this.#shown.history, this.#shown.lastFrame, Number(this.#frames.value));
  }

  /** Exporting blocks the page for a moment, so it is put off until the recorder may soon free those frames. */
  #keepTrace(): void {
    const [pause, live] = [this.#pause, this.#live];
    if (pause === undefined || pause.trace !== undefined || live === undefined) return;
    if (live.recorder.now - (this.#excerpt()?.begin ?? Infinity) > KEPT_MS / 2)
      pause.trace = live.runtime.trace();
  }

  #refresh(): void {
    const live = this.#live;
    if (live === undefined) return;
    this.#keepTrace();
    live.recorder.catchUp();
    if (!this.isShown) return;
    const { latestPresented, stalledFrame, now } = live.recorder;
    const history = live.recorder.history();
    const latest = excerptOf(history, latestPresented, Number(this.#frames.value));
    if (latest === undefined || latest.end < live.openedAt) return;
    this.#figures.update(latestPresented, latest, now);
    if (stalledFrame > live.lastStall && history.presented.has(stalledFrame + 1)) {
      live.lastStall = stalledFrame;
      this.#pauseOnStall(history, stalledFrame);
    } else if (this.#shown && (this.#pause || this.#isUnderPointer)) return;
    else this.#shown = { history, lastFrame: latestPresented };
    this.#draw();
  }

  #pauseOnStall(history: History, stalledFrame: number): void {
    this.#shown = { history, lastFrame: stalledFrame + 1 };
    // The stall lies between two frames.
    if (this.#frames.value === '1') this.#frames.value = '2';
    const lesson = history.threads.includes('Render')
      ? 'the other threads finished the frames that they had, and slept.'
      : 'with no Render thread, nothing else was done meanwhile.';
    this.#setPause({ note: `Paused on the stall: ${lesson}` });
  }

  #draw(): void {
    const excerpt = this.#excerpt();
    this.#cursor.clear();
    this.#drawnWidth = this.#svg.clientWidth;
    if (excerpt === undefined || !this.isShown) {
      this.#chart.clear();
      return;
    }
    const isRoomy = this.#drawnWidth >= ROOMY.width && excerpt.threads.length <= ROOMY.lanes;
    const pipes = this.pipes.map(({ name }) => name);
    this.#chart.draw(diagramOf(excerpt, pipes, isRoomy), isRoomy ? WIDE : COMPACT);
  }
}
