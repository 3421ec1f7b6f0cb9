// Compiles translate.c on first use, into the user's cache. A library is named by a hash of all that went into it, and
// gets that name by a rename once it is whole, so processes that race each compile their own and none loads a part.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quote } from '../../../base/errors.js';
import { cacheFolder } from '../../../platform/cache-folder.js';
import { loadTranslate } from './accelerator.js';
import { declarations } from './declarations.js';

/** The library, or why there is none. */
export type AcceleratorBuild = { file: string; problem: null } | { file: null; problem: string };

const FLAGS = ['-std=c11', '-O2', '-fno-strict-aliasing', '-fPIC', '-shared'];
const COMPILE_MS = 20_000;
const INSTALL = 'Install one (on Debian or Ubuntu, run: sudo apt-get install gcc), or name it in CC.';

/** Never throws: without the library, TypeScript translates. */
export function buildAccelerator(): AcceleratorBuild {
  try {
    const source = declarations() + readFileSync(new URL('./translate.c', import.meta.url), 'utf8');
    const hash = createHash('sha256').update(JSON.stringify([source, FLAGS, process.platform, process.arch]));
    const extension = process.platform === 'win32' ? 'dll' : 'so';
    const file = join(cacheFolder(), `translate-${hash.digest('hex').slice(0, 32)}.${extension}`);
    if (!loads(file)) {
      compile(source, file);
      loadTranslate(file);
    }
    return { file, problem: null };
  } catch (error) {
    return { file: null, problem: (error as Error).message };
  }
}

function loads(file: string): boolean {
  try {
    loadTranslate(file);
    return true;
  } catch {
    return false;
  }
}

/** The program and its first arguments, as in CC="zig cc". */
function findCompiler(): string[] {
  const named = process.env.CC?.trim();
  if (named) return named.split(/\s+/);
  // Windows would look for cc in the working folder. On a Mac without the developer tools, cc opens an installer.
  const isAbsent =
    process.platform === 'win32' ||
    (process.platform === 'darwin' && spawnSync('/usr/bin/xcode-select', ['-p']).status !== 0);
  if (isAbsent) throw new Error(`there is no C compiler. ${INSTALL}`);
  return ['cc'];
}

function compile(source: string, file: string): void {
  const [compiler, ...first] = findCompiler();
  const folder = mkdtempSync(join(dirname(file), 'building-'));
  try {
    const [input, output] = [join(folder, 'translate.c'), join(folder, 'translate.out')];
    writeFileSync(input, source);
    const { error, status, stderr } = spawnSync(compiler, [...first, ...FLAGS, '-o', output, input], {
      encoding: 'utf8',
      stdio: ['ignore', 'ignore', 'pipe'],
      timeout: COMPILE_MS,
      killSignal: 'SIGKILL',
    });
    if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT')
      throw new Error(`there is no C compiler ${quote(compiler)}. ${INSTALL}`);
    if (status !== 0) {
      const said = error?.message ?? stderr.trim().split('\n')[0];
      throw new Error(`the C compiler ${quote(compiler)} failed with ${quote(said)}. Name another in CC.`);
    }
    // Written again to be flushed: after a power cut, a library that was cut short would crash whoever loads it.
    writeFileSync(output, readFileSync(output), { flush: true });
    renameSync(output, file);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
