// What the page does in runtime.test.js. Each export returns what it saw.
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import * as c from './commands.js';

const worker = () => new rp.Worker(new URL('./worker.js', import.meta.url), { type: 'module' });

export async function withRuntime(settings, body, options) {
  const runtime = await rp.start({ worker, backend: nullBackend(), settings, ...options });
  try {
    return await body(runtime);
  } finally {
    await runtime.close();
  }
}

export const places = (settings) =>
  withRuntime(settings, async (runtime) => {
    const answers = await runtime.frame(() => Promise.all([rp.enqueue(c.Where), c.Ropes.enqueue(c.Where)]));
    return { answers, mode: runtime.mode, threads: runtime.statistics().threads.map(({ name }) => name) };
  });

export const objects = (settings) =>
  withRuntime(settings, async () => {
    const bytes = new ArrayBuffer(8);
    rp.enqueue(c.Log, { text: 'before' });
    rp.enqueue(c.TakeObjects, { map: new Map([['key', 'first']]), bytes });
    rp.enqueue(c.TakeObjects, { map: new Map([['key', 'second']]), bytes: new ArrayBuffer(4) });
    rp.enqueue(c.Log, { text: 'after' });
    const { port1, port2 } = new MessageChannel();
    const canvas = document.createElement('canvas').transferControlToOffscreen();
    rp.enqueue(c.PassOn, { canvas, port: port1 });
    const painted = await new Promise((resolve) => {
      port2.onmessage = ({ data }) => resolve(data);
    });
    return { log: await rp.enqueue(c.TakeLog), left: bytes.byteLength, painted };
  });
