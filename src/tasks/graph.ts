// The task graph: what waits for what, and which thread runs a task once it is ready.
//
// One lock guards the graph. Under it, a thread that wants waking signs up (as a watcher of an event, an idle worker or
// a retractor), and a thread that changes the graph chooses whom to ring. The rings follow the unlock. Each thread reads
// its doorbell before it signs up, so no wake-up is lost.

import { context, FIRST_WORKER, requireRuntime } from '../base/context.js';
import { locals } from '../base/locals.js';
import { lock, unlock } from '../memory/lock.js';
import { type Address, f64, i32, regions } from '../memory/views.js';
import { presentThreads, ringAll } from '../threads/table.js';
import { Mark, mark } from '../trace/marks.js';
import {
  addEdge,
  Edge,
  eventOf,
  failureOf,
  Graph,
  isDone,
  NO_EVENT,
  Node,
  newNode,
  nodeOf,
  removeEdge,
  retireNode,
  State,
  type TaskEvent,
} from './node.js';
import { claim, firstBlockingQueue, firstReady, pushReady, readyBefore } from './ready.js';

const LOCK = regions.tasks + Graph.lock;
const IDLE_WORKERS = regions.tasks + Graph.idleWorkers;
/**
 * A waiting thread retracts what it waits for: it runs those tasks itself if no worker has started them. These threads
 * found none, and want to look again when a task has no worker to take it.
 */
const RETRACTORS = regions.tasks + Graph.retractors;

declare module '../base/locals.js' {
  interface Locals {
    /** A bit for each thread to ring when this one releases the graph's lock. */
    toRing: number;
    /** With no workers: the tasks that this thread made ready, and so must run. */
    madeReady: TaskEvent[];
  }
}

/** The work stack of `advance`, kept so that it allocates nothing. */
const finished: Address[] = [];

/** Whether the thread that has the lock is a worker on its way to `claimNext`, so that one task needs no other woken. */
let holderClaimsNext = false;

export function hasWorkers(): boolean {
  return presentThreads() >>> FIRST_WORKER !== 0;
}

function unlockAndRing(): void {
  const threads = locals.toRing;
  locals.toRing = 0;
  unlock(LOCK);
  ringAll(threads);
}

function callRetractors(): void {
  locals.toRing |= i32[RETRACTORS];
  i32[RETRACTORS] = 0;
}

function makeReady(node: Address): void {
  const isOnlyOne = firstReady() === 0;
  pushReady(node);
  if (isOnlyOne && holderClaimsNext) return;
  const idle = i32[IDLE_WORKERS];
  if (idle !== 0) {
    locals.toRing |= idle & -idle;
    i32[IDLE_WORKERS] = idle & (idle - 1);
  } else if (hasWorkers()) {
    callRetractors();
  } else {
    locals.madeReady.push(eventOf(node));
  }
}

function countDown(node: Address): void {
  if (--i32[node + Node.pending] !== 0) return;
  if (i32[node + Node.state] === State.waiting) makeReady(node);
  else finished.push(node);
}

/** A parent, or an event that stands for several, fails with its part. A task that only comes after it does not. */
function passFailureOn(failure: TaskEvent, node: Address): void {
  if (failure !== NO_EVENT && i32[node + Node.state] !== State.waiting)
    f64[(node + Node.failure) >> 1] ||= failure;
}

/** Removes one of the things that a node waits for, and follows the consequences without recursion. */
function advance(first: Address): void {
  countDown(first);
  for (let node = finished.pop(); node !== undefined; node = finished.pop()) {
    for (let edge = i32[node + Node.firstDependent]; edge !== 0; ) {
      const dependent = i32[edge + Edge.dependent];
      edge = removeEdge(edge);
      passFailureOn(f64[(node + Node.failure) >> 1] as TaskEvent, dependent);
      countDown(dependent);
    }
    locals.toRing |= i32[node + Node.watchers];
    retireNode(node);
  }
}

function markEdge(event: TaskEvent, prerequisite: TaskEvent): void {
  mark(Mark.signal, event);
  mark(Mark.needs, prerequisite);
}

/** `id` is what waits for them, as a trace knows it. */
function addPrerequisites(node: Address, events: readonly TaskEvent[], id: number): void {
  mark(Mark.signal, id);
  for (const event of events) {
    mark(Mark.needs, event);
    if (isDone(event)) passFailureOn(failureOf(event), node);
    else addEdge(node, nodeOf(event));
  }
}

/**
 * An event that is done once it has been triggered. Tasks can start after it, and any thread can wait for it.
 *
 * @example
 * const loaded = createEvent();
 * launch(buildMesh, {}, { after: [loaded] });
 * trigger(loaded);
 */
export function createEvent(): TaskEvent {
  requireRuntime('createEvent()');
  lock(LOCK);
  try {
    return eventOf(newNode(State.untriggered));
  } finally {
    unlockAndRing();
  }
}

