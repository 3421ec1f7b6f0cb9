// Starts a runtime with each of the settings on the command line in turn, and prints what came of each.
import { enqueue, flush, heap, setting, start, Worker } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { askHeapBytes, carry } from './commands.js';

const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });

async function run(settings) {
  const runtime = await start({ worker, backend: nullBackend(), settings: { workers: 1, ...settings } });
  const bytes = setting('heap.bytes');
  heap.free(heap.allocate(Uint8Array, bytes / 2));
  // A heap's worth of commands, for which the queue's limit has to make the game thread wait.
  const load = new Uint8Array(2 ** 20);
  for (let sent = 0; sent < bytes; sent += load.length) enqueue(carry, { bytes: load });
  await flush();
  const result = {
    bytes,
    onRenderThread: await enqueue(askHeapBytes, {}),
    lists: setting('lists.limitBytes'),
  };
  await runtime.close();
  return result;
}

const results = [];
for (const settings of JSON.parse(process.argv[2]))
  results.push(await run(settings).catch(({ name, message }) => `${name}: ${message}`));
console.log(JSON.stringify(results));
