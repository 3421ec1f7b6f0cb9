import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import * as THREE from 'three/webgpu';

const shadowOf = (createLight) => async (stage, isOn) => {
  const renderer = await stage.start();
  renderer.shadowMap.enabled = true;
  stage.add(new THREE.AmbientLight(0xffffff, 0.3));
  const light = stage.add(createLight(), [1.5, 3, 0.5]);
  light.castShadow = isOn;
  light.shadow.mapSize.set(256, 256);
  light.shadow.normalBias = 0.06;
  stage.addFloor(new THREE.MeshLambertMaterial({ color: 0xc0c0c0 }));
  stage.addKnot(new THREE.MeshPhongMaterial({ color: 0xff8030 }));
  return stage.finish();
};

async function environment(stage, isOn) {
  const renderer = await stage.start();
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  if (isOn) {
    const generator = new THREE.PMREMGenerator(renderer);
    stage.scene.environment = generator.fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 32 }).texture;
  }
  for (const [index, roughness] of [0.05, 0.35, 0.8].entries()) {
    const material = new THREE.MeshStandardMaterial({ color: 0xffd090, metalness: 1, roughness });
    stage.addMesh(new THREE.SphereGeometry(0.55, 24, 16), material, [(index - 1) * 1.12, 0, 0]);
  }
  return stage.finish();
}

/** three.js copies the frame so far into a texture, and makes its mips, in the middle of the pass. */
async function transmission(stage, isOn) {
  await stage.start();
  stage.addLights();
  stage.addKnot().position.z = -1;
  const glass = { transmission: isOn ? 1 : 0, thickness: 0.8, roughness: 0.25, ior: 1.4 };
  stage.addMesh(new THREE.SphereGeometry(0.8, 24, 16), new THREE.MeshPhysicalMaterial(glass), [0.3, 0.6, 1]);
  return stage.finish();
}

export const lightingScenes = {
  'directional-shadow': shadowOf(() => new THREE.DirectionalLight(0xffffff, 2.5)),
  'spot-shadow': shadowOf(() => new THREE.SpotLight(0xffffff, 40, 0, 0.6, 0.3)),
  'point-shadow': shadowOf(() => new THREE.PointLight(0xffffff, 40, 20)),
  environment,
  transmission,
};
