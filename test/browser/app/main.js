import { fence, start, Worker } from 'renderpipe';
import { createScene, loadModel } from 'renderpipe/scene';
import { mountCanvas, webgpu } from 'renderpipe/webgpu';
import { Add, Sums } from './commands.js';

async function main() {
  const runtime = await start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 1 },
  });
  const { width, height, surface } = mountCanvas(document.querySelector('#view'));
  const scene = createScene();
  const camera = { eye: [0.5, 0.5, 5], target: [0.5, 0.5, 0], halfHeight: 0.5 };
  scene.set({ width, height, samples: 1, view: 'base-color', background: [0, 0, 1], camera });
  scene.add(scene.addModel(await loadModel('/triangle.glb')));
  const sum = await runtime.frame(() => {
    scene.render({ surface });
    return Sums.enqueue(Add, { terms: [1, 2] });
  });
  await fence({ depth: 'gpu' }).wait();
  return { sum, pipeMode: runtime.mode.pipeMode };
}

window.outcome = main();
