// Draws orbs with a material of its own. `node main.js` opens a window, and `node main.js orbs.png` saves a picture.
import { start } from 'renderpipe';
import { bloom, createScene } from 'renderpipe/scene';
import { savePicture } from 'renderpipe/studio';
import { vulkan } from 'renderpipe/vulkan';
import { openWindow } from 'renderpipe/window';
import { ember } from './ember.js';

function sphere(rings = 32) {
  const [positions, indices, side] = [[], [], 2 * rings + 1];
  for (let i = 0; i < (rings + 1) * side; i++) {
    const [down, around] = [Math.floor(i / side), i % side].map((step) => (step * Math.PI) / rings);
    positions.push(Math.sin(down) * Math.sin(around), Math.cos(down), Math.sin(down) * Math.cos(around));
    if (i >= side && i % side > 0) indices.push(i - side - 1, i - 1, i, i - side - 1, i, i - side);
  }
  return { positions, normals: positions, indices };
}

const backend =
  process.env.RENDERPIPE_BACKEND === 'webgpu' ? (await import('renderpipe/webgpu')).webgpu() : vulkan();
const runtime = await start({ backend, worker: import.meta.url });
const scene = createScene({
  camera: { eye: [0, 3, 8], target: [0, 0.9, 0], fov: 32 },
  background: { top: [0.08, 0.09, 0.12], bottom: [0.27, 0.25, 0.26] },
  environment: { intensity: 0.4 },
  floor: 0,
});
scene.addPass(bloom, { intensity: 2 });

const material = scene.addMaterial(ember);
const orb = scene.addMesh({ ...sphere(), material });
const orbs = [-2.5, 0, 2.5].map((x) => scene.add(orb, { position: [x, 1.05, 0] }));
material.setFor(orbs[0], { glow: [0.3, 2, 6], seed: 2 });
material.setFor(orbs[2], { glow: [1.5, 5, 0.4], seed: 5 });

const [file] = process.argv.slice(2);
if (file) {
  await runtime.frame(() => scene.render());
  await savePicture(file, await scene.readPixels());
} else {
  const window = await openWindow({ title: 'A material of your own' });
  for (; !window.poll().some(({ type }) => type === 'close'); await window.nextFrame()) {
    scene.time = performance.now() / 1000;
    scene.set({ width: window.width || 1, height: window.height || 1 });
    await runtime.frame(() => scene.render({ surface: window.surface }));
  }
  window.close();
}
scene.dispose();
await runtime.close();
