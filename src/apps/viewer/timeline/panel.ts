// Keeps the chart and the figures above it up to date, at a pace that a person can read.
import { TimelineChart } from '../../timeline/chart.js';
import { roughDuration } from '../../timeline/durations.js';
import type { Metrics } from '../../timeline/model.js';
import { Tooltip } from '../../timeline/tooltip.js';
import { element } from '../page.js';
import { diagramOf } from './diagram.js';
import { type Excerpt, Recorder } from './recorder.js';

const REFRESH_MS = 700;
/** The width in pixels from which the lanes have room for captions. */
const WIDE_FROM = 640;
const BARS = { rightMargin: 10, lanePadding: 6, barHeight: 22, minBarWidth: 2, barRadius: 3 };
const WIDE: Metrics = { ...BARS, namesWidth: 132, foldWidth: 26 };
const NARROW: Metrics = { ...BARS, namesWidth: 72, foldWidth: 10 };

export class TimelinePanel {
  readonly #svg = element<SVGElement>('chart');
  readonly #chart = new TimelineChart(this.#svg, new Tooltip());
  readonly #pauseButton = element<HTMLButtonElement>('pause');
  readonly #pipes: readonly string[];
  readonly #pipeOfCommand = new Map<string, string>();
  #recorder: Recorder | undefined;
  #shown: Excerpt | undefined;
  #isPaused = false;
  #lastStall = -1;
  /** The frames presented, and the time, when the frame rate was last worked out. */
  #atLastRate = { frames: 0, time: 0 };

  /** `pipes` are the pipes' names, whose order gives their colours. */
  constructor(pipes: readonly string[]) {
    this.#pipes = pipes;
    this.#pauseButton.addEventListener('click', () => this.#setPaused(!this.#isPaused));
    new ResizeObserver(() => this.#draw()).observe(this.#svg);
    setInterval(() => this.#refresh(), REFRESH_MS);
  }

  /** Follows the runtime that has just started. */
  start(): void {
    this.#recorder = new Recorder(this.#pipeOfCommand);
    this.#lastStall = -1;
    this.#atLastRate = { frames: 0, time: 0 };
    this.resume();
  }

  /** Call it before the runtime closes, since the trace ends with it. */
  stop(): void {
    this.#recorder = undefined;
    this.resume();
  }

  resume(): void {
    this.#setPaused(false);
  }

  #setPaused(isPaused: boolean, note = ''): void {
    this.#isPaused = isPaused;
    this.#pauseButton.textContent = isPaused ? 'Resume' : 'Pause';
    element('timeline-note').textContent = note;
  }

  #refresh(): void {
    const recorder = this.#recorder;
    if (recorder === undefined) return;
    recorder.catchUp();
    const { presentedFrames, stalledFrame } = recorder;
    const stall = stalledFrame > this.#lastStall ? recorder.excerpt(stalledFrame, 2) : undefined;
    const frames = Number(element<HTMLSelectElement>('frames').value);
    const latest = recorder.excerpt(presentedFrames - frames, frames);
    if (latest !== undefined) this.#showFigures(presentedFrames, latest);
    if (stall !== undefined) {
      this.#lastStall = stalledFrame;
      this.#shown = stall;
      const lesson =
        stall.threads.length > 1
          ? 'the other threads finished the frames that they had been sent, and then slept.'
          : 'with no other threads, nothing at all was done meanwhile.';
      this.#setPaused(true, `Paused on the stall: ${lesson}`);
    } else if (this.#isPaused || this.#svg.matches(':hover')) return;
    else this.#shown = latest ?? this.#shown;
    this.#draw();
  }

  #showFigures(frames: number, { activities, end: time }: Excerpt): void {
    const before = this.#atLastRate;
    if (frames === before.frames) return;
    const perSecond = (1000 * (frames - before.frames)) / (time - before.time);
    this.#atLastRate = { frames, time };
    const own = activities.filter(({ kind }) => kind === 'page');
    const pageMs = own.reduce((sum, { begin, end }) => sum + end - begin, 0) / own.length;
    element('rate').textContent = perSecond.toFixed(perSecond < 10 ? 1 : 0);
    element('page-time').textContent = roughDuration(pageMs);
  }

  #draw(): void {
    if (this.#shown === undefined) return;
    const isWide = this.#svg.clientWidth >= WIDE_FROM;
    this.#chart.draw(diagramOf(this.#shown, this.#pipes, isWide), isWide ? WIDE : NARROW);
  }
}
