import { fence, start, Worker } from 'renderpipe';
import { createScene, loadModel } from 'renderpipe/scene';
import { mountCanvas, webgpu } from 'renderpipe/webgpu';
import { BoxGeometry, Mesh, MeshStandardMaterial } from 'three';
import { GLTFExporter } from 'three/addons/exporters/GLTFExporter.js';
import {
  cameraFor,
  FOXES,
  foxPhase,
  foxPosition,
  MESHES,
  moveMesh,
  recordMoves,
  SIDE,
  SUN,
} from './workload.js';

/** The peer's own box, so that both draw the same one. */
async function addBox(scene) {
  const box = new Mesh(new BoxGeometry(), new MeshStandardMaterial());
  return scene.addModel(
    await loadModel(new Uint8Array(await new GLTFExporter().parseAsync(box, { binary: true }))),
  );
}

async function addMeshes(scene) {
  const model = await addBox(scene);
  const instances = Array.from({ length: MESHES }, () => scene.add(model));
  const pose = { position: [0.5, 0.5, 0], rotation: [0, 0.5, 0, 0.5] };
  return (time) => {
    for (let index = 0; index < MESHES; index++) {
      moveMesh(index, time, pose);
      instances[index].set(pose);
    }
  };
}

async function addMany(scene) {
  const group = scene.addMany(await addBox(scene), { count: MESHES });
  const movesAt = recordMoves();
  return (time) => group.set(movesAt(time));
}

async function addFoxes(scene, bytes) {
  const model = scene.addModel(await loadModel(bytes));
  for (let index = 0; index < FOXES; index++)
    scene.add(model, { position: foxPosition(index) }).play(0, { time: foxPhase(index) });
  return (time) => {
    scene.time = time;
  };
}

export async function createOurs(work, bytes) {
  const runtime = await start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    // As many draws as the peer makes, and skinning in the vertex shader, as it does.
    settings: { 'scene.instancing': work === 'many', 'scene.skin': 'gpu', 'scene.gpuSkin': 'vertex' },
  });
  const box = document.body.appendChild(document.createElement('div'));
  box.style.width = box.style.height = `${SIDE}px`;
  const { surface } = mountCanvas(box);
  const scene = createScene({
    width: SIDE,
    height: SIDE,
    samples: 1,
    background: 'transparent',
    camera: cameraFor(work, false),
    lights: [{ kind: 'directional', direction: SUN, intensity: 3 }],
  });
  const update = await { meshes: addMeshes, many: addMany, foxes: addFoxes }[work](scene, bytes);
  const render = () => scene.render({ surface });
  const draw = () => runtime.frame(render);
  return {
    update,
    draw,
    lookAway: (isAway) => scene.set({ camera: cameraFor(work, isAway) }),
    finish: () => fence({ depth: 'gpu' }).wait(),
    async pixels() {
      await draw();
      return (await scene.readPixels()).pixels;
    },
  };
}
