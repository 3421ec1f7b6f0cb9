// Opens a window and keeps its events. It runs in Node and in a page.
import { openWindow } from 'renderpipe/window';
import { look } from './gestures.js';

export class Recorder {
  #events = [];

  static async open(options) {
    const recorder = new Recorder();
    recorder.window = await openWindow(options);
    return recorder;
  }

  /** Twice: the first poll ends in a round trip to the X server, so the second has all that was sent before it. */
  poll() {
    this.#events.push(...this.window.poll(), ...this.window.poll());
  }

  async until(isDone) {
    for (this.poll(); !isDone(this.#events); this.poll()) await this.window.nextFrame();
  }

  take() {
    this.poll();
    return this.#events.splice(0);
  }

  look() {
    this.poll();
    this.#events.push(look(this.window));
  }

  lock() {
    this.window.requestPointerLock();
    return this.until((events) => this.window.isPointerLocked || events.at(-1)?.type === 'pointerlockerror');
  }

  unlock() {
    this.window.exitPointerLock();
  }

  unlocked() {
    return this.until(() => !this.window.isPointerLocked);
  }

  resize(width, height) {
    this.window.resize(width, height);
    return this.until(() => this.window.width === width);
  }
}

/** The steps that the program takes, and not the user. */
export const PROGRAM_STEPS = ['look', 'lock', 'unlock', 'unlocked', 'resize'];
