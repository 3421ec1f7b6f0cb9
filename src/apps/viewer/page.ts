// The page's panels, as one. They show a state, and ask for changes to it.
import { printable } from '../../index.js';
import { element, setText } from './dom.js';
import { type ExportActions, ExportPanel } from './panels/export.js';
import { showInfo } from './panels/info.js';
import { type LightActions, LightPanel } from './panels/light.js';
import { type ModelActions, ModelPanel } from './panels/model.js';
import type { PageState } from './panels/state.js';
import { bindTabs } from './panels/tabs.js';
import { type ThreadActions, ThreadsPanel } from './panels/threads.js';
import { Transport } from './panels/transport.js';
import type { Playback } from './playback.js';
import { TimelinePanel } from './timeline/panel.js';

export class Page {
  readonly timeline = new TimelinePanel();
  readonly #playback: Playback;
  readonly #transport: Transport;
  readonly #panels: readonly { show(state: PageState): void }[];

  constructor(playback: Playback, actions: ModelActions & LightActions & ExportActions & ThreadActions) {
    this.#playback = playback;
    this.#transport = new Transport(playback);
    this.#panels = [
      this.#transport,
      new ModelPanel(actions),
      new LightPanel(actions),
      new ExportPanel(actions),
      new ThreadsPanel(actions, this.timeline),
    ];
    bindTabs((tab) => this.timeline.setShown(tab === 'threads'));
  }

  show(state: PageState): void {
    const { contents, running } = state;
    const title = contents.models.map(({ source }) => printable(source.label)).join(', ') || 'Demo scene';
    setText('title', title);
    document.title = `${title} · renderpipe`;
    const { name = '', type } = running?.device ?? {};
    setText('device', type === 'software' ? `Software GPU, so slow: ${name}` : name);
    for (const button of ['reset', 'save', 'stall', 'trace'])
      element<HTMLButtonElement>(button).disabled = running === undefined;
    showInfo(contents.models);
    for (const panel of this.#panels) panel.show(state);
  }

  /** Moves the scene's clock to an animation frame, and returns its time. */
  advance(now: number): number {
    this.#playback.advance(now);
    this.#transport.show();
    return this.#playback.time;
  }
}
