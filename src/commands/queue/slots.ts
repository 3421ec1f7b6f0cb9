// What all threads share about each destination: the render thread's slot, and one for each pipe.

import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { setting } from '../../base/settings/values.js';
import { allocateZeroed } from '../../memory/heap.js';
import { lock, unlock } from '../../memory/lock.js';
import { type Address, f64, i32, layout, regions } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { NameEntry, nameEntry, nameOf } from '../../threads/names.js';
import { applyTraceSettings } from '../../trace/buffer.js';
import { MAX_PIPES, RENDER_SLOT } from './format.js';

export const Slot = layout(
  // Counts are doubles, so that they never wrap. Only the slot's consumer writes them.
  'commands',
  'commandsHigh',
  'batches',
  'batchesHigh',
  'joinWaitMs',
  'joinWaitMsHigh',
  /** The event of the last list that the consumer had to wait for. */
  'stalledOn',
  'stalledOnHigh',
  /** Guards the slot's queues, `lane` and `unjoined`. */
  'lock',
  'name',
  /** The queue of the window that is recording, or 0. */
  'lane',
  /** Windows that were started and not yet joined. */
  'unjoined',
  /** Above 0 from gate to join, and while the render thread runs one of the pipe's commands. */
  'replaying',
  /** How many commands the pipe's bodies have sent to the render queue, and how many are known to have run. */
  'sent',
  'sentAndRun',
);

/** `lock` is for giving out slots, and is never taken together with another. The game thread writes the last three. */
const Shared = layout('lock', 'pipeCount', 'pipeMode', 'checks', 'renderThread');

export function slotRecord(slot: number): Address {
  return slot === RENDER_SLOT ? regions.renderQueue : i32[regions.pipes + slot];
}

/** Exact on the game thread, which alone starts and stops pipes. Elsewhere it may change at any moment. */
export function isRecording(slot: number): boolean {
  return slot !== RENDER_SLOT && i32[slotRecord(slot) + Slot.lane] !== 0;
}

/** Adds to one of the slot's counts. */
export function addTo(slot: number, counter: number, amount: number): void {
  f64[(slotRecord(slot) + counter) >> 1] += amount;
}

export function pipeCount(): number {
  return atomics.load(i32, regions.commands + Shared.pipeCount);
}

export function pipeName(slot: number): string {
  return nameOf(i32[slotRecord(slot) + Slot.name]);
}

/** The slot of the pipe with this name id, given out on first request. */
export function slotFor(name: number): number {
  const known = nameEntry(name) + NameEntry.data;
  lock(regions.commands + Shared.lock);
  try {
    if (i32[known] !== 0) return i32[known];
    const slot = pipeCount() + 1;
    if (slot > MAX_PIPES) {
      throw new RenderpipeError(
        'RP_BAD_DEFINITION',
        `there are more than ${MAX_PIPES} pipes. Declare fewer.`,
      );
    }
    i32[regions.pipes + slot] = allocateZeroed(Slot.words * 4);
    i32[slotRecord(slot) + Slot.name] = name;
    i32[known] = slot;
    atomics.store(i32, regions.commands + Shared.pipeCount, slot);
    return slot;
  } finally {
    unlock(regions.commands + Shared.lock);
  }
}

declare module '../../base/locals.js' {
  interface Locals {
    /** The last result of `pipeOrder`. */
    pipeOrder: readonly number[];
  }
}

/** The pipes' slots, by name. Slots themselves depend on who imported what first, so no order comes from them. */
export function pipeOrder(): readonly number[] {
  const count = pipeCount();
  if (locals.pipeOrder.length !== count) {
    const named = Array.from({ length: count }, (_, index) => ({
      slot: index + 1,
      name: pipeName(index + 1),
    }));
    locals.pipeOrder = named.sort((a, b) => (a.name < b.name ? -1 : 1)).map(({ slot }) => slot);
  }
  return locals.pipeOrder;
}

export const pipeMode = (): number => i32[regions.commands + Shared.pipeMode];
export const checksAreOn = (): boolean => i32[regions.commands + Shared.checks] === 1;
/** The thread that runs the render queue: the game thread, under `threads: none`. */
export const renderThread = (): number => i32[regions.commands + Shared.renderThread];

/** Copies the settings that hot paths need to words that they can read with one load. */
export function applyLiveSettings(): void {
  share('checks', Number(setting('checks')));
  applyTraceSettings();
}

export function share(name: 'pipeMode' | 'checks' | 'renderThread', value: number): void {
  i32[regions.commands + Shared[name]] = value;
}
