// The consumer's loop. It never blocks: when it must wait, it leaves its place in the batch and returns the event.

import { free } from '../../memory/heap.js';
import { type Address, i32 } from '../../memory/views.js';
import { isDone, NO_EVENT, type TaskEvent } from '../../tasks/graph.js';
import { runBody } from './body.js';
import { refund } from './budget.js';
import { Flag, Header, Large, Segment } from './format.js';
import { Queue } from './queue.js';
import { addTo, Slot } from './slots.js';
import { type Consumer, type Relay, runSystemCommand } from './system.js';
import { parcels } from './transfers.js';
import { releaseSegment } from './writer.js';

function freeLarge(large: Address): void {
  free(i32[large + Large.block]);
  refund(i32[large + Large.budget], i32[large + Large.bytes]);
}

function relayCommand(at: Address, relay: Relay): TaskEvent {
  const isLarge = (i32[at + Header.tag] & Flag.large) !== 0;
  relay.command(isLarge ? i32[at + Header.words + Large.block] : at);
  if (isLarge) freeLarge(at + Header.words);
  return NO_EVENT;
}

/** Runs a user's command, and returns the event of its nested tasks if they are not done. */
export function replayCommand(at: Address, consumer: Consumer): TaskEvent {
  if (consumer.relay !== undefined) return relayCommand(at, consumer.relay);
  let nested: TaskEvent;
  if (i32[at + Header.tag] & Flag.large) {
    const large = at + Header.words;
    nested = runBody(i32[large + Large.block], consumer.source, 'render');
    freeLarge(large);
  } else {
    nested = runBody(at, consumer.source, 'render');
  }
  consumer.count++;
  addTo(consumer.slot, Slot.commands, 1);
  if (nested === NO_EVENT || isDone(nested)) return NO_EVENT;
  consumer.waitsFor = 'the nested tasks of a command';
  return nested;
}

/** Runs the queue's batch. Returns `NO_EVENT` at its end, or what to wait for before calling again. */
export function replayBatch(queue: Address, consumer: Consumer): TaskEvent {
  for (let segment = i32[queue + Queue.batch]; segment !== 0; ) {
    const end = i32[segment + Segment.end];
    for (let at = i32[segment + Segment.start]; at < end; ) {
      const tag = i32[at + Header.tag];
      const isSystem = (tag & Flag.system) !== 0;
      const arrival = tag & Flag.objects ? parcels.forRender.next() : NO_EVENT;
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
