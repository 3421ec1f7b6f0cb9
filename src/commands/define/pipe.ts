import { context, requireGameThread } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import type { Address } from '../../memory/views.js';
import type { Fields } from '../../schema/type.js';
import { Definition } from '../../threads/definitions.js';
import { intern } from '../../threads/names.js';
import { defineSpan, type Span } from '../../trace/spans.js';
import { isRecording, slotFor } from '../queue/slots.js';
import { type ArgsOf, NO_ARGS } from '../routing/enqueue.js';
import { route } from '../routing/route.js';
import { asDefinition, type Command } from './command.js';

/** A named FIFO of commands that runs on the pool, beside the render thread and other pipes. */
export interface Pipe {
  readonly name: string;
  /** Read at the next start. A pipe that is off sends its commands to the render thread. */
  enabled: boolean;
  /** Whether the pipe is taking commands now. Exact only on the game thread. */
  readonly recording: boolean;
  /** Sends a command to this pipe, with a copy of its arguments. */
  enqueue<F extends Fields, Result>(
    command: Command<F, 'nothing' | 'rhi', Result>,
    ...args: ArgsOf<NoInfer<F>>
  ): Result;
}

/** The pipes that this thread has declared. */
export const declaredPipes: PipeDefinition[] = [];

export class PipeDefinition extends Definition implements Pipe {
  slot = 0;
  readonly span: Span;
  #enabled: boolean;

  constructor(name: string, enabled: boolean, importPath?: string) {
    super('pipe', name, '', importPath);
    this.span = defineSpan('pipe', name);
    this.#enabled = enabled;
    this.declare();
    declaredPipes.push(this);
  }

  get enabled(): boolean {
    return this.#enabled;
  }

  set enabled(enabled: boolean) {
    if (context.attached) requireGameThread(`The switch of pipe ${quote(this.name)}`);
    pipeKeys.check({ enabled }, `pipe ${quote(this.name)}`);
    this.#enabled = enabled;
  }

  get recording(): boolean {
    return isRecording(this.slot);
  }

  enqueue<Result>(command: unknown, args: unknown = NO_ARGS): Result {
    if (this.id === 0) this.resolve();
    return route(asDefinition(command), this.slot, args as object) as Result;
  }

  override announce(): Address {
    this.slot = slotFor(intern('pipe', this.name));
    return super.announce();
  }

  override forget(): void {
    super.forget();
    this.slot = 0;
  }
}

interface PipeOptions {
  enabled?: boolean;
  /** What a library's users must import on every thread, for the error when they have not. */
  importPath?: string;
}

const pipeKeys = new KnownKeys<PipeOptions>({ enabled: 'flag', importPath: true });

/**
 * Declares a pipe. Do it at the top of a module that every thread imports.
 *
 * @example
 * const Cloth = definePipe('Cloth');
 * await runtime.frame(() => Cloth.enqueue(simulateCloth, { seconds: 1 / 60 }));
 */
export function definePipe(name: string, options: PipeOptions = {}): Pipe {
  pipeKeys.check(options, `pipe ${quote(name)}`, 'RP_BAD_DEFINITION');
  return new PipeDefinition(name, options.enabled ?? true, options.importPath);
}

export function asPipe(pipe: unknown): PipeDefinition {
  if (pipe instanceof PipeDefinition) return pipe;
  throw new RenderpipeError('RP_BAD_ARGUMENT', 'a pipe was expected. Pass what definePipe() returned.');
}
