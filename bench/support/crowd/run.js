// Draws a crowd when asked. It is a process of its own, so that its threads, CPU time and peak memory are its own.
import { createHash } from 'node:crypto';
import { fence, flush, start, Worker } from 'renderpipe';
import { createScene, loadModel } from 'renderpipe/scene';
import { characterBytes, loadCharacter } from '../character.js';
import { backend } from '../crowd-backend.js';
import { HEIGHT, layOut, phaseOf, STEP, timeFrames, WIDTH } from './workload.js';

const MiB = 2 ** 20;
/** Code that runs once a frame takes about this many to be compiled, and until then the compiler takes a core too. */
const AGEING_FRAMES = 4000;
/** The others stand still meanwhile, to save time. These are enough to be split into tasks. */
const AGEING_COPIES = 200;

const { copies, settings, look, fromBytes } = JSON.parse(process.argv[2]);
const character = await (fromBytes ? loadModel(await characterBytes()) : loadCharacter());
const worker = () => new Worker(new URL('../crowd-worker.js', import.meta.url), { type: 'module' });
const runtime = await start({ backend, worker, settings });
const scene = createScene({ width: WIDTH, height: HEIGHT, samples: 1, ...look });
const model = scene.addModel(character);
const { min, max } = model.bounds(0);
const spacing = Math.max(max[0] - min[0], max[2] - min[2]);
const { camera, positionOf } = layOut(copies, spacing);
scene.set({ camera });
// The first instance reserves whole tables, which do not grow with the crowd.
const first = scene.add(model);
await runtime.frame(() => scene.render());
first.remove();
await flush();
const emptyHeap = runtime.statistics().heapBytes;
const all = Array.from({ length: copies }, (_, copy) => copy);
const crowd = scene.addMany(model, { positions: all.flatMap(positionOf) });
const playAll = () => crowd.play(0, { times: all.map(phaseOf) });
playAll();

function frame() {
  scene.time += STEP;
  scene.render();
}

const requests = {
  draw: (frames) =>
    timeFrames(frames, async () => {
      for (let drawn = 0; drawn < frames; drawn++) await runtime.frame(frame);
      await fence({ depth: 'gpu' }).wait();
    }),

  /** Leaves the crowd as it was at the start. */
  async age() {
    crowd.play(0, { indices: all.slice(AGEING_COPIES), speed: 0 });
    await requests.draw(AGEING_FRAMES);
    scene.time = 0;
    playAll();
  },

  async memory(frames) {
    let peakHeap = 0;
    for (let drawn = 0; drawn < frames; drawn++) {
      await runtime.frame(frame);
      peakHeap = Math.max(peakHeap, runtime.statistics().heapBytes);
    }
    await fence({ depth: 'gpu' }).wait();
    return { heapMiB: (peakHeap - emptyHeap) / MiB, residentMiB: process.resourceUsage().maxRSS / 1024 };
  },

  picture: async () =>
    createHash('sha256')
      .update((await scene.readPixels()).pixels)
      .digest('hex'),

  takeLog: () => backend.takeLog(),

  /** Where a copy's joints are in the world. */
  joints: (copy) =>
    Array.from(character.skins[0].joints, (node) => [...crowd.at(copy).nodeMatrix(node).subarray(12, 15)]),

  async close() {
    scene.dispose();
    const { leaks } = await runtime.close();
    if (leaks.length > 0) throw new Error(`leaked ${leaks}`);
  },
};

process.on('message', async ({ request, value }) => process.send({ answer: await requests[request](value) }));
process.on('disconnect', () => process.exit());
process.send({ answer: spacing });
