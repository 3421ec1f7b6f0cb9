// The parts of index.html. Text reaches them only as text, so a name from a file is never markup.

export function element<Type extends Element = HTMLElement>(id: string): Type {
  return document.getElementById(id) as unknown as Type;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** Writing the same text again would end a selection in it, and have a screen reader repeat it. */
export function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

export interface Item<Value> {
  readonly label: string;
  readonly value: Value;
  readonly isChosen: boolean;
}

/** A `<select>` of any values. An `optional` row is hidden while there is nothing to choose. */
export class Menu<Value> {
  readonly #select: HTMLSelectElement;
  #items: readonly Item<Value>[] = [];

  constructor(id: string, onChange: (value: Value) => void) {
    this.#select = element<HTMLSelectElement>(id);
    this.#select.addEventListener('change', () => onChange(this.#items[this.#select.selectedIndex].value));
  }

  show(items: readonly Item<Value>[]): void {
    const select = this.#select;
    const isSame =
      items.length === this.#items.length && items.every(({ label }, at) => label === this.#items[at].label);
    // New options would close a menu that is open.
    if (!isSame) select.replaceChildren(...items.map(({ label }) => new Option(label)));
    this.#items = items;
    select.selectedIndex = items.findIndex(({ isChosen }) => isChosen);
    select.closest('.optional')?.toggleAttribute('hidden', items.length < 2);
  }
}
