import { defineCommand, enqueue, start, Worker } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { messageOf } from './message-of.js';

const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
const runtime = await start({ backend: nullBackend(), worker, settings: { workers: 0 } });
const own = defineCommand({ name: 'OpenScene', run() {} });
console.log(await messageOf(() => enqueue(own, {})));
await runtime.close();
