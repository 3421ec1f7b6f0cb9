// The commands that are refused, wherever they would have gone.
import { context, describePlace, isGameThread } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import type { CommandDefinition } from '../define/command.js';
import { RENDER_SLOT } from '../queue/format.js';
import { requireRoomToRunAtOnce } from '../queue/replay.js';
import { requireRhi } from '../queue/rhi-access.js';
import { pipeName } from '../queue/slots.js';
import { objectsCannotGo } from '../queue/transfers.js';
import { leaveFastPath, routingScope } from './scope.js';

declare module '../../base/locals.js' {
  interface Locals {
    /** Set once close has run the last command. */
    isSealed: boolean;
  }
}

/** From now on the game thread's commands are refused, since nothing would run them. */
export function sealCommands(): void {
  locals.isSealed = true;
  leaveFastPath();
}

export function requireOpen(what: string): void {
  if (locals.isSealed) throw new RenderpipeError('RP_CLOSED', `${what} came after the runtime was closed.`);
}

export function checkCommand(command: CommandDefinition, slot: number): void {
  const { owner } = command;
  const { role, access, name } = context.scope;
  const { lists, transaction } = routingScope();
  if (command.id === 0) command.resolve();
  requireOpen(owner);
  requireRoomToRunAtOnce(owner);
  if (command.needs !== 'nothing') requireRhi(owner);
  if (slot !== RENDER_SLOT && command.needs === 'immediate') {
    throw new RenderpipeError(
      'RP_IMMEDIATE_ON_PIPE',
      `${owner} needs the immediate list, which only the render thread has, but was sent to pipe ` +
        `${quote(pipeName(slot))}. Send it with enqueue(), or let it need 'rhi'.`,
    );
  }
  if (role === 'pipe' && slot !== RENDER_SLOT && slot !== access && lists.length === 0) {
    throw new RenderpipeError(
      'RP_CROSS_PIPE',
      `command ${quote(name)} on pipe ${quote(pipeName(access))} sent ${quote(command.name)} to pipe ` +
        `${quote(pipeName(slot))}. Pipes have no order between them. Send both from the game thread, or use one pipe.`,
    );
  }
  if (!command.codec.type.hasObjects) return;
  if (slot !== RENDER_SLOT) throw objectsCannotGo(owner, `to pipe ${quote(pipeName(slot))}`);
  if (lists.length > 0) throw objectsCannotGo(owner, 'into a command list');
  if (transaction !== null) throw objectsCannotGo(owner, 'into a transaction');
  if (!isGameThread()) throw objectsCannotGo(owner, `from code ${describePlace()}`);
}
