// What close.test.js and faults.test.js run in processes of their own.
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { A, Reply, say, WaitAtLatch } from '../support/commands.js';
import { arrivedSync, sharedWords } from '../support/shared-state.js';
import {
  KeepLaunching,
  KeepSending,
  KeepSendingTask,
  KeepWaiting,
  Print,
  Sleep,
  Spin,
} from './close.bodies.js';
import { PrintMuch } from './faults.bodies.js';

const worker = () => new rp.Worker(new URL('./worker.js', import.meta.url));
const begin = (settings, options) =>
  rp.start({ worker, backend: nullBackend(), settings: { workers: 2, ...settings }, ...options });

export async function closeInsideFrames() {
  for (const last of [0, 1, 2, 3]) {
    const runtime = await begin();
    for (let frame = 0; frame < last; frame++) await runtime.frame(() => say('x', A));
    let answer;
    await runtime.frame(() => {
      answer = A.enqueue(Reply, { text: `${last}` });
      return runtime.close();
    });
    console.log(await answer);
  }
}

export async function awaitFenceAndNeverClose() {
  await begin();
  rp.enqueue(Sleep, { ms: 200 });
  await rp.fence().wait();
  console.log('fenced');
  rp.enqueue(Sleep, { ms: 200 });
  rp.enqueue(Print, { text: 'not lost' });
}

/** Prints whether the heap of each runtime but the last has been collected. */
export async function collectClosedHeaps() {
  const heaps = [];
  for (const threads of ['full', 'none', 'full']) {
    const runtime = await begin({ threads });
    await runtime.frame(() => say('x', A));
    heaps.push(new WeakRef(sharedWords().buffer));
    await runtime.close();
  }
  // A weak reference keeps its target until the turn that made it has ended.
  await new Promise(setImmediate);
  globalThis.gc();
  console.log(heaps.slice(0, -1).map((heap) => heap.deref() === undefined));
}

/** Prints the error of each close on a line. */
export async function closeWhileBodiesRun() {
  for (const sendEndlessBody of [
    () => rp.enqueue(KeepLaunching),
    () => rp.launch(KeepWaiting, {}),
    () => rp.enqueue(Spin),
    () => rp.enqueue(KeepSending),
    () => A.enqueue(WaitAtLatch, { latch: 0 }),
    () => rp.launch(KeepSendingTask, {}),
  ]) {
    const runtime = await begin({ workers: 1, 'rhi.auxThread': false }, { onStall() {} });
    rp.startRecording();
    sendEndlessBody();
    rp.fence();
    arrivedSync(0);
    runtime.set('stallMs', 100);
    await runtime.close().catch(({ message }) => console.log(message.replaceAll('\n', ' ')));
  }
}

/** The game thread never returns to its event loop after the body has printed. */
export async function printWhileBlocked() {
  await begin();
  rp.enqueue(PrintMuch);
  rp.flushSync();
  process.kill(process.pid, 'SIGKILL');
}
