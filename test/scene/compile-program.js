// Draws a first frame in a new process, and prints its middle pixel.
import { start } from 'renderpipe';
import { createScene, defineMaterial } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import { card, dancer, IMAGE_UVS, image, map, RED } from './models.js';

const runtime = await start({ backend: vulkan(), worker: import.meta.url, settings: { workers: 0 } });
const scene = createScene({ width: 1, height: 1, floor: -2 });
if (process.argv[2] === 'own') {
  scene.set({ view: 'base-color' });
  const material = defineMaterial({ name: 'Green', surface: 'surface.baseColor = vec3f(0.0, 1.0, 0.0);' });
  scene.add(scene.addModel(card([-9, -9, 9, 9]), { material }));
} else {
  const maps = { baseColorMap: map(0), metallicRoughnessMap: map(0), normalMap: map(0) };
  const images = [image([[RED]])];
  for (const alphaMode of ['opaque', 'mask'])
    scene.add(scene.addModel(card([-1, -1, 1, 1], { ...maps, alphaMode }, { images, uvs: [IMAGE_UVS] })));
  for (const material of [{ normalMap: map(0) }, { ...maps, clearcoat: 1 }])
    scene.add(scene.addModel(card([-1, -1, 1, 1], material, { images, uvs: [IMAGE_UVS] })));
  scene.add(scene.addModel(dancer())).play(0);
  scene.addEmitter({ source: [0, 0, 0] });
}
await runtime.frame(() => scene.render());
console.log(`${(await scene.readPixels()).pixels}`);
scene.dispose();
await runtime.close();
