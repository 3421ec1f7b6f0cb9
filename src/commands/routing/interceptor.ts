import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import type { CommandCategory, CommandDefinition } from '../define/command.js';
import { RENDER_SLOT } from '../queue/format.js';
import { pipeName } from '../queue/slots.js';
import type { PendingCommand } from './pending-command.js';
import { leaveFastPath, routingScopes } from './scope.js';

/** A command that an interceptor took. Call one of its methods, once. */
export interface TakenCommand {
  /** Enqueues it now. The interceptor does not see it again. */
  enqueue(): void;
  drop(): void;
}

/** What an interceptor is shown. */
export interface InterceptedCommand {
  readonly name: string;
  readonly category: CommandCategory;
  /** The pipe that it was addressed to, when that pipe is not recording. */
  readonly pipe: string | undefined;
  readonly args: unknown;
  /** Keeps the command, with a copy of its arguments, out of the queue. Call it before the interceptor returns. */
  take(): TakenCommand;
}

export type Interceptor = (command: InterceptedCommand) => void;

/** A command that is still with whoever took it. */
interface Outstanding {
  /** How many RHI resources had been created when it was taken. */
  readonly creations: number;
  /** Called once it has been enqueued or dropped. */
  readonly onSettled: (() => void)[];
}

declare module '../../base/locals.js' {
  interface Locals {
    interceptor: Interceptor | undefined;
    /** Whether the interceptor is running. It does not see the commands that it enqueues itself. */
    isIntercepting: boolean;
    takenCommands: Set<Outstanding>;
  }
}

function handOver(pending: PendingCommand, send: (pending: PendingCommand) => void): TakenCommand {
  const { rhi, takenCommands } = locals;
  const entry: Outstanding = { creations: rhi?.creations() ?? 0, onSettled: [] };
  const settle = (action: () => void) => (): void => {
    action();
    if (takenCommands.delete(entry)) for (const listener of entry.onSettled) listener();
  };
  takenCommands.add(entry);
  return { enqueue: settle(() => send(pending)), drop: settle(() => pending.drop()) };
}

/**
 * Shows `interceptor` each command that this thread sends to the render thread's queue. `undefined` removes it.
 *
 * @example
 * const delayed: TakenCommand[] = [];
 * setInterceptor((command) => {
 *   if (command.category === 'leave-tick') delayed.push(command.take());
 * });
 */
export function setInterceptor(interceptor: Interceptor | undefined): void {
  locals.interceptor = interceptor;
  leaveFastPath(routingScopes[0]);
}

export function hasInterceptor(): boolean {
  return locals.interceptor !== undefined;
}

/** Returns true when the interceptor took the command. `keep` then copies it, and `send` is for sending it on. */
export function offerToInterceptor(
  command: CommandDefinition,
  slot: number,
  args: unknown,
  keep: () => PendingCommand,
  send: (pending: PendingCommand) => void,
): boolean {
  if (locals.isIntercepting) return false;
  let state: 'offered' | 'taken' | 'passed' = 'offered';
  const take = (): TakenCommand => {
    if (state !== 'offered') {
      throw new RenderpipeError(
        'RP_BAD_SCOPE',
        `${command.owner} can be taken once, and only inside the interceptor.`,
      );
    }
    const pending = keep();
    state = 'taken';
    return handOver(pending, send);
  };
  const pipe = slot === RENDER_SLOT ? undefined : pipeName(slot);
  const { interceptor } = locals;
  locals.isIntercepting = true;
  try {
    interceptor?.({ name: command.name, category: command.category, pipe, args, take });
    return state !== 'offered';
  } finally {
    locals.isIntercepting = false;
    state = 'passed';
  }
}
