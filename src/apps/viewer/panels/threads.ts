// The switches of the runtime's threads and pipes. One that would do nothing is turned off, and says why.
import { type SettingName, type Settings, settingsTable } from '../../../index.js';
import { create, element, setText } from '../dom.js';
import { download } from '../files/download.js';
import type { TimelinePanel } from '../timeline/panel.js';
import type { PageState } from './state.js';

const CHOICES = ['threads', 'pipeMode', 'frameLag'] as const;
const THREAD_NOTES = {
  none: 'The Game thread does everything, as in most engines.',
  render: 'The Render thread makes the WebGPU calls too.',
  full: 'Recording and WebGPU calls each have a thread.',
};
const PIPE_MODE_NOTES = [
  'Each command wakes the Render thread by itself.',
  'The Render thread runs all commands, in batches.',
  'Pipes run on workers, beside the Render thread.',
];
const NO_RENDER_THREAD = 'Off, since there is no Render thread.';

export interface ThreadActions {
  set<Name extends SettingName>(name: Name, value: Settings[Name]): void;
  stall(): void;
}

const inputsOf = (name: string) => document.querySelectorAll<HTMLInputElement>(`input[name="${name}"]`);

export class ThreadsPanel {
  constructor(actions: ThreadActions, timeline: TimelinePanel) {
    for (const name of CHOICES)
      for (const input of inputsOf(name)) {
        const value = name === 'threads' ? input.value : Number(input.value);
        input.addEventListener('change', () => actions.set(name, value as Settings[typeof name]));
      }
    timeline.pipes.forEach((pipe, index) => {
      const input = create('input', { type: 'checkbox', checked: pipe.enabled });
      input.addEventListener('change', () => {
        pipe.enabled = input.checked;
        timeline.resume();
      });
      element('pipes').append(create('label', { className: `pipe-${index}` }, input, pipe.name));
    });
    element('stall').addEventListener('click', actions.stall);
    element('trace').addEventListener('click', () => {
      const trace = timeline.trace();
      if (trace) download('renderpipe-trace.json', new Blob([trace], { type: 'application/json' }));
    });
  }

  show({ settings, running }: PageState): void {
    const settingOf = <Name extends SettingName>(name: Name) =>
      (settings[name] ?? settingsTable[name].default) as Settings[Name];
    for (const name of CHOICES)
      for (const input of inputsOf(name)) input.checked = input.value === String(settingOf(name));

    const [threads, pipeMode] = [settingOf('threads'), settingOf('pipeMode')];
    const hasNoWorkers = running?.mode.workers === 0;
    const whyNoPipes =
      threads === 'none'
        ? NO_RENDER_THREAD
        : pipeMode < 2
          ? 'Off, since pipes run only in mode 2.'
          : hasNoWorkers && 'Off, since there are no workers.';
    const modeNote = PIPE_MODE_NOTES[hasNoWorkers ? Math.min(pipeMode, 1) : pipeMode];
    const describe = (group: string, note: string, whyOff?: string | false) => {
      element<HTMLFieldSetElement>(`${group}-group`).disabled = Boolean(whyOff);
      setText(`${group}-note`, whyOff || note);
    };
    describe('threads', THREAD_NOTES[threads]);
    describe('mode', modeNote, threads === 'none' && NO_RENDER_THREAD);
    describe('pipes', 'Switch one off, and its work moves to the Render thread.', whyNoPipes);
    describe(
      'lag',
      'How many frames the Game thread may be ahead of the Render thread.',
      threads === 'none' && NO_RENDER_THREAD,
    );
  }
}
