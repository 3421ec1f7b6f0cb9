// The game thread's side of a window: the stretch of the command stream, from a start to a stop, in which a pipe takes
// commands. A start puts a gate into the render queue, and a stop a join. Both take the locks of all their pipes while
// they publish that, so no other producer can see a pipe changed without the gate or join being in the queue.

import { context, requireGameThread } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { lock, unlock } from '../../memory/lock.js';
import { type Address, i32 } from '../../memory/views.js';
import { bodyError, reportError } from '../../tasks/faults.js';
import { defineSpan } from '../../trace/spans.js';
import { asPipe, declaredPipes, type Pipe, type PipeDefinition } from '../define/pipe.js';
import { pipeMode, Slot, share, slotRecord } from '../queue/slots.js';
import {
  leaveFastPath,
  requireOutsideTransaction,
  routingScope,
  runSynchronously,
} from '../routing/scope.js';
import { putGate, putJoin } from './gate-join.js';
import { createLane } from './lane.js';

export type StopListener = (stopped: ReadonlySet<Pipe>) => void;

const startSpan = defineSpan('sync', 'Start');
const stopSpan = defineSpan('sync', 'Stop');
const windowRegion = defineSpan('sync', 'Recording window');
const scopeRegion = defineSpan('sync', 'Sync scope');

declare module '../../base/locals.js' {
  interface Locals {
    stopListeners: Set<StopListener>;
    /** A changed `pipeMode`, which comes into force at the next start. Set it with no pipe recording. */
    nextPipeMode: number | undefined;
    /** For the trace. */
    windowBegan: number;
  }
}

/**
 * Throws where pipes cannot be started or stopped: off the game thread, and in a transaction or record scope. Call it
 * before you change any state that a later `syncScope` depends on. `action` names your call in the error.
 *
 * @example
 * requireSyncPoint('cloth.draw()');
 */
export function requireSyncPoint(action: string): void {
  requireGameThread(action);
  requireOutsideTransaction(action);
  if (routingScope().lists.length === 0) return;
  throw new RenderpipeError(
    'RP_BAD_SCOPE',
    `${action} starts or stops pipes, but was called inside a record scope, whose commands have no place in the ` +
      'stream yet. Call it before or after the scope.',
  );
}

const byName = (a: Pipe, b: Pipe): number => (a.name < b.name ? -1 : 1);
/** A cache, since every frame starts and stops them all. */
let allInOrder: readonly PipeDefinition[] = [];

function inPipeOrder(pipes: Iterable<Pipe> | undefined): readonly PipeDefinition[] {
  if (pipes !== undefined) return [...new Set(pipes)].map(asPipe).sort(byName);
  if (allInOrder.length !== declaredPipes.length) allInOrder = declaredPipes.toSorted(byName);
  return allInOrder;
}

/** Changes the pipes' records and publishes the gate or join, with all their locks taken. */
function asOneStep(pipes: readonly PipeDefinition[], change: (record: Address, index: number) => void): void {
  const locks = pipes.map(({ slot }) => slot).sort((a, b) => a - b);
  for (const slot of locks) lock(slotRecord(slot) + Slot.lock);
  pipes.forEach((pipe, index) => {
    change(slotRecord(pipe.slot), index);
  });
  locals.renderWriter.publish();
  for (const slot of locks) unlock(slotRecord(slot) + Slot.lock);
}

const isAnyRecording = (): boolean => declaredPipes.some((pipe) => pipe.recording);

/** Opens a window for the given pipes, or for all: those that are enabled take commands from now on. */
export function startRecording(pipes?: Iterable<Pipe>): void {
  requireSyncPoint('startRecording()');
  const began = startSpan.begin();
  const chosen = inPipeOrder(pipes);
  locals.renderWriter.publish();
  if (locals.nextPipeMode !== undefined) {
    share('pipeMode', locals.nextPipeMode);
    locals.nextPipeMode = undefined;
    leaveFastPath();
  }
  // A pipe that some thread lacks can take no command, and says so when it is sent one.
  const starting = chosen.filter((pipe) => pipe.enabled && !pipe.recording && pipe.isKnownEverywhere());
  // A scope or frame that is still open at close must not start the pipes again.
  const started = pipeMode() === 2 && !context.isClosing ? starting.length : 0;
  if (started > 0) {
    if (!isAnyRecording()) locals.windowBegan = windowRegion.begin();
    const lanes = starting.map(({ slot }) => createLane(slot));
    putGate(lanes);
    asOneStep(starting, (record, index) => {
      i32[record + Slot.lane] = lanes[index];
      i32[record + Slot.unjoined]++;
    });
  }
  startSpan.end(began, started);
}

/** Closes the given pipes, or all, and has the render thread join them. Returns those that were recording. */
export function stopRecording(pipes?: Iterable<Pipe>): ReadonlySet<Pipe> {
  requireSyncPoint('stopRecording()');
  const began = stopSpan.begin();
  const stopping = inPipeOrder(pipes).filter((pipe) => pipe.recording);
  locals.renderWriter.publish();
  if (stopping.length > 0) {
    putJoin(stopping.map(({ slot }) => i32[slotRecord(slot) + Slot.lane]));
    asOneStep(stopping, (record) => {
      i32[record + Slot.lane] = 0;
    });
    if (!isAnyRecording()) windowRegion.endRegion(locals.windowBegan);
  }
  stopSpan.end(began, stopping.length);
  for (const listener of [...locals.stopListeners]) {
    try {
      listener(new Set(stopping));
    } catch (error) {
      reportError(bodyError(error, 'stop listener', listener.name));
    }
  }
  return new Set(stopping);
}

/** Calls `listener` after every stop, until the runtime closes or the returned function is called. */
export function onStop(listener: StopListener): () => void {
  requireGameThread('onStop()');
  const entry: StopListener = (stopped) => listener(stopped);
  const { stopListeners } = locals;
  stopListeners.add(Object.defineProperty(entry, 'name', { value: listener.name }));
  return () => void stopListeners.delete(entry);
}

/** Runs `body` with the pipes stopped, then restarts exactly those that were recording. */
export function withPipesStopped<Result>(
  action: string,
  pipes: Iterable<Pipe> | undefined,
  body: () => Result,
): Result {
  requireSyncPoint(action);
  const stopped = stopRecording(pipes);
  try {
    return body();
  } finally {
    if (stopped.size > 0) startRecording(stopped);
  }
}

/**
 * Commands enqueued inside `body` run on the render thread, after all earlier commands of the pipes: the given ones, or
 * all. It does not block the caller.
 *
 * @example
 * Cloth.enqueue(simulateCloth, { seconds: 1 / 60 });
 * syncScope([Cloth], () => enqueue(drawCloth));
 */
export function syncScope<Result>(body: () => Result): Result;
export function syncScope<Result>(pipes: Iterable<Pipe>, body: () => Result): Result;
export function syncScope<Result>(first: Iterable<Pipe> | (() => Result), second?: () => Result): Result {
  const [pipes, body] = typeof first === 'function' ? [undefined, first] : [first, second as () => Result];
  const began = scopeRegion.begin();
  try {
    return withPipesStopped('syncScope()', pipes, () => runSynchronously('syncScope()', body));
  } finally {
    scopeRegion.endRegion(began);
  }
}
