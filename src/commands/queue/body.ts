// Runs one command's body, wherever that is. Replay allocates nothing here unless the body throws.
import { context, enterScope, leaveScope, type Role } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { free } from '../../memory/heap.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32 } from '../../memory/views.js';
import type { Thrown } from '../../rhi/host.js';
import type { RhiList } from '../../rhi/lists.js';
import { bodyError, reportError } from '../../tasks/faults.js';
import { NO_EVENT, signal, type TaskEvent } from '../../tasks/graph.js';
import { blockOn } from '../../tasks/wait.js';
import { definitionOf } from '../../threads/definitions.js';
import { beginBody, Thread, threadRecord } from '../../threads/table.js';
import type { CommandDefinition } from '../define/command.js';
import { currentRoute } from '../routing/route.js';
import { argsOf, Extra, Flag, Header, idIn, RENDER_SLOT, slotIn } from './format.js';
import { answer, answerWithError, claimReadback } from './results.js';
import { immediateSource, type ListSource } from './rhi-access.js';
import { addTo, pipeName, Slot, slotRecord } from './slots.js';
import { receiveParcel } from './transfers.js';

export function extraOf(at: Address, field: number): number {
  return i32[at + Header.tag] & Flag.extra ? i32[at + Header.words + field] : 0;
}

function call(command: CommandDefinition, at: Address, source: ListSource): unknown {
  if (command.codec.type.hasObjects) receiveParcel();
  const args = command.codec.read(argsOf(at));
  if (command.needs === 'nothing') return command.run(args, undefined);
  const list: RhiList = source.borrow();
  let failure: Thrown | undefined;
  try {
    const result = command.run(args, list);
    if (command.returns !== undefined) claimReadback(command, result);
    return result;
  } catch (thrown) {
    failure = { thrown };
    throw thrown;
  } finally {
    source.giveBack(list, failure);
  }
}

function fail(command: CommandDefinition, at: Address, thrown: unknown): void {
  const slot = slotIn(i32[at + Header.tag]);
  const error = bodyError(thrown, 'command', command.name, slot === RENDER_SLOT ? undefined : pipeName(slot));
  const stack = extraOf(at, Extra.enqueueStack);
  if (stack !== 0) {
    error.enqueueStack = loadText(stack);
    error.stack += `\nEnqueued\n${error.enqueueStack}`;
  }
  const request = extraOf(at, Extra.request);
  if (request === 0) reportError(error);
  else answerWithError(request, error);
}

/** Frees what a command holds outside its own words. */
export function releaseExtras(at: Address): void {
  const stack = extraOf(at, Extra.enqueueStack);
  if (stack !== 0) free(stack);
}

/** Returns the event of the body's nested tasks. `unpiped` is the role of a command that has no pipe. */
export function runBody(at: Address, source: ListSource, unpiped: Role): TaskEvent {
  const tag = i32[at + Header.tag];
  const slot = slotIn(tag);
  const command = definitionOf<CommandDefinition>(idIn(tag));
  const thread = threadRecord(context.thread);
  const outer = i32[thread + Thread.running];
  // Outside a window, a pipe counts as replaying for as long as one of its bodies runs.
  const replaying =
    slot !== RENDER_SLOT && source === immediateSource ? slotRecord(slot) + Slot.replaying : 0;
  const scope = enterScope(slot === RENDER_SLOT ? unpiped : 'pipe', command.name, slot, true);
  currentRoute().source = source;
  i32[thread + Thread.running] = idIn(tag);
  const isOutermost = beginBody(thread, idIn(tag));
  if (replaying !== 0) i32[replaying]++;
  const began = command.span.begin();
  try {
    const result = call(command, at, source);
    if (command.returns !== undefined) answer(command, extraOf(at, Extra.request), result);
  } catch (thrown) {
    fail(command, at, thrown);
  } finally {
    leaveScope();
  }
  command.span.end(began, -1, slot);
  if (replaying !== 0) i32[replaying]--;
  i32[thread + Thread.running] = outer;
  if (isOutermost) i32[thread + Thread.bodies]++;
  i32[thread + Thread.progress]++;
  if (tag & Flag.extra) releaseExtras(at);
  const nested = scope.parent as TaskEvent;
  if (nested !== NO_EVENT) signal(nested);
  return nested;
}

/** Far less than the stack holds, so that an overflow cannot strike in the middle of the runtime's own steps. */
const MAX_DEPTH = 128;

export function requireRoomToRunAtOnce(what: string): void {
  if (context.depth < MAX_DEPTH) return;
  throw new RenderpipeError(
    'RP_BAD_SCOPE',
    `${what} would run inside ${MAX_DEPTH} other commands. What a body sends to its own thread or pipe runs at ` +
      'once, so a command that sends itself never ends. To repeat it, send it from the game thread each frame.',
  );
}

/** Runs a command from `encodeAlone` here and now, nested tasks included, and frees it. */
export function runAtOnce(block: Address, source: ListSource, unpiped: Role): void {
  const ranIn = source === immediateSource ? RENDER_SLOT : slotIn(i32[block + Header.tag]);
  if (unpiped === 'render') addTo(ranIn, Slot.commands, 1);
  const nested = runBody(block, source, unpiped);
  free(block);
  if (nested === NO_EVENT) return;
  enterScope(unpiped, '', 0, true);
  try {
    blockOn(nested, 'nested tasks');
  } finally {
    leaveScope();
  }
}
