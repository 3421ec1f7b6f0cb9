// The fastest path of an enqueue: a command of fixed size, written straight into the chunk of the game thread's
// held-back commands or of a bound list. It allocates nothing (benchmark: enqueue-postmessage).
import { context, describePlace, isRenderThread } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { i32 } from '../../memory/views.js';
import type { Fields, Input } from '../../schema/type.js';
import { asDefinition, type Command, type CommandDefinition, type Needs } from '../define/command.js';
import { encodeAlone } from '../queue/encode.js';
import { Header, RENDER_SLOT } from '../queue/format.js';
import { requireHost } from '../queue/rhi-access.js';
import { dispatch } from './dispatch.js';
import { routes } from './route.js';

/** The arguments may be left out when there are none. */
export type ArgsOf<F> = Record<never, never> extends Input<F> ? [args?: Input<F>] : [args: Input<F>];

export const NO_ARGS = {};

/** Sends a command to the render thread, with a copy of its arguments. */
export function enqueue<F extends Fields, Result>(
  command: Command<F, Needs, Result>,
  ...args: ArgsOf<NoInfer<F>>
): Result;
export function enqueue(given: unknown, args: unknown = NO_ARGS): unknown {
  const command = given as CommandDefinition;
  const writer = routes[context.depth]?.plain;
  const words = command?.plainWords;
  if (!(writer !== undefined && writer.credit > 0 && writer.cursor + words <= writer.end)) {
    return dispatch(asDefinition(given), RENDER_SLOT, args as never);
  }
  const at = writer.cursor;
  command.codec.write(at + Header.words, args as never);
  i32[at + Header.tag] = command.id;
  i32[at + Header.size] = words;
  writer.cursor = at + words;
  writer.credit--;
  return undefined;
}

/**
 * From a render thread command: runs `command` on the RHI thread, after all that the immediate list holds so far.
 * Cloned and transferred arguments may be passed on this way.
 */
export function enqueueOnRhiThread<F extends Fields>(
  command: Command<F, 'nothing'>,
  ...args: ArgsOf<NoInfer<F>>
): void;
export function enqueueOnRhiThread(given: unknown, args: unknown = NO_ARGS): void {
  const command = asDefinition(given);
  if (!isRenderThread()) {
    throw new RenderpipeError(
      'RP_WRONG_THREAD',
      `${command.owner} was sent to the RHI thread by code ${describePlace()}. Send it from a render thread command.`,
    );
  }
  if (command.needs !== 'nothing' || command.returns !== undefined) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `${command.owner} cannot run on the RHI thread, where a command has no list and returns no result.`,
    );
  }
  command.resolve();
  requireHost(command.owner).call(encodeAlone(command, RENDER_SLOT, args as never, 0));
}
