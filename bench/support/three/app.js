import * as T from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

/** Enough for the code that runs once in a frame to be compiled, as it is after an application's first seconds. */
const BLIND_FRAMES = 600;
const WARM_UP_FRAMES = 16;

const scene = new T.Scene();
const camera = new T.PerspectiveCamera(60, 1, 1, 5000);
let renderer;
let update = () => {};

function meshes({ count, materials: materialCount, geometries: geometryCount, isOffScreen, isRecoloured }) {
  // Few triangles, because a software GPU must draw them all in time. They cost the page nothing.
  const geometries = Array.from({ length: geometryCount }, () => new T.BoxGeometry(0.5, 0.5, 0.5));
  if (geometryCount === 1) geometries[0] = new T.TetrahedronGeometry(0.4);
  const Material = materialCount === count ? T.MeshStandardMaterial : T.MeshLambertMaterial;
  const materials = Array.from({ length: materialCount }, (_, i) => new Material({ color: 0x203040 * i }));
  const all = Array.from(
    { length: count },
    (_, i) => new T.Mesh(geometries[i % geometryCount], materials[i % materialCount]),
  );
  scene.add(...all);
  camera.position.z = isOffScreen ? -100 : 100;
  let time = 0;
  return () => {
    time += 1 / 60;
    for (let i = 0; i < all.length; i++) {
      all[i].position.set((i % 100) - 50, Math.floor(i / 100) - 25, Math.sin(time + i));
      all[i].rotation.y = time + i;
      if (isRecoloured) all[i].material.color.setHSL(time + i / count, 1, 0.5);
    }
  };
}

function generatedModel() {
  const bones = Array.from({ length: 24 }, (_, i) => Object.assign(new T.Bone(), { name: `bone${i}` }));
  for (let i = 1; i < bones.length; i++) bones[i - 1].add(bones[i].translateY(4));
  const geometry = new T.CylinderGeometry(8, 8, 92, 12, 23, true).translate(0, 46, 0);
  const heights = geometry.attributes.position.array.filter((_, i) => i % 3 === 1);
  const joints = [...heights].flatMap((y) => [Math.round(y / 4), 0, 0, 0]);
  geometry.setAttribute('skinIndex', new T.Uint16BufferAttribute(joints, 4));
  geometry.setAttribute(
    'skinWeight',
    new T.Float32BufferAttribute(
      joints.map((_, i) => (i % 4 ? 0 : 1)),
      4,
    ),
  );
  const mesh = new T.SkinnedMesh(geometry, new T.MeshStandardMaterial()).add(bones[0]);
  mesh.bind(new T.Skeleton(bones));
  const sway = ({ name }) =>
    new T.QuaternionKeyframeTrack(`${name}.quaternion`, [0, 1], [0, 0, 0, 1, 0, 0, 0.04, 0.9992]);
  return { scene: mesh, animations: [new T.AnimationClip('sway', 1, bones.map(sway))] };
}

async function foxes(base64, clipsOnThread) {
  const model = base64
    ? await new GLTFLoader().parseAsync(Uint8Array.fromBase64(base64).buffer, '')
    : generatedModel();
  const mixers = Array.from({ length: 100 }, (_, i) => {
    const fox = clone(model.scene);
    fox.position.set((i % 10) * 100 - 450, Math.floor(i / 10) * 100 - 450, 0);
    scene.add(fox);
    const mixer = clipsOnThread ? renderer.createMixer(fox) : new T.AnimationMixer(fox);
    mixer.clipAction(model.animations.at(-1)).play().time = i / 100;
    return mixer;
  });
  camera.position.z = 1500;
  return () => {
    for (const mixer of mixers) mixer.update(1 / 60);
  };
}

/** With the camera on an empty layer, which spares the software GPU. */
async function warmUp() {
  camera.layers.set(1);
  for (let frame = 0; frame < BLIND_FRAMES; frame++) {
    update();
    renderer.render(scene, camera);
    await renderer.finished?.();
  }
  camera.layers.set(0);
  await run(WARM_UP_FRAMES, 'warm-up');
}

export async function open(side, workload, base64) {
  if (side === 'idle') return;
  renderer = new T.WebGLRenderer();
  if ((side === 'ours') !== 'finished' in renderer) throw new Error(`${side} has the wrong renderer`);
  renderer.setSize(128, 128);
  document.body.append(renderer.domElement);
  scene.add(new T.HemisphereLight(), new T.DirectionalLight());
  update = workload.count
    ? meshes(workload)
    : await foxes(base64, side === 'ours' && workload.hasClipsOnThread);
  await warmUp();
}

/** Every frame is drawn before the next begins, so that the page pays for each message and its answer. */
export async function run(frames, label) {
  const [begin, updated] = [`${label} begin`, `${label} updated`];
  for (let frame = 0; ; frame++) {
    await new Promise(requestAnimationFrame);
    performance.mark(begin);
    if (frame === frames) break;
    update();
    performance.mark(updated);
    renderer?.render(scene, camera);
    await renderer?.finished?.();
  }
  if (renderer === undefined) return undefined;
  // The next side must not wait behind this one's work on the GPU.
  if (renderer.finished === undefined) {
    const gl = renderer.getContext();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }
  const { calls, triangles } = renderer.info.render;
  return { calls, triangles };
}
