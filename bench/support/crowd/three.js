// The peer of crowd-three: three.js's own WebGLRenderer, on a context that does nothing. It updates the matrices and the
// skeletons, culls and sorts as it always does. Its draws are only counted, so it pays for no state, uniforms or uploads.
import assert from 'node:assert/strict';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { HEIGHT, layOut, phaseOf, STEP, timeFrames, WIDTH } from './workload.js';

function createRenderer() {
  const answers = {
    getParameter: (name) => (name === 'VERSION' ? 'WebGL 2.0' : 16),
    getShaderPrecisionFormat: () => ({ precision: 23 }),
    getContextAttributes: () => ({}),
    getExtension: () => null,
  };
  const nothing = () => {};
  // A constant, such as VERSION, stands for itself.
  const context = new Proxy(answers, {
    get: (_, name) => answers[name] ?? (/^[A-Z]/.test(name) ? name : nothing),
  });
  return new THREE.WebGLRenderer({
    context,
    canvas: { width: WIDTH, height: HEIGHT, addEventListener() {} },
  });
}

export async function createThreeCrowd(bytes, copies, spacing) {
  // Decoding an image needs a browser, and no frame here reads one.
  const loader = new GLTFLoader().register(() => ({
    name: 'blank-textures',
    loadTexture: async () => new THREE.Texture(),
  }));
  const gltf = await loader.parseAsync(bytes.buffer, '');
  const { camera: view, positionOf } = layOut(copies, spacing);
  const camera = new THREE.PerspectiveCamera(view.fov, WIDTH / HEIGHT, spacing, spacing * copies);
  camera.position.fromArray(view.eye);
  camera.lookAt(...view.target);
  const scene = new THREE.Scene().add(new THREE.DirectionalLight());
  const mixer = new THREE.AnimationMixer(scene);
  const characters = Array.from({ length: copies }, (_, copy) => {
    const character = clone(gltf.scene);
    character.position.fromArray(positionOf(copy));
    scene.add(character);
    mixer.clipAction(gltf.animations[0], character).play().time = phaseOf(copy);
    return character;
  });
  const meshes = gltf.scene.getObjectsByProperty('isMesh', true).length * copies;

  const renderer = createRenderer();
  let draws = 0;
  renderer.renderBufferDirect = () => draws++;
  return {
    meshes,
    draw: (frames) =>
      timeFrames(frames, () => {
        draws = 0;
        for (let frame = 0; frame < frames; frame++) {
          mixer.update(STEP);
          renderer.render(scene, camera);
        }
        assert.equal(draws, frames * meshes, 'three.js did not draw the whole crowd');
      }),
    /** Where a copy's joints are in the world, from the matrices that the renderer would upload. */
    joints(copy) {
      const { boneMatrices, boneInverses } = characters[copy].getObjectByProperty(
        'isSkinnedMesh',
        true,
      ).skeleton;
      return boneInverses.map((inverse, joint) =>
        new THREE.Vector3()
          .applyMatrix4(inverse.clone().invert())
          .applyMatrix4(new THREE.Matrix4().fromArray(boneMatrices, joint * 16))
          .toArray(),
      );
    },
  };
}
