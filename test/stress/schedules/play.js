// The game thread's part of one schedule: a small fresh runtime, one program, a close, and the checks.
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { liveLists } from '../../../dist/commands/lists/tree.js';
import { bytesUsed, LIST_BUDGET, QUEUE_BUDGET } from '../../../dist/commands/queue/budget.js';
import { useMemory } from '../../../dist/memory/views.js';
import { attachThread, detachThread, phaseToAttachRhi } from '../../../dist/runtime/attach.js';
import { attachRhi } from '../../../dist/runtime/attach-rhi.js';
import { markReady, phase, readyThreads, shareRhiState } from '../../../dist/runtime/lifecycle.js';
import { RunningRuntime } from '../../../dist/runtime/runtime.js';
import { listenForErrors } from '../../../dist/tasks/faults.js';
import { serveGameThread, until } from '../../../dist/tasks/wait-async.js';
import { threadsIn } from '../../../dist/threads/table.js';
import { backend } from '../model/actions.js';
import { check } from '../model/check.js';
import { collectError, performProgram } from '../model/game.js';
import { programs } from '../model/programs.js';
import { POLICIES } from './scheduler.js';

const smallPrograms = programs(5, 10);

// Close polls on a timer, which real time must not drive here.
let poll;
globalThis.setInterval = (callback) => {
  poll = callback;
};
globalThis.clearInterval = () => {
  poll = undefined;
};

/** Stands in for the game thread's event loop until `promise` settles. */
async function turnUntil(scheduler, promise) {
  let isSettled = false;
  const settle = () => {
    isSettled = true;
  };
  promise.then(settle, settle);
  for (await nextTurn(); !isSettled; await nextTurn()) {
    if (poll === undefined) scheduler.idle();
    else {
      scheduler.yield();
      poll();
    }
  }
  return promise;
}

/** What `start` does, but for making threads. */
async function bringUp(seat, rhi) {
  const { plan } = seat;
  attachThread(seat);
  listenForErrors(collectError);
  void serveGameThread();
  if (rhi) {
    shareRhiState(rhi.create());
    await until('the device to open', () => phase() >= phaseToAttachRhi(plan));
    await attachRhi(rhi, plan);
  }
  markReady(seat.thread);
  await until('the threads to start', () => readyThreads() === plan.present);
  return new RunningRuntime(plan, undefined);
}

async function perform(scheduler, runtime, program, usesRhi) {
  scheduler.usePolicy(POLICIES[scheduler.random(POLICIES.length)]);
  // Close rings every thread, which would hide a lost wake-up, so most programs wait for their work first.
  const close = scheduler.random(4) === 0;
  const history = await performProgram(runtime, program, { usesRhi, close });
  return { history, ...(await runtime.close()) };
}

function leftovers(memory) {
  useMemory(memory);
  const held = {
    'bytes of queue memory': bytesUsed(QUEUE_BUDGET),
    'bytes of list memory': bytesUsed(LIST_BUDGET),
    lists: liveLists().length,
  };
  detachThread();
  return Object.entries(held)
    .filter(([, amount]) => amount !== 0)
    .map(([what, amount]) => `${amount} ${what} were never given back`);
}

/** Returns the `problems` found, `counts`, and the hash of the steps as `trace`. */
export async function playSchedule(scheduler, seed, seat) {
  const [program] = fc.sample(smallPrograms, { seed, numRuns: 1, unbiased: true });
  const usesRhi = seat.plan.hasBackend;
  const rhi = usesRhi && (await backend.load());
  new Int32Array(seat.memory).fill(0);
  scheduler.open(seed, threadsIn(seat.plan.present).length);
  const runtime = await turnUntil(scheduler, bringUp(seat, rhi));
  const { history, leaks } = await turnUntil(scheduler, perform(scheduler, runtime, program, usesRhi));
  scheduler.awaitOthers();
  const { trace, switches } = scheduler.outcome;
  const { violations, counts } = check(program, history, seat.plan);
  const problems = [...violations.map(({ message }) => message), ...leaks, ...leftovers(seat.memory)];
  if (problems.length > 0) problems.push(JSON.stringify(program));
  return { seed, trace, problems, counts: { ...counts, switches } };
}
