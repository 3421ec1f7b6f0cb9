// Reads a model's files from disk, and refuses any path that leads outside its folder once links are followed.
import { constants } from 'node:fs';
import { readdir, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { quote } from '../core.js';
import { memoize } from '../model/index.js';
import { ModelFault, reasonOf, unreadable } from './faults.js';
import type { CheckSize, Folder } from './folder.js';
import type { FileName } from './uris.js';

/** As many as Linux follows for one path. */
const MOST_LINKS = 40;

const statOf = (path: string) => stat(path).catch(() => undefined);

/** Undefined when there is no such file. */
export async function readRegularFile(
  path: string,
  what: string,
  checkSize: CheckSize,
  flags = 0,
): Promise<Uint8Array | undefined> {
  try {
    const status = await stat(path);
    // Reading a pipe or a device could wait for ever.
    if (!status.isFile()) {
      throw unreadable(
        `${what} is ${status.isDirectory() ? 'a folder' : 'not a regular file'}. Check the path.`,
      );
    }
    checkSize(status.size);
    return await readFile(path, { flag: constants.O_RDONLY | constants.O_NONBLOCK | flags });
  } catch (error) {
    if (error instanceof ModelFault) throw error;
    const { code, errno = 0 } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    throw unreadable(`${what} cannot be read: ${getSystemErrorMap().get(errno)?.[1] ?? reasonOf(error)}.`);
  }
}

/**
 * Like `realpath`, but it also answers for a path that does not exist, so that a link to a missing file is
 * treated as a link to a real one is. Undefined for a loop of links.
 */
async function followLinks(path: string, links = { left: MOST_LINKS }): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = await followLinks(dirname(path), links);
  if (folder === undefined) return undefined;
  const last = join(folder, basename(path));
  const target = await readlink(last).catch(() => undefined);
  if (target === undefined) return last;
  return links.left-- > 0 ? followLinks(resolve(folder, target), links) : undefined;
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

export async function diskFolder(folder: string, root: string | undefined): Promise<Folder> {
  if (root !== undefined && !(await statOf(root))?.isDirectory()) {
    throw unreadable(`the root ${quote(root)} is not a folder. Check the path of --root or \`root\`.`);
  }
  const allowed = await Promise.all([folder, root ?? folder].map((path) => followLinks(resolve(path))));
  const allows = (real: string | undefined): real is string =>
    real !== undefined && allowed.some((top) => top !== undefined && contains(top, real));
  const namesIn = memoize((path: string) => readdir(path).catch((): string[] => []));

  /** The one real path that differs from this in case alone, as in a model that was made on Windows or macOS. */
  async function inAnyCase(real: string): Promise<string | undefined> {
    if (!allows(real) || dirname(real) === real || (await statOf(real))) return real;
    const parent = await inAnyCase(dirname(real));
    const name = basename(real);
    const names = allows(parent) ? await namesIn(parent) : [];
    const matches = names.filter((other) => other.toLowerCase() === name.toLowerCase());
    if (matches.length === 0) return parent && join(parent, name);
    return parent && followLinks(join(parent, matches.length === 1 ? matches[0] : name));
  }

  async function find(names: readonly FileName[]) {
    let failure: 'missing' | 'outside' = 'missing';
    for (const ignoresCase of [false, true]) {
      for (const name of names) {
        const exact = await followLinks(resolve(folder, name.path));
        const real = ignoresCase && exact ? await inAnyCase(exact) : exact;
        if (!allows(real)) failure = 'outside';
        else if (await isPresent(real)) return { name, real };
      }
    }
    return failure;
  }

  // Many URIs may lead to one file, which is read only once.
  const contents = new Map<string, Uint8Array | undefined>();
  return {
    async read(names, what, checkSize) {
      const found = await find(names);
      if (typeof found === 'string') return found;
      const { name, real } = found;
      // The file may have been swapped for a link since it was checked.
      const bytes =
        contents.get(real) ?? (await readRegularFile(real, what, checkSize, constants.O_NOFOLLOW));
      contents.set(real, bytes);
      return bytes ? { name, bytes } : 'missing';
    },

    async pathOf(names) {
      const found = await find(names);
      if (found === 'missing') return undefined;
      const paths = (found === 'outside' ? names : [found.name]).map(({ path }) => resolve(folder, path));
      for (const path of found === 'outside' ? paths : [...paths, found.real]) {
        if ((await statOf(path))?.isFile()) return path;
      }
      return undefined;
    },
  };
}

/** True also for a file that may not be looked at, so that reading it gives the reason. */
function isPresent(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    ({ code }) => code === 'EACCES',
  );
}
