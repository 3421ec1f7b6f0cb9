// Run with: npx vite examples/three
import { createRenderer } from 'renderpipe/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const renderer = await createRenderer({
  worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
  // Add "?threads=none" to the address to have it all on the page.
  settings: { threads: new URLSearchParams(location.search).get('threads') ?? 'render' },
  antialias: true,
});
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 200);
camera.position.set(14, 12, 18);
const controls = new OrbitControls(camera, renderer.domElement);
scene.add(new THREE.HemisphereLight('white', 'navy', 3));

const hop = new THREE.AnimationClip('hop', 2, [
  new THREE.NumberKeyframeTrack('.position[y]', [0, 1, 2], [0, 2, 0]),
]);
const geometry = new THREE.BoxGeometry(0.8, 0.8, 0.8);
const mixers = Array.from({ length: 225 }, (_, i) => {
  const color = new THREE.Color().setHSL(i / 225, 0.7, 0.5);
  const cube = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }));
  cube.position.set((i % 15) - 7, 0, Math.floor(i / 15) - 7);
  const mixer = renderer.createMixer(cube);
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
