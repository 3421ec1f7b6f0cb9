import { expect } from 'vitest';
import { startProgram } from '../apps/cli/command.js';

// On Linux, maxRSS starts from the size of the process that forked this one.
const REPORT_PEAK = `
  import { existsSync, readFileSync, writeSync } from 'node:fs';
  import { isMainThread } from 'node:worker_threads';
  const STATUS = '/proc/self/status';
  const peak = () =>
    existsSync(STATUS) ? readFileSync(STATUS, 'utf8').match(/VmHWM:\\s*(\\d+)/)[1] : process.resourceUsage().maxRSS;
  if (isMainThread) process.on('exit', () => writeSync(1, '\\npeak ' + peak()));`;

/** Runs Node, and gives how it ended and the most megabytes that it had resident. */
export async function measureNode(folder, args) {
  const probe = `data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`;
  const outcome = await startProgram(process.execPath, ['--import', probe, ...args], { cwd: folder }).done;
  expect(outcome.stdout, outcome.stderr).toMatch(/peak \d+$/);
  return { ...outcome, megabytes: (outcome.stdout.match(/\d+$/)[0] * 1024) / 1e6 };
}
