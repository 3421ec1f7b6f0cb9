// Draws a crowd in a process of its own, so that its peak memory is its own, and prints what that cost.
import { fence, flush, setting, start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { loadCharacter } from './character.js';
import { backend } from './crowd-backend.js';

const { copies, frames, settings } = JSON.parse(process.argv[2]);
const character = await loadCharacter();
const worker = () => new Worker(new URL('./crowd-worker.js', import.meta.url), { type: 'module' });
const runtime = await start({ backend, worker, settings });
const scene = createScene({ width: 320, height: 180, samples: 1 });
const model = scene.addModel(character);
const { min, max } = model.bounds(0);
const spacing = Math.max(max[0] - min[0], max[2] - min[2]);
const side = Math.ceil(Math.sqrt(copies));
const width = side * spacing;
scene.set({ camera: { eye: [width / 2, width, width * 2], target: [width / 2, 0, width / 2] } });
// The first instance and the first parallel update reserve whole tables, which do not grow with the crowd.
const minParallelUpdates = setting('scene.minParallelUpdates');
const first = scene.add(model);
runtime.set('scene.minParallelUpdates', 1);
await runtime.frame(() => scene.render());
runtime.set('scene.minParallelUpdates', minParallelUpdates);
first.remove();
await flush();
const emptyHeap = runtime.statistics().heapBytes;
for (let copy = 0; copy < copies; copy++) {
  const position = [(copy % side) * spacing, 0, Math.floor(copy / side) * spacing];
  scene.add(model, { position }).play(0, { time: copy / 7 });
}

let peakHeap = 0;
async function draw(count) {
  const began = performance.now();
  for (let frame = 0; frame < count; frame++) {
    await runtime.frame(() => {
      scene.time += 1 / 60;
      scene.render();
    });
    peakHeap = Math.max(peakHeap, runtime.statistics().heapBytes);
  }
  await fence({ depth: 'gpu' }).wait();
  return (performance.now() - began) / count;
}

await draw(frames);
const before = process.cpuUsage();
const ms = await draw(frames);
const { user, system } = process.cpuUsage(before);
const cpuMs = (user + system) / 1000 / frames;
scene.dispose();
const { leaks } = await runtime.close();
if (leaks.length > 0) throw new Error(`leaked ${leaks}`);
const MiB = 2 ** 20;
console.log(
  JSON.stringify({
    ms,
    cpuMs,
    heapMiB: (peakHeap - emptyHeap) / MiB,
    residentMiB: process.resourceUsage().maxRSS / 1024,
  }),
);
