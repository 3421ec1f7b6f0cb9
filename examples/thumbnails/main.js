// Writes MODEL.png beside each model given. One runtime and one scene serve them all.
import { start, Worker } from 'renderpipe';
import { createScene, loadModel } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import sharp from 'sharp';

const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
const runtime = await start({ backend: vulkan(), worker });
const scene = createScene({ width: 256, height: 256 });

for (const file of process.argv.slice(2)) {
  const model = scene.addModel(await loadModel(file));
  scene.add(model);
  const { min, max } = model.bounds() ?? { min: [-1, -1, -1], max: [1, 1, 1] };
  const size = Math.hypot(...max.map((high, axis) => high - min[axis]));
  const target = max.map((high, axis) => (high + min[axis]) / 2);
  const eye = [0.6, 0.5, 1.1].map((share, axis) => target[axis] + share * size);
  scene.set({ camera: { eye, target }, floor: min[1] });

  await runtime.frame(() => scene.render());
  const { width, height, pixels } = await scene.readPixels();
  await sharp(pixels, { raw: { width, height, channels: 4 } }).toFile(`${file}.png`);
  model.remove();
}

scene.dispose();
await runtime.close();
