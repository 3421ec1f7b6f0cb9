import { mkdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { quote } from '../base/errors.js';

const WRITABLE_BY_OTHERS = 0o022;

/** Makes the folder in which compiled code and other results are kept between runs. Throws unless only this user can write to it. */
export function cacheFolder(): string {
  const { XDG_CACHE_HOME: chosen } = process.env;
  const folder = join(chosen && isAbsolute(chosen) ? chosen : join(homedir(), '.cache'), 'renderpipe');
  const advice = 'Set XDG_CACHE_HOME to a folder of your own.';
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(`${quote(folder)} cannot be made (${(error as NodeJS.ErrnoException).code}). ${advice}`);
  }
  const { uid, mode } = statSync(folder);
  if (process.geteuid && (uid !== process.geteuid() || mode & WRITABLE_BY_OTHERS))
    throw new Error(`other users can write to ${quote(folder)}, so no code is loaded from it. ${advice}`);
  return folder;
}
