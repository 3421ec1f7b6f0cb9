// Runs random programs on real threads, and checks each against the model.
import fc from 'fast-check';
import { start, Worker } from 'renderpipe';
import { backend } from './actions.js';
import { check } from './check.js';
import { collectError, performProgram } from './game.js';
import { programs } from './programs.js';

/** The settings that are fixed at start, and whether there is a back end. Programs choose the live ones. */
export const setups = {
  'full-2': { threads: 'full', workers: 2, usesRhi: true },
  'render-1': { threads: 'render', workers: 1, 'queue.chunkBytes': 256 },
  'full-4': { threads: 'full', workers: 4, usesRhi: true, checks: true, 'rhi.minDrawsPerPrimary': 1 },
  'none-0': { threads: 'none', workers: 0, usesRhi: true },
  'render-3': { threads: 'render', workers: 3, 'queue.chunkBytes': 512 },
  'none-2': { threads: 'none', workers: 2 },
  'full-0': { threads: 'full', workers: 0, usesRhi: true },
};

const PROGRAM_LENGTH = 24;
/** A race may never show again, so shrinking gets only this many runs. */
const SHRINKS = 500;

/**
 * Adds what it checked to `counts`, and throws on a violation, with the smallest program that still showed it.
 * A hang cannot be thrown out of, so it goes to `onHang`.
 */
export async function explore({ setup, seed, count, counts, onHang }) {
  const { usesRhi, ...settings } = setups[setup];
  let running;
  const runtime = await start({
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    backend: usesRhi ? backend : undefined,
    settings: { ...settings, stallMs: 20_000 },
    onError: collectError,
    onStall: (report) => onHang(`${report}\n${JSON.stringify(running)}`),
  });

  let isUsable = true;
  let runsLeft = Number.POSITIVE_INFINITY;
  const property = fc.asyncProperty(programs(0, PROGRAM_LENGTH), async (program) => {
    // After a throw the runtime is in the middle of a program, so shrinking would only blame the wrong one.
    if (!isUsable || runsLeft-- <= 0) return;
    isUsable = false;
    running = program;
    const history = await performProgram(runtime, program, { usesRhi });
    isUsable = true;
    const { violations, counts: checked } = check(program, history, runtime.mode);
    for (const [name, amount] of Object.entries({ programs: 1, ...checked })) counts[name] += amount;
    if (violations.length === 0) return;
    runsLeft = Math.min(runsLeft, SHRINKS);
    throw violations.map(({ message }) => message).join('\n');
  });

  const { failed, errorInstance, counterexample } = await fc.check(property, { seed, numRuns: count });
  if (failed)
    throw new Error(`${errorInstance.stack ?? errorInstance}\n${JSON.stringify(counterexample[0])}`);
  const { leaks } = await runtime.close();
  if (leaks.length > 0) throw new Error(`Leaked: ${leaks}`);
}
