// Sends a submitted list to the queues, and runs each slot of it there.
import { type Address, f64, i32, layout } from '../memory/views.js';
import { isDone, NO_EVENT } from '../tasks/graph.js';
import { noteStall } from './budget.js';
import { publishTo, writerFor } from './destination.js';
import { Flag, Header, RENDER_SLOT, Segment, slotIn } from './format.js';
import {
  describeList,
  isComplete,
  List,
  leaveList,
  markSubmitted,
  readyEvent,
  requireList,
  underListLock,
} from './list-tree.js';
import { drainIfGameRenders, renderWriter } from './render-queue.js';
import { replayCommand } from './replay.js';
import { pipeOrder } from './slots.js';
import { defineSystemCommand, putSystem, runSystemCommand, System } from './system.js';

/** `segment` and `at` are the consumer's place, and 0 until it has begun. */
const Entry = layout('list', 'slot', 'pipeCount', 'segment', 'at');

export const slotBit = (slot: number): number => 1 << (slot & 31);

export function submitToQueues(handle: number): void {
  const pipes = pipeOrder();
  let list: Address = 0;
  const slots = underListLock(() => {
    list = requireList(handle);
    markSubmitted(list, 0);
    // Until a list is complete, any slot may still get commands.
    const used = isComplete(list) ? i32[list + List.slots] : -1;
    const chosen = [...pipes.filter((slot) => used & slotBit(slot)), RENDER_SLOT];
    i32[list + List.consumers] = chosen.length;
    return chosen;
  });
  renderWriter.publish();
  for (const slot of slots) {
    const writer = writerFor(slot);
    putSystem(writer, System.list, slot, list, slot, pipes.length, 0, 0);
    publishTo(slot, writer);
  }
  drainIfGameRenders();
}

defineSystemCommand(System.list, (entry, consumer) => {
  const list = f64[entry + Entry.list];
  if (!isDone(readyEvent(list))) {
    consumer.waitsFor = `${describeList(list)} to be closed`;
    noteStall(consumer.slot, readyEvent(list));
    return readyEvent(list);
  }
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
});
