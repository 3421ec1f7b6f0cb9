// Text reaches the page only through `textContent`, so a name from a trace is never markup.

export function find<Type extends Element = HTMLElement>(id: string): Type {
  return document.getElementById(id) as unknown as Type;
}

export function add(parent: HTMLElement, tag: string, textContent = '', className = ''): HTMLElement {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
}
