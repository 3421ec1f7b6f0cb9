// The pause button and the scrubber, under the picture.
import { element, setText } from '../dom.js';
import type { Playback } from '../playback.js';

const STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
/** A frame at `render`'s default rate. The scrubber's own step, a millisecond, is too small for a key. */
const KEY_STEP = 1 / 30;

export class Transport {
  readonly #playback: Playback;
  readonly #scrubber = element<HTMLInputElement>('scrubber');

  constructor(playback: Playback) {
    this.#playback = playback;
    const toggle = () => {
      playback.isPaused = !playback.isPaused;
      this.show();
    };
    const scrubTo = (seconds: number) => {
      playback.isPaused = true;
      playback.position = seconds;
      this.show();
    };
    element('play').addEventListener('click', toggle);
    // Before the first move, or the clip would pull the thumb from under the pointer.
    this.#scrubber.addEventListener('pointerdown', () => scrubTo(playback.position));
    this.#scrubber.addEventListener('input', () => scrubTo(this.#scrubber.valueAsNumber));
    this.#scrubber.addEventListener('keydown', (event) => {
      const step = STEPS[event.key];
      if (step === undefined) return;
      event.preventDefault();
      scrubTo(playback.position + step * KEY_STEP);
    });
    for (const target of [element('picture'), this.#scrubber])
      target.addEventListener('keydown', (event) => {
        if (event.key !== ' ' || event.repeat) return;
        event.preventDefault();
        toggle();
      });
  }

  show(): void {
    const { moves, motion, position, isPaused } = this.#playback;
    const scrubber = this.#scrubber;
    const [max, value] = [motion.duration, position].map((seconds) => seconds.toFixed(3));
    element('transport').hidden = !moves;
    scrubber.disabled = motion.duration === 0;
    if (scrubber.max !== max) scrubber.max = max;
    if (scrubber.valueAsNumber !== Number(value)) scrubber.value = value;
    element('play').ariaLabel = isPaused ? 'Play' : 'Pause';
    setText(
      'position',
      motion.duration > 0 ? `${position.toFixed(2)} / ${motion.duration.toFixed(2)} s` : '',
    );
  }
}
