// The records of the task graph. Everything here needs the graph's lock, but for `isDone`.
//
// A node is reused as soon as it is done, and its generation moves on. An event is a node and a generation,
// so a stale event is simply a done one, and nobody counts references. Nodes never go back to the heap, which
// is what makes it safe to look at a stale one.

import { firstGeneration } from '../memory/generations.js';
import { type Address, i32, layout, regions } from '../memory/views.js';
import { allocateVital } from '../memory/vital.js';
import { atomics } from '../platform/atomics.js';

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
  'holdsQueue',
);

/** `dependent` waits for `prerequisite`. An edge is in a list of each, and ends when the prerequisite does. */
export const Edge = layout(
  'nextDependent',
  'dependent',
  'prerequisite',
  'nextPrerequisite',
  'previousPrerequisite',
);

export const State = { waiting: 0, ready: 1, running: 2, untriggered: 3, finishing: 4 } as const;

const ADDRESSES = 2 ** 29;
const GENERATIONS = 2 ** 24;
const GENERATIONS_BETWEEN_STARTS = 2 ** 14;
const RECORDS_FOR_EACH_REFILL = 64;

export function nodeOf(event: TaskEvent): Address {
  return event & (ADDRESSES - 1);
}

export function eventOf(node: Address): TaskEvent {
  return (i32[node + Node.generation] * ADDRESSES + node) as TaskEvent;
}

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
    const slab = allocateVital(slabWords * 4);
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
  return node;
}

/** Makes every event of this node done. */
export function retireNode(node: Address): void {
  i32[node + Node.firstDependent] = 0;
  i32[node + Node.watchers] = 0;
  // A node that has used up its generations stays out of use, or an event kept that long would come back to life.
  if (atomics.add(i32, node + Node.generation, 1) + 1 < GENERATIONS)
    recycle(regions.tasks + Graph.freeNodes, node);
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
