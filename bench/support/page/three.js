import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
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

const pose = { position: [0.5, 0.5, 0], rotation: [0, 0.5, 0, 0.5] };

function place(object, index, time) {
  moveMesh(index, time, pose);
  object.position.fromArray(pose.position);
  object.quaternion.fromArray(pose.rotation);
}

function addMeshes(scene) {
  const [geometry, material] = [new THREE.BoxGeometry(), new THREE.MeshStandardMaterial()];
  const meshes = Array.from({ length: MESHES }, () => new THREE.Mesh(geometry, material));
  scene.add(...meshes);
  return {
    draws: MESHES,
    update(time) {
      for (let index = 0; index < MESHES; index++) place(meshes[index], index, time);
    },
  };
}

function addInstances(scene) {
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial(), MESHES);
  mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
  mesh.frustumCulled = false;
  scene.add(mesh);
  return mesh;
}

/** Here the app composes the matrices itself, so that work is part of its update. */
function addInstancedMesh(scene) {
  const mesh = addInstances(scene);
  const each = new THREE.Object3D();
  return {
    draws: 1,
    update(time) {
      for (let index = 0; index < MESHES; index++) {
        place(each, index, time);
        each.updateMatrix();
        mesh.setMatrixAt(index, each.matrix);
      }
      mesh.instanceMatrix.needsUpdate = true;
    },
  };
}

/** With no Object3D in between, which is the quickest way that three.js's own classes offer. */
function addMany(scene) {
  const mesh = addInstances(scene);
  const movesAt = recordMoves();
  const [position, rotation, matrix] = [new THREE.Vector3(), new THREE.Quaternion(), new THREE.Matrix4()];
  const scale = new THREE.Vector3(1, 1, 1);
  return {
    draws: 1,
    update(time) {
      const { positions, rotations } = movesAt(time);
      for (let index = 0; index < MESHES; index++) {
        matrix.compose(
          position.fromArray(positions, index * 3),
          rotation.fromArray(rotations, index * 4),
          scale,
        );
        mesh.setMatrixAt(index, matrix);
      }
      mesh.instanceMatrix.needsUpdate = true;
    },
  };
}

async function addFoxes(scene, bytes) {
  const gltf = await new GLTFLoader().parseAsync(bytes.buffer, '');
  const mixer = new THREE.AnimationMixer(scene);
  for (let index = 0; index < FOXES; index++) {
    const fox = clone(gltf.scene);
    fox.position.fromArray(foxPosition(index));
    scene.add(fox);
    mixer.clipAction(gltf.animations[0], fox).play().time = foxPhase(index);
  }
  let before = 0;
  return {
    draws: FOXES,
    update(time) {
      mixer.update(time - before);
      before = time;
    },
  };
}

async function createRenderer(name) {
  if (name !== 'webgpu') {
    const renderer = new THREE.WebGLRenderer({ alpha: true });
    const gl = renderer.getContext();
    return {
      renderer,
      finish: () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4)),
    };
  }
  const { WebGPURenderer } = await import('three/webgpu');
  const renderer = await new WebGPURenderer({ alpha: true }).init();
  if (!renderer.backend.isWebGPUBackend) throw new Error('WebGPURenderer fell back to WebGL');
  // Its own loop of animation frames would be charged to whichever side is being measured.
  renderer._animation.stop();
  return {
    renderer,
    startFrame: () => renderer._nodes.nodeFrame.update(),
    finish: () => renderer.backend.device.queue.onSubmittedWorkDone(),
  };
}

export async function createThree(name, work, bytes) {
  const { renderer, startFrame, finish } = await createRenderer(name);
  renderer.setSize(SIDE, SIDE);
  document.body.append(renderer.domElement);
  const scene = new THREE.Scene();
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.fromArray(SUN).negate();
  scene.add(sun);
  const { eye, fov } = cameraFor(work, false);
  const camera = new THREE.PerspectiveCamera(fov, 1, 10, 10_000);
  const lookAway = (isAway) => {
    camera.lookAt(...cameraFor(work, isAway).target);
    // Nothing culls its instances.
    for (const mesh of scene.children) if (mesh.isInstancedMesh) mesh.count = isAway ? 1 : MESHES;
  };
  camera.position.fromArray(eye);
  lookAway(false);
  const add = { meshes: name === 'instanced' ? addInstancedMesh : addMeshes, many: addMany, foxes: addFoxes }[
    work
  ];
  const { update, draws } = await add(scene, bytes);
  const draw = () => {
    startFrame?.();
    renderer.render(scene, camera);
  };
  return {
    update,
    draw,
    lookAway,
    finish,
    pixels() {
      draw();
      const { drawCalls, calls } = renderer.info.render;
      if ((drawCalls ?? calls) < draws)
        throw new Error(`${name} made ${drawCalls ?? calls} of ${draws} draws`);
      const copy = new OffscreenCanvas(SIDE, SIDE).getContext('2d');
      copy.drawImage(renderer.domElement, 0, 0);
      return copy.getImageData(0, 0, SIDE, SIDE).data;
    },
  };
}
