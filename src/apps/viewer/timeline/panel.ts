// Keeps the chart and the figures above it up to date, at a pace that a person can read.
import { GAME_THREAD } from '../../../base/context.js';
import { now } from '../../../platform/clock.js';
import { element } from '../page.js';
import type { Session } from '../session.js';
import { formatMs } from './axis.js';
import { drawChart } from './chart.js';
import type { Excerpt } from './recorder.js';

const REFRESH_MS = 700;

export class TimelinePanel {
  readonly #svg = element<SVGElement>('chart');
  readonly #hold = element<HTMLButtonElement>('hold');
  readonly #pipes: readonly string[];
  #session: Session | undefined;
  #shown: Excerpt | undefined;
  #isHeld = false;
  #lastStall = -1;
  #rate = { frames: 0, time: 0 };

  constructor(pipes: readonly string[]) {
    this.#pipes = pipes;
    this.#hold.addEventListener('click', () => this.hold(!this.#isHeld));
    new ResizeObserver(() => this.#draw()).observe(this.#svg);
    setInterval(() => this.#refresh(), REFRESH_MS);
  }

  /** Call it with nothing before a session closes: the trace goes with it. */
  follow(session?: Session): void {
    this.#session = session;
    this.#lastStall = -1;
    this.#rate = { frames: 0, time: now() };
    this.hold(false);
  }

  hold(isHeld: boolean, note = ''): void {
    this.#isHeld = isHeld;
    this.#hold.textContent = isHeld ? 'Resume' : 'Pause';
    element('timeline-note').textContent = note;
  }

  #refresh(): void {
    const recorder = this.#session?.recorder;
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
      this.hold(true, `Paused on the stall: ${lesson}`);
    } else if (this.#isHeld || this.#svg.matches(':hover')) return;
    else this.#shown = latest ?? this.#shown;
    this.#draw();
  }

  #showFigures(frames: number, { bars, end: time }: Excerpt): void {
    if (frames === this.#rate.frames) return;
    const perSecond = (1000 * (frames - this.#rate.frames)) / (time - this.#rate.time);
    this.#rate = { frames, time };
    const own = bars.filter(({ kind, thread }) => kind === 'page' && thread === GAME_THREAD);
    const pageMs = own.reduce((sum, { begin, end }) => sum + end - begin, 0) / own.length;
    element('rate').textContent = perSecond.toFixed(perSecond < 10 ? 1 : 0);
    element('page-time').textContent = formatMs(pageMs);
  }

  #draw(): void {
    if (this.#shown !== undefined) drawChart(this.#svg, this.#shown, this.#pipes);
  }
}
