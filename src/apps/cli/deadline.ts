// `--timeout` for a single run. No timer fires in a thread that is busy or stuck in a driver, so the command runs again
// as a child process, which can always be killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { quote, RenderpipeError } from '../../core.js';
import { realPath, removeTemporaries } from './files.js';
import type { RenderFlags } from './flags.js';
import { beforeSignalEnds, endBy, isEnding } from './signals.js';

/** Set in the child. */
const VARIABLE = 'RENDERPIPE_HAS_DEADLINE';

/** If so, it also ends with the process that keeps the time, even one that is killed. */
export function isWatched(): boolean {
  if (process.env[VARIABLE] === undefined || !process.channel) return false;
  process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
  process.channel.unref();
  return true;
}

/** Runs this command again, and ends as that does. */
export async function runWithDeadline(
  paths: readonly string[],
  flags: RenderFlags,
  ms: number,
): Promise<void> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, [VARIABLE]: '1' },
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
  });
  const ended = once(child, 'exit').then(([status, signal]) => {
    const folders = [flags.output ?? 'render', flags.trace ?? []]
      .flat()
      .map((path) => dirname(realPath(path)));
    if (signal) for (const folder of [...folders, tmpdir()]) removeTemporaries(folder, child.pid as number);
    return { status, signal };
  });
  const kill = () => {
    child.kill('SIGKILL');
    return ended;
  };
  beforeSignalEnds(kill);
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    void kill();
  }, ms);
  const { status, signal } = await ended.finally(() => clearTimeout(timer));
  if (!signal) process.exitCode = status;
  else if (isLate) {
    const what = paths.map(quote).join(' and ') || 'the demo';
    throw new RenderpipeError(
      'RP_TIMEOUT',
      `${what} took over ${ms / 1000} s. Simplify it, or raise --timeout.`,
    );
  } else if (!isEnding) await endBy(signal);
}
