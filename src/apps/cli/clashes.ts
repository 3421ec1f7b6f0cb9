// Refuses a run in which an output would replace an input, or another output.
import { type BigIntStats, fstatSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { quote } from '../../index.js';
import { checkReplaceable, realPath, unwritable } from './files.js';
import type { Sequence } from './sequence.js';

export interface OutputFile {
  readonly flag: string;
  /** Undefined when the flag was not given. */
  readonly path: string | undefined;
  readonly sequence?: Sequence;
}

const IGNORES_CASE = process.platform === 'darwin' || process.platform === 'win32';
const STREAMS = { 1: 'standard output', 2: 'standard error' };

/**
 * The device and inode, which all names of one file or folder share. Undefined if it is missing, or has no inode
 * number.
 */
function identityOf(file: string | number): string | undefined {
  let status: BigIntStats;
  try {
    status = typeof file === 'number' ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
  return status.ino === 0n ? undefined : `${status.dev}:${status.ino}`;
}

/** The folder and name that a write would land on, whether or not a file is there yet. */
function locationOf(path: string): string {
  const real = realPath(path);
  const name = IGNORES_CASE ? basename(real).normalize().toLowerCase() : basename(real);
  return `${identityOf(dirname(real)) ?? dirname(real)}/${name}`;
}

/**
 * The files of a sequence that need checking. It may have millions, too many to look up, but a file can clash only if it
 * exists already, or if another path of the run leads to it.
 */
function* framesAtRisk(
  { frames, pathOf, frameNamed }: Sequence,
  others: readonly string[],
): Generator<string> {
  const atRisk = new Set<number>();
  const consider = (name: string) => {
    const frame = frameNamed(name);
    if (frame !== undefined) atRisk.add(frame);
  };
  try {
    readdirSync(dirname(pathOf(0))).forEach(consider);
  } catch {
    // A folder may be writable but not readable.
    for (let frame = 0; frame < frames; frame++) yield pathOf(frame);
    return;
  }
  for (const path of others) consider(basename(realPath(path)));
  for (const frame of atRisk) {
    yield pathOf(frame);
    consider(basename(realPath(pathOf(frame))));
  }
}

/** Call it once the inputs are known, and before anything is written. */
export function checkNoClash(inputs: readonly string[], outputs: readonly OutputFile[]): void {
  // What each location or inode is already used as.
  const uses = new Map<string | undefined, string>();
  for (const [descriptor, name] of Object.entries(STREAMS)) uses.set(identityOf(Number(descriptor)), name);
  for (const path of inputs) {
    for (const key of [locationOf(path), identityOf(path)]) uses.set(key, `the input ${quote(path)}`);
  }
  uses.delete(undefined);

  const named = [...inputs, ...outputs.flatMap(({ path }) => path ?? [])];
  for (const { flag, path: given, sequence } of outputs) {
    if (given === undefined) continue;
    for (const path of sequence ? framesAtRisk(sequence, named) : [given]) {
      const location = locationOf(path);
      const use = uses.get(location) ?? uses.get(identityOf(path));
      if (use) throw unwritable(flag, path, `the command also uses it, as ${use}. Choose another name`);
      if (sequence) checkReplaceable(flag, path);
      // Not by its inode too: two outputs may be hard links of one file, since writing replaces each with a new file.
      uses.set(location, `${flag} ${quote(path)}`);
    }
  }
}
