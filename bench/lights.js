// Many lights culled by cluster, against every light for every fragment: the same scene, and the same picture.
import assert from 'node:assert/strict';
import { start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import { interleave } from './support/rounds.js';

const LIGHTS = 512;
const HALF = 30;

/** Evenly spread from 0 to 1, and unrelated for different primes. */
const spread = (index, prime) => (index * Math.sqrt(prime)) % 1;

function fillScene() {
  const scene = createScene({ width: 640, height: 360, environment: { intensity: 0.05 } });
  const positions = [-HALF, 0, HALF, HALF, 0, HALF, HALF, 0, -HALF, -HALF, 0, -HALF];
  scene.add(scene.addMesh({ positions, indices: [0, 1, 2, 0, 2, 3] }));
  const lights = Array.from({ length: LIGHTS }, (_, i) => ({
    ...(i % 4 === 0 ? { kind: 'spot', direction: [0.3, -1, 0] } : { kind: 'point' }),
    position: [HALF * (2 * spread(i, 2) - 1), 0.5 + spread(i, 3), HALF * (2 * spread(i, 5) - 1)],
    color: [spread(i, 7), spread(i, 11), spread(i, 13)],
    intensity: 2,
    range: 3,
  }));
  scene.set({ lights });
  return scene;
}

async function run() {
  const worker = () => new Worker(new URL('./support/lights-worker.js', import.meta.url), { type: 'module' });
  const runtime = await start({ backend: vulkan(), worker });
  const scene = fillScene();
  const pictures = new Map();
  /** The camera moves, so that each frame pays for its clusters. */
  const sideFor = (culls) => {
    let step = 0;
    return async () => {
      runtime.set('scene.lightCulling', culls);
      scene.set({ camera: { eye: [0.1 * step++, 9, HALF], target: [0, 0, 8] } });
      const began = performance.now();
      await runtime.frame(() => scene.render());
      pictures.set(culls, (await scene.readPixels()).pixels);
      return performance.now() - began;
    };
  };
  try {
    const result = await interleave({ rounds: 9, warmUp: 1, unit: 'ms' }, sideFor(true), sideFor(false));
    const whole = pictures.get(false);
    assert(pictures.get(true).every((value, at) => Math.abs(value - whole[at]) <= 1));
    return result;
  } finally {
    scene.dispose();
    await runtime.close();
  }
}

export default [
  {
    name: 'lights',
    description: `A frame of 640x360 with ${LIGHTS} lights, culled by cluster, against all lights for every fragment`,
    run,
  },
];
