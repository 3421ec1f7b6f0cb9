import { element } from '../dom.js';

const STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowRight: 1 };

/** Each tab `tab-NAME` shows the element `panel-NAME`. */
export function bindTabs(onChange: (name: string) => void): void {
  const tabs = [...document.querySelectorAll<HTMLElement>('[role="tab"]')];
  const nameOf = ({ id }: HTMLElement) => id.replace('tab-', '');
  function select(chosen: HTMLElement): void {
    for (const tab of tabs) {
      tab.setAttribute('aria-selected', String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
      element(`panel-${nameOf(tab)}`).hidden = tab !== chosen;
    }
    onChange(nameOf(chosen));
  }
  tabs.forEach((tab, index) => {
    tab.addEventListener('click', () => select(tab));
    tab.addEventListener('keydown', ({ key }) => {
      const step = STEPS[key];
      if (step === undefined) return;
      const next = tabs[(index + step + tabs.length) % tabs.length];
      select(next);
      next.focus();
    });
  });
  select(tabs[0]);
}
