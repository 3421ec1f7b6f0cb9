// The page of the three.js peer: an environment, a lamp with a shadow on the floor, tone mapping and antialiasing.
import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const SIZE = 512;

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(SIZE, SIZE);
renderer.toneMapping = THREE.NeutralToneMapping;
renderer.shadowMap.enabled = true;

const scene = new THREE.Scene();
scene.background = new THREE.Color(0xcccccc);
scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment()).texture;
const sun = new THREE.DirectionalLight();
sun.castShadow = true;
const floor = new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.ShadowMaterial({ opacity: 0.3 }));
floor.rotation.x = -Math.PI / 2;
floor.receiveShadow = true;
scene.add(sun, sun.target, floor);

function aimAt(model) {
  const box = new THREE.Box3().setFromObject(model);
  const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
  floor.position.set(center.x, box.min.y, center.z);
  floor.scale.setScalar(4 * radius);
  sun.target.position.copy(center);
  sun.position.set(1, 2, 1).multiplyScalar(radius).add(center);
  const reach = { left: -radius, right: radius, bottom: -radius, top: radius, near: radius, far: 5 * radius };
  Object.assign(sun.shadow.camera, reach).updateProjectionMatrix();
  const camera = new THREE.PerspectiveCamera(35, 1, radius, 8 * radius);
  camera.position
    .set(0.55, 0.26, 0.79)
    .multiplyScalar(3 * radius)
    .add(center);
  camera.lookAt(center);
  return camera;
}

/** Resolves to a PNG file, in base 64. */
window.draw = async (url) => {
  const { scene: model } = await new GLTFLoader().loadAsync(url);
  model.traverse((object) => Object.assign(object, { castShadow: true, receiveShadow: true }));
  renderer.render(scene.add(model), aimAt(model));
  const picture = renderer.domElement.toDataURL().split(',')[1];
  scene.remove(model);
  // The materials stay, or three.js would drop their programs and compile them again for the next model.
  model.traverse(({ geometry, material = {} }) => {
    geometry?.dispose();
    for (const value of Object.values(material)) if (value?.isTexture) value.dispose();
  });
  return picture;
};
