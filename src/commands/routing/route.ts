// Where a command goes. `destinationOf` is the rule, and `send` carries it out.
import { context, GAME_THREAD, isGameThread, requireGameThread } from '../../base/context.js';
import { locals } from '../../base/locals.js';
import type { Address } from '../../memory/views.js';
import type { CommandDefinition } from '../define/command.js';
import { pipeWriter } from '../pipes/lane.js';
import { QUEUE_BUDGET, requireFits } from '../queue/budget.js';
import { encodeAlone, measureCommand, put, putEncoded } from '../queue/encode.js';
import { RENDER_SLOT } from '../queue/format.js';
import { gameThreadRenders, isRenderQueueEmpty, mayBuffer } from '../queue/render-queue.js';
import { runAtOnce } from '../queue/replay.js';
import { immediateSource } from '../queue/rhi-access.js';
import { checksAreOn, isRecording } from '../queue/slots.js';
import type { Writer } from '../queue/writer.js';
import { checkCommand } from './checks.js';
import { hasInterceptor, offerToInterceptor } from './interceptor.js';
import { PendingCommand } from './pending-command.js';
import { isPipeAtRest, publishTo } from './publish.js';
import { type RoutingScope, routingScope } from './scope.js';

type Destination = 'transaction' | 'list' | 'interceptor' | 'at once' | 'queue';

/** The first of these that applies takes a command that is addressed to `slot`: a pipe, or the render thread. */
function destinationOf(slot: number, scope: RoutingScope, mayIntercept: boolean): Destination {
  if (scope.transaction !== null) return 'transaction';
  if (scope.lists.length > 0) return 'list';
  if (mayIntercept && isIntercepted(slot)) return 'interceptor';
  if (runsAtOnce(slot)) return 'at once';
  return 'queue';
}

/** The interceptor sees the same commands whether the game thread queues them or runs them itself. */
function isIntercepted(slot: number): boolean {
  return hasInterceptor() && !isRecording(slot) && (isGameThread() || !runsAtOnce(slot));
}

/** Whether the calling code is already where the command would run, with no earlier command ahead of it. */
export function runsAtOnce(slot: number): boolean {
  const { role, access } = context.scope;
  if (role === 'pipe') return slot === access;
  if (role === 'render') return slot === RENDER_SLOT || isPipeAtRest(slot);
  return gameThreadRenders() && isRenderQueueEmpty();
}

/**
 * The writer for the slot's queue. A pipe that is not recording turns its commands away to the render queue. The game
 * thread starts and stops pipes, and so knows beforehand. Other threads find out as they publish, under the pipe's lock.
 */
export function queueWriterFor(slot: number): Writer {
  const isTurnedAway = context.thread === GAME_THREAD && !isRecording(slot);
  return slot === RENDER_SLOT || isTurnedAway ? locals.renderWriter : pipeWriter(slot);
}

/** The caller's own object, or the copy that a transaction or an interceptor has kept. */
type Arguments = object | PendingCommand;

const UNLIMITED_CREDIT = 2 ** 29;

/** `request` is the id of the promise that awaits the command's result, or 0. */
function send(
  command: CommandDefinition,
  slot: number,
  args: Arguments,
  request: number,
  mayIntercept: boolean,
): void {
  const scope = routingScope();
  switch (destinationOf(slot, scope, mayIntercept)) {
    case 'transaction':
      addToTransaction(scope, toPending(command, slot, args, request), mayIntercept);
      break;
    case 'list': {
      const writer = scope.lists[scope.lists.length - 1].writerFor(slot);
      write(writer, command, slot, args, request);
      writer.credit = UNLIMITED_CREDIT;
      if (!checksAreOn()) scope.fastWriter = writer;
      break;
    }
    case 'interceptor':
      if (!intercept(command, slot, args, request)) send(command, slot, args, request, false);
      break;
    case 'at once': {
      const source = context.scope.role === 'pipe' ? scope.rhiListSource : immediateSource;
      runAtOnce(toBlock(command, slot, args, request), source, 'render');
      break;
    }
    case 'queue': {
      const writer = queueWriterFor(slot);
      // A command that has been kept waiting once is not buffered as well.
      const buffers = slot === RENDER_SLOT && mayBuffer() && !(args instanceof PendingCommand);
      write(writer, command, slot, args, request);
      if (buffers) locals.renderWriter.buffer();
      else publishTo(slot, writer);
      if (buffers && !checksAreOn() && !hasInterceptor()) scope.fastWriter = writer;
    }
  }
}

/** Every enqueue comes here, unless it can repeat the last one's destination: see enqueue.ts. */
export function route(command: CommandDefinition, slot: number, args: object): Promise<unknown> | undefined {
  checkCommand(command, slot);
  if (command.returns !== undefined) return sendForResult(command, slot, args);
  send(command, slot, args, 0, true);
  command.allowFastPath();
  return undefined;
}

// The closures are kept out of `route` and `send`, whose parameters they would move to the heap on every call.

function sendForResult(command: CommandDefinition, slot: number, args: object): Promise<unknown> {
  requireGameThread(`Enqueuing ${command.owner}, which returns a promise,`);
  return locals.results.request(command, (request) => send(command, slot, args, request, true));
}

/** On commit the command is routed again, into the list that is bound now, if there is one. */
function addToTransaction(scope: RoutingScope, pending: PendingCommand, mayIntercept: boolean): void {
  const list = scope.lists.at(-1);
  const sendOn = (): void => send(pending.command, pending.slot, pending, 0, mayIntercept);
  scope.transaction?.push({
    commit: () => (list === undefined ? sendOn() : list.whileBound(sendOn)),
    abort: () => pending.drop(),
  });
}

/** Returns true when the interceptor took the command. */
function intercept(command: CommandDefinition, slot: number, args: Arguments, request: number): boolean {
  const shown = args instanceof PendingCommand ? args.readArguments() : args;
  return offerToInterceptor(command, slot, shown, () => toPending(command, slot, args, request), sendTaken);
}

/** Routes a command that the interceptor took, from wherever the calling code is now. */
function sendTaken(pending: PendingCommand): void {
  checkCommand(pending.command, pending.slot);
  send(pending.command, pending.slot, pending, 0, false);
}

function write(
  writer: Writer,
  command: CommandDefinition,
  slot: number,
  args: Arguments,
  request: number,
): void {
  if (args instanceof PendingCommand) putEncoded(writer, args.release(), command.owner);
  else put(writer, command, slot, args as never, request);
}

function toPending(
  command: CommandDefinition,
  slot: number,
  args: Arguments,
  request: number,
): PendingCommand {
  return args instanceof PendingCommand ? args : new PendingCommand(command, slot, args as never, request);
}

function toBlock(command: CommandDefinition, slot: number, args: Arguments, request: number): Address {
  if (args instanceof PendingCommand) return args.release();
  // It takes no room in a queue, but a program must not work only with some settings.
  requireFits(QUEUE_BUDGET, measureCommand(command, args as never) * 4, command.owner);
  return encodeAlone(command, slot, args as never, request);
}
