// Runs an application twice, with a plain renderer and with a render thread, and compares every frame.
import * as T from 'three';
import { editor, randomFrom } from './edits.js';

export const sides = { errors: [] };

addEventListener('error', ({ message }) => sides.errors.push(message));

/** Under the plugin. `renderThread: false` gives three.js's own renderer. */
export function open(parameters = {}) {
  for (const side of [sides.plain, sides.bridge]) {
    side?.dispose();
    side?.forceContextLoss();
  }
  sides.plain = new T.WebGLRenderer({ ...parameters, renderThread: false });
  sides.bridge = new T.WebGLRenderer(parameters);
  sides.parameters = JSON.stringify(parameters);
  document.body.replaceChildren(sides.bridge.domElement);
}

export function createView(renderer) {
  Object.assign(renderer, {
    autoClear: true,
    toneMapping: T.NoToneMapping,
    toneMappingExposure: 1,
    clippingPlanes: [],
    localClippingEnabled: false,
  });
  Object.assign(renderer.shadowMap, { enabled: false, autoUpdate: true, type: T.PCFShadowMap });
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

export const shownBy = async (renderer) => pixelsOf(await createImageBitmap(await renderer.screenshot()));

export const countDiffering = (a, b) =>
  a.length === b.length ? a.filter((pixel, i) => pixel !== b[i]).length : -1;

/** The frames of the last comparison, for a person to look at. */
export const pictures = [];

function worldMatrices({ scene }) {
  const numbers = [];
  scene.traverse((object) => numbers.push(...object.matrixWorld.elements));
  return numbers;
}

/** Counts the draws that the page's own thread makes. */
export const onPage = { draws: 0 };
for (const name of Object.keys(WebGL2RenderingContext.prototype).filter((key) =>
  /^draw(Arr|Ele)/.test(key),
)) {
  const draw = WebGL2RenderingContext.prototype[name];
  WebGL2RenderingContext.prototype[name] = function (...args) {
    onPage.draws++;
    draw.apply(this, args);
  };
}

/** `build` is an application. Four frames of its own follow the first, and then rounds of random edits. */
export async function compare(build, { rounds = 4, seed = 1, readsMatrices = true } = {}) {
  const both = [createView(sides.plain), createView(sides.bridge)];
  const { random } = Math;
  for (const app of both) {
    // Some passes make their noise with it.
    Math.random = randomFrom(seed);
    app.advance = await build(app);
    app.edit = editor(app.scene, seed, app.reach);
  }
  Math.random = random;
  const result = { differing: [], changes: 0, wrongMatrices: 0, drawsOnPage: 0, errors: sides.errors };
  let last;
  pictures.length = 0;
  for (let frame = 0; frame < 5 + rounds; frame++) {
    let expected;
    // A plain WebGPURenderer poses a skeleton only once in an animation frame.
    if (sides.plain.isWebGPURenderer) await new Promise(requestAnimationFrame);
    for (const app of both) {
      if (frame > 4) app.edit(8);
      else if (frame > 0) await app.advance(frame);
      const { draws } = onPage;
      app.draw();
      if (app === both[0]) expected = pixelsOf(sides.plain.domElement);
      else result.drawsOnPage += onPage.draws - draws;
    }
    // Not in every frame: reading the matrices must not be what keeps them right.
    if (readsMatrices && frame % 4 === 0) result.wrongMatrices += countDiffering(...both.map(worldMatrices));
    const picture = await createImageBitmap(await sides.bridge.screenshot());
    pictures.push([expected, picture]);
    result.differing.push(countDiffering(expected, pixelsOf(picture)));
    if (frame > 0 && frame <= 4 && countDiffering(expected, last) !== 0) result.changes++;
    last = expected;
  }
  for (const app of both) app.tidy?.();
  return { ...result, errors: sides.errors.splice(0) };
}

/** The last comparison as a data URL: the plain renderer's frames above the render thread's. */
export function contactSheet() {
  const canvas = Object.assign(document.createElement('canvas'), {
    width: 64 * pictures.length,
    height: 128,
  });
  const context = canvas.getContext('2d');
  for (const [i, [expected, picture]] of pictures.entries()) {
    context.putImageData(new ImageData(new Uint8ClampedArray(expected.buffer), picture.width), 64 * i, 0);
    context.drawImage(picture, 64 * i, 64);
  }
  return canvas.toDataURL();
}

/** `file` exports `apps`, and perhaps the `parameters` that some of them need of their renderer. */
export async function compareApp(file, name, options) {
  const { apps, parameters = {} } = await import(/* @vite-ignore */ file);
  const wanted = parameters[name] ?? {};
  if (sides.parameters !== undefined && sides.parameters !== JSON.stringify(wanted)) open(wanted);
  return compare(apps[name], options);
}
