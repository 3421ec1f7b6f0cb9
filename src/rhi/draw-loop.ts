import { quote } from '../base/errors.js';
import { free } from '../memory/heap.js';
import type { Fields, Input, Output } from '../schema/type.js';
import { t } from '../schema/types.js';
import { checkSpec, defineTask, launch, requireBody, type TypedRunnable, taskKeys } from '../tasks/define.js';
import type { DrawEncoder, DrawLoop, DrawRange } from './lists.js';
import { drawRangeType, recordRange } from './record/parallel-ranges.js';

const NO_RANGE: DrawRange = { list: 0, pass: 0, dynamic: [], begin: 0, end: 0 };

/**
 * Declares a loop of draws that `drawParallel` can split over workers. Like a task, it is declared in a module that
 * every thread imports. Each range starts with nothing bound, so `run` sets all the state that it needs.
 *
 * @example
 * const drawTrees = defineDrawLoop({
 *   name: 'DrawTrees',
 *   args: { pipeline: t.renderPipeline },
 *   run(draws, { pipeline }, begin, end) {
 *     draws.setPipeline(pipeline);
 *     for (let tree = begin; tree < end; tree++) draws.draw(36, 1, 0, tree);
 *   },
 * });
 *
 * pass.drawParallel(drawTrees, 20_000, { pipeline });
 */
export function defineDrawLoop<const F extends Fields = Record<never, never>>(spec: {
  name: string;
  args?: F;
  /** Draws the items from `begin` up to, but not including, `end`. */
  run(draws: DrawEncoder, args: Output<F>, begin: number, end: number): void;
}): DrawLoop<Input<F>> {
  checkSpec(taskKeys, spec, 'draw loop');
  const { name, run } = spec;
  requireBody(run, `draw loop ${quote(name)}`);
  const task = defineTask({
    name,
    args: { args: t.struct<Fields>(spec.args ?? {}), range: drawRangeType },
    run: ({ args, range }) =>
      recordRange(range, (draws) => run(draws, args as Output<F>, range.begin, range.end)),
  });
  const runnable = task as unknown as TypedRunnable;
  return {
    name,
    launch: (args, range) => launch(task, { args, range } as never, { nested: true, priority: 'high' }),
    // Through the codec too, so that the loop gets the very same values wherever it runs.
    runHere(draws, args, count) {
      const payload = runnable.store({ args, range: NO_RANGE } as never, 0);
      try {
        run(draws, (runnable.codec.read(payload) as { args: Output<F> }).args, 0, count);
      } finally {
        free(payload);
      }
    },
  };
}
