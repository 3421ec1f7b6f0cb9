import { start, t, Worker } from 'renderpipe';
import { bloom, createScene, defineMaterial, standardMaterial } from 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';
import { BLUE, card, dancer, GREEN, IMAGE_UVS, image, map, RED, WHITE } from '../../scene/models.js';
import { rotate } from '../../scene/open/passes.bodies.js';

const startWith = (settings, onError) =>
  start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./scene-worker.js', import.meta.url), { type: 'module' }),
    settings,
    onError,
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

/** Uses a material, a pass, a view and a pick of its own, and a material that does not compile. */
export async function extend() {
  const errors = [];
  const runtime = await startWith({ workers: 1, checks: true }, ({ message }) => errors.push(message));
  const camera = { eye: [2, 0.5, 10], target: [2, 0.5, 0], halfHeight: 0.5 };
  const scene = createScene({ width: 4, height: 1, view: 'base-color', background: 'transparent', camera });
  const material = defineMaterial({
    name: 'Dyed',
    extends: standardMaterial,
    parameters: { dye: t.vec3 },
    defaults: { dye: [1, 0, 0] },
    surface: 'surface.baseColor *= parameters.dye;',
  });
  const model = scene.addModel(card([0, 0, 1, 1], {}), { material });
  const pair = scene.addMany(model, { positions: [0, 0, 0, 1, 0, 0] });
  model.materials[0].set({ baseColorMap: scene.addTexture(image([[WHITE]])) });
  model.materials[0].setFor(pair.at(1), { dye: [0, 1, 0] });
  const wrong = defineMaterial({ name: 'Wrong', surface: '\nsurface.alpha = foam;' });
  scene.add(scene.addModel(card([2, 0, 3, 1]), { material: wrong }));
  scene.addView({ viewport: [3, 0, 1, 1], background: [0, 0, 1], layers: [] });
  scene.addPass(bloom);
  scene.addPass(rotate.overlay);
  await runtime.frame(() => scene.render());
  const { pixels } = await scene.readPixels();
  const hit = await scene.pick(1, 0);
  scene.dispose();
  const { leaks } = await runtime.close();
  return { pixels: [...pixels], isPicked: hit.instance === pair.at(1), errors, leaks };
}

/** The message with which the runtime refuses to start, if it does. */
export async function startAtQuery() {
  const worker = () => new Worker('/browser/pages/scene-worker.js?v=2', { type: 'module' });
  return start({ backend: webgpu(), worker, settings: { workers: 0 } }).then(
    (runtime) => runtime.close(),
    ({ message }) => message,
  );
}
