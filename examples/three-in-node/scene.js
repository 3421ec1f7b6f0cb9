// Ordinary three.js: glass and metal on a floor, with an environment and shadows.
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import * as THREE from 'three/webgpu';

function mesh(geometry, material, position) {
  const made = new THREE.Mesh(geometry, new THREE.MeshPhysicalMaterial(material));
  made.position.set(...position);
  made.castShadow = made.receiveShadow = true;
  return made;
}

export function createScene(renderer) {
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.NeutralToneMapping;

  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0x203040);
  scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0, 0.1, 100, {
    size: 64,
  }).texture;
  scene.environmentIntensity = 0.4;

  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(3, 5, 2);
  sun.castShadow = true;

  const gold = { color: 0xffb040, metalness: 1, roughness: 0.25 };
  const knot = mesh(new THREE.TorusKnotGeometry(0.6, 0.2, 128, 16), gold, [-0.7, 1.2, 0]);
  const glass = { transmission: 1, thickness: 1, roughness: 0.05 };
  const ball = mesh(new THREE.SphereGeometry(0.6, 48, 24), glass, [0.9, 0.6, 0.9]);
  const floor = mesh(new THREE.CylinderGeometry(3, 3, 0.1, 64), { color: 0x8090a0 }, [0, -0.05, 0]);
  scene.add(sun, knot, ball, floor);

  const camera = new THREE.PerspectiveCamera(40);
  camera.position.set(1.5, 2.2, 5);
  const target = new THREE.Vector3(0, 0.8, 0);
  camera.lookAt(target);

  const animate = (ms) => knot.rotation.set(0, ms / 2000, 0);
  return { scene, camera, target, animate };
}
