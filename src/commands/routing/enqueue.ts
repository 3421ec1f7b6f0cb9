// `enqueue`, and its fast path. Most commands have a fixed size and go where the last one went: to the game thread's
// buffer for the render queue, or to a bound list. Those are written straight into that writer's chunk, with no
// allocation (benchmark: enqueue-postmessage). All others go through route.ts.
import { context, describePlace, isRenderThread } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { i32 } from '../../memory/views.js';
import type { Fields, Input } from '../../schema/type.js';
import { asDefinition, type Command, type CommandDefinition, type Needs } from '../define/command.js';
import { encodeAlone } from '../queue/encode.js';
import { Header, RENDER_SLOT } from '../queue/format.js';
import { requireRhi } from '../queue/rhi-access.js';
import { route } from './route.js';
import { routingScopes } from './scope.js';

/** The arguments may be left out when there are none. */
export type ArgsOf<F> = Record<never, never> extends Input<F> ? [args?: Input<F>] : [args: Input<F>];

export const NO_ARGS = {};

/**
 * Sends a command to the render thread, with a copy of its arguments. Commands from one thread run in the order sent.
 * For a command that `returns` something, it gives a promise of that.
 *
 * @example
 * enqueue(moveMesh, { id: 7, position: [0, 1, 0] });
 * const count = await enqueue(countMeshes);
 */
export function enqueue<F extends Fields, Result>(
  command: Command<F, Needs, Result>,
  ...args: ArgsOf<NoInfer<F>>
): Result;
export function enqueue(given: unknown, args: unknown = NO_ARGS): unknown {
  const command = given as CommandDefinition;
  const writer = routingScopes[context.depth]?.fastWriter;
  const words = command?.fastWords;
  if (!(writer !== undefined && writer.credit > 0 && writer.cursor + words <= writer.end)) {
    return route(asDefinition(given), RENDER_SLOT, args as object);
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
 * From a render thread command: runs `command` on the RHI thread, after all that is in the immediate list so far.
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
  requireRhi(command.owner).call(encodeAlone(command, RENDER_SLOT, args as never, 0));
}
