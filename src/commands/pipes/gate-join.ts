// The render thread's side of a window. At the gate it lets the pipes' batches start, so that they run after all its
// earlier commands. At the join it waits for them, and submits their RHI lists in pipe order.

import { quote } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { free } from '../../memory/heap.js';
import { lock, unlock } from '../../memory/lock.js';
import { type Address, f64, i32, layout } from '../../memory/views.js';
import { now } from '../../platform/clock.js';
import { isDone, NO_EVENT, signal, type TaskEvent, whenAll } from '../../tasks/events.js';
import { Mark, mark } from '../../trace/marks.js';
import { defineSpan } from '../../trace/spans.js';
import { Flag, Header, RENDER_SLOT, tagOf } from '../queue/format.js';
import { addTo, Slot, slotRecord } from '../queue/slots.js';
import { type Consumer, putSystem, System } from '../queue/system.js';
import { noteJoin } from '../sync/frame-log.js';
import { drainedEvent, hasCommands, Lane, openGate, pipeOf } from './lane.js';

const gateSpan = defineSpan('sync', 'Gate');
const joinSpan = defineSpan('sync', 'Join');

const Join = layout('firstLane', 'waitBegan', 'spanBegan');

function chain(lanes: readonly Address[], link: number): Address {
  lanes.forEach((lane, index) => {
    i32[lane + link] = lanes[index + 1] ?? 0;
  });
  return lanes[0];
}

function unchain(first: Address, link: number): Address[] {
  const lanes: Address[] = [];
  for (let lane = first; lane !== 0; lane = i32[lane + link]) lanes.push(lane);
  return lanes;
}

const recordOf = (lane: Address): Address => slotRecord(i32[lane + Lane.slot]);

/** Writes a gate for these lanes, unpublished. */
export function putGate(lanes: readonly Address[]): void {
  putSystem(locals.renderWriter, System.gate, RENDER_SLOT, chain(lanes, Lane.nextStarted));
}

/** Writes a join for these lanes, which are in pipe order, unpublished. */
export function putJoin(lanes: readonly Address[]): void {
  putSystem(locals.renderWriter, System.join, RENDER_SLOT, chain(lanes, Lane.nextStopped), 0, 0);
}

const JOIN_TAG = tagOf(System.join, RENDER_SLOT) | Flag.system;

/**
 * With its join straight behind a gate, the render thread has nothing to do but run one of the batches. Waking a
 * worker for that one too would leave more threads than work, and two may then share a core (benchmark: pipes).
 */
function laneToKeep(started: readonly Address[], following: Address): Address {
  if (following === 0 || i32[following + Header.tag] !== JOIN_TAG) return 0;
  const stopped = unchain(f64[((following + Header.words) >> 1) + Join.firstLane], Lane.nextStopped);
  const busy = started.filter((lane) => stopped.includes(lane) && hasCommands(lane));
  return busy.length > 1 ? busy[busy.length - 1] : 0;
}

export function runGate(numbers: number, consumer: Consumer): TaskEvent {
  const began = gateSpan.begin();
  const lanes = unchain(f64[numbers], Lane.nextStarted);
  const kept = laneToKeep(lanes, consumer.following ?? 0);
  locals.rhi?.takeHolds(lanes.length);
  for (const lane of lanes) {
    i32[recordOf(lane) + Slot.replaying]++;
    openGate(lane, lane === kept);
  }
  gateSpan.end(began, lanes.length);
  return NO_EVENT;
}

function lastToFinish(lanes: readonly Address[]): number {
  const ranUntil = (lane: Address): number => f64[(lane + Lane.ranUntil) >> 1];
  return i32[lanes.reduce((last, lane) => (ranUntil(lane) > ranUntil(last) ? lane : last)) + Lane.slot];
}

function finishJoin(lanes: readonly Address[]): void {
  locals.rhi?.submitPipeLists(lanes.map((lane) => i32[lane + Lane.rhiList]).filter((list) => list !== 0));
  locals.rhi?.dropHolds(lanes.length);
  for (const lane of lanes) {
    const record = recordOf(lane);
    i32[record + Slot.replaying]--;
    lock(record + Slot.lock);
    i32[record + Slot.unjoined]--;
    unlock(record + Slot.lock);
    free(lane);
  }
}

export function runJoin(numbers: number, consumer: Consumer): TaskEvent {
  const lanes = unchain(f64[numbers + Join.firstLane], Lane.nextStopped);
  if (f64[numbers + Join.waitBegan] === 0) {
    f64[numbers + Join.spanBegan] = joinSpan.begin();
    // The lanes are closed and their gate is behind us, so only a batch can launch another now.
    for (const lane of lanes) signal(drainedEvent(lane));
  }
  const busy = lanes.filter((lane) => !isDone(drainedEvent(lane)));
  if (busy.length > 0) {
    f64[numbers + Join.waitBegan] ||= now();
    consumer.waitsFor = `the join of pipe ${quote(pipeOf(busy[0]).name)}`;
    consumer.mayRetractFor = whenAll(busy.map(drainedEvent));
    return drainedEvent(busy[0]);
  }
  for (const lane of lanes) mark(Mark.after, drainedEvent(lane));
  const waitBegan = f64[numbers + Join.waitBegan];
  const [slowest, waitMs] = waitBegan === 0 ? [RENDER_SLOT, 0] : [lastToFinish(lanes), now() - waitBegan];
  addTo(slowest, Slot.joinWaitMs, waitMs);
  noteJoin(slowest, waitMs);
  finishJoin(lanes);
  joinSpan.end(f64[numbers + Join.spanBegan], lanes.length, slowest);
  return NO_EVENT;
}
