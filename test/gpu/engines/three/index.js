// A scene takes a stage and `isOn`, which is false for the control picture. It gives a picture or integers.
import { computeScenes } from './compute.js';
import { geometryScenes } from './geometry.js';
import { lightingScenes } from './lighting.js';
import { passScenes } from './passes.js';
import { Stage } from './stage.js';
import { textureScenes } from './textures.js';

export const scenes = {
  ...passScenes,
  ...lightingScenes,
  ...textureScenes,
  ...geometryScenes,
  ...computeScenes,
};

export async function runScene(scene, createCanvas, isOn) {
  const stage = new Stage(createCanvas);
  try {
    return await scene(stage, isOn);
  } finally {
    await stage.renderer?.dispose();
  }
}
