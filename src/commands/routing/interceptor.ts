import { onDetach } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import type { CommandCategory, CommandDefinition } from '../define/command.js';
import { RENDER_SLOT } from '../queue/format.js';
import { host } from '../queue/rhi-access.js';
import { pipeName } from '../queue/slots.js';
import type { HeldCommand } from './pending-command.js';
import { NO_WRITER, routes } from './route.js';

/** A command that an interceptor took. Call one of its methods, once. */
export interface TakenCommand {
  /** Enqueues it now. The interceptor does not see it again. */
  enqueue(): void;
  drop(): void;
}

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

let interceptor: Interceptor | undefined;
let isIntercepting = false;

/** A command that is still with whoever took it, and what to call once it has been enqueued or dropped. */
interface Outstanding {
  /** How many RHI resources had been created when it was taken. */
  readonly creations: number;
  readonly followers: (() => void)[];
}

const outstanding = new Set<Outstanding>();

onDetach(() => {
  setInterceptor(undefined);
  outstanding.clear();
});

export const takenCommands = (): Iterable<Outstanding> => outstanding;

function lend(held: HeldCommand, resend: (held: HeldCommand) => void): TakenCommand {
  const entry: Outstanding = { creations: host?.creations() ?? 0, followers: [] };
  const settle = (action: () => void) => (): void => {
    action();
    if (outstanding.delete(entry)) for (const follow of entry.followers) follow();
  };
  outstanding.add(entry);
  return { enqueue: settle(() => resend(held)), drop: settle(() => held.drop()) };
}

/** Shows `given` each command that this thread sends to the render thread's queue. `undefined` removes it. */
export function setInterceptor(given: Interceptor | undefined): void {
  interceptor = given;
  routes[0].plain = NO_WRITER;
}

export function hasInterceptor(): boolean {
  return interceptor !== undefined;
}

/** Returns true when the interceptor took the command. It does not see the commands that it enqueues itself. */
export function offer(
  command: CommandDefinition,
  slot: number,
  args: unknown,
  hold: () => HeldCommand,
  resend: (held: HeldCommand) => void,
): boolean {
  if (isIntercepting) return false;
  let state: 'offered' | 'taken' | 'passed' = 'offered';
  const take = (): TakenCommand => {
    if (state !== 'offered') {
      throw new RenderpipeError(
        'RP_BAD_SCOPE',
        `${command.owner} can be taken once, and only inside the interceptor.`,
      );
    }
    const held = hold();
    state = 'taken';
    return lend(held, resend);
  };
  const pipe = slot === RENDER_SLOT ? undefined : pipeName(slot);
  isIntercepting = true;
  try {
    interceptor?.({ name: command.name, category: command.category, pipe, args, take });
    return state !== 'offered';
  } finally {
    isIntercepting = false;
    state = 'passed';
  }
}
