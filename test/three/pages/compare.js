// Runs an application twice, with a plain renderer and through the bridge, and compares every frame.
import { createRenderer } from 'renderpipe/three';
import * as T from 'three';
import { apps, put } from './apps.js';
import { editor } from './edits.js';

export const sides = {};

const workers = {
  webgl: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
  webgpu: () => new Worker(new URL('./webgpu-worker.js', import.meta.url), { type: 'module' }),
};

export async function open({ api = 'webgl', settings } = {}) {
  await sides.bridge?.dispose();
  sides.plain?.dispose();
  sides.errors = [];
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

export function createView(renderer) {
  Object.assign(renderer, {
    autoClear: true,
    toneMapping: T.NoToneMapping,
    clippingPlanes: [],
    localClippingEnabled: false,
  });
  renderer.shadowMap.enabled = false;
  renderer.setClearColor('black');
  renderer.setPixelRatio(1);
  renderer.setSize(64, 64);
  const scene = new T.Scene();
  const camera = new T.PerspectiveCamera(55, 1, 0.1, 50);
  camera.position.set(1, 1.5, 5);
  camera.lookAt(0, 0, 0);
  return { renderer, scene, camera, draw: () => renderer.render(scene, camera) };
}

export function pixelsOf(image) {
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d', {
    willReadFrequently: true,
  });
  context.drawImage(image, 0, 0);
  return new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
}

export const countDiffering = (a, b) =>
  a.length === b.length ? a.filter((pixel, i) => pixel !== b[i]).length : -1;

/** The frames of the last comparison, for a person to look at. */
export const pictures = [];

function worldMatrices({ scene }) {
  const numbers = [];
  scene.traverse((object) => numbers.push(...object.matrixWorld.elements));
  return numbers;
}

/** `build` is an application. Four frames of its own follow the first, and then rounds of random edits. */
export async function compare(build, { rounds = 4, seed = 1, readsMatrices = true } = {}) {
  const both = [createView(sides.plain), createView(sides.bridge)];
  for (const app of both) {
    app.advance = await build(app);
    app.edit = editor(app.scene, seed, app.reach);
  }
  const result = { differing: [], changes: 0, wrongMatrices: 0, errors: sides.errors };
  let last;
  pictures.length = 0;
  for (let frame = 0; frame < 5 + rounds; frame++) {
    for (const app of both) {
      if (frame > 4) app.edit(8);
      else if (frame > 0) app.advance(frame);
      app.draw();
    }
    const expected = pixelsOf(sides.plain.domElement);
    // Not in every frame: reading the matrices must not be what keeps them right.
    if (readsMatrices && frame % 4 === 0) result.wrongMatrices += countDiffering(...both.map(worldMatrices));
    const picture = await createImageBitmap(await sides.bridge.screenshot());
    pictures.push(picture);
    result.differing.push(countDiffering(expected, pixelsOf(picture)));
    if (frame > 0 && frame <= 4 && countDiffering(expected, last) !== 0) result.changes++;
    last = expected;
  }
  return result;
}

export const compareApp = (name, options) => compare(apps[name], options);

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
