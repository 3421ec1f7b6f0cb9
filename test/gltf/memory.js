import { expect } from 'vitest';
import { startProgram } from '../apps/cli/command.js';

const REPORT_PEAK = new URL('./report-peak-memory.js', import.meta.url).href;

/** Runs Node, and gives how it ended and the most megabytes that it had resident. */
export async function measureNode(folder, args) {
  const outcome = await startProgram(process.execPath, ['--import', REPORT_PEAK, ...args], { cwd: folder })
    .done;
  expect(outcome.stdout, outcome.stderr).toMatch(/peak \d+$/);
  return { ...outcome, megabytes: (outcome.stdout.match(/\d+$/)[0] * 1024) / 1e6 };
}
