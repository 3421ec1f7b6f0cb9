import { enqueue, start, syncScope, Worker } from 'renderpipe';
import { drawRope, Ropes, ropes, updateRope } from './commands.mjs';

const runtime = await start({
  worker: () => new Worker(new URL('./worker.mjs', import.meta.url), { type: 'module' }),
});
const rope = ropes.allocate();
for (const step of [1, 2, 3]) {
  await runtime.frame(() => {
    Ropes.enqueue(updateRope, { rope, start: [0, 0, 0], end: [3 * step, 4 * step, 0] }); // on the pool
    syncScope(() => enqueue(drawRope, { rope })); // on the render thread, after the pipe
  });
}
await runtime.close();
