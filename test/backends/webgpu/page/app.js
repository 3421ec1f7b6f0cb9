// The page that the tests drive. It has one box, in which canvases are mounted.
import { enqueue, fence, flush, start, Worker } from 'renderpipe';
import { createScene, loadModel } from 'renderpipe/scene';
import { mountCanvas, webgpu } from 'renderpipe/webgpu';
import { runProgram } from '../../vulkan/programs.js';
import { loseDevice } from '../programs.js';
import { paint, spin } from './commands.js';

const box = document.body.appendChild(document.createElement('div'));
box.style.cssText = 'position: fixed; left: 0; top: 0; width: 40px; height: 30px; background: white';

let runtime;
let canvas;
let flood;

const codeOf = (promise) =>
  promise.then(
    () => 'resolved',
    (error) => error.message,
  );

export async function open(settings) {
  runtime = await start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 1, 'scene.shadowSize': 256, ...settings },
  });
  canvas = mountCanvas(box);
}

export async function close() {
  const { leaks } = await runtime.close();
  return { leaks, canvases: box.children.length };
}

export function startWithoutWebGpu() {
  const worker = () => new Worker(new URL('./worker-without-webgpu.js', import.meta.url), { type: 'module' });
  return codeOf(start({ backend: webgpu(), worker, settings: { workers: 0 } }));
}

function send(color, format = 'rgba8unorm', { surface, width, height } = canvas) {
  enqueue(paint, { surface, width, height, color, format });
}

export async function show(color, format) {
  await runtime.frame(() => send(color, format));
  await fence({ depth: 'gpu' }).wait();
}

/** Resolves to the size to draw at, and then the size that the canvas has taken. */
export async function resize(style) {
  Object.assign(box.style, style);
  await new Promise((resolve) =>
    new ResizeObserver((_, observer) => resolve(observer.disconnect())).observe(box),
  );
  await show([0, 0, 1, 1]);
  return [canvas.width, canvas.height];
}

export const canvasSize = () => [canvas.element.width, canvas.element.height];

/** Presents to each canvas after it has gone, as a frame that is still on its way does. */
export async function remount(times) {
  for (let time = 0; time < times; time++) {
    const old = canvas;
    old.unmount();
    old.unmount();
    canvas = mountCanvas(box);
    await runtime.frame(() => send([1, 0, 0, 1], undefined, old));
  }
  return box.children.length;
}

export function refusals() {
  const messageOf = (...args) => codeOf((async () => mountCanvas(...args))());
  return Promise.all([messageOf(document.createElement('canvas')), messageOf(box, { maxPixelRatio: 0 })]);
}

/** Sends frames as fast as they are taken, with the page several ahead, so that the render queue never empties. */
export function startFlood() {
  const state = { color: [0, 0, 0, 1], isOn: true };
  runtime.set('frameLag', 4);
  const run = async () => {
    while (state.isOn) {
      await runtime.frame(() => {
        enqueue(spin);
        send(state.color);
      });
    }
  };
  flood = { state, ended: run() };
}

export function floodWith(color) {
  flood.state.color = color;
}

export function stopFlood() {
  flood.state.isOn = false;
  return flood.ended;
}

export async function program(name, options = {}) {
  return [...(await enqueue(runProgram, { name, options: JSON.stringify(options) }))];
}

export async function lose() {
  enqueue(loseDevice);
  return [await codeOf(program('strips')), await codeOf(flush())];
}

/**
 * Draws a row of copies of a model, once as they are added and once after each of `changes`. A change sets options on
 * every `step`th copy, in the very turn in which the frame before was sent. Resolves to the pictures.
 */
export async function drawChanges(url, copies, step, changes) {
  const camera = { eye: [copies / 2, 0.5, 5], target: [copies / 2, 0.5, 0], halfHeight: 0.5 };
  const scene = createScene({
    width: copies,
    height: 1,
    samples: 1,
    view: 'base-color',
    background: 'transparent',
    camera,
  });
  const model = scene.addModel(await loadModel(url));
  const instances = Array.from({ length: copies }, (_, x) => scene.add(model, { position: [x, 0, 0] }));
  const pictures = [];
  for (const { y = 0, ...options } of [...changes, {}]) {
    let picture;
    await runtime.frame(() => {
      scene.render();
      picture = scene.readPixels();
      for (let x = step - 1; x < copies; x += step) instances[x].set({ position: [x, y, 0], ...options });
    });
    pictures.push([...(await picture).pixels]);
  }
  scene.dispose();
  return pictures;
}

export async function imagesOf(url) {
  return loadModel(url).then(
    ({ images }) => images.map(({ pixels }) => [...pixels]),
    (error) => error.message,
  );
}
