import { start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';
import { glowingStrokes } from '../../scene/strokes.js';

/** Returns the pixels of the glowing points and lines. */
export async function drawStrokes(options) {
  const runtime = await start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./scene-worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 1, checks: true },
  });
  const scene = createScene(options);
  scene.add(scene.addModel(glowingStrokes().strokes));
  await runtime.frame(() => scene.render());
  const { pixels } = await scene.readPixels();
  scene.dispose();
  await runtime.close();
  return [...pixels];
}
