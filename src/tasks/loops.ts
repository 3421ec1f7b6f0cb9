// Parallel loops. The indices are cut into contiguous ranges, and a few tasks take the next range from a shared
// counter until none is left. The last task to leave frees the loop's record.

import { context, FIRST_WORKER, isGameThread } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { KnownKeys } from '../base/keys.js';
import { locals } from '../base/locals.js';
import { free } from '../memory/heap.js';
import { type Address, f64, i32, layout } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import type { Fields, Input, Output } from '../schema/type.js';
import { presentThreads, threadsIn } from '../threads/table.js';
import { Mark, mark } from '../trace/marks.js';
import {
  checkLaunchOptions,
  checkSpec,
  type LaunchOptions,
  launchKeys,
  launchPayload,
  TypedRunnable,
  taskKeys,
} from './define.js';
import { createEvent, signal, whenAll } from './events.js';
import { failTask } from './failed-events.js';
import { NO_EVENT, type TaskEvent } from './node.js';
import { blockOn, gameWaitSync } from './wait.js';

declare const loopArgs: unique symbol;
/** A task whose body takes a range of indices. */
export interface Loop<F extends Fields = Fields> {
  readonly name: string;
  readonly [loopArgs]: F;
}

export interface LoopOptions {
  /** The fewest indices worth a range of their own. Default 1. */
  grain?: number;
}

export const loopKeys = new KnownKeys<LoopOptions>(
  { grain: true },
  // A loop that blocks ends before its caller does, either way.
  { nested: { advice: 'Use true or false.', allows: (value) => typeof value === 'boolean' } },
);
export const launchLoopKeys = new KnownKeys<LoopOptions & LaunchOptions>({
  ...loopKeys.rules,
  ...launchKeys.rules,
});

const Run = layout('event', 'eventHigh', 'count', 'ranges', 'nextRange', 'tasksLeft', 'lists');
/** More ranges than threads, so that a slow range does not leave the others idle. */
const RANGES_FOR_EACH_THREAD = 64;
/** Fewer where each range needs a command list. */
const LISTS_FOR_EACH_THREAD = 4;

declare module '../base/locals.js' {
  interface Locals {
    /** For a loop that records commands: runs `body` with the command list of that range bound. */
    recordRange(lists: Address, range: number, body: () => void): void;
  }
}

class LoopDefinition extends TypedRunnable {
  readonly #run: (args: never, begin: number, end: number) => void;

  constructor(name: string, args: Fields, run: (args: never, begin: number, end: number) => void) {
    super(name, args, run);
    this.#run = run;
    this.declare();
  }

  execute(run: Address, task: TaskEvent): void {
    const count = i32[run + Run.count];
    const ranges = i32[run + Run.ranges];
    const lists = i32[run + Run.lists];
    for (let range = takeRange(run); range < ranges; range = takeRange(run)) {
      const begin = Math.floor((range * count) / ranges);
      const end = Math.floor(((range + 1) * count) / ranges);
      const body = (): void => this.#run(this.codec.read(run + Run.words), begin, end);
      // A range does not depend on the one that this thread ran before it.
      mark(Mark.begin, task);
      const began = this.span.begin();
      try {
        if (lists === 0) body();
        else locals.recordRange(lists, range, body);
      } catch (error) {
        failTask(f64[(run + Run.event) >> 1] as TaskEvent, this.name, error);
      }
      this.span.end(began, end - begin);
      mark(Mark.end);
    }
    if (atomics.add(i32, run + Run.tasksLeft, -1) !== 1) return;
    if (lists !== 0) free(lists);
    free(run);
  }
}

function takeRange(run: Address): number {
  return atomics.add(i32, run + Run.nextRange, 1);
}

