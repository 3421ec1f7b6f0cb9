// three.js's WebGPURenderer in Node.
//   node main.js [picture.png]   draws the scene to a file
//   node main.js --window        shows it in a window: drag to orbit, and press Escape to end
import { writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { createCanvas, installGlobals } from 'renderpipe/gpu';
import { openWindow } from 'renderpipe/window';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { WebGPURenderer } from 'three/webgpu';
import { createScene } from './scene.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { window: { type: 'boolean' } },
});
const [width, height] = [640, 400];

installGlobals();
const window = values.window && (await openWindow({ title: 'three.js in Node', width, height }));
const canvas = window ? createCanvas(window) : createCanvas(width, height);
const renderer = await new WebGPURenderer({ canvas, antialias: true }).init();
const { scene, camera, target, animate } = createScene(renderer);

function resize({ width, height }) {
  if (width === 0) return;
  renderer.setSize(width, height);
  camera.aspect = width / height;
  camera.updateProjectionMatrix();
}
resize(canvas);

if (window) {
  const controls = new OrbitControls(camera, canvas);
  controls.target = target;
  controls.update();
  canvas.addEventListener('resize', resize);
  await new Promise((end) => {
    canvas.addEventListener('close', end);
    canvas.addEventListener('keydown', ({ key }) => key === 'Escape' && end());
    renderer.setAnimationLoop((ms) => {
      canvas.poll();
      animate(ms);
      renderer.render(scene, camera);
    });
  });
  window.close();
} else {
  const [file = 'three.png'] = positionals;
  renderer.render(scene, camera);
  await writeFile(file, (await canvas.convertToBlob()).stream());
  console.log(`Wrote ${file}`);
}
// three.js asks for animation frames until this, which would keep the process alive.
renderer.dispose();
