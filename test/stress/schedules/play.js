// The game thread's part of one schedule: a small fresh runtime, one program, a close, and the checks.
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { locals } from '../../../dist/base/locals.js';
import { liveLists } from '../../../dist/commands/lists/tree.js';
import { bytesUsed, LIST_BUDGET, QUEUE_BUDGET } from '../../../dist/commands/queue/budget.js';
import { useMemory } from '../../../dist/memory/views.js';
import { RunningRuntime } from '../../../dist/runtime/runtime.js';
import { attachThread, detachThread, phaseToAttachRhi } from '../../../dist/runtime/wiring.js';
import { attachRhi } from '../../../dist/runtime/wiring-rhi.js';
import { until } from '../../../dist/tasks/wait-async.js';
import { markReady, phase, readyThreads, shareRhiState } from '../../../dist/threads/lifecycle.js';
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
async function bringUp(setup, rhi) {
  const { plan } = setup;
  attachThread(setup);
  locals.faults.listener = collectError;
  void locals.promiseWaits.listen();
  if (rhi) {
    shareRhiState(rhi.create());
    await until('the device to open', () => phase() >= phaseToAttachRhi(plan));
    await attachRhi(rhi, plan);
  }
  markReady(setup.thread);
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
  const inUse = {
    'bytes of queue memory': bytesUsed(QUEUE_BUDGET),
    'bytes of list memory': bytesUsed(LIST_BUDGET),
    lists: liveLists().length,
  };
  detachThread();
  return Object.entries(inUse)
    .filter(([, amount]) => amount !== 0)
    .map(([what, amount]) => `${amount} ${what} were never given back`);
}

/** Returns the `problems` found, `counts`, and the hash of the steps as `trace`. */
export async function playSchedule(scheduler, seed, setup) {
  const [program] = fc.sample(smallPrograms, { seed, numRuns: 1, unbiased: true });
  const usesRhi = setup.plan.backend !== undefined;
  const rhi = usesRhi && (await backend.load());
  new Int32Array(setup.memory).fill(0);
  scheduler.open(seed, threadsIn(setup.plan.present).length);
  const runtime = await turnUntil(scheduler, bringUp(setup, rhi));
  const { history, leaks } = await turnUntil(scheduler, perform(scheduler, runtime, program, usesRhi));
  scheduler.awaitOthers();
  const { trace, switches } = scheduler.outcome;
  const { violations, counts } = check(program, history, setup.plan);
  const problems = [...violations.map(({ message }) => message), ...leaks, ...leftovers(setup.memory)];
  if (problems.length > 0) problems.push(JSON.stringify(program));
  return { seed, trace, problems, counts: { ...counts, switches } };
}
