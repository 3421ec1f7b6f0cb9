/** From the pointer, so that it hides none of the text. */
const OFFSET = { x: 12, y: 16 };

/** A few lines of text beside the pointer. A page needs only one. */
export class Tooltip {
  readonly #element = Object.assign(document.createElement('div'), {
    className: 'tooltip',
    role: 'tooltip',
    ariaLive: 'polite',
  });

  constructor() {
    document.body.append(this.#element);
  }

  /** Empty lines are left out, and with none left it is hidden. */
  show({ clientX, clientY }: Pick<MouseEvent, 'clientX' | 'clientY'>, lines: readonly string[]): void {
    const element = this.#element;
    element.textContent = lines.filter(Boolean).join('\n');
    const { clientWidth, clientHeight } = document.documentElement;
    const below = clientY + OFFSET.y;
    const fitsBelow = below + element.offsetHeight <= clientHeight;
    element.style.left = `${Math.min(clientX + OFFSET.x, clientWidth - element.offsetWidth)}px`;
    element.style.top = `${fitsBelow ? below : clientY - element.offsetHeight - OFFSET.y}px`;
  }

  hide(): void {
    this.#element.textContent = '';
  }
}
