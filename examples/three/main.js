// An ordinary three.js application. One line of vite.config.js gives it a render thread.
// Run with: npx vite examples/three
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { Reflector } from 'three/addons/objects/Reflector.js';

// Add "?plain" to the address to draw on the page, for comparison.
const renderer = new THREE.WebGLRenderer({ antialias: true, renderThread: location.search !== '?plain' });
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 200);
camera.position.set(14, 12, 18);
const controls = new OrbitControls(camera, renderer.domElement);
const floor = new Reflector(new THREE.CircleGeometry(13, 64), { color: 0x606060 });
scene.add(new THREE.HemisphereLight('white', 'navy', 3), floor.translateY(-1).rotateX(-Math.PI / 2));

const hop = new THREE.AnimationClip('hop', 2, [
  new THREE.NumberKeyframeTrack('.position[y]', [0, 1, 2], [0, 2, 0]),
]);
const geometry = new THREE.BoxGeometry(0.8, 0.8, 0.8);
const mixers = Array.from({ length: 225 }, (_, i) => {
  const color = new THREE.Color().setHSL(i / 225, 0.7, 0.5);
  const cube = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }));
  cube.position.set((i % 15) - 7, 0, Math.floor(i / 15) - 7);
  // The one optional change: these clips play on the render thread, so they go on while the page is stalled.
  const mixer = renderer.createMixer?.(cube) ?? new THREE.AnimationMixer(cube);
  mixer.clipAction(hop).play().time = (cube.position.length() / 4) % 2;
  scene.add(cube);
  return mixer;
});

function resize() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
resize();
addEventListener('resize', resize);

document.querySelector('button').addEventListener('click', () => {
  const end = performance.now() + 2000;
  while (performance.now() < end);
});

const timer = new THREE.Timer();
renderer.setAnimationLoop(() => {
  const seconds = timer.update().getDelta();
  for (const mixer of mixers) mixer.update(seconds);
  controls.update();
  renderer.render(scene, camera);
});