/**
 * Declares a parallel loop, for `parallelFor`, `launchFor`, `parallelRecord` and `launchRecord`.
 *
 * @example
 * const double = defineLoop({
 *   name: 'Double',
 *   args: { values: t.block(Float32Array) },
 *   run({ values }, begin, end) {
 *     const view = heap.view(values);
 *     for (let index = begin; index < end; index++) view[index] *= 2;
 *   },
 * });
 * parallelFor(double, 100_000, { values }, { grain: 4096 });
 */
export function defineLoop<const F extends Fields = Record<never, never>>(spec: {
  name: string;
  args?: F;
  /** Handles the indices from `begin` up to, but not including, `end`. */
  run(args: Output<F>, begin: number, end: number): void;
}): Loop<F> {
  checkSpec(taskKeys, spec, 'loop');
  return new LoopDefinition(spec.name, spec.args ?? {}, spec.run) as unknown as Loop<F>;
}

export interface LoopPlan extends LoopOptions, LaunchOptions {
  /** The caller will wait and take part. */
  blocking?: boolean;
  /** Returns a heap block for `locals.recordRange`, which the loop frees. */
  makeLists?(ranges: number): Address;
}

export function startLoop(loop: unknown, count: number, args: unknown, plan: LoopPlan): TaskEvent {
  const { grain = 1, blocking = false } = plan;
  if (
    !(loop instanceof LoopDefinition) ||
    (count | 0) !== count ||
    count < 0 ||
    typeof grain !== 'number' ||
    !(grain >= 1)
  ) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      'a parallel loop needs what defineLoop() returned, a whole count from 0 up, and a grain of at least 1.',
    );
  }
  checkLaunchOptions(plan);
  const run = loop.store(args as never, Run.words);
  const workers = threadsIn(presentThreads() >>> FIRST_WORKER).length;
  const threads = Math.max(workers + (blocking ? 1 : 0), 1);
  const mostRanges =
    threads === 1 ? 1 : threads * (plan.makeLists ? LISTS_FOR_EACH_THREAD : RANGES_FOR_EACH_THREAD);
  const ranges = Math.min(Math.max(Math.floor(count / grain), 1), mostRanges, count);
  const tasks = Math.min(ranges, threads);
  try {
    i32[run + Run.lists] = ranges > 0 ? (plan.makeLists?.(ranges) ?? 0) : 0;
  } catch (error) {
    free(run);
    throw error;
  }
  if (tasks === 0) {
    free(run);
    return whenAll(plan.after ?? []);
  }
  i32[run + Run.count] = count;
  i32[run + Run.ranges] = ranges;
  i32[run + Run.nextRange] = 0;
  i32[run + Run.tasksLeft] = tasks;
  const shares = blocking || plan.nested === true;
  const event = createEvent();
  f64[(run + Run.event) >> 1] = event;
  signal(
    event,
    Array.from({ length: tasks }, () => launchPayload(loop, run, plan, shares)),
  );
  return event;
}

export function finishLoop(event: TaskEvent): void {
  if (isGameThread()) gameWaitSync(event, 'a parallel loop');
  else if (event !== NO_EVENT) blockOn(event, 'a parallel loop');
}

/** Runs a loop over the pool and this thread, and returns when it is done. It shares the caller's table access. */
export function parallelFor<F extends Fields>(
  loop: Loop<F>,
  count: number,
  args: Input<F>,
  options: LoopOptions = {},
): void {
  loopKeys.check(options, 'parallelFor()');
  const priority = context.scope.blocksQueue ? 'high' : 'normal';
  finishLoop(startLoop(loop, count, args, { grain: options.grain, blocking: true, priority }));
}

/** Starts a loop on the pool, and returns the event of its completion. */
export function launchFor<F extends Fields>(
  loop: Loop<F>,
  count: number,
  args: Input<F>,
  options: LoopOptions & LaunchOptions = {},
): TaskEvent {
  launchLoopKeys.check(options, 'launchFor()');
  const { grain, after, priority, nested } = options;
  return startLoop(loop, count, args, { grain, after, priority, nested });
}
