// Publishes what was written to a queue, and keeps the render thread's own commands for a pipe in order.
//
// The render thread runs a pipe's command at once when the pipe is at rest. While a stopped pipe is still finishing,
// its commands are turned away to the render queue instead. Later ones must not overtake those, so the render thread
// counts them, and follows each with a `caughtUp` marker that counts down again.
import { context, isRenderThread } from '../../base/context.js';
import { locals } from '../../base/locals.js';
import { lock, unlock } from '../../memory/lock.js';
import { f64, i32 } from '../../memory/views.js';
import { NO_EVENT, type TaskEvent } from '../../tasks/events.js';
import type { PipeWriter } from '../pipes/lane.js';
import { RENDER_SLOT } from '../queue/format.js';
import { sendSystem } from '../queue/render-queue.js';
import { Slot, slotRecord } from '../queue/slots.js';
import { System } from '../queue/system.js';
import type { Writer } from '../queue/writer.js';

declare module '../../base/locals.js' {
  interface Locals {
    /** On the render thread, by slot: how many of its own commands were turned away and have not run yet. */
    turnedAway: number[];
  }
}

export function publishTo(slot: number, writer: Writer): void {
  writer.publish();
  if (context.scope.role === 'pipe') i32[slotRecord(context.scope.access) + Slot.sent]++;
  if (slot === RENDER_SLOT || !isRenderThread()) return;
  if (writer !== locals.renderWriter && !(writer as PipeWriter).wasTurnedAway) return;
  locals.turnedAway[slot] = (locals.turnedAway[slot] ?? 0) + 1;
  sendSystem(System.caughtUp, slot);
}

export function runCaughtUp(numbers: number): TaskEvent {
  locals.turnedAway[f64[numbers]]--;
  return NO_EVENT;
}

/** Whether running one of the pipe's commands on the render thread now would overtake or overlap none. */
export function isPipeAtRest(slot: number): boolean {
  const record = slotRecord(slot);
  lock(record + Slot.lock);
  const isJoined = i32[record + Slot.unjoined] === 0;
  unlock(record + Slot.lock);
  return isJoined && !locals.turnedAway[slot];
}
