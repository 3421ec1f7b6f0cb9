// A game that names no platform. A click marks the pixel under it, R starts a new runtime, and Q quits.
import { enqueue, start, Worker } from 'renderpipe';
import { openWindow, windowBackend } from 'renderpipe/window';
import { paint } from './paint.js';

const startRuntime = () =>
  start({
    backend: windowBackend(),
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 0 },
  });

const window = await openWindow({ title: 'Marks' });
let runtime = await startRuntime();
let mark = { x: 0, y: 0 };
export const leaks = [];
for (let isRunning = true; isRunning; await window.nextFrame()) {
  for (const event of window.poll()) {
    if (event.type === 'click') mark = { x: event.pixelX, y: event.pixelY };
    if (event.type === 'keyup' && event.code === 'KeyQ') isRunning = false;
    if (event.type === 'keyup' && event.code === 'KeyR') {
      leaks.push(...(await runtime.close()).leaks);
      runtime = await startRuntime();
    }
  }
  const { width, height } = window;
  await runtime.frame(() => enqueue(paint, { surface: window.surface, width, height, ...mark }));
}
window.close();
leaks.push(...(await runtime.close()).leaks);
console.log(`ended with ${leaks.length} leaks`);
