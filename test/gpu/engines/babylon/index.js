// A scene takes a stage and `isOn`, which is false for the control picture. It gives a picture or integers.
import { computeScenes } from './compute.js';
import { materialScenes } from './materials.js';
import { passScenes } from './passes.js';
import { Stage } from './stage.js';

export const scenes = { ...materialScenes, ...passScenes, ...computeScenes };

export async function runScene(scene, createCanvas, isOn) {
  const stage = new Stage(createCanvas);
  try {
    return await scene(stage, isOn);
  } finally {
    stage.engine?.dispose();
  }
}
