import { basename } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { printable, RenderpipeError } from '../../base/errors.js';
import type { Runtime, Statistics } from '../../index.js';
import { Orbit } from '../../studio/orbit.js';
import { openWindow, type Window, type WindowEvent } from '../../window/index.js';
import type { Stage } from '../setup/setup.js';
import { checkNoClash } from './clashes.js';
import { checkWritable } from './files.js';
import type { RuntimeFlags, SceneFlags } from './flags.js';
import { withStage } from './launch.js';
import { readModels } from './models.js';
import { print } from './terminal.js';
import { workBetween } from './work.js';

const TITLE_INTERVAL_MS = 500;
const MINIMISED_POLL_MS = 50;
const PIPE_MODE_KEYS: Record<string, 0 | 1 | 2> = { 0: 0, 1: 1, 2: 2 };

const CONTROLS =
  'Drag to orbit, drag with the right button to pan, scroll to zoom.\n' +
  'Keys: 0, 1, 2 pipe mode; space pause; r reset the camera; q or Escape quit.';

export async function view(paths: string[], flags: SceneFlags & RuntimeFlags): Promise<void> {
  if (flags.backend === 'webgpu')
    throw new RenderpipeError('RP_BAD_FLAG', '--backend webgpu cannot draw to a window. Use --web instead.');
  if (flags.trace) checkWritable('--trace', flags.trace);
  const { cast, inputs } = await readModels(paths, flags);
  checkNoClash(inputs, [{ flag: '--trace', path: flags.trace }]);
  const name = paths.map((path) => printable(basename(path))).join(', ') || 'renderpipe demo';
  const window = await openWindow({ title: name, ...flags.size });
  try {
    await withStage(cast, flags, (runtime, stage) => {
      print(CONTROLS);
      return new Viewer(runtime, window, stage, name, flags.time).run();
    });
  } finally {
    window.close();
  }
}

class Viewer {
  readonly #runtime: Runtime;
  readonly #window: Window;
  readonly #stage: Stage;
  readonly #name: string;
  #time: number;
  #isOpen = true;
  #isPaused = false;
  /** Absent until the user moves the camera, so that a model's own camera can follow its animation. */
  #orbit: Orbit | undefined;
  #atLastTitle: Statistics;

  constructor(runtime: Runtime, window: Window, stage: Stage, name: string, time: number) {
    this.#runtime = runtime;
    this.#window = window;
    this.#stage = stage;
    this.#name = name;
    this.#time = time;
    this.#atLastTitle = runtime.statistics();
  }

  async run(): Promise<void> {
    let before = performance.now();
    while (this.#isOpen) {
      for (const event of this.#window.poll()) this.#handle(event);
      const now = performance.now();
      if (!this.#isPaused) this.#time += (now - before) / 1000;
      before = now;
      if (this.#window.width === 0 || this.#window.height === 0) {
        await sleep(MINIMISED_POLL_MS);
        continue;
      }
      await this.#runtime.frame(() => this.#draw());
      this.#showTimes();
      await nextTurn();
    }
  }

  #draw(): void {
    const { scene, seek, camera } = this.#stage;
    const { width, height, surface } = this.#window;
    scene.set({ width, height, camera });
    seek(this.#time);
    if (this.#orbit) scene.set({ camera: this.#orbit.camera });
    scene.render({ surface });
  }

  #handle(event: WindowEvent): void {
    if (event.type === 'close') this.#isOpen = false;
    if (event.type === 'key') this.#press(event.key);
    if (event.type !== 'drag' && event.type !== 'scroll') return;
    this.#orbit ??= new Orbit(this.#stage.camera);
    const height = this.#window.height || 1;
    if (event.type === 'scroll') this.#orbit.zoom(event.y);
    else if (event.button === 'left') this.#orbit.turn(event.x / height, event.y / height);
    else this.#orbit.pan(event.x / height, event.y / height);
  }

  #press(key: string): void {
    if (Object.hasOwn(PIPE_MODE_KEYS, key)) this.#runtime.set('pipeMode', PIPE_MODE_KEYS[key]);
    if (key === ' ') this.#isPaused = !this.#isPaused;
    if (key === 'r') this.#orbit = undefined;
    if (key === 'q' || key === 'Escape') this.#isOpen = false;
  }

  #showTimes(): void {
    const [before, after] = [this.#atLastTitle, this.#runtime.statistics()];
    const elapsed = after.wallMs - before.wallMs;
    if (elapsed < TITLE_INTERVAL_MS) return;
    this.#atLastTitle = after;
    const each = (ms: number) => (ms / (after.frames - before.frames)).toFixed(1);
    const busy = workBetween(before, after)
      .threads.filter(({ name }) => ['Game', 'Render', 'RHI'].includes(name))
      .map(({ name, busyMs }) => `${name} ${each(busyMs)}`);
    const { pipeMode, reason } = this.#runtime.mode;
    const mode = `pipe mode ${pipeMode}${reason ? ` (${reason})` : ''}`;
    const times = `${each(elapsed)} ms (${busy.join(', ')})`;
    this.#window.setTitle([this.#name, times, mode, ...(this.#isPaused ? ['paused'] : [])].join(' | '));
  }
}
