// Draws comets with a component of its own. `node main.js` opens a window, and `node main.js comets.png` saves a picture.
import { start } from 'renderpipe';
import { bloom, createScene, standardMaterial } from 'renderpipe/scene';
import { savePicture } from 'renderpipe/studio';
import { vulkan } from 'renderpipe/vulkan';
import { openWindow } from 'renderpipe/window';
import { trail } from './trail.js';

const backend =
  process.env.RENDERPIPE_BACKEND === 'webgpu' ? (await import('renderpipe/webgpu')).webgpu() : vulkan();
// Every thread runs this file as far as here, and so learns of the component.
const runtime = await start({ backend, worker: import.meta.url });
const scene = createScene({
  background: { top: [0.01, 0.01, 0.05], bottom: [0.07, 0.03, 0.13] },
  camera: { eye: [0, 3.5, 12], target: [0, -0.2, 0], fov: 36 },
});

const material = scene.addMaterial(standardMaterial, {}, { unlit: true, doubleSided: true });
const spark = scene.addMesh({
  positions: [1, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, -1, 0, 1, 0, 0, -1, 0],
  indices: [0, 1, 2, 3].flatMap((a) => [a, 4, (a + 1) % 4, a, (a + 1) % 4, 5]),
  material,
});

/** Each comet winds around a ring. */
function positionOf(index, time) {
  const around = time * (1.5 + (index % 3) * 0.2) + index * 2.4;
  const twist = 3 * around + index;
  const radius = 4 + 1.3 * Math.cos(twist);
  return [radius * Math.cos(around), 1.3 * Math.sin(twist), radius * Math.sin(around)];
}

const comets = Array.from({ length: 16 }, (_, index) => {
  const color = [0, 2.1, 4.2].map((phase) => 0.05 + 3 * (0.5 + 0.5 * Math.cos(index * 0.24 + phase)) ** 3);
  const instance = scene.add(spark, { position: positionOf(index, 0), scale: 0.1, tint: [9, 9, 9] });
  scene.addComponent(trail, { from: { instance }, length: 70, width: 0.13, color, material });
  return instance;
});

function draw(time, surface) {
  for (const [index, comet] of comets.entries()) comet.set({ position: positionOf(index, time) });
  return runtime.frame(() => scene.render({ surface }));
}

const [file] = process.argv.slice(2);
if (file) {
  // The trails grow in frames that are too small to cost much.
  scene.set({ width: 16, height: 9 });
  for (let frame = 0; frame < 70; frame++) await draw(frame / 60);
  scene.set({ width: 1280, height: 720 });
}
scene.addPass(bloom, { intensity: 0.6 });
if (file) {
  await draw(70 / 60);
  await savePicture(file, await scene.readPixels());
} else {
  const window = await openWindow({ title: 'A component of your own' });
  const began = performance.now();
  for (; !window.poll().some(({ type }) => type === 'close'); await window.nextFrame()) {
    scene.set({ width: window.width || 1, height: window.height || 1 });
    await draw((performance.now() - began) / 1000, window.surface);
  }
  window.close();
}
scene.dispose();
await runtime.close();
