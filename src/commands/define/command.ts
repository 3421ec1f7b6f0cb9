import { quote, RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import { locals } from '../../base/locals.js';
import type { Readback } from '../../rhi/host.js';
import type { ImmediateList, RhiList } from '../../rhi/lists.js';
import { Codec } from '../../schema/codec.js';
import { requireType } from '../../schema/composite-types.js';
import type { Fields, InOf, OutOf, Output, Type } from '../../schema/type.js';
import { checkSpec, requireBody, TASK_RULES } from '../../tasks/define.js';
import { Definition } from '../../threads/definitions.js';
import { defineSpan, type Span } from '../../trace/spans.js';
import { Header } from '../queue/format.js';

/** What a body is given: nothing, an RHI list, or the render thread's immediate list. */
export type Needs = 'nothing' | 'rhi' | 'immediate';
export type CommandCategory = 'enter-tick' | 'loop-tick' | 'leave-tick' | 'unknown';

declare const commandTypes: unique symbol;
/** A named body with typed arguments. `Result` is what enqueuing it returns. */
export interface Command<F extends Fields = Fields, N extends Needs = Needs, Result = void> {
  readonly name: string;
  readonly needs: N;
  readonly category: CommandCategory;
  readonly [commandTypes]: { args: F; result: Result };
}

type ListFor<N extends Needs> = N extends 'immediate' ? ImmediateList : N extends 'rhi' ? RhiList : undefined;

interface CommandSpec<F extends Fields, N extends Needs, Returned> {
  /** Unique among commands: threads find the command by it. */
  name: string;
  args?: F;
  /** Default `nothing`. */
  needs?: N;
  /** For an interceptor. Default `unknown`. */
  category?: CommandCategory;
  /** For a library: what its users import to get this command. An error names it when a thread lacks the command. */
  importPath?: string;
  run(args: Output<F>, rhi: ListFor<N>): Returned;
}

export const NEEDS: readonly Needs[] = ['nothing', 'rhi', 'immediate'];
const commandKeys = new KnownKeys<CommandSpec<Fields, Needs, unknown> & { returns?: Type }>({
  ...TASK_RULES,
  needs: NEEDS,
  category: ['enter-tick', 'loop-tick', 'leave-tick', 'unknown'],
  returns: true,
  importPath: true,
});
/** Larger than any chunk. */
const NEVER_FITS = 2 ** 29;

export class CommandDefinition extends Definition {
  /** The command's size when it can take the fast path, and otherwise a size that never fits. */
  fastWords = NEVER_FITS;
  readonly codec: Codec;
  readonly needs: Needs;
  readonly category: CommandCategory;
  readonly returns: Type<unknown, unknown> | undefined;
  readonly run: (args: never, rhi: RhiList | undefined) => unknown;
  /** How errors name it. */
  readonly owner: string;
  readonly span: Span;

  constructor(spec: CommandSpec<Fields, Needs, unknown> & { returns?: Type }) {
    const { name, args = {}, needs = 'nothing', category = 'unknown', returns, run } = spec;
    const owner = `command ${quote(name)}`;
    const codec = new Codec(args, owner);
    super('command', name, `${codec.type.signature} ${needs} ${returns?.signature}`, spec.importPath);
    requireBody(run, owner);
    if (returns !== undefined) requireType(returns, `the result of ${owner}`);
    if (returns?.hasObjects) {
      throw new RenderpipeError(
        'RP_OBJECT_ARGUMENT',
        `${owner} cannot return an object. Use a struct or an array.`,
      );
    }
    this.codec = codec;
    this.needs = needs;
    this.category = category;
    this.returns = returns as Type<unknown, unknown> | undefined;
    this.run = run as CommandDefinition['run'];
    this.owner = owner;
    this.span = defineSpan('command', name);
    this.declare();
  }

  override resolve(): number {
    if (this.id === 0)
      locals.peer?.checkCommand?.(this.owner, this.codec.type.signature, this.returns?.signature ?? '');
    return super.resolve();
  }

  /** Lets later enqueues skip their checks, now that one has passed them. */
  allowFastPath(): void {
    const { words, type } = this.codec;
    if (words >= 0 && !type.hasObjects && !this.returns) this.fastWords = Header.words + words + (words & 1);
  }

  override forget(): void {
    super.forget();
    this.codec.forget();
    this.fastWords = NEVER_FITS;
  }
}

type Returnable<R, N> =
  InOf<R> | (N extends 'immediate' ? (InOf<R> extends Uint8Array ? Readback : never) : never);

/**
 * Declares a command whose result comes back to the game thread as a promise.
 *
 * @example
 * const add = defineCommand({ name: 'Add', args: { a: t.f64, b: t.f64 }, returns: t.f64, run: ({ a, b }) => a + b });
 * const sum = await enqueue(add, { a: 1, b: 2 });
 */
export function defineCommand<
  R extends Type,
  const F extends Fields = Record<never, never>,
  N extends Needs = 'nothing',
>(spec: CommandSpec<F, N, Returnable<R, N>> & { returns: R }): Command<F, N, Promise<OutOf<R>>>;
/**
 * Declares a command: a named function with typed arguments, which `enqueue` runs on the render thread and
 * `pipe.enqueue` on a pipe. Do it at the top of a module that every thread imports.
 *
 * @example
 * const moveMesh = defineCommand({
 *   name: 'MoveMesh',
 *   args: { id: t.u32, position: t.vec3 },
 *   run({ id, position }) {
 *     console.log(`mesh ${id} is at height ${position[1]}`);
 *   },
 * });
 */
export function defineCommand<const F extends Fields = Record<never, never>, N extends Needs = 'nothing'>(
  spec: CommandSpec<F, N, void> & { returns?: undefined },
): Command<F, N>;
export function defineCommand(spec: CommandSpec<Fields, Needs, unknown> & { returns?: Type }): unknown {
  checkSpec(commandKeys, spec, 'command');
  return new CommandDefinition(spec);
}

export function asDefinition(command: unknown): CommandDefinition {
  if (command instanceof CommandDefinition) return command;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    'only a command can be enqueued. Pass what defineCommand() returned.',
  );
}
