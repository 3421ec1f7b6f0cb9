import { start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';
import { BLUE, card, dancer, GREEN, IMAGE_UVS, image, map, RED, WHITE } from '../../scene/models.js';

const startWith = (settings) =>
  start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./scene-worker.js', import.meta.url), { type: 'module' }),
    settings,
  });

/** Returns the one pixel of a picture of a red card, or the error of the scene. */
export async function drawCard() {
  const runtime = await startWith({ threads: 'render', workers: 0, 'rhi.auxThread': false });
  const result = {};
  try {
    const camera = { eye: [0, 0, 10], target: [0, 0, 0], halfHeight: 0.5 };
    const scene = createScene({ width: 1, height: 1, view: 'base-color', camera });
    scene.add(scene.addModel(card([-1, -1, 1, 1], { baseColor: RED })));
    await runtime.frame(() => scene.render());
    result.pixel = [...(await scene.readPixels()).pixels];
    scene.dispose();
  } catch ({ message }) {
    result.error = message;
  }
  return { ...result, leaks: (await runtime.close()).leaks };
}

/** Draws something of every pipe for a few frames, and returns the last picture. */
export async function draw() {
  const runtime = await startWith({ workers: 2, checks: true, 'scene.skinTaskVertices': 16 });
  const scene = createScene();
  const camera = { eye: [0, 1, 10], target: [0, 1, 0], halfHeight: 1.6 };
  scene.set({ width: 64, height: 32, samples: 1, view: 'base-color', background: 'transparent', camera });
  const dancers = ['cpu', 'gpu'].map((skin, place) => {
    runtime.set('scene.skin', skin);
    return scene.add(scene.addModel(dancer()), { position: [place - 2.2, 0, 0] });
  });
  for (const instance of dancers) instance.play('Dance');
  const images = [
    image([
      [RED, GREEN],
      [BLUE, WHITE],
    ]),
  ];
  scene.add(scene.addModel(card([0, 0, 1, 1], { baseColorMap: map(0) }, { images, uvs: [IMAGE_UVS] })));
  const cable = scene.addCable({ start: [0, 2.2, 0], end: [2, 2.2, 0], length: 2.5, radius: 0.1 });
  scene.addGroom(dancers[0], { length: 0.3, strands: 32, width: 0.05 });
  const emitter = scene.addEmitter({ source: [2.2, 0.5, 0], count: 16, size: 0.2 });
  for (let frame = 0; frame < 6; frame++) {
    scene.time = frame / 30;
    await runtime.frame(() => scene.render());
  }
  await emitter.settled();
  const { pixels } = await scene.readPixels();
  const points = [...cable.points()];
  scene.dispose();
  return { pixels: [...pixels], points, threads: runtime.mode.threads, ...(await runtime.close()) };
}
