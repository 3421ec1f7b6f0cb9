// Frames, render targets, multisampling, bundles and post-processing.
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { bloom } from 'three/addons/tsl/display/BloomNode.js';
import { fxaa } from 'three/addons/tsl/display/FXAANode.js';
import { sobel } from 'three/addons/tsl/display/SobelOperatorNode.js';
import { mix, mrt, normalView, output, pass, renderOutput } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { SIDE } from './stage.js';

/** The loop of an ordinary application: a lit mesh turns for three animation frames. */
async function firstFrames(stage, isOn) {
  const renderer = await stage.start();
  stage.addLights();
  const knot = stage.addKnot(new THREE.MeshLambertMaterial({ color: 0xff8030 }));
  let frames = 0;
  await new Promise((resolve) => {
    renderer.setAnimationLoop(() => {
      if (isOn) knot.rotation.y = 0.4 * frames;
      stage.draw();
      if (++frames === 3) resolve(renderer.setAnimationLoop(null));
    });
  });
  return { picture: await stage.canvas.readPixels() };
}

async function orbitControls(stage, isOn) {
  await stage.start();
  stage.addKnot();
  const controls = new OrbitControls(stage.camera, stage.canvas);
  const send = (target, type, clientX) => {
    const pointer = { pointerId: 1, pointerType: 'mouse', button: 0, clientX, clientY: 64 };
    target.dispatchEvent(Object.assign(new Event(type), pointer));
  };
  send(stage.canvas, 'pointerdown', 40);
  send(stage.canvas.ownerDocument, 'pointermove', isOn ? 60 : 40);
  send(stage.canvas.ownerDocument, 'pointerup', 60);
  controls.dispose();
  return stage.finish();
}

/** To a width whose rows are not a multiple of 256 bytes, with a transparent background. */
async function resize(stage, isOn) {
  const renderer = await stage.start();
  stage.scene.background = null;
  stage.addKnot();
  stage.draw();
  renderer.setSize(150, 90);
  if (isOn) stage.camera.aspect = 150 / 90;
  stage.camera.updateProjectionMatrix();
  return stage.finish();
}

async function msaa(stage, isOn) {
  await stage.start({ antialias: isOn });
  stage.addKnot();
  return stage.finish();
}

/** The last frame replays the bundle with new uniforms. */
async function bundles(stage, isOn) {
  await stage.start();
  stage.addLights();
  const group = stage.add(new THREE.BundleGroup());
  const geometries = [new THREE.BoxGeometry(0.4, 0.4, 0.4), new THREE.IcosahedronGeometry(0.28)];
  for (let index = 0; index < 25; index++) {
    const material = new THREE.MeshLambertMaterial({ color: new THREE.Color().setHSL(index / 25, 0.8, 0.5) });
    const position = [(index % 5) * 0.6 - 1.2, 0, Math.floor(index / 5) * 0.6 - 1.2];
    group.add(stage.addMesh(geometries[index % 2], material, position));
  }
  stage.draw();
  stage.draw();
  if (isOn) stage.camera.translateZ(-0.8);
  return stage.finish();
}

async function readback(stage, isOn) {
  const renderer = await stage.start();
  const target = new THREE.RenderTarget(SIDE, SIDE, { samples: 4 });
  stage.addKnot().visible = isOn;
  renderer.setRenderTarget(target);
  stage.draw();
  const data = await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIDE, SIDE);
  return { picture: { width: SIDE, height: SIDE, data } };
}

async function bloomPass(stage, isOn) {
  const pipeline = new THREE.RenderPipeline(await stage.start());
  stage.addKnot();
  const color = pass(stage.scene, stage.camera).getTextureNode();
  pipeline.outputNode = isOn ? color.add(bloom(color, 0.8, 0.3, 0.3)) : color;
  return stage.finish(() => pipeline.render());
}

/** Two colour attachments and the depth texture feed an edge filter, and then FXAA. */
async function edges(stage, isOn) {
  const pipeline = new THREE.RenderPipeline(await stage.start());
  stage.addLights();
  stage.addKnot(new THREE.MeshLambertMaterial({ color: 0x40a0ff }));
  const scenePass = pass(stage.scene, stage.camera);
  scenePass.setMRT(mrt({ output, normal: normalView }));
  const color = scenePass.getTextureNode('output');
  const outlined = color.add(sobel(scenePass.getTextureNode('normal')).mul(0.2));
  const faded = mix(outlined, color.mul(0.3), scenePass.getLinearDepthNode());
  pipeline.outputColorTransform = false;
  pipeline.outputNode = isOn ? fxaa(renderOutput(faded)) : renderOutput(color);
  return stage.finish(() => pipeline.render());
}

export const passScenes = {
  'first-frames': firstFrames,
  'orbit-controls': orbitControls,
  resize,
  msaa,
  bundles,
  readback,
  bloom: bloomPass,
  'edges-fxaa': edges,
};
