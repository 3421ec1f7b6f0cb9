// Runs tasks: on a worker as they become ready, or on a thread that waits for them.

import { context, enterScope, leaveScope } from '../base/context.js';
import { locals } from '../base/locals.js';
import { type Address, i32 } from '../memory/views.js';
import { Definition, definitionOf } from '../threads/definitions.js';
import { beginBody, Thread, threadRecord } from '../threads/table.js';
import { Mark, mark } from '../trace/marks.js';
import { failTask } from './failed-events.js';
import { claimBefore, claimBlockingQueue, claimNext, finishTask } from './graph.js';
import { eventOf, Node, type TaskEvent } from './node.js';

/** Something that the pool can run. */
export abstract class Runnable extends Definition {
  /** False for one that only runs other bodies, for as long as there are any. */
  readonly isOneBody: boolean = true;

  /** Runs in a scope of its own, and owns `payload`. */
  abstract execute(payload: Address, event: TaskEvent): void;
}

function run(node: Address, claimsNext = false): boolean {
  if (node === 0) return false;
  const id = i32[node + Node.definition];
  const definition = definitionOf<Runnable>(id);
  const record = threadRecord(context.thread);
  const outer = i32[record + Thread.running];
  const event = eventOf(node);
  const scope = enterScope(
    'task',
    definition.name,
    i32[node + Node.access],
    i32[node + Node.blocksQueue] === 1,
  );
  scope.parent = event;
  i32[record + Thread.running] = id;
  const isOutermost = definition.isOneBody && beginBody(record, id);
  mark(Mark.begin, event);
  try {
    definition.execute(i32[node + Node.payload], event);
  } catch (error) {
    failTask(event, definition.name, error);
  }
  mark(Mark.end);
  leaveScope();
  i32[record + Thread.running] = outer;
  if (isOutermost) i32[record + Thread.bodies]++;
  i32[record + Thread.progress]++;
  finishTask(node, claimsNext);
  if (locals.madeReady.length > 0) runMadeReady();
  return true;
}

declare module '../base/locals.js' {
  interface Locals {
    isRunningMadeReady: boolean;
  }
}

/** With no workers, runs the tasks that this thread has made ready. It loops, so that a long chain needs no deep stack. */
export function runMadeReady(): void {
  if (locals.isRunningMadeReady) return;
  locals.isRunningMadeReady = true;
  try {
    while (runOneMadeReady());
  } finally {
    locals.isRunningMadeReady = false;
  }
}

/** Runs one of those. A waiting thread calls it too: what it waits for may be triggered by a task that only it will run. */
export function runOneMadeReady(): boolean {
  const event = locals.madeReady.shift();
  if (event !== undefined) retract(event);
  return event !== undefined;
}

/** For a worker: runs the next task, if there is one. If there was, the worker must call again before it sleeps. */
export function runNext(): boolean {
  return run(claimNext(), true);
}

/** Runs one task that `event` waits for and nobody has started, if there is one. */
export function retract(event: TaskEvent): boolean {
  return run(claimBefore(event));
}

/** For a producer that waits for room: runs one ready batch, or a task that a batch waits for, if there is one. */
export function runForRoom(): boolean {
  return run(claimBlockingQueue());
}
