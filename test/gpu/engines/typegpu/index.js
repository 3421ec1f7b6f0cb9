// A scene takes a root, a canvas and `isOn`, which is false for the control picture. It gives a picture or integers.
// Function bodies are WGSL, since bodies in JavaScript need TypeGPU's build plugin.
import tgpu, { warn } from 'typegpu';
import { computeScenes } from './compute.js';
import { renderScenes } from './render.js';

// TypeGPU gives this warning for every varying that a WGSL body reads from `in`, and resolves them rightly.
warn.disable('external-omitted');

export const scenes = { ...computeScenes, ...renderScenes };

export async function runScene(scene, createCanvas, isOn) {
  const root = await tgpu.init();
  root.device.addEventListener('uncapturederror', ({ error }) => console.error(error.message));
  try {
    return await scene(root, createCanvas(128, 128), isOn);
  } finally {
    root.destroy();
  }
}
