// `renderpipe view`, in a window of the desktop.
import { basename } from 'node:path';
import type { Runtime, Statistics } from '../../index.js';
import { printable, RenderpipeError } from '../../index.js';
import { openWindow, type Window, type WindowEvent } from '../../window/index.js';
import { ScenePlayer } from '../setup/player.js';
import { checkNoClash } from './clashes.js';
import { checkWritable } from './files.js';
import type { ViewFlags } from './flags.js';
import { printNotices, withScene } from './launch.js';
import { readModels } from './models.js';
import { print } from './terminal.js';
import { workBetween } from './work.js';

const TITLE_INTERVAL_MS = 500;
const PIPE_MODE_KEYS: Record<string, 0 | 1 | 2> = { 0: 0, 1: 1, 2: 2 };

const CONTROLS =
  'Drag to orbit, drag with the right button to pan, scroll to zoom.\n' +
  'Keys: 0, 1, 2 pipe mode; space pause; r reset the camera; q or Escape quit.';

export async function view(paths: string[], flags: ViewFlags): Promise<void> {
  if (flags.backend === 'webgpu')
    throw new RenderpipeError('RP_BAD_FLAG', '--backend webgpu cannot draw to a window. Use --web instead.');
  if (flags.trace) checkWritable('--trace', flags.trace);
  const { plan, inputs } = await readModels(paths, flags);
  checkNoClash(inputs, [{ flag: '--trace', path: flags.trace }]);
  const name = paths.map((path) => printable(basename(path))).join(', ') || 'renderpipe demo';
  const window = await openWindow({ title: name, ...flags.size });
  try {
    await withScene(flags, async (runtime, scene) => {
      const built = plan.build(scene);
      await printNotices(plan.warnings);
      print(CONTROLS);
      return new Viewer(runtime, window, new ScenePlayer(built), name, flags.time ?? 0).run();
    });
  } finally {
    window.close();
  }
}

class Viewer {
  readonly #runtime: Runtime;
  readonly #window: Window;
  readonly #player: ScenePlayer;
  readonly #name: string;
  #time: number;
  #isOpen = true;
  #isPaused = false;
  /** The statistics when the title was last set. It shows the averages since then. */
  #atLastTitle: Statistics;

  constructor(runtime: Runtime, window: Window, player: ScenePlayer, name: string, time: number) {
    this.#runtime = runtime;
    this.#window = window;
    this.#player = player;
    this.#name = name;
    this.#time = time;
    this.#atLastTitle = runtime.statistics();
  }

  async run(): Promise<void> {
    let before = performance.now();
    while (this.#isOpen) {
      const now = await this.#window.nextFrame();
      for (const event of this.#window.poll()) this.#handle(event);
      if (!this.#isPaused) this.#time += (now - before) / 1000;
      before = now;
      if (this.#window.width === 0) continue;
      await this.#runtime.frame(() => this.#player.draw(this.#window, this.#time));
      this.#showTimes();
    }
  }

  #handle(event: WindowEvent): void {
    if (event.type === 'close') this.#isOpen = false;
    if (event.type === 'key') this.#press(event.key);
    if (event.type !== 'drag' && event.type !== 'scroll') return;
    const orbit = this.#player.orbit();
    const height = this.#window.height / this.#window.pixelRatio || 1;
    if (event.type === 'scroll') orbit.zoom(event.y);
    else if (event.button === 'left') orbit.turn(event.x / height, event.y / height);
    else orbit.pan(event.x / height, event.y / height);
  }

  #press(key: string): void {
    if (Object.hasOwn(PIPE_MODE_KEYS, key)) this.#runtime.set('pipeMode', PIPE_MODE_KEYS[key]);
    if (key === ' ') this.#isPaused = !this.#isPaused;
    if (key === 'r') this.#player.resetCamera();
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
