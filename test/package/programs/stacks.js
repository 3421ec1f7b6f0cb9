// Makes the core throw on each kind of thread, and prints the errors as JSON.
import {
  assertThread,
  defineCommand,
  defineTask,
  enqueue,
  enqueueOnRhiThread,
  flush,
  launch,
  start,
  wait,
} from 'renderpipe';
import { nullBackend } from 'renderpipe/null';

const misuse = () => assertThread('no such thread');
const Misuse = defineCommand({ name: 'Misuse', run: misuse });
const MisuseOnRhi = defineCommand({ name: 'MisuseOnRhi', run: () => enqueueOnRhiThread(Misuse) });
const MisuseOnWorker = defineTask({ name: 'MisuseOnWorker', run: misuse });

function caught(use) {
  try {
    use();
  } catch (error) {
    return error;
  }
}

const errors = [];
const runtime = await start({
  worker: import.meta.url,
  backend: nullBackend(),
  settings: { checks: true, threads: 'full', workers: 1 },
  onError: (error) => errors.push(error),
});
enqueue(Misuse);
enqueue(MisuseOnRhi);
await wait(launch(MisuseOnWorker, {}));
await flush();

// No other thread comes this far.
const late = defineCommand({ name: 'Late', run() {} });
const unknown = caught(() => enqueue(late)).message;
await runtime.close();

const stacks = [caught(misuse), ...errors].map(({ thread, stack, enqueueStack }) => ({
  thread,
  stack,
  enqueueStack,
}));
console.log(JSON.stringify({ stacks, unknown }));