/** Has an event from `createEvent` be done when all of `events` are. A second call does nothing. */
export function completeAfter(event: TaskEvent, events: readonly TaskEvent[]): void {
  lock(LOCK);
  try {
    const node = nodeOf(event);
    if (!isDone(event) && i32[node + Node.state] === State.untriggered) {
      i32[node + Node.state] = State.finishing;
      addPrerequisites(node, events, event);
      advance(node);
    }
  } finally {
    unlockAndRing();
  }
}

/** An event that is done when all of `events` are. */
export function whenAll(events: readonly TaskEvent[]): TaskEvent {
  if (events.length <= 1) return events[0] ?? NO_EVENT;
  lock(LOCK);
  try {
    const node = newNode(State.finishing);
    const event = eventOf(node);
    addPrerequisites(node, events, event);
    advance(node);
    return event;
  } finally {
    unlockAndRing();
  }
}

/** Makes an event that is not yet done wait for another as well. */
export function addPrerequisite(event: TaskEvent, prerequisite: TaskEvent): void {
  lock(LOCK);
  try {
    if (isDone(event)) return;
    markEdge(event, prerequisite);
    if (isDone(prerequisite)) return;
    addEdge(nodeOf(event), nodeOf(prerequisite));
    // What waits for `event` may now have a task that it can run.
    callRetractors();
  } finally {
    unlockAndRing();
  }
}

export interface TaskPlan {
  definition: number;
  payload: Address;
  priority: number;
  after: readonly TaskEvent[];
  /** A running task or untriggered event that must wait for this task. */
  parent: TaskEvent;
  /** As in `Scope`. */
  access: number;
  blocksQueue: boolean;
  /** The task has no prerequisites, and the caller is about to retract it, so no worker is woken. */
  isKept?: boolean;
}

/** Adds a task. With no workers, the caller must then call `runMadeReady`. */
export function addTask(plan: TaskPlan): TaskEvent {
  lock(LOCK);
  try {
    const node = newNode(State.waiting);
    const event = eventOf(node);
    i32[node + Node.definition] = plan.definition;
    i32[node + Node.payload] = plan.payload;
    i32[node + Node.priority] = plan.priority;
    i32[node + Node.access] = plan.access;
    i32[node + Node.blocksQueue] = plan.blocksQueue ? 1 : 0;
    i32[node + Node.isEarly] = 1 - i32[regions.tasks + Graph.isClosing];
    addPrerequisites(node, plan.after, -event);
    if (!isDone(plan.parent)) {
      markEdge(plan.parent, event);
      addEdge(nodeOf(plan.parent), node);
      if (i32[node + Node.pending] > 1) callRetractors();
    }
    if (plan.isKept && hasWorkers()) {
      i32[node + Node.pending] = 0;
      pushReady(node);
    } else countDown(node);
    return event;
  } finally {
    unlockAndRing();
  }
}

/** Ends a task's own part. It is done once its nested tasks are. */
export function finishTask(node: Address, claimsNext: boolean): void {
  lock(LOCK);
  i32[node + Node.state] = State.finishing;
  i32[regions.tasks + Graph.earlyTasksDone] += i32[node + Node.isEarly];
  holderClaimsNext = claimsNext;
  advance(node);
  holderClaimsNext = false;
  unlockAndRing();
}

/** For the running task, which has thrown: `failure` is the event that stands for it. */
export function markFailed(task: TaskEvent, failure: TaskEvent): void {
  lock(LOCK);
  passFailureOn(failure, nodeOf(task));
  unlockAndRing();
}

/** For an event that is done: that of the task or loop whose throw made it fail, or `NO_EVENT`. */
export function findFailure(event: TaskEvent): TaskEvent {
  lock(LOCK);
  const failure = failureOf(event);
  unlockAndRing();
  return failure;
}

/** Returns true when the event is done. Otherwise this thread will be rung when it is. */
export function watch(event: TaskEvent): boolean {
  if (isDone(event)) return true;
  lock(LOCK);
  const done = isDone(event);
  if (!done) i32[nodeOf(event) + Node.watchers] |= 1 << context.thread;
  unlockAndRing();
  return done;
}

/** Takes `node`. If it is 0, signs this thread up in the mask at `sleepers` instead. */
function claimOrSignUp(node: Address, sleepers: Address): Address {
  if (node === 0) i32[sleepers] |= 1 << context.thread;
  else i32[IDLE_WORKERS] &= ~(1 << context.thread);
  claim(node);
  unlockAndRing();
  return node;
}

/** For a worker: the next task, or 0, after which it will be rung for one. */
export function claimNext(): Address {
  lock(LOCK);
  return claimOrSignUp(firstReady(), IDLE_WORKERS);
}

/** A task that `event` waits for and nobody has started, or 0. */
export function claimBefore(event: TaskEvent): Address {
  lock(LOCK);
  return claimOrSignUp(isDone(event) ? 0 : readyBefore(nodeOf(event)), RETRACTORS);
}

/** A task whose end may make room in a queue, or 0. */
export function claimBlockingQueue(): Address {
  lock(LOCK);
  return claimOrSignUp(firstBlockingQueue(), RETRACTORS);
}
