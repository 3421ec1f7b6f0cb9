// The tasks that can run now, in one FIFO for each priority. Everything here needs the graph's lock.
import { type Address, i32, regions } from '../memory/views.js';
import { Edge, Graph, Node, PRIORITIES, State } from './node.js';

const FIRST = regions.tasks + Graph.firstHigh;
const LAST = regions.tasks + Graph.lastHigh;

export function pushReady(node: Address): void {
  const priority = i32[node + Node.priority];
  const last = i32[LAST + priority];
  i32[node + Node.state] = State.ready;
  i32[node + Node.next] = 0;
  i32[node + Node.previous] = last;
  i32[last === 0 ? FIRST + priority : last + Node.next] = node;
  i32[LAST + priority] = node;
}

/** Takes a ready node for this thread to run. Passes 0 through. */
export function claim(node: Address): Address {
  if (node === 0) return 0;
  const priority = i32[node + Node.priority];
  const next = i32[node + Node.next];
  const previous = i32[node + Node.previous];
  i32[previous === 0 ? FIRST + priority : previous + Node.next] = next;
  i32[next === 0 ? LAST + priority : next + Node.previous] = previous;
  i32[node + Node.state] = State.running;
  i32[node + Node.pending] = 1;
  return node;
}

export function firstReady(): Address {
  return i32[FIRST] || i32[FIRST + 1] || i32[FIRST + 2];
}

/** A ready task that some queue is waiting for: a batch, or a task nested in a body. */
export function firstBlockingQueue(): Address {
  for (let priority = 0; priority < PRIORITIES.length; priority++) {
    for (let node = i32[FIRST + priority]; node !== 0; node = i32[node + Node.next]) {
      if (i32[node + Node.blocksQueue] === 1) return node;
    }
  }
  return 0;
}

/** The work stack of `readyBefore`, kept so that it allocates nothing. */
const unvisited: Address[] = [];

/** A ready task that `target` waits for, however indirectly, or `target` itself. */
export function readyBefore(target: Address): Address {
  if (firstReady() === 0) return 0;
  i32[regions.tasks + Graph.search]++;
  const search = i32[regions.tasks + Graph.search];
  unvisited.length = 0;
  for (let node: Address | undefined = target; node !== undefined; node = unvisited.pop()) {
    if (i32[node + Node.state] === State.ready) return node;
    for (
      let edge = i32[node + Node.firstPrerequisite];
      edge !== 0;
      edge = i32[edge + Edge.nextPrerequisite]
    ) {
      const prerequisite = i32[edge + Edge.prerequisite];
      if (i32[prerequisite + Node.state] === State.ready) return prerequisite;
      if (i32[prerequisite + Node.search] === search) continue;
      i32[prerequisite + Node.search] = search;
      unvisited.push(prerequisite);
    }
  }
  return 0;
}
