// The frame rate above the chart, and what a frame costs the game thread.
import { roughDuration } from '../../timeline/durations.js';
import { setText } from '../dom.js';
import type { Excerpt } from './history.js';

export class Figures {
  /** The latest frame that was counted, and when it was presented. */
  #counted: { readonly frame: number; readonly time: number } | undefined;
  #perSecond: number | undefined;

  /** For when frames have not been following one another. */
  reset(): void {
    this.#counted = this.#perSecond = undefined;
    setText('rate', '–');
    setText('game-time', '–');
  }

  /** `latest` ends with `frame`. */
  update(frame: number, { activities, end }: Excerpt, now: number): void {
    const before = this.#counted;
    this.#counted = { frame, time: end };
    if (before === undefined) return;
    // While no frame comes, the rate can be no more than one in the time since the last.
    this.#perSecond =
      frame > before.frame
        ? (1000 * (frame - before.frame)) / (end - before.time)
        : Math.min(this.#perSecond ?? Infinity, 1000 / (now - end));
    const own = activities.filter(({ kind }) => kind === 'frame');
    setText('rate', this.#perSecond.toFixed(this.#perSecond < 10 ? 1 : 0));
    setText(
      'game-time',
      roughDuration(own.reduce((sum, { begin, end }) => sum + end - begin, 0) / own.length),
    );
  }
}
