import { enqueue, start, Worker } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { createScene } from 'renderpipe/scene';
import { messageOf } from './message-of.js';
import { own } from './own.js';

const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
const runtime = await start({ backend: nullBackend(), worker, settings: { workers: 0 } });
console.log(await messageOf(() => createScene({ width: 8, height: 8 })));
console.log(await messageOf(() => enqueue(own, {})));
await runtime.close();
