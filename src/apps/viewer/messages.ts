// What is said over the picture: what the viewer is busy with, a notice that can be dismissed, and why nothing is drawn.
import { element, setText } from './dom.js';

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

function show(id: string, text: string): void {
  element(id).hidden = text === '';
  setText(`${id}-text`, text);
}

/** For each, empty text hides it. */
export const showStatus = (text: string): void => show('status', text);
export const showNotice = (text: string): void => show('notice', text);
export const showFailure = (text: string): void => show('failure', text);

export function bindMessages(startAgain: () => void): void {
  const onClick = (id: string, action: () => void) =>
    element(id).addEventListener('click', () => {
      // The button is about to vanish, and the keyboard's place with it.
      element('picture').focus();
      action();
    });
  onClick('start-again', startAgain);
  onClick('dismiss', () => showNotice(''));
  document.addEventListener('keydown', ({ key }) => {
    if (key === 'Escape') showNotice('');
  });
}
