// Draws reference cases for compare-references.js, as `renderpipe render` would.
import { start, Worker } from 'renderpipe';
import { createScene, loadModel } from 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';

let runtime;

export async function draw({ model: file, animation, time, eye, target }, side, settings) {
  runtime ??= await start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    settings,
  });
  const model = await loadModel(`/${file.split('/').map(encodeURIComponent).join('/')}`);
  const look = {
    samples: 1,
    view: 'base-color',
    background: 'transparent',
    camera: { eye, target, fov: 45 },
  };
  const scene = createScene({ width: side, height: side, ...look });
  const instance = scene.add(scene.addModel(model));
  if (animation !== undefined) instance.play(animation, { time });
  await runtime.frame(() => scene.render());
  const { pixels } = await scene.readPixels();
  scene.dispose();
  return new Uint8Array(pixels).toBase64();
}
