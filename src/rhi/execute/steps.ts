// Reads the steps of finished lists, for the planner.
import { free } from '../../memory/heap.js';
import { type Address, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { watch } from '../../tasks/events.js';
import { rhiContext } from '../context.js';
import { getEvent, List, listRowOf, Part, Status, Step } from '../record/list-row.js';
import type { Run } from './split.js';
import { commandBufferOf } from './translation.js';

export function isFinished(list: number): boolean {
  return atomics.load(i32, listRowOf(list) + List.status) !== Status.recording;
}

function partsOf(step: Address): Address[] {
  const parts: Address[] = [];
  for (let index = 0; index < i32[step + Step.partCount]; index++)
    parts.push(i32[step + Step.parts] + index * Part.words);
  return parts;
}

export function rangeListsOf(step: Address): number[] {
  return partsOf(step)
    .map((part) => i32[part + Part.rangeList])
    .filter((rangeList) => rangeList !== 0);
}

export function stepOfRange(rangeList: number): Address {
  return i32[listRowOf(rangeList) + List.firstStep];
}

/** All the streams of a pass in order, those of its ranges included. */
export function runsOf(step: Address): Run[] {
  const job = i32[step + Step.secondary];
  const secondary = job === 0 ? null : { job, event: getEvent(step + Step.after) };
  return partsOf(step).flatMap((part) => {
    const rangeList = i32[part + Part.rangeList];
    return rangeList === 0
      ? { stream: i32[part + Part.stream], draws: i32[part + Part.draws], secondary }
      : runsOf(stepOfRange(rangeList));
  });
}

/** Gives back the secondaries of a pass that is skipped. Returns false while any is still being translated. */
export function retireUnused(rangeSteps: readonly Address[]): boolean {
  if (!rangeSteps.every((step) => watch(getEvent(step + Step.after)))) return false;
  for (const job of rangeSteps.map((step) => i32[step + Step.secondary])) {
    if (job === 0) continue;
    rhiContext().driver.retire(commandBufferOf(job));
    free(job);
  }
  return true;
}
