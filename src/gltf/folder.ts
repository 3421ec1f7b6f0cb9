// Where a model's buffers and images come from. A model may read what is in its folder or in `root`, and no more.
import { type FileName, isAbsolute, segmentsOf } from './uris.js';

/** Called with a file's size, before its bytes are read where possible. It throws to refuse the file. */
export type CheckSize = (bytes: number) => void;

export interface FolderFile {
  readonly name: FileName;
  readonly bytes: Uint8Array;
}

export interface Folder {
  /**
   * Reads the first of the names that is there and is allowed. Failing that, the answer is 'outside' if any of them
   * leads outside. What exists outside must never change the answer.
   */
  read(
    names: readonly FileName[],
    what: string,
    checkSize: CheckSize,
  ): Promise<FolderFile | 'outside' | 'missing'>;
  /** The absolute path of the file, for a folder on disk. Nothing is read. */
  pathOf?(names: readonly FileName[]): Promise<string | undefined>;
}

export type FileReader = (name: string) => Promise<Uint8Array | undefined>;

/** `Folder.read`, for a folder that can tell from a name alone whether it is allowed. */
export async function readFirst(
  names: readonly FileName[],
  allows: (name: FileName) => boolean,
  read: (name: FileName) => Promise<Uint8Array | undefined>,
): ReturnType<Folder['read']> {
  for (const name of names.filter(allows)) {
    const bytes = await read(name);
    if (bytes) return { name, bytes };
  }
  return names.every(allows) ? 'missing' : 'outside';
}

/** Finds a file by its path, or else the one file whose path differs in letter case alone. */
export function indexFiles<Item>(
  files: readonly Item[],
  pathOf: (file: Item) => string,
): (path: string) => Item | undefined {
  const exact = new Map<string, Item>();
  const folded = new Map<string, Item | undefined>();
  for (const file of files) {
    const path = pathOf(file);
    exact.set(path, file);
    folded.set(path.toLowerCase(), folded.has(path.toLowerCase()) ? undefined : file);
  }
  return (path: string) => exact.get(path) ?? folded.get(path.toLowerCase());
}

function isWithin(path: string, root: string): boolean {
  if (root === '/') return true;
  if (isAbsolute(path) !== isAbsolute(root)) return false;
  const [inner, outer] = [segmentsOf(path), segmentsOf(root)];
  const shared = outer.findIndex((segment, i) => segment !== inner[i]);
  // "../.." contains "../a", but ".." does not contain "../../a".
  return shared < 0 ? inner[outer.length] !== '..' : outer.slice(shared).every((segment) => segment === '..');
}

/** A function may well join the name to a path, so it is never asked for one that leads outside. */
export function functionFolder(reader: FileReader, root = '.'): Folder {
  const allows = ({ path }: FileName) => isWithin(path, '.') || isWithin(path, root.replaceAll('\\', '/'));
  return {
    read: (names, _, checkSize) =>
      readFirst(names, allows, async ({ path }) => {
        const bytes = await reader(path);
        if (bytes) checkSize(bytes.length);
        return bytes;
      }),
  };
}
