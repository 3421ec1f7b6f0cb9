// Shadow maps, multisampling, post-processing and readback.
import * as BABYLON from '@babylonjs/core';
import { SIDE } from './stage.js';

const { Vector3 } = BABYLON;

const shadowOf = (chooseLight, filter) => async (stage, isOn) => {
  await stage.start();
  const knot = stage.addKnot();
  stage.addFloor();
  const light = chooseLight(stage);
  light.position = new Vector3(1.5, 3, -1);
  if (isOn) Object.assign(new BABYLON.ShadowGenerator(256, light), filter).addShadowCaster(knot);
  return stage.finish();
};

function pointLight({ scene, sun }) {
  sun.dispose();
  return new BABYLON.PointLight('lamp', Vector3.Zero(), scene);
}

async function msaa(stage, isOn) {
  await stage.start({ antialias: isOn });
  stage.addKnot();
  return stage.finish();
}

async function postProcess(stage, isOn) {
  const scene = await stage.start();
  stage.addKnot();
  if (isOn) {
    const pipeline = new BABYLON.DefaultRenderingPipeline('pipeline', true, scene, [stage.camera], false);
    Object.assign(pipeline, { fxaaEnabled: true, bloomEnabled: true, bloomThreshold: 0.2, bloomWeight: 0.9 });
    pipeline.bloomKernel = 16;
    pipeline.prepare();
    pipeline.imageProcessing.vignetteEnabled = true;
    // A post-process loads its shader as a module, and the scene does not wait for it.
    const passes = stage.camera._postProcesses.filter(Boolean);
    await Promise.all(passes.map(whenCompiled));
  }
  return stage.finish();
}

function whenCompiled(pass) {
  return new Promise((resolve) => {
    const wait = (effect) => effect.executeWhenCompiled(resolve);
    if (pass.getEffect()) wait(pass.getEffect());
    else pass.onEffectCreatedObservable.addOnce(wait);
  });
}

async function readPixels(stage, isOn) {
  const scene = await stage.start();
  const target = new BABYLON.RenderTargetTexture('target', SIDE, scene);
  const knot = stage.addKnot();
  target.renderList = isOn ? [knot] : [];
  scene.customRenderTargets.push(target);
  await stage.draw();
  return { picture: { width: SIDE, height: SIDE, data: await target.readPixels() } };
}

export const passScenes = {
  'directional-shadow': shadowOf(({ sun }) => sun, { usePercentageCloserFiltering: true }),
  'point-shadow': shadowOf(pointLight, { usePoissonSampling: true }),
  msaa,
  'post-process': postProcess,
  'read-pixels': readPixels,
};
