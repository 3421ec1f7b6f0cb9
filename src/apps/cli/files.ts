// Output files appear whole or not at all: each is written under a temporary name and then renamed.
import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { quote, RenderpipeError } from '../../index.js';
import { beforeSignalEnds, deferSignals } from './signals.js';

export function unwritable(flag: string, path: string, cause: string): RenderpipeError {
  return new RenderpipeError('RP_FILE_UNWRITABLE', `${flag} ${quote(path)} cannot be written: ${cause}.`);
}

export function causeOf(error: unknown): string {
  const { code, errno = 0, message, syscall } = error as NodeJS.ErrnoException;
  if (code === 'ENOTDIR' || (code === 'EEXIST' && syscall === 'mkdir'))
    return 'a file is in the place of its folder';
  return code === 'ENOENT'
    ? 'its folder does not exist, or takes no new files'
    : (getSystemErrorMap().get(errno)?.[1] ?? message);
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** None, for a folder that is missing or cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** As many as Linux follows. */
const MAX_LINKS = 40;

function attempt(lookUp: () => string): string | undefined {
  try {
    return lookUp();
  } catch {
    return undefined;
  }
}

/**
 * The file that a write would make or replace. A write follows a symbolic link, even one that leads to no file
 * yet. `..` is left to the system to resolve: after a link it means the parent of the link's target.
 */
export function realPath(path: string, links = 0): string {
  const existing = attempt(() => realpathSync.native(path));
  if (existing) return existing;
  const folder = attempt(() => realpathSync.native(dirname(path)));
  if (!folder) return path;
  const link = links < MAX_LINKS && attempt(() => readlinkSync(path));
  if (!link) return join(folder, basename(path));
  return realPath(isAbsolute(link) ? link : folder + sep + link, links + 1);
}

/** Throws unless a file can be written at the path. Returns the permissions of the file that is there, if one is. */
export function checkReplaceable(flag: string, path: string): number | undefined {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || !path.endsWith(basename(path))) throw new Error('it is a folder');
    if (existing && !existing.isFile()) throw new Error('it is not a regular file');
    accessSync(existing ? path : dirname(realPath(path)), constants.W_OK);
    return existing?.mode;
  } catch (error) {
    throw unwritable(flag, path, causeOf(error));
  }
}

const temporaryPrefix = (pid: number) => `.renderpipe-${pid}-`;
const temporaryIn = (folder: string) =>
  join(folder, `${temporaryPrefix(process.pid)}${process.hrtime.bigint()}.tmp`);

/** With no `contents`, it only tries making the temporary file. */
function throughTemporary(flag: string, path: string, contents?: Uint8Array | string): void {
  const mode = checkReplaceable(flag, path);
  const target = realPath(path);
  const temporary = temporaryIn(dirname(target));
  try {
    try {
      writeFileSync(temporary, contents ?? '', { flag: 'wx', mode });
      if (contents !== undefined) renameSync(temporary, target);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch (error) {
    throw unwritable(flag, path, causeOf(error));
  }
}

/** Tries all but the last step of writing, so that a long render does not end in an error that was plain at first. */
export function checkWritable(flag: string, path: string): void {
  throughTemporary(flag, path);
}

export function writeWhole(flag: string, path: string, contents: Uint8Array | string): void {
  // A signal between the write and the rename would leave a temporary file.
  deferSignals();
  throughTemporary(flag, path, contents);
}

/** A file that takes a while to write. */
export interface Draft {
  readonly path: string;
  /** Removes whatever is left of it. */
  discard(): void;
}

/** It is in a folder of its own, so that an encoder that outlives this process cannot make it again. */
export function openDraft(parent: string): Draft {
  const folder = temporaryIn(parent);
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  const forget = beforeSignalEnds(remove);
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    throw unwritable('a temporary file in', parent, causeOf(error));
  }
  return {
    path: join(folder, 'draft'),
    discard() {
      remove();
      forget();
    },
  };
}

/** The draft must be beside the `realPath` of `path`. */
export function publishDraft(flag: string, path: string, draft: Draft): void {
  const mode = checkReplaceable(flag, path);
  try {
    if (mode !== undefined) chmodSync(draft.path, mode);
    renameSync(draft.path, realPath(path));
  } catch (error) {
    throw unwritable(flag, path, causeOf(error));
  }
}

/** Removes what a process that was killed has left in a folder. */
export function removeTemporaries(folder: string, pid: number): void {
  for (const name of namesIn(folder)) {
    if (name.startsWith(temporaryPrefix(pid)))
      rmSync(join(folder, name), { recursive: true, force: true, maxRetries: 2 });
  }
}
