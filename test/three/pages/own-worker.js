// Renderers from createRenderer, with worker files of the application's own.
import { createRenderer } from 'renderpipe/three';
import * as T from 'three';
import { box, card, put } from './apps.js';
import { compare, createView, shownBy, sides } from './compare.js';
import { hooks } from './hooks.js';
import { drawInto } from './stage.js';

const workers = {
  webgl: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
  webgpu: () => new Worker(new URL('./webgpu-worker.js', import.meta.url), { type: 'module' }),
};

export async function open({ api = 'webgl', settings } = {}) {
  await sides.bridge?.dispose();
  sides.plain?.dispose();
  const Plain = api === 'webgl' ? T.WebGLRenderer : (await import('three/webgpu')).WebGPURenderer;
  sides.plain = new Plain();
  await sides.plain.init?.();
  sides.bridge = await createRenderer({
    worker() {
      sides.worker = workers[api]();
      return sides.worker;
    },
    settings,
    onError: (error) => sides.errors.push(error.message),
  });
  document.body.replaceChildren(sides.bridge.domElement);
  return { isolated: crossOriginIsolated, hasWebGpu: sides.plain.backend?.isWebGPUBackend === true };
}

export const compareHooks = () =>
  compare((app) => {
    const { scene, camera, renderer } = app;
    scene.name = 'sepia';
    const inverted = put(scene, box('red', T.MeshBasicMaterial, { name: 'inverted' }), -1);
    const tinted = Object.assign(put(scene, box(), 1), { name: 'tinted', userData: { grey: 0.1 } });
    if (renderer === sides.plain) {
      hooks.materials.inverted(inverted.material);
      hooks.objects.tinted(tinted);
      app.draw = () => hooks.render(renderer, scene, camera);
    }
    return () => {
      tinted.userData.grey += 0.2;
      inverted.material.color.g += 0.2;
    };
  });

export async function compareNodeMaterial() {
  const { withNodes } = await import('./nodes.js');
  return compare(
    ({ scene }) => {
      const material = Object.assign(withNodes({ color: 'white' }), { name: 'nodes' });
      put(scene, new T.Mesh(new T.BoxGeometry(2, 2, 2), material));
      return () => material.color.multiplyScalar(0.7);
    },
    { rounds: 0 },
  );
}

/** The page draws two frames and then falls silent, as it does when stalled. Resolves when the mirror has moved on. */
export async function playWhileStalled() {
  const { scene, draw, renderer } = createView(sides.bridge);
  const mesh = Object.assign(put(scene, box()), { name: 'reporter', frustumCulled: false });
  const mixer = renderer.createMixer(mesh);
  const rise = new T.NumberKeyframeTrack('.position[y]', [0, 1000], [0, 1000]);
  mixer.clipAction(new T.AnimationClip('rise', 1000, [rise])).play();
  const channel = new BroadcastChannel('heights');
  const heights = [];
  await new Promise((resolve) => {
    channel.onmessage = ({ data }) => heights.push(data) === 5 && resolve();
    renderer.setAnimationLoop(() => {
      if (mixer.time === 2) return;
      mixer.update(1);
      draw();
    });
  });
  renderer.setAnimationLoop(null);
  channel.close();
  return { heights, onPage: mesh.position.y };
}

/** Shows a square, and then moves it away in a frame that draws only to a target. */
export async function screenshotAfterOffscreenFrame() {
  const { renderer, scene, camera, draw } = createView(sides.bridge);
  const square = put(scene, card({ color: 'red' }), 0.1);
  const isShown = async () => (await shownBy(renderer)).includes(0xff0000ff);
  draw();
  await renderer.finished();
  square.position.x = 50;
  drawInto(renderer, new T.RenderTarget(4, 4), scene, camera);
  await renderer.finished();
  const before = await isShown();
  draw();
  return [before, await isShown()];
}

export async function brokenHook() {
  const { scene, draw } = createView(sides.bridge);
  put(scene, box()).name = 'broken';
  draw();
  const pixels = await shownBy(sides.bridge);
  return { errors: sides.errors.splice(0), colours: new Set(pixels).size };
}

/** Waits for a frame whose hook kills the worker, and then draws again. */
export async function dyingThread() {
  const errors = [];
  const renderer = await createRenderer({ worker: workers.webgl, onError: ({ code }) => errors.push(code) });
  const { scene, draw } = createView(renderer);
  put(scene, box()).name = 'fatal';
  draw();
  const waits = await Promise.allSettled([renderer.finished(), renderer.screenshot()]);
  await renderer.dispose();
  return { errors, waits: waits.map(({ reason }) => reason?.code) };
}

export async function misuse() {
  const { bridge } = sides;
  const { scene, camera } = createView(bridge);
  const worker = workers.webgl;
  const attempts = [
    () => bridge.render(camera, scene),
    () => bridge.setSize(Number.NaN, 1),
    () => bridge.readRenderTargetPixels(new T.WebGLRenderTarget(), 0, 0, 1, 1, new Uint8Array(4)),
    () => createRenderer({ worker, settings: { frameLag: 9 } }),
    () => createRenderer({ worker: () => new Worker('/missing.js', { type: 'module' }) }),
    () => bridge.dispose().then(() => bridge.render(scene, camera)),
    () => createRenderer({ worker, canvas: bridge.domElement }),
  ];
  const codes = [];
  for (const attempt of attempts)
    codes.push(
      await Promise.resolve()
        .then(attempt)
        .catch(({ code }) => code),
    );
  return codes;
}

/** Blocks the render thread until the returned function is called. The page must be isolated. */
export async function blockRenderThread() {
  const { scene, draw } = createView(sides.bridge);
  const blocked = new Promise((resolve) => sides.worker.addEventListener('message', resolve, { once: true }));
  put(scene, new T.Group()).name = 'gate';
  draw();
  const { word } = (await blocked).data;
  return () => {
    Atomics.store(word, 0, 1);
    Atomics.notify(word, 0);
  };
}
