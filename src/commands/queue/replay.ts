// The consumer's side: walks a batch, decodes each command and calls its body. It allocates nothing unless a body
// throws. It never blocks: when it must wait, it notes its place in the batch and returns the event to wait for.
import { context, enterScope, leaveScope, type Role } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { free } from '../../memory/heap.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32 } from '../../memory/views.js';
import type { Thrown } from '../../rhi/host.js';
import { isDone, NO_EVENT, signal, type TaskEvent } from '../../tasks/events.js';
import { bodyError, reportError } from '../../tasks/faults.js';
import { blockOn } from '../../tasks/wait.js';
import { definitionOf } from '../../threads/definitions.js';
import { beginBody, Thread, threadRecord } from '../../threads/table.js';
import { Mark, mark } from '../../trace/marks.js';
import type { CommandDefinition } from '../define/command.js';
import { routingScope } from '../routing/scope.js';
import { refund } from './budget.js';
import {
  argsOf,
  Extra,
  extraOf,
  Flag,
  Header,
  idIn,
  Large,
  Queue,
  RENDER_SLOT,
  releaseExtras,
  Segment,
  slotIn,
} from './format.js';
import { answer, answerWithError, claimReadback } from './results.js';
import { immediateSource, type RhiListSource } from './rhi-access.js';
import { addTo, pipeName, Slot, slotRecord } from './slots.js';
import { type Consumer, runSystemCommand } from './system.js';
import { receiveObjects } from './transfers.js';
import { releaseSegment } from './writer.js';

/** Runs the queue's batch. Returns `NO_EVENT` at its end, or what to wait for before calling again. */
export function replayBatch(queue: Address, consumer: Consumer): TaskEvent {
  for (let segment = i32[queue + Queue.batch]; segment !== 0; ) {
    mark(Mark.receive, segment);
    const end = i32[segment + Segment.end];
    for (let at = i32[segment + Segment.start]; at < end; ) {
      const tag = i32[at + Header.tag];
      const isSystem = (tag & Flag.system) !== 0;
      const arrival = tag & Flag.objects ? locals.transfers.toRender.next() : NO_EVENT;
      if (arrival !== NO_EVENT) {
        consumer.waitsFor = 'a cloned or transferred argument';
        i32[segment + Segment.start] = at;
        return arrival;
      }
      const next = at + i32[at + Header.size];
      if (isSystem) consumer.following = next < end ? next : 0;
      const awaited = isSystem ? runSystemCommand(at, consumer) : replayCommand(at, consumer);
      if (!isSystem || awaited === NO_EVENT) at = next;
      if (awaited !== NO_EVENT) {
        i32[segment + Segment.start] = at;
        return awaited;
      }
    }
    segment = releaseSegment(segment);
    i32[queue + Queue.batch] = segment;
  }
  return NO_EVENT;
}

/** Runs a user's command, and returns the event of its nested tasks if they are not done. */
export function replayCommand(at: Address, consumer: Consumer): TaskEvent {
  const large = i32[at + Header.tag] & Flag.large ? at + Header.words : 0;
  const command = large === 0 ? at : i32[large + Large.block];
  const { peer } = locals;
  let nested = NO_EVENT;
  if (peer?.forward) peer.forward(command);
  else nested = runBody(command, consumer.source, 'render');
  if (large !== 0) {
    free(command);
    refund(i32[large + Large.budget], i32[large + Large.bytes]);
  }
  if (peer?.forward) return NO_EVENT;
  consumer.count++;
  addTo(consumer.slot, Slot.commands, 1);
  if (nested === NO_EVENT) return NO_EVENT;
  if (isDone(nested)) {
    mark(Mark.after, nested);
    return NO_EVENT;
  }
  consumer.waitsFor = 'the nested tasks of a command';
  return nested;
}

function call(command: CommandDefinition, at: Address, source: RhiListSource): unknown {
  if (command.codec.type.hasObjects) receiveObjects();
  const args = command.codec.read(argsOf(at));
  if (command.needs === 'nothing') return command.run(args, undefined);
  const rhiList = source.borrow();
  let failure: Thrown | undefined;
  try {
    const result = command.run(args, rhiList);
    if (command.returns !== undefined) claimReadback(command, result);
    return result;
  } catch (thrown) {
    failure = { thrown };
    throw thrown;
  } finally {
    source.giveBack(rhiList, failure);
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

/** Returns the event of the body's nested tasks. `role` applies unless the command was addressed to a pipe. */
function runBody(at: Address, source: RhiListSource, role: Role): TaskEvent {
  const tag = i32[at + Header.tag];
  const slot = slotIn(tag);
  const command = definitionOf<CommandDefinition>(idIn(tag));
  const thread = threadRecord(context.thread);
  const outer = i32[thread + Thread.running];
  // Outside a window, a pipe counts as replaying for as long as one of its bodies runs.
  const replaying =
    slot !== RENDER_SLOT && source === immediateSource ? slotRecord(slot) + Slot.replaying : 0;
  const scope = enterScope(slot === RENDER_SLOT ? role : 'pipe', command.name, slot, true);
  routingScope().rhiListSource = source;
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

/** Far less than fits on the stack, so that an overflow cannot strike in the middle of the runtime's own steps. */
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
export function runAtOnce(block: Address, source: RhiListSource, role: Role): void {
  const ranIn = source === immediateSource ? RENDER_SLOT : slotIn(i32[block + Header.tag]);
  if (role === 'render') addTo(ranIn, Slot.commands, 1);
  const nested = runBody(block, source, role);
  free(block);
  if (nested === NO_EVENT) return;
  enterScope(role, '', 0, true);
  try {
    blockOn(nested, 'nested tasks');
  } finally {
    leaveScope();
  }
}
