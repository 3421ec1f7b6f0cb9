// The parts of index.html. Text reaches them only through `textContent`, so a name from a file is never markup.

export function element<Type extends Element = HTMLElement>(id: string): Type {
  return document.getElementById(id) as unknown as Type;
}

/** A group of radio buttons. */
export function bindChoice(name: string, initial: string | number, onChange: (value: string) => void): void {
  for (const input of document.querySelectorAll<HTMLInputElement>(`input[name="${name}"]`)) {
    input.checked = input.value === String(initial);
    input.addEventListener('change', () => onChange(input.value));
  }
}

/** A checkbox for each pipe, in its colour. */
export function bindPipes(
  pipes: readonly { readonly name: string; enabled: boolean }[],
  onChange: () => void,
): void {
  pipes.forEach((pipe, index) => {
    const input = Object.assign(document.createElement('input'), { type: 'checkbox', checked: pipe.enabled });
    const label = Object.assign(document.createElement('label'), { className: `pipe-${index}` });
    input.addEventListener('change', () => {
      pipe.enabled = input.checked;
      onChange();
    });
    label.append(input, pipe.name);
    element('pipes').append(label);
  });
}

export function bindFiles(onFiles: (files: File[]) => void): void {
  const picker = element<HTMLInputElement>('files');
  element('open').addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    if (picker.files?.length) onFiles([...picker.files]);
    picker.value = '';
  });
  const showTarget = (isShown: boolean) => document.body.classList.toggle('dropping', isShown);
  document.addEventListener('dragover', (event) => {
    event.preventDefault();
    showTarget(true);
  });
  document.addEventListener('dragleave', ({ relatedTarget }) => showTarget(relatedTarget !== null));
  document.addEventListener('drop', (event) => {
    event.preventDefault();
    showTarget(false);
    if (event.dataTransfer?.files.length) onFiles([...event.dataTransfer.files]);
  });
}

/** Shows a message over the picture, with a button that has `action`'s name. Empty text hides it. */
export function showMessage(text: string, action?: { name: string; run(): void }): void {
  const button = element('message-action');
  element('message').hidden = text === '';
  element('message-text').textContent = text;
  button.hidden = action === undefined;
  button.textContent = action?.name ?? '';
  button.onclick = () => action?.run();
}

export function download(name: string, json: string): void {
  const href = URL.createObjectURL(new Blob([json], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
