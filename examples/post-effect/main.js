// Draws a town through a pass of its own. `node main.js` opens a window, and `node main.js town.png` saves a picture.
import { start } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { savePicture } from 'renderpipe/studio';
import { vulkan } from 'renderpipe/vulkan';
import { openWindow } from 'renderpipe/window';
import { ink } from './ink.js';

const backend =
  process.env.RENDERPIPE_BACKEND === 'webgpu' ? (await import('renderpipe/webgpu')).webgpu() : vulkan();
// Every thread runs this file as far as here, and so learns of the pass.
const runtime = await start({ backend, worker: import.meta.url });
const scene = createScene({
  background: [0.98, 0.95, 0.88],
  environment: { intensity: 0.6 },
  floor: 0,
  floorShadow: 'hard',
});
scene.addPass(ink, { spacing: 7 });

// Five corners at the front, and five at the back.
const gables = [0, 1, 2, 0, 2, 4, 4, 2, 3, 5, 7, 6, 5, 9, 7, 9, 8, 7];
const wall = (a, b) => [a, a + 5, b + 5, a, b + 5, b];
const house = scene.addMesh({
  positions: [1, -1].flatMap((z) => [-1, 0, z, 1, 0, z, 1, 2, z, 0, 3, z, -1, 2, z]),
  indices: [gables, wall(1, 2), wall(2, 3), wall(3, 4), wall(4, 0)].flat(),
});
const TINTS = [
  [1, 0.55, 0.4],
  [1, 0.85, 0.55],
  [0.55, 0.8, 0.9],
  [1, 0.95, 0.9],
];
for (let i = 0; i < 36; i++) {
  const position = [3.2 * (i % 6) - 8, 0, 3.2 * Math.floor(i / 6) - 8];
  const rotation = [0, Number(i % 5 < 2), 0, 1];
  scene.add(house, {
    position,
    rotation,
    scale: [1, 1 + 0.5 * Math.sin(i * i), 1.2],
    tint: TINTS[(i * i + (i >> 1)) % 4],
  });
}

function draw(angle, surface) {
  scene.set({
    camera: { eye: [30 * Math.sin(angle), 17, 30 * Math.cos(angle)], target: [0, 0, 0], fov: 33 },
  });
  return runtime.frame(() => scene.render({ surface }));
}

const [file] = process.argv.slice(2);
if (file) {
  await draw(0.6);
  await savePicture(file, await scene.readPixels());
} else {
  const window = await openWindow({ title: 'A pass of your own' });
  for (; !window.poll().some(({ type }) => type === 'close'); await window.nextFrame()) {
    scene.set({ width: window.width || 1, height: window.height || 1 });
    await draw(performance.now() / 8000, window.surface);
  }
  window.close();
}
scene.dispose();
await runtime.close();
