// Saving the picture, and the command that draws it.
import type { Contents } from '../contents.js';
import { element, setText } from '../dom.js';
import { messageOf, showNotice } from '../messages.js';
import { renderCommandOf, type Shell, type Shot } from '../render-command.js';
import type { PageState } from './state.js';

/** The command follows the camera and the clip, but slowly enough to be read. */
const REFRESH_MS = 250;

export interface ExportActions {
  savePicture(): void;
  shot(): Shot;
}

export class ExportPanel {
  readonly #shell: Shell = navigator.userAgent.includes('Windows') ? 'PowerShell' : 'sh';
  readonly #actions: ExportActions;
  #contents: Contents | undefined;

  constructor(actions: ExportActions) {
    this.#actions = actions;
    element('save').addEventListener('click', actions.savePicture);
    element('copy').addEventListener('click', () => {
      this.#refresh();
      navigator.clipboard.writeText(element('command').textContent).then(
        () => setText('copied', 'Copied.'),
        (error) => showNotice(messageOf(error)),
      );
    });
    element('copy').addEventListener('blur', () => setText('copied', ''));
    if (this.#shell === 'PowerShell') setText('shell', ' for PowerShell');
    setInterval(() => {
      const selection = getSelection();
      const isSelected = selection?.isCollapsed === false && selection.containsNode(element('command'), true);
      if (!isSelected && !element('panel-view').hidden) this.#refresh();
    }, REFRESH_MS);
  }

  show({ contents }: PageState): void {
    this.#contents = contents;
    element('but-for-effects').hidden = contents.models.length > 0;
    this.#refresh();
  }

  #refresh(): void {
    if (this.#contents)
      setText('command', renderCommandOf(this.#contents, this.#actions.shot(), this.#shell));
  }
}
