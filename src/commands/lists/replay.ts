// Sends a submitted list to the queues, and runs each slot of it there.

import { describePlace, isRenderThread } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { free } from '../../memory/heap.js';
import { type Address, f64, i32, layout } from '../../memory/views.js';
import { isDone, NO_EVENT, type TaskEvent } from '../../tasks/events.js';
import { blockOn } from '../../tasks/wait.js';
import { allocateReserved } from '../../threads/reserved.js';
import { Mark, mark } from '../../trace/marks.js';
import { noteStall } from '../queue/budget.js';
import { Flag, Header, RENDER_SLOT, Segment, slotIn } from '../queue/format.js';
import { drainIfGameRenders } from '../queue/render-queue.js';
import { replayCommand, requireRoomToRunAtOnce } from '../queue/replay.js';
import { immediateSource } from '../queue/rhi-access.js';
import { pipeOrder } from '../queue/slots.js';
import { type Consumer, putSystem, runSystemCommand, System } from '../queue/system.js';
import { publishTo } from '../routing/publish.js';
import { queueWriterFor, runsAtOnce } from '../routing/route.js';
import {
  describeList,
  isComplete,
  isCompleteOnceSubmitted,
  List,
  leaveList,
  markSubmitted,
  readyEvent,
  requireList,
  underListLock,
} from './tree.js';

/** The numbers of a `System.list` command. `segment` and `at` are the consumer's place, and 0 until it has begun. */
const Entry = layout('list', 'slot', 'pipeCount', 'segment', 'at');

export const slotBit = (slot: number): number => 1 << (slot & 31);

export function submitToQueues(handle: number): void {
  const pipes = pipeOrder();
  let list: Address = 0;
  const slots = underListLock(() => {
    list = requireList(handle);
    if (isRenderThread()) requireRoomToRunAtOnce(describeList(list));
    if (isRenderThread() && !isCompleteOnceSubmitted(list)) throw cannotWaitForList(describeList(list));
    markSubmitted(list, 0);
    // Until a list is complete, any slot may still get commands.
    const used = isComplete(list) ? i32[list + List.slots] : -1;
    const chosen = [...pipes.filter((slot) => used & slotBit(slot)), RENDER_SLOT];
    i32[list + List.consumers] = chosen.length;
    return chosen;
  });
  locals.renderWriter.publish();
  for (const slot of slots) {
    if (isRenderThread() && runsAtOnce(slot)) {
      replayAtOnce(list, slot, pipes.length);
      continue;
    }
    const writer = queueWriterFor(slot);
    putSystem(writer, System.list, slot, list, slot, pipes.length, 0, 0);
    publishTo(slot, writer);
  }
  drainIfGameRenders();
}

/** The system command that runs one slot of a list. */
export function replaySlot(entry: number, consumer: Consumer): TaskEvent {
  const list = f64[entry + Entry.list];
  if (!isDone(readyEvent(list))) {
    consumer.waitsFor = `${describeList(list)} to be closed`;
    noteStall(consumer.slot, readyEvent(list));
    return readyEvent(list);
  }
  mark(Mark.after, readyEvent(list));
  const slot = f64[entry + Entry.slot];
  // A pipe that was declared after the submit has no entry, so the render thread's runs its commands.
  const lastOtherSlot = slot === RENDER_SLOT ? f64[entry + Entry.pipeCount] : Number.POSITIVE_INFINITY;
  const isUsed = slot === RENDER_SLOT || (i32[list + List.slots] & slotBit(slot)) !== 0;
  let segment = isUsed ? f64[entry + Entry.segment] || i32[list + List.firstSegment] : 0;
  for (let at = f64[entry + Entry.at]; segment !== 0; segment = i32[segment + Segment.next], at = 0) {
    const end = i32[segment + Segment.end];
    for (at ||= i32[segment + Segment.start]; at < end; ) {
      const command = at;
      const tag = i32[command + Header.tag];
      at += i32[command + Header.size];
      if (slotIn(tag) !== slot && slotIn(tag) <= lastOtherSlot) continue;
      const awaited =
        tag & Flag.system ? runSystemCommand(command, consumer) : replayCommand(command, consumer);
      if (awaited === NO_EVENT) continue;
      f64[entry + Entry.segment] = segment;
      f64[entry + Entry.at] = at;
      return awaited;
    }
  }
  leaveList(list);
  return NO_EVENT;
}

/** The render thread runs its own commands at once, so the later ones would overtake a list that it queued. */
function replayAtOnce(list: Address, slot: number, pipeCount: number): void {
  const entry = allocateReserved(Entry.words * 8);
  const consumer: Consumer = { slot: RENDER_SLOT, source: immediateSource, count: 0, waitsFor: '' };
  f64.set([list, slot, pipeCount, 0, 0], entry >> 1);
  let awaited = NO_EVENT;
  do {
    awaited = replaySlot(entry >> 1, consumer);
    if (awaited !== NO_EVENT) blockOn(awaited, consumer.waitsFor);
  } while (awaited !== NO_EVENT);
  free(entry);
}

export function cannotWaitForList(what: string): RenderpipeError {
  return new RenderpipeError(
    'RP_WOULD_DEADLOCK',
    `${what} is not closed, but was submitted ${describePlace()}, whose commands run at once and cannot stay ` +
      'behind it. Close it first, or submit it from the game thread or a task.',
  );
}
