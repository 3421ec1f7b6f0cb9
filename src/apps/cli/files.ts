// Output files appear whole or not at all: each is written under a temporary name and then renamed.
import {
  accessSync,
  constants,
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

export function unwritable(flag: string, path: string, cause: string): RenderpipeError {
  return new RenderpipeError('RP_FILE_UNWRITABLE', `${flag} ${quote(path)} cannot be written: ${cause}.`);
}

export function causeOf(error: unknown): string {
  const { code, errno = 0, message } = error as NodeJS.ErrnoException;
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

/** With no `contents`, it only tries making the temporary file. */
function throughTemporary(flag: string, path: string, contents?: Uint8Array | string): void {
  const mode = checkReplaceable(flag, path);
  const target = realPath(path);
  const temporary = join(dirname(target), `.renderpipe-${process.pid}-${process.hrtime.bigint()}.tmp`);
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

function exitBySignal(signal: NodeJS.Signals): void {
  process.off(signal, exitBySignal);
  process.kill(process.pid, signal);
}

export function writeWhole(flag: string, path: string, contents: Uint8Array | string): void {
  // A signal with a listener is handled on the event loop, so it cannot end the process between the write and the
  // rename, and leave a temporary file. Before the first write there is no listener, and a signal kills at once.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    if (!process.listeners(signal).includes(exitBySignal)) process.on(signal, exitBySignal);
  }
  throughTemporary(flag, path, contents);
}
