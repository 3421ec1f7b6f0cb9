// Where a command goes when no list or transaction takes it, and what must follow once it is written.
import { context, GAME_THREAD, isGameThread, isRenderThread, onDetach } from '../../base/context.js';
import { lock, unlock } from '../../memory/lock.js';
import { f64, i32 } from '../../memory/views.js';
import { NO_EVENT } from '../../tasks/graph.js';
import { type PipeWriter, pipeWriter } from '../pipes/lane.js';
import { RENDER_SLOT } from '../queue/format.js';
import {
  gameThreadRenders,
  HOLD_BACK,
  isRenderQueueEmpty,
  renderWriter,
  sendSystem,
} from '../queue/render-queue.js';
import { pipeMode, renderThread, Slot, slotRecord } from '../queue/slots.js';
import { defineSystemCommand, System } from '../queue/system.js';
import type { Writer } from '../queue/writer.js';

/** On the render thread, by slot: its own commands that were turned away and have not run yet. */
let turnedAway: number[] = [];
let isPublishScheduled = false;

onDetach(() => {
  turnedAway = [];
});

defineSystemCommand(System.caughtUp, (numbers) => {
  turnedAway[f64[numbers]]--;
  return NO_EVENT;
});

/** Exact on the game thread, which alone starts and stops pipes. Elsewhere it may change at any moment. */
export function isRecording(slot: number): boolean {
  return slot !== RENDER_SLOT && i32[slotRecord(slot) + Slot.lane] !== 0;
}

/** Whether running one of the pipe's commands on the render thread now would overtake or overlap none. */
function isPipeAtRest(slot: number): boolean {
  const record = slotRecord(slot);
  lock(record + Slot.lock);
  const isJoined = i32[record + Slot.unjoined] === 0;
  unlock(record + Slot.lock);
  return isJoined && !turnedAway[slot];
}

export function runsAtOnce(slot: number): boolean {
  const { role, access } = context.scope;
  if (role === 'pipe') return slot === access;
  if (role === 'render') return slot === RENDER_SLOT || isPipeAtRest(slot);
  return gameThreadRenders() && isRenderQueueEmpty();
}

export function writerFor(slot: number): Writer {
  // The game thread knows when a pipe would turn it away, and keeps such commands in line with those it holds back.
  if (slot === RENDER_SLOT || (context.thread === GAME_THREAD && !isRecording(slot))) return renderWriter;
  return pipeWriter(slot);
}

function publishHeldBack(): void {
  isPublishScheduled = false;
  renderWriter.publish();
}

export function holdsBack(): boolean {
  return isGameThread() && pipeMode() !== 0 && renderThread() !== GAME_THREAD;
}

/** Keeps the command just written, unless it is the last that may be kept. */
export function holdBack(): void {
  if (!renderWriter.isHolding) {
    renderWriter.isHolding = true;
    // This command and the one that publishes take the full path.
    renderWriter.credit = HOLD_BACK - 2;
    if (!isPublishScheduled) queueMicrotask(publishHeldBack);
    isPublishScheduled = true;
  } else if (renderWriter.credit-- <= 0) {
    renderWriter.publishFull();
  }
}

export function publishTo(slot: number, writer: Writer): void {
  writer.publish();
  if (context.scope.role === 'pipe') i32[slotRecord(context.scope.access) + Slot.sent]++;
  if (slot === RENDER_SLOT || !isRenderThread()) return;
  if (writer !== renderWriter && !(writer as PipeWriter).wasTurnedAway) return;
  turnedAway[slot] = (turnedAway[slot] ?? 0) + 1;
  sendSystem(System.caughtUp, slot);
}
