// An ordinary three.js application. Its canvas is small, so that a software driver's drawing does not dominate.
import { installModule } from '../../../test/gpu/engines/modules.js';
import { threadTime } from '../thread-time.js';

const MESHES = 5000;
const COLUMNS = 71;
const MATERIALS = 8;
const SIDE = 128;
const FRAMES_IN_FLIGHT = 2;

function createScene(THREE) {
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0x203048);
  const sun = new THREE.DirectionalLight(0xffffff, 2.5);
  sun.position.set(1, 2, 3);
  const geometry = new THREE.TetrahedronGeometry(0.6);
  const materials = Array.from(
    { length: MATERIALS },
    (_, index) =>
      new THREE.MeshLambertMaterial({ color: new THREE.Color().setHSL(index / MATERIALS, 0.8, 0.5) }),
  );
  const meshes = Array.from(
    { length: MESHES },
    (_, index) => new THREE.Mesh(geometry, materials[index % MATERIALS]),
  );
  scene.add(new THREE.AmbientLight(0xffffff, 0.4), sun, ...meshes);
  const camera = new THREE.PerspectiveCamera(45, 1, 10, 200);
  camera.position.z = 92;
  return { scene, camera, meshes };
}

function move(meshes, time) {
  for (let index = 0; index < meshes.length; index++) {
    const [column, row] = [index % COLUMNS, Math.floor(index / COLUMNS)];
    meshes[index].position.set(column - COLUMNS / 2, row - COLUMNS / 2, Math.sin(time + index));
    meshes[index].rotation.y = time + index;
  }
}

/** `module` is `webgpu` or a drop-in for it. */
export async function prepareThree(module) {
  const began = performance.now();
  const { createCanvas } = await installModule(module);
  const THREE = await import('three/webgpu');
  const canvas = createCanvas(SIDE, SIDE);
  const renderer = new THREE.WebGPURenderer({ canvas });
  // The loop below begins each frame, so that no timer sets the pace.
  renderer.frameAutoUpdate = false;
  renderer.onError = ({ message }) => {
    throw new Error(message);
  };
  await renderer.init();
  const { queue, adapterInfo } = renderer.backend.device;
  const { scene, camera, meshes } = createScene(THREE);
  let steps = 0;

  /** Gives this thread's CPU time for the frame's calls. It leaves out the waits, during which Dawn polls. */
  function draw(isMoving) {
    const before = threadTime();
    renderer.updateFrame(1 / 60);
    if (isMoving) move(meshes, steps++ / 20);
    renderer.render(scene, camera);
    return threadTime() - before;
  }

  /** The mean times of `count` frames, after enough that do not count to fill the pipeline. */
  async function timeFrames(count, isMoving) {
    const inFlight = [];
    async function frame() {
      const cpu = draw(isMoving);
      inFlight.push(queue.onSubmittedWorkDone());
      if (inFlight.length === FRAMES_IN_FLIGHT) await inFlight.shift();
      return cpu;
    }
    for (let index = 0; index < FRAMES_IN_FLIGHT; index++) await frame();
    const start = performance.now();
    let cpu = 0;
    for (let index = 0; index < count; index++) cpu += await frame();
    const wall = performance.now() - start;
    await Promise.all(inFlight);
    if (renderer.info.render.drawCalls < MESHES) throw new Error('Some meshes were not drawn.');
    return { wall: wall / count, cpu: cpu / count };
  }

  draw(true);
  await queue.onSubmittedWorkDone();
  const firstFrameMs = performance.now() - began;
  return {
    name: adapterInfo.device,
    timeFrames,
    firstFrameMs: () => firstFrameMs,
    readPixels: async () => ({ ...(await canvas.readPixels()) }),
  };
}
