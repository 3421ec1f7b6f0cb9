// Output files appear whole or not at all: each is written under a temporary name and then renamed.
import { accessSync, constants, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { quote, RenderpipeError } from '../base/errors.js';

function unwritable(flag: string, path: string, cause: string): RenderpipeError {
  return new RenderpipeError('RP_FILE_UNWRITABLE', `${flag} ${quote(path)} cannot be written: ${cause}.`);
}

function causeOf(error: unknown): string {
  const { code, errno = 0, message } = error as NodeJS.ErrnoException;
  return code === 'ENOENT'
    ? 'its folder does not exist, or takes no new files'
    : (getSystemErrorMap().get(errno)?.[1] ?? message);
}

/** The file that a write would replace. A link is written through, as by any other program. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

function throughTemporary(flag: string, path: string, contents?: Uint8Array | string): void {
  const target = realPath(path);
  const temporary = join(dirname(target), `.renderpipe-${process.pid}-${process.hrtime.bigint()}.tmp`);
  try {
    const existing = statSync(target, { throwIfNoEntry: false });
    if (existing?.isDirectory() || !path.endsWith(basename(path))) throw new Error('it is a folder');
    if (existing && !existing.isFile()) throw new Error('it is not a regular file');
    if (existing) accessSync(target, constants.W_OK);
    try {
      writeFileSync(temporary, contents ?? '', { flag: 'wx', mode: existing?.mode });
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

function dieOf(signal: NodeJS.Signals): void {
  process.off(signal, dieOf);
  process.kill(process.pid, signal);
}

export function writeWhole(flag: string, path: string, contents: Uint8Array | string): void {
  // Until the first write a signal kills at once. From then on it waits for the event loop, and so never
  // finds a temporary file.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    if (!process.listeners(signal).includes(dieOf)) process.on(signal, dieOf);
  }
  throughTemporary(flag, path, contents);
}

/** Refuses an output that would replace one of the command's other files. */
export function checkDistinct(flag: string, path: string, others: readonly string[]): void {
  if (others.map(realPath).includes(realPath(path))) throw unwritable(flag, path, 'the command also uses it');
}

export function checkTracePath(path: string | undefined, others: readonly string[]): void {
  if (path === undefined) return;
  checkWritable('--trace', path);
  checkDistinct('--trace', path, others);
}
