// What commands and fences cost the game thread.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { GCProfiler, getHeapSpaceStatistics } from 'node:v8';
import { Worker as NodeWorker } from 'node:worker_threads';
import { bundleFences, createCommandList, enqueue, fence, start, Worker } from 'renderpipe';
import { KINDS, pipes, setTransform, spin, takeSum } from './support/commands.js';
import { interleave, median } from './support/rounds.js';
import { threadTime } from './support/thread-time.js';

const COMMANDS = 20_000;
const matrix = new Float32Array(16).fill(1);
const expectedSum = (COMMANDS * (COMMANDS - 1)) / 2 + COMMANDS + (COMMANDS * (KINDS - 1)) / 2;
const perCommand = { rounds: 41, warmUp: 10, unit: 'ns of game thread CPU for each command' };

async function withRuntime(body) {
  const worker = () =>
    new Worker(new URL('./support/commands-worker.js', import.meta.url), { type: 'module' });
  const runtime = await start({ worker, settings: { workers: 2 } });
  try {
    return await body(runtime);
  } finally {
    await runtime.close();
  }
}

function enqueueAll() {
  const args = { id: 0, matrix };
  const commands = setTransform;
  // Two loops, since a division for each command would be a good part of what is measured.
  for (let first = 0; first < COMMANDS; first += commands.length) {
    for (let kind = 0; kind < commands.length; kind++) {
      args.id = first + kind;
      enqueue(commands[kind], args);
    }
  }
}

/** Times `send` on this thread, then checks that the other side got everything. */
async function timed(send, take) {
  const began = threadTime();
  send();
  const ns = ((threadTime() - began) * 1e6) / COMMANDS;
  assert.equal(await take(), expectedSum);
  return ns;
}

const ours = (send) => () => timed(send, () => enqueue(takeSum));

/** Bytes of JavaScript heap allocated for each command, over runs that no collection interrupted. */
async function garbage() {
  const young = () =>
    getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space').space_used_size;
  const grownBy = (action) => {
    const profiler = new GCProfiler();
    profiler.start();
    const before = young();
    action();
    const grown = young() - before;
    return profiler.stop().statistics.length === 0 ? grown : Number.POSITIVE_INFINITY;
  };
  const runs = [];
  for (let run = 0; run < 15; run++) {
    runs.push(grownBy(enqueueAll) - grownBy(() => {}));
    assert.equal(await enqueue(takeSum), expectedSum);
  }
  return median(runs) / COMMANDS;
}

function againstMessages(post) {
  return withRuntime(async () => {
    const peer = new NodeWorker(new URL('./support/message-worker.js', import.meta.url));
    const take = async () => {
      peer.postMessage('take');
      return (await once(peer, 'message'))[0];
    };
    const result = await interleave(perCommand, ours(enqueueAll), () => timed(() => post(peer), take));
    await peer.terminate();
    return { ...result, garbageBytesForEachCommand: await garbage() };
  });
}

function postEach(peer) {
  const message = { kind: 0, id: 0, matrix };
  for (let id = 0; id < COMMANDS; id++) {
    message.kind = id % KINDS;
    message.id = id;
    peer.postMessage(message);
  }
}

/** Each object needs a matrix of its own, as ours copies one for each command. */
function postArray(peer) {
  peer.postMessage(
    Array.from({ length: COMMANDS }, (_, id) => ({ kind: id % KINDS, id, matrix: matrix.slice() })),
  );
}

const recordAll = () => createCommandList({ closeOnSubmit: true }).record(enqueueAll, { onExit: 'submit' });

const FENCES = 10_000;

/** From the first begin to the last completion, with work waiting in each pipe. */
async function timeFences(runtime, scope) {
  let ms = 0;
  await runtime.frame(async () => {
    for (const pipe of pipes) for (let body = 0; body < 10; body++) pipe.enqueue(spin, { ms: 0.05 });
    const began = performance.now();
    const fences = scope(() => Array.from({ length: FENCES }, () => fence()));
    for (const each of fences) if (!each.done) await each.wait();
    ms = performance.now() - began;
  });
  return ms;
}

export { COMMANDS, enqueueAll, matrix, ours, perCommand, timed, withRuntime };

export default [
  {
    name: 'enqueue-postmessage',
    description: 'An id and a matrix, with 50 command types in use, against a postMessage for each command',
    run: () => againstMessages(postEach),
  },
  {
    name: 'enqueue-batched',
    description: 'The same, against one postMessage of an array of objects',
    run: () => againstMessages(postArray),
  },
  {
    name: 'enqueue-list',
    description: 'The same, recorded into a command list and submitted, against a plain enqueue',
    run: () => withRuntime(() => interleave(perCommand, ours(recordAll), ours(enqueueAll))),
  },
  {
    name: 'fences-bundled',
    description: '10,000 fences in a bundler with four busy pipes, against the same fences unbundled',
    run: () =>
      withRuntime((runtime) =>
        interleave(
          { rounds: 21, unit: 'ms' },
          () => timeFences(runtime, bundleFences),
          () => timeFences(runtime, (begin) => begin()),
        ),
      ),
  },
];
