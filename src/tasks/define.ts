// Declaring and launching tasks.

import { context } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { KnownKeys, show } from '../base/keys.js';
import { locals } from '../base/locals.js';
import { allocate, free } from '../memory/heap.js';
import type { Address } from '../memory/views.js';
import { Codec } from '../schema/codec.js';
import type { Fields, Input, Output } from '../schema/type.js';
import { defineSpan, type Span } from '../trace/spans.js';
import { NO_EVENTS, requireEvent } from './events.js';
import { addTask, createEvent } from './graph.js';
import { NO_EVENT, PRIORITIES, type TaskEvent } from './node.js';
import { Runnable, runMadeReady } from './run.js';

declare const taskArgs: unique symbol;
/** Work for the pool. It sees only its arguments and shared memory. */
export interface Task<F extends Fields = Fields> {
  readonly name: string;
  readonly [taskArgs]: F;
}

export interface LaunchOptions {
  /** The task starts when these are done. */
  after?: readonly TaskEvent[];
  /** Default `normal`. */
  priority?: (typeof PRIORITIES)[number];
  /** The calling task or command is not finished until this task is. It shares the caller's access to tables. */
  nested?: boolean;
}

/** The keys that tasks, loops and the RHI's tasks are declared with. */
export const TASK_RULES = { name: true, args: true, run: true } as const;
export const taskKeys = new KnownKeys<Parameters<typeof defineTask>[0]>(TASK_RULES);

/** Checks the keys of a declaration. `noun` says what is declared. */
export function checkSpec<Spec>(keys: KnownKeys<Spec>, spec: { name: unknown }, noun: string): void {
  const owner = typeof spec?.name === 'string' ? `${noun} ${quote(spec.name)}` : `a ${noun}`;
  keys.check(spec, owner, 'RP_BAD_DEFINITION');
}

export function requireBody(run: unknown, owner: string): void {
  if (typeof run !== 'function') {
    throw new RenderpipeError('RP_BAD_DEFINITION', `${owner} has no body. Give it a "run" function.`);
  }
  if (run.constructor.name === 'AsyncFunction') {
    throw new RenderpipeError(
      'RP_BAD_DEFINITION',
      `${owner} has an async body, but bodies run to their end without an event loop. Launch a task for the rest.`,
    );
  }
}

/** A task with declared arguments. */
export abstract class TypedRunnable extends Runnable {
  readonly codec: Codec;
  protected readonly span: Span;

  constructor(name: string, args: Fields, run: unknown) {
    const owner = `task ${quote(name)}`;
    const codec = new Codec(args, owner);
    super('task', name, codec.type.signature);
    requireBody(run, owner);
    if (codec.type.hasObjects) {
      throw new RenderpipeError(
        'RP_OBJECT_ARGUMENT',
        `${owner} has a cloned or transferred argument, which only the render thread can receive. Use a heap block.`,
      );
    }
    this.codec = codec;
    this.span = defineSpan('task', name);
  }

  /** Copies the arguments into a new heap block, after `headerWords` words that are left to the caller. */
  store(args: never, headerWords: number): Address {
    this.resolve();
    const payload = allocate((headerWords + this.codec.measure(args)) * 4);
    try {
      this.codec.write(payload + headerWords, args);
    } catch (error) {
      free(payload);
      throw error;
    }
    return payload;
  }

  override forget(): void {
    super.forget();
    this.codec.forget();
  }
}

class TaskDefinition extends TypedRunnable {
  readonly #run: (args: never) => void;

  constructor(name: string, args: Fields, run: (args: never) => void) {
    super(name, args, run);
    this.#run = run;
    this.declare();
  }

  execute(payload: Address): void {
    const began = this.span.begin();
    try {
      this.#run(this.codec.read(payload));
    } finally {
      free(payload);
      this.span.end(began);
    }
  }
}

/**
 * Declares work for the pool. Do it at the top of a module that every thread imports.
 *
 * @example
 * const sortKeys = defineTask({
 *   name: 'SortKeys',
 *   args: { keys: t.block(Uint32Array) },
 *   run: ({ keys }) => void heap.view(keys).sort(),
 * });
 * await wait(launch(sortKeys, { keys }));
 */
export function defineTask<const F extends Fields = Record<never, never>>(spec: {
  name: string;
  args?: F;
  run(args: Output<F>): void;
}): Task<F> {
  checkSpec(taskKeys, spec, 'task');
  return new TaskDefinition(spec.name, spec.args ?? {}, spec.run) as unknown as Task<F>;
}

const NO_OPTIONS: LaunchOptions = {};

export const launchKeys = new KnownKeys<LaunchOptions>({ after: true, priority: PRIORITIES, nested: 'flag' });

export function checkLaunchOptions({ after = NO_EVENTS, nested }: LaunchOptions): void {
  if (typeof after?.[Symbol.iterator] !== 'function')
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `"after" cannot be ${show(after)}. Give an array of events.`,
    );
  for (const event of after) requireEvent(event, '"after"');
  if (nested && context.depth === 0) {
    throw new RenderpipeError(
      'RP_BAD_SCOPE',
      'a nested task needs a parent. Launch it from a task or a command.',
    );
  }
}

/** Adds a task to the graph. With `shares`, it counts as part of the calling code, as a nested task does. */
export function launchPayload(
  definition: Runnable,
  payload: Address,
  options: LaunchOptions,
  shares: boolean,
): TaskEvent {
  const { scope } = context;
  if (options.nested && scope.parent === NO_EVENT) scope.parent = createEvent();
  locals.duties.publish();
  const event = addTask({
    definition: definition.id,
    payload,
    priority: PRIORITIES.indexOf(options.priority ?? 'normal'),
    after: options.after ?? NO_EVENTS,
    parent: options.nested ? (scope.parent as TaskEvent) : NO_EVENT,
    access: shares ? scope.access : 0,
    blocksQueue: shares && scope.blocksQueue,
  });
  runMadeReady();
  return event;
}

/** Starts a task on the pool with a copy of `args`, and returns the event of its completion. */
export function launch<F extends Fields>(
  task: Task<F>,
  args: Input<F>,
  options: LaunchOptions = NO_OPTIONS,
): TaskEvent {
  if (!(task instanceof TaskDefinition)) {
    throw new RenderpipeError('RP_BAD_ARGUMENT', 'launch() needs a task. Pass what defineTask() returned.');
  }
  if (options !== NO_OPTIONS) launchKeys.check(options, 'launch()');
  checkLaunchOptions(options);
  return launchPayload(task, task.store(args as never, 0), options, options.nested === true);
}
