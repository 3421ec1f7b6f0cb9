import * as T from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { apps, box, paint, put } from './apps.js';
import { compare, createView, sides } from './compare.js';

const loader = new GLTFLoader().setDRACOLoader(new DRACOLoader());

export async function compareModel(url, { clipsOnThread = false, seed } = {}) {
  let isAnimated;
  const build = async (app) => {
    const { scene, camera, renderer } = app;
    const { scene: model, animations } = await loader.loadAsync(url);
    const { center, radius } = new T.Box3().setFromObject(model).getBoundingSphere(new T.Sphere());
    app.reach = radius / 2;
    Object.assign(camera, { near: radius / 10, far: radius * 10 }).updateProjectionMatrix();
    camera.position.setLength(radius * 2).add(center);
    scene.add(model, new T.HemisphereLight('white', 'brown', 2));
    put(scene, new T.DirectionalLight('white', 2), 1, 2, 3);
    const mixer = (clipsOnThread && renderer.createMixer?.(model)) || new T.AnimationMixer(model);
    isAnimated = animations.length > 0;
    if (isAnimated) mixer.clipAction(animations[0]).play();
    mixer.update(0);
    return () => {
      mixer.update(0.23);
      scene.rotateY(0.1);
    };
  };
  const result = await compare(build, clipsOnThread ? { rounds: 0, readsMatrices: false } : { seed });
  return { ...result, isAnimated };
}

/** A textured, skinned and animated GLB. */
async function makeModel() {
  const { GLTFExporter } = await import('three/addons/exporters/GLTFExporter.js');
  const scene = new T.Scene();
  apps['clips on the render thread']({ scene, renderer: {} });
  scene.children[0].material = new T.MeshBasicMaterial({ map: new T.CanvasTexture(paint(0)) });
  put(scene, box()).geometry = new T.SphereGeometry(1, 64, 32);
  const rise = new T.VectorKeyframeTrack('knee.position', [0, 1], [0, 1, 0, 0, 2, 0]);
  const animations = [new T.AnimationClip('rise', 1, [rise])];
  const glb = await new GLTFExporter().parseAsync(scene, { binary: true, animations });
  return URL.createObjectURL(new Blob([glb]));
}

let churned;

/** Loads, draws and disposes of a model. Returns the render thread's counts with the last one, and after it. */
export async function churn(times) {
  const { bridge } = sides;
  churned ??= { ...createView(bridge), url: await makeModel() };
  const { scene, draw } = churned;
  const counts = async () => {
    draw();
    await bridge.finished();
    return { ...bridge.info.memory, mirrored: bridge.info.bridge.mirrored };
  };
  // Keeps the shader, which would otherwise be compiled each time.
  churned.first ??= put(scene, (await loader.loadAsync(churned.url)).scene);
  const result = { before: await counts() };
  for (let i = 0; i < times; i++) {
    const { scene: model, animations } = await loader.loadAsync(churned.url);
    bridge.createMixer(put(scene, model)).clipAction(animations[0]).play();
    result.loaded = await counts();
    model.removeFromParent().traverse(({ geometry, material }) => {
      for (const resource of [geometry, material, material?.map]) resource?.dispose();
    });
  }
  return { ...result, after: await counts() };
}
