// The full path of an enqueue: check the command, then give it to the first that applies of a transaction, the
// bound list, the interceptor, the calling code itself, and a queue.
import { context, describePlace, isGameThread, onDetach, requireGameThread } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import type { Address } from '../../memory/views.js';
import type { CommandDefinition } from '../define/command.js';
import { requireRoomToRunAtOnce, runAtOnce } from '../queue/body.js';
import { QUEUE_BUDGET, requireFits } from '../queue/budget.js';
import { encodeAlone, measureCommand, put, putEncoded } from '../queue/encode.js';
import { RENDER_SLOT } from '../queue/format.js';
import { renderWriter } from '../queue/render-queue.js';
import { requestResult } from '../queue/results.js';
import { immediateSource, requireHost } from '../queue/rhi-access.js';
import { checksAreOn, pipeName } from '../queue/slots.js';
import { objectsCannotGo } from '../queue/transfers.js';
import { holdBack, holdsBack, isRecording, publishTo, runsAtOnce, writerFor } from './destination.js';
import { hasInterceptor, offer } from './interceptor.js';
import { HeldCommand } from './pending-command.js';
import { type BoundList, currentRoute, type Route, reroute } from './route.js';

const UNLIMITED_CREDIT = 2 ** 29;

let isSealed = false;
onDetach(() => {
  isSealed = false;
});

/** From now on the game thread's commands are refused, since nothing would run them. */
export function sealCommands(): void {
  isSealed = true;
  reroute();
}

export function requireOpen(what: string): void {
  if (isSealed) throw new RenderpipeError('RP_CLOSED', `${what} came after the runtime was closed.`);
}

function check(command: CommandDefinition, slot: number, route: Route): void {
  const { owner } = command;
  const { role, access, name } = context.scope;
  if (command.id === 0) command.resolve();
  if (isSealed) requireOpen(owner);
  requireRoomToRunAtOnce(owner);
  if (command.needs !== 'nothing') requireHost(owner);
  if (slot !== RENDER_SLOT && command.needs === 'immediate') {
    throw new RenderpipeError(
      'RP_IMMEDIATE_ON_PIPE',
      `${owner} needs the immediate list, which only the render thread has, but was sent to pipe ` +
        `${quote(pipeName(slot))}. Send it with enqueue(), or let it need 'rhi'.`,
    );
  }
  if (role === 'pipe' && slot !== RENDER_SLOT && slot !== access && route.lists.length === 0) {
    throw new RenderpipeError(
      'RP_CROSS_PIPE',
      `command ${quote(name)} on pipe ${quote(pipeName(access))} sent ${quote(command.name)} to pipe ` +
        `${quote(pipeName(slot))}. Pipes have no order between them. Send both from the game thread, or use one pipe.`,
    );
  }
  if (!command.codec.type.hasObjects) return;
  if (slot !== RENDER_SLOT) throw objectsCannotGo(owner, `to pipe ${quote(pipeName(slot))}`);
  if (route.lists.length > 0) throw objectsCannotGo(owner, 'into a command list');
  if (route.held !== null) throw objectsCannotGo(owner, 'into a transaction');
  if (!isGameThread()) throw objectsCannotGo(owner, `from code ${describePlace()}`);
}

/** The interceptor sees the same commands whether the game thread queues them or runs them itself. */
function isIntercepted(slot: number): boolean {
  return hasInterceptor() && !isRecording(slot) && (isGameThread() || !runsAtOnce(slot));
}

function sourceForAtOnce(route: Route) {
  return context.scope.role === 'pipe' ? route.source : immediateSource;
}

/** Sends on a command that a transaction or an interceptor was holding. */
function sendEncoded(held: HeldCommand, list: BoundList | undefined): void {
  const { slot, command } = held;
  if (list !== undefined) {
    list.whileBound(() => putEncoded(list.writerFor(slot), held.release(), command.owner));
  } else if (runsAtOnce(slot)) {
    runAtOnce(held.release(), sourceForAtOnce(currentRoute()), 'render');
  } else {
    const writer = writerFor(slot);
    putEncoded(writer, held.release(), command.owner);
    publishTo(slot, writer);
  }
}

/** Enqueues a command that an interceptor took, from wherever the calling code is now. */
function resend(held: HeldCommand): void {
  const route = currentRoute();
  const list = route.lists.at(-1);
  check(held.command, held.slot, route);
  if (route.held === null) sendEncoded(held, list);
  else route.held.push({ commit: () => sendEncoded(held, list), abort: () => held.drop() });
}

function holdInTransaction(route: Route, held: HeldCommand): void {
  const list = route.lists.at(-1);
  const isTaken = (): boolean =>
    list === undefined &&
    isIntercepted(held.slot) &&
    offer(held.command, held.slot, held.args(), () => held, resend);
  route.held?.push({
    commit() {
      if (!isTaken()) sendEncoded(held, list);
    },
    abort: () => held.drop(),
  });
}

function intercept(command: CommandDefinition, slot: number, args: never, request: number): boolean {
  return offer(command, slot, args, () => new HeldCommand(command, slot, args, request), resend);
}

function encodeForAtOnce(command: CommandDefinition, slot: number, args: never, request: number): Address {
  // It takes no room in a queue, but a program must not work only with some settings.
  requireFits(QUEUE_BUDGET, measureCommand(command, args) * 4, command.owner);
  return encodeAlone(command, slot, args, request);
}

function send(command: CommandDefinition, slot: number, args: never, request: number, route: Route): void {
  if (route.held !== null) {
    holdInTransaction(route, new HeldCommand(command, slot, args, request));
  } else if (route.lists.length > 0) {
    const writer = route.lists[route.lists.length - 1].writerFor(slot);
    put(writer, command, slot, args, request);
    writer.credit = UNLIMITED_CREDIT;
    if (!checksAreOn()) route.plain = writer;
  } else if (isIntercepted(slot) && intercept(command, slot, args, request)) {
    return;
  } else if (runsAtOnce(slot)) {
    runAtOnce(encodeForAtOnce(command, slot, args, request), sourceForAtOnce(route), 'render');
  } else if (slot === RENDER_SLOT && holdsBack()) {
    put(renderWriter, command, slot, args, request);
    holdBack();
    if (!checksAreOn() && !hasInterceptor()) route.plain = renderWriter;
  } else {
    const writer = writerFor(slot);
    put(writer, command, slot, args, request);
    publishTo(slot, writer);
  }
}

function sendForResult(
  command: CommandDefinition,
  slot: number,
  args: never,
  route: Route,
): Promise<unknown> {
  requireGameThread(`Enqueuing ${command.owner}, which returns a promise,`);
  return requestResult(command, (request) => send(command, slot, args, request, route));
}

export function dispatch(
  command: CommandDefinition,
  slot: number,
  args: never,
): Promise<unknown> | undefined {
  const route = currentRoute();
  check(command, slot, route);
  if (command.returns !== undefined) return sendForResult(command, slot, args, route);
  send(command, slot, args, 0, route);
  command.allowPlainPath();
  return undefined;
}
