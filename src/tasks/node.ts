// The records of the task graph. Everything here needs the graph's lock, but for `isDone`.
//
// A node is reused as soon as it is done, and its generation moves on. An event is a node and a generation,
// so a stale event is simply a done one, and nobody counts references. Nodes never go back to the heap, which
// is what makes it safe to look at a stale one.

import { firstGeneration } from '../memory/generations.js';
import { type Address, f64, i32, layout, regions } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { allocateReserved } from '../threads/reserved.js';

declare const eventBrand: unique symbol;
/** The completion of a task, or a manual event. A number that needs no freeing. */
export type TaskEvent = number & { readonly [eventBrand]: true };
/** An event that is always done. */
export const NO_EVENT = 0 as TaskEvent;

export const PRIORITIES = ['high', 'normal', 'low'] as const;

export const Graph = layout(
  'lock',
  'freeNodes',
  'freeEdges',
  'idleWorkers',
  'retractors',
  'search',
  'abandoned',
  'blockedWorkers',
  'firstHigh',
  'firstNormal',
  'firstLow',
  'lastHigh',
  'lastNormal',
  'lastLow',
  /** A queue of the nodes of failed tasks, which are kept out of use. */
  'firstFailed',
  'lastFailed',
  'failedCount',
  'isClosing',
  /** Counts the finished tasks that were launched before close began. */
  'earlyTasksDone',
);

export const Node = layout(
  'next',
  'previous',
  /** The node's own address, which tells an event from an arbitrary number. */
  'self',
  'generation',
  'state',
  /** What keeps it from its next state: edges, plus one while it runs or waits for its trigger. */
  'pending',
  'firstDependent',
  'firstPrerequisite',
  /** The threads to ring when it is done. */
  'watchers',
  'search',
  'priority',
  'definition',
  'payload',
  'access',
  'blocksQueue',
  'isEarly',
  /** The event of the task that threw: its own, or that of a task nested in it. */
  'failure',
  'failureHigh',
);

/** `dependent` waits for `prerequisite`. An edge is linked into a chain of each, and ends when the prerequisite does. */
export const Edge = layout(
  'nextDependent',
  'dependent',
  'prerequisite',
  'nextPrerequisite',
  'previousPrerequisite',
);

export const State = { waiting: 0, ready: 1, running: 2, untriggered: 3, finishing: 4, failed: 5 } as const;

const ADDRESSES = 2 ** 29;
const GENERATIONS = 2 ** 24;
const GENERATIONS_BETWEEN_STARTS = 2 ** 14;
const MAX_FAILED = 16_384;
const RECORDS_FOR_EACH_REFILL = 64;

export function nodeOf(event: TaskEvent): Address {
  return event & (ADDRESSES - 1);
}

export function eventOf(node: Address): TaskEvent {
  return (i32[node + Node.generation] * ADDRESSES + node) as TaskEvent;
}

/** Whether the task has finished, with its nested tasks, or the event has been triggered. It never waits. */
export function isDone(event: TaskEvent): boolean {
  const node = nodeOf(event);
  if (node === 0 || i32[node + Node.self] !== node) return true;
  return atomics.load(i32, node + Node.generation) !== Math.floor(event / ADDRESSES);
}

function recycle(freeList: Address, record: Address): void {
  i32[record] = i32[freeList];
  i32[freeList] = record;
}

function take(freeList: Address, words: number): Address {
  if (i32[freeList] === 0) {
    const slabWords = words * RECORDS_FOR_EACH_REFILL;
    const slab = allocateReserved(slabWords * 4);
    for (let record = slab; record < slab + slabWords; record += words) recycle(freeList, record);
  }
  const record = i32[freeList];
  i32[freeList] = i32[record];
  return record;
}

export function newNode(state: number): Address {
  const node = take(regions.tasks + Graph.freeNodes, Node.words);
  if (i32[node + Node.self] === 0)
    i32[node + Node.generation] = firstGeneration() * GENERATIONS_BETWEEN_STARTS;
  i32[node + Node.self] = node;
  i32[node + Node.state] = state;
  i32[node + Node.pending] = 1;
  f64[(node + Node.failure) >> 1] = NO_EVENT;
  return node;
}

/** Makes every event of this node done. */
export function retireNode(node: Address): void {
  i32[node + Node.firstDependent] = 0;
  i32[node + Node.watchers] = 0;
  // A node that has used up its generations stays out of use, or an event kept that long would come back to life.
  if (atomics.add(i32, node + Node.generation, 1) + 1 >= GENERATIONS) return;
  if (f64[(node + Node.failure) >> 1] === NO_EVENT) recycle(regions.tasks + Graph.freeNodes, node);
  else keepFailed(node);
}

/** Keeps the node as it is for a while, so that whoever uses its task's output can learn of the failure. */
function keepFailed(node: Address): void {
  const graph = regions.tasks;
  i32[node + Node.state] = State.failed;
  i32[i32[graph + Graph.failedCount] === 0 ? graph + Graph.firstFailed : i32[graph + Graph.lastFailed]] =
    node;
  i32[graph + Graph.lastFailed] = node;
  if (i32[graph + Graph.failedCount] < Math.min(MAX_FAILED, i32.length >> 10)) {
    i32[graph + Graph.failedCount]++;
    return;
  }
  const oldest = i32[graph + Graph.firstFailed];
  i32[graph + Graph.firstFailed] = i32[oldest + Node.next];
  i32[oldest + Node.state] = State.finishing;
  recycle(graph + Graph.freeNodes, oldest);
}

/** For an event that is done: that of the task whose throw made it fail, or `NO_EVENT`. */
export function failureOf(event: TaskEvent): TaskEvent {
  const node = nodeOf(event);
  const isKept =
    node !== 0 &&
    i32[node + Node.self] === node &&
    i32[node + Node.state] === State.failed &&
    eventOf(node) === event + ADDRESSES;
  return isKept ? (f64[(node + Node.failure) >> 1] as TaskEvent) : NO_EVENT;
}

export function addEdge(dependent: Address, prerequisite: Address): void {
  const edge = take(regions.tasks + Graph.freeEdges, Edge.words);
  const sibling = i32[dependent + Node.firstPrerequisite];
  i32[edge + Edge.dependent] = dependent;
  i32[edge + Edge.prerequisite] = prerequisite;
  i32[edge + Edge.nextDependent] = i32[prerequisite + Node.firstDependent];
  i32[edge + Edge.nextPrerequisite] = sibling;
  i32[edge + Edge.previousPrerequisite] = 0;
  if (sibling !== 0) i32[sibling + Edge.previousPrerequisite] = edge;
  i32[prerequisite + Node.firstDependent] = edge;
  i32[dependent + Node.firstPrerequisite] = edge;
  i32[dependent + Node.pending]++;
}

/** Returns the next edge of the same prerequisite. */
export function removeEdge(edge: Address): Address {
  const following = i32[edge + Edge.nextDependent];
  const next = i32[edge + Edge.nextPrerequisite];
  const previous = i32[edge + Edge.previousPrerequisite];
  i32[
    previous === 0 ? i32[edge + Edge.dependent] + Node.firstPrerequisite : previous + Edge.nextPrerequisite
  ] = next;
  if (next !== 0) i32[next + Edge.previousPrerequisite] = previous;
  recycle(regions.tasks + Graph.freeEdges, edge);
  return following;
}
