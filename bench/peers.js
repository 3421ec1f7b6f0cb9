// The work of enqueue.js, against the other ways to move commands to a thread.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { wrap } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { COMMANDS, enqueueAll, matrix, ours, perCommand, timed, withRuntime } from './enqueue.js';
import { KINDS } from './support/commands.js';
import { compile } from './support/compile.js';
import { interleave } from './support/rounds.js';

const support = (file) => new URL(`./support/peers/${file}`, import.meta.url);
const against = (peer, rounds = perCommand) => interleave(rounds, ours(enqueueAll), peer);

/** Kept for good: its consumer never ends, so the library must not be unloaded. */
let library;

async function againstCpp() {
  library = compile('g++', support('lambda-list.cpp'), ['-O2', '-std=c++17', '-pthread', `-DKINDS=${KINDS}`]);
  library.func('void startConsumer()')();
  const sendAll = library.func('void sendAll(uint32_t count, const float *matrix, bool isHeld)');
  const takeSum = library.func('double takeSum()');
  const peer = (isHeld) => () => timed(() => sendAll(COMMANDS, matrix, isHeld), takeSum);
  const result = await against(peer(false));
  // The most that the design can do: the consumer sleeps until the end, so the mutex is never contended.
  const uncontended = await against(peer(true));
  return { ...result, uncontendedPeer: uncontended.peer, uncontendedRatio: uncontended.ratio };
}

async function againstComlink() {
  const worker = new Worker(support('comlink-worker.js'));
  const { setTransform, takeSum } = wrap(nodeEndpoint(worker));
  // No call is awaited, and reading their answers is left out of the time.
  const send = () => {
    for (let id = 0; id < COMMANDS; id++) setTransform(id % KINDS, id, matrix);
  };
  const result = await against(() => timed(send, takeSum), { ...perCommand, rounds: 9, warmUp: 4 });
  await worker.terminate();
  return result;
}

const Packed = { kind: 0, id: 1, matrix: 2, floats: 18 };

function pack(packed, values) {
  let at = 0;
  for (let first = 0; first < COMMANDS; first += KINDS) {
    for (let kind = 0; kind < KINDS; kind++, at += Packed.floats) {
      packed[at + Packed.kind] = kind;
      packed[at + Packed.id] = first + kind;
      // Written out, which is faster than set() or a loop.
      const to = at + Packed.matrix;
      packed[to] = values[0];
      packed[to + 1] = values[1];
      packed[to + 2] = values[2];
      packed[to + 3] = values[3];
      packed[to + 4] = values[4];
      packed[to + 5] = values[5];
      packed[to + 6] = values[6];
      packed[to + 7] = values[7];
      packed[to + 8] = values[8];
      packed[to + 9] = values[9];
      packed[to + 10] = values[10];
      packed[to + 11] = values[11];
      packed[to + 12] = values[12];
      packed[to + 13] = values[13];
      packed[to + 14] = values[14];
      packed[to + 15] = values[15];
    }
  }
}

async function againstTransferred() {
  const worker = new Worker(support('packed-worker.js'), { workerData: { Packed } });
  let packed = new Float32Array(COMMANDS * Packed.floats);
  const send = () => {
    pack(packed, matrix);
    worker.postMessage(packed, [packed.buffer]);
  };
  const take = async () => {
    const [answer] = await once(worker, 'message');
    packed = answer.packed;
    return answer.sum;
  };
  const result = await against(() => timed(send, take));
  await worker.terminate();
  return result;
}

export default [
  {
    name: 'enqueue-cpp',
    description:
      'An id and a matrix, against C++ at -O2 with a mutex and a linearly allocated list of lambdas',
    run: () => withRuntime(againstCpp),
  },
  {
    name: 'enqueue-comlink',
    description: 'The same, against a Comlink call for each command',
    run: () => withRuntime(againstComlink),
  },
  {
    name: 'enqueue-transferred',
    description: 'The same, against one hand-packed array, which is transferred and handed back for reuse',
    run: () => withRuntime(againstTransferred),
  },
];
