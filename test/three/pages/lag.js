// What happens while the render thread lags. Between microtasks the page hears no answer, so a loop that awaits only
// those always lags.
import * as T from 'three';
import { box, card, put } from './apps.js';
import { countDiffering, createView, pixelsOf, shownBy, sides } from './compare.js';
import { blockRenderThread } from './own-worker.js';
import { drawInto, stage } from './stage.js';
import { apps as withTargets } from './targets.js';

const apps = {
  ...withTargets,

  'edits and new objects'({ scene }) {
    const mesh = put(scene, box());
    const { position } = mesh.geometry.attributes;
    return (frame) => {
      mesh.material.color.setHSL(frame / 30, 1, 0.5);
      position.array[frame] *= 1.5;
      if (frame % 2) position.addUpdateRange(frame, 1);
      position.needsUpdate = true;
      put(mesh, box('white'), frame / 10 - 1.5, 1).scale.setScalar(0.1);
    };
  },

  'a bake in one frame'(app) {
    const { renderer, scene, camera } = app;
    const move = stage(app);
    const target = new T.WebGLRenderTarget(32, 32);
    return (frame) => {
      move();
      if (frame !== 10) return;
      drawInto(renderer, target, scene, camera);
      put(scene, card({ map: target.texture }), 0, 0, 2);
    };
  },

  'shadows that are drawn in one frame'(app) {
    const move = stage(app);
    const { shadowMap } = app.renderer;
    shadowMap.enabled = move.sun.castShadow = true;
    return (frame) => {
      move();
      shadowMap.autoUpdate = frame <= 10;
    };
  },

  'trails on the canvas'(app) {
    app.renderer.clear();
    app.renderer.autoClear = false;
    const cube = put(app.scene, box(), -2);
    return () => cube.translateX(0.15).material.color.offsetHSL(0.03, 0, 0);
  },
};

/** Runs an application for 30 frames, on each side. */
export async function lag(name) {
  const { bridge, plain } = sides;
  await bridge.finished();
  const before = { ...bridge.info.bridge };
  let expected;
  for (const renderer of [plain, bridge]) {
    const app = createView(renderer);
    const advance = apps[name](app);
    for (let frame = 0; frame < 30; frame++) {
      if (frame > 0) advance(frame + 4);
      app.draw();
      await undefined;
    }
    expected ??= pixelsOf(plain.domElement);
  }
  const sentAtOnce = bridge.info.bridge.sent - before.sent;
  const differing = countDiffering(expected, await shownBy(bridge));
  return { sentAtOnce, skipped: bridge.info.bridge.skipped - before.skipped, differing };
}

/** A simulation whose state is how many steps it has taken. */
function counter(renderer) {
  const { scene, camera } = createView(renderer);
  const target = new T.WebGLRenderTarget(1, 1, { type: T.HalfFloatType });
  const material = new T.ShaderMaterial({
    blending: T.AdditiveBlending,
    fragmentShader: 'void main() { gl_FragColor = vec4(1.0); }',
    depthTest: false,
  });
  put(scene, new T.Mesh(new T.PlaneGeometry(9, 9), material));
  renderer.autoClear = false;
  return {
    step: () => drawInto(renderer, target, scene, camera),
    read: async () =>
      T.DataUtils.fromHalfFloat(
        (await renderer.readRenderTargetPixelsAsync(target, 0, 0, 1, 1, new Uint16Array(4)))[0],
      ),
  };
}

export async function overflow() {
  const { bridge } = sides;
  await bridge.finished();
  const { step, read } = counter(bridge);
  let steps = 0;
  try {
    for (; steps < 2000; steps++) await step();
  } catch ({ message }) {
    await bridge.finished();
    return { message, steps, counted: await read() };
  }
}

/** Blocks the render thread for 20 of the browser's frames, while a loop runs. */
export async function holdBack(kind) {
  const { bridge } = sides;
  const { requestAnimationFrame: unheld } = window;
  const unblock = await blockRenderThread();
  const { step, read } = counter(bridge);
  let steps = 0;
  let request;
  let onStep = () => {};
  const frame = () => {
    if (kind === 'own') request = requestAnimationFrame(frame);
    step();
    onStep(++steps);
  };
  if (kind === 'own') request = requestAnimationFrame(frame);
  else bridge.setAnimationLoop(frame);
  for (let i = 0; i < 20; i++) await new Promise(unheld);
  const whileBlocked = steps;
  unblock();
  await new Promise((resolve) => {
    onStep = (count) => count === 30 && resolve();
  });
  cancelAnimationFrame(request);
  bridge.setAnimationLoop(null);
  return { whileBlocked, counted: await read(), isRestored: requestAnimationFrame === unheld };
}
