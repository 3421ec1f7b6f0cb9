// Keeps `device.release` behind the commands that were enqueued before it.
//
// The user's reference goes at once, so that a mistake throws from the call. But each place that still has earlier
// commands first takes a reference of its own. A queue drops it through a system command at its tail, a list when it is
// freed, and a transaction or an interceptor once its commands have moved on to one of those.
//
// A pipe needs no such command. Its gate is ahead of ours in the render queue, and its hold lasts from there to the
// join. Only a resource that ignores holds has to go through the pipes too.

import { context } from '../../base/context.js';
import { locals } from '../../base/locals.js';
import { free } from '../../memory/heap.js';
import { type Address, f64, i32, layout } from '../../memory/views.js';
import type { RhiHost } from '../../rhi/host.js';
import { NO_EVENT, type TaskEvent } from '../../tasks/events.js';
import { allocateReserved } from '../../threads/reserved.js';
import { findList, forgetFreed, List, recordedHere, underListLock } from '../lists/tree.js';
import { pipesWithOwnCommands, pipeWriter } from '../pipes/lane.js';
import { RENDER_SLOT } from '../queue/format.js';
import { drainIfGameRenders, mayBuffer } from '../queue/render-queue.js';
import { Slot, slotRecord } from '../queue/slots.js';
import { putSystem, System } from '../queue/system.js';
import { routingScope } from '../routing/scope.js';

/** `pipe` is the slot of the pipe whose body made the release, if any, and `sent` its count of sends at the time. */
const Release = layout('resource', 'pipe', 'sent');

/** True on a page without shared memory, which cannot tell how far its worker has come. */
const isForwarded = (): boolean => locals.peer?.forward !== undefined;
const rhi = (): RhiHost => locals.rhi as RhiHost;

export function runRelease(numbers: number): TaskEvent {
  const pipe = f64[numbers + Release.pipe];
  if (pipe !== RENDER_SLOT) i32[slotRecord(pipe) + Slot.sentAndRun] = f64[numbers + Release.sent];
  rhi().dropReference(f64[numbers + Release.resource]);
  return NO_EVENT;
}

function dropBehindRenderQueue(resource: number, pipe = RENDER_SLOT): void {
  putSystem(
    locals.renderWriter,
    System.release,
    RENDER_SLOT,
    resource,
    pipe,
    i32[slotRecord(pipe) + Slot.sent],
  );
  if (mayBuffer()) locals.renderWriter.buffer();
  else locals.renderWriter.publish();
  drainIfGameRenders();
}

function dropReference(resource: number): void {
  if (isForwarded()) dropBehindRenderQueue(resource);
  else rhi().dropReference(resource);
}

/** A link in a list's chain of references. */
const Kept = layout('next', 'resource');

/** Gives a reference to each list that the calling code has recorded into, if its commands may name the resource. */
function keepInRecordedLists(resource: number, mayName: (creations: number) => boolean): void {
  const lists = recordedHere();
  if (lists.size === 0) return;
  underListLock(() => {
    forgetFreed(lists);
    for (const [handle, creations] of lists) {
      if (creations !== undefined && !mayName(creations)) continue;
      const list = findList(handle);
      const kept = allocateReserved(Kept.words * 4);
      rhi().addReference(resource);
      i32[kept + Kept.resource] = resource;
      i32[kept + Kept.next] = i32[list + List.kept];
      i32[list + List.kept] = kept;
    }
  });
}

export function dropKept(chain: Address): void {
  for (let kept = chain; kept !== 0; ) {
    const next = i32[kept + Kept.next];
    dropReference(i32[kept + Kept.resource]);
    free(kept);
    kept = next;
  }
}

function keepForQueues(resource: number, ignoresHolds: boolean): void {
  const { role, access } = context.scope;
  if (role === 'pipe') {
    // A pipe's bodies move from thread to thread, so no writer knows what they have sent.
    if (i32[slotRecord(access) + Slot.sent] === i32[slotRecord(access) + Slot.sentAndRun]) return;
    rhi().addReference(resource);
    dropBehindRenderQueue(resource, access);
    return;
  }
  const pipes = pipesWithOwnCommands();
  // The render thread has run its own commands at once.
  const isRenderQueueAhead = role === 'render' || (locals.renderWriter.isDrained && !isForwarded());
  if (pipes.length === 0 && isRenderQueueAhead) return;
  rhi().addReference(resource);
  dropBehindRenderQueue(resource);
  for (const slot of ignoresHolds ? pipes : []) {
    rhi().addReference(resource);
    putSystem(pipeWriter(slot), System.release, slot, resource, RENDER_SLOT, 0);
    pipeWriter(slot).publish();
  }
}

/** Keeps the resource until the returned function is called, which passes it on to `keep`. */
function postpone(resource: number, keep: () => void): () => void {
  rhi().addReference(resource);
  return () => {
    keep();
    dropReference(resource);
  };
}

function afterTransaction(resource: number, keep: () => void): void {
  const { transaction } = routingScope();
  if (transaction === null) {
    keep();
    return;
  }
  // An inner transaction that aborts leaves the outer one's commands still to come.
  const goOn = postpone(resource, () => afterTransaction(resource, keep));
  transaction.push({ commit: goOn, abort: goOn });
}

/**
 * Keeps a resource, to which the caller has a reference, until the commands enqueued here so far have run.
 * `serial` is its place among all creations, if known.
 */
export function keepForEarlierCommands(
  resource: number,
  ignoresHolds: boolean,
  serial: number | undefined,
): void {
  // A list or a taken command may never be sent on, and must not keep what was created after it.
  const mayName = (creations: number): boolean => serial === undefined || ((serial - creations) | 0) < 0;
  const keep = (): void => {
    keepInRecordedLists(resource, mayName);
    keepForQueues(resource, ignoresHolds);
  };
  afterTransaction(resource, () => {
    for (const { creations, onSettled } of locals.takenCommands)
      if (mayName(creations)) onSettled.push(postpone(resource, () => afterTransaction(resource, keep)));
    keep();
  });
}
