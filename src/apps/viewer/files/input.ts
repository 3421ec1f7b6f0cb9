// The files and folders that the user drops on the page, or picks.
import { LIMITS } from '../../../gltf/limits.js';
import { cleanPath, isHidden } from '../../../gltf/zip/names.js';
import { quote, RenderpipeError } from '../../../index.js';
import { counted } from '../../counted.js';
import { element } from '../dom.js';

/** More than a model has, and few enough to refuse a whole disk within seconds. */
const MOST_FILES = 20_000;

export interface LocalFile {
  /** From the folder that holds what was dropped. Only the files of a dropped folder have a slash. */
  readonly path: string;
  read(): Promise<Uint8Array>;
}

function localFile(path: string, open: () => Promise<File> | File): LocalFile {
  const read = async () => {
    const file = await open();
    if (file.size <= LIMITS.fileBytes) return new Uint8Array(await file.arrayBuffer());
    const sizes = `${counted(file.size, 'byte')}, and the limit is ${LIMITS.fileBytes.toLocaleString('en')}`;
    throw new RenderpipeError('RP_MODEL_TOO_LARGE', `${quote(path)} has ${sizes}.`);
  };
  return {
    path: cleanPath(path),
    read: () =>
      read().catch((error) => {
        if (error instanceof RenderpipeError) throw error;
        const advice = 'If it has changed or moved, open it again.';
        throw new RenderpipeError('RP_FILE_UNREADABLE', `${quote(path)} cannot be read. ${advice}`);
      }),
  };
}

function checkCount(files: number): void {
  if (files <= MOST_FILES) return;
  const problem = `that folder has over ${counted(MOST_FILES, 'file')}. Open the model's own folder.`;
  throw new RenderpipeError('RP_MODEL_TOO_LARGE', problem);
}

async function addEntry(entry: FileSystemEntry, files: LocalFile[]): Promise<void> {
  if (entry.isFile) {
    const open = () => new Promise<File>((...callbacks) => (entry as FileSystemFileEntry).file(...callbacks));
    return checkCount(files.push(localFile(entry.fullPath, open)));
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // Each call gives only some of the entries.
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((...callbacks) => reader.readEntries(...callbacks));
    if (some.length === 0) return;
    for (const inner of some) if (!isHidden(`${inner.name}/`)) await addEntry(inner, files);
  }
}

/** The browser empties `items` when the drop's event ends, so this takes what it needs from them at once. */
function droppedFiles(items: readonly DataTransferItem[]): () => Promise<LocalFile[]> {
  const dropped = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  return async () => {
    const files: LocalFile[] = [];
    for (const { entry, file } of dropped) {
      if (entry?.isDirectory) await addEntry(entry, files);
      else if (file) files.push(localFile(file.name, () => file));
    }
    return files;
  };
}

function pickedFiles(picked: readonly File[]): () => Promise<LocalFile[]> {
  return async () => {
    checkCount(picked.length);
    return picked.map((file) => localFile(file.webkitRelativePath || file.name, () => file));
  };
}

/** `onFiles` is given a function that lists them, which takes time for a folder and may fail. */
export function bindFiles(onFiles: (list: () => Promise<LocalFile[]>) => void): void {
  for (const [button, input] of [
    ['open', 'files'],
    ['open-folder', 'folder'],
    ['open-panorama', 'panorama'],
  ]) {
    const picker = element<HTMLInputElement>(input);
    element(button).addEventListener('click', () => picker.click());
    picker.addEventListener('change', () => {
      if (picker.files?.length) onFiles(pickedFiles([...picker.files]));
      picker.value = '';
    });
  }
  const showTarget = (isShown: boolean) => document.body.classList.toggle('dropping', isShown);
  document.addEventListener('dragover', (event) => {
    event.preventDefault();
    showTarget(event.dataTransfer?.types.includes('Files') === true);
  });
  document.addEventListener('dragleave', ({ relatedTarget }) => {
    if (relatedTarget === null) showTarget(false);
  });
  document.addEventListener('drop', (event) => {
    event.preventDefault();
    showTarget(false);
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === 'file');
    if (items.length > 0) onFiles(droppedFiles(items));
  });
}
