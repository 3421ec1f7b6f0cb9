// Draws a vase in each of glTF's materials. `node main.js gallery.png [width] [panorama.hdr]`
import { start } from 'renderpipe';
import { createOverlay } from 'renderpipe/overlay';
import { createScene, loadEnvironment, standardMaterial } from 'renderpipe/scene';
import { savePicture } from 'renderpipe/studio';
import { vulkan } from 'renderpipe/vulkan';
import { MATERIALS } from './materials.js';

const [file = 'gallery.png', size = '1500', panorama] = process.argv.slice(2);
const width = Number(size);

function vase(steps = 64) {
  const [positions, normals, uvs, indices, side] = [[], [], [], [], steps + 1];
  const pointAt = (v) => [
    Math.sin(Math.PI * v) ** 0.6 * (0.52 + 0.24 * Math.sin(5.4 * v + 0.1)),
    0.85 - 0.85 * Math.cos(Math.PI * v),
  ];
  for (let i = 0; i < side * side; i++) {
    const [u, v] = [(i % side) / steps, Math.floor(i / side) / steps];
    const [[radius, y], below, above] = [v, Math.max(v - 1e-3, 0), Math.min(v + 1e-3, 1)].map(pointAt);
    const [sin, cos] = [Math.sin(2 * Math.PI * u), Math.cos(2 * Math.PI * u)];
    const [out, up] = [above[1] - below[1], below[0] - above[0]];
    positions.push(radius * sin, y, radius * cos);
    normals.push(...[out * sin, up, out * cos].map((value) => value / Math.hypot(out, up)));
    uvs.push(u, v);
    if (u > 0 && v > 0) indices.push(i - side - 1, i - side, i, i - side - 1, i, i - 1);
  }
  return { positions, normals, uvs, indices };
}

/** A dim room with three windows, as a panorama. */
function room(columns = 512, rows = 256) {
  const windows = [
    { u: [0.8, 0.9], v: [0.18, 0.42], color: [11, 10.5, 10] },
    { u: [0.55, 0.6], v: [0.25, 0.5], color: [5, 5.5, 6.5] },
    { u: [0.15, 0.35], v: [0.2, 0.3], color: [7, 6.5, 6] },
  ];
  const pixels = new Float32Array(3 * columns * rows);
  for (let i = 0; i < columns * rows; i++) {
    const [x, y] = [(i % columns) / columns, Math.floor(i / columns) / rows];
    const lit = windows.find(({ u, v }) => x > u[0] && x < u[1] && y > v[0] && y < v[1]);
    pixels.set(lit?.color ?? Array(3).fill(y < 0.5 ? 0.12 + 0.6 * y : 0.5), 3 * i);
  }
  return { width: columns, height: rows, pixels };
}

const backend =
  process.env.RENDERPIPE_BACKEND === 'webgpu' ? (await import('renderpipe/webgpu')).webgpu() : vulkan();
const runtime = await start({ backend, worker: import.meta.url });
const scene = createScene({
  width,
  height: Math.round(0.42 * width),
  camera: { eye: [0, 17, 30], target: [0, 0, 0], fov: 10 },
  environment: { image: await loadEnvironment(panorama ?? room()) },
  floor: 0,
});

// Tiles under the invisible floor, for the glass to bend.
const shades = [225, 190, 190, 225].flatMap((level) => [level, level, level, 255]);
const baseColorMap = scene.addTexture(
  { width: 2, height: 2, pixels: Uint8Array.from(shades) },
  { sampler: { magFilter: 'nearest' } },
);
const tiles = scene.addMesh({
  positions: [-9, -0.02, 9, 9, -0.02, 9, 9, -0.02, -9, -9, -0.02, -9],
  uvs: [0, 0, 24, 0, 24, 24, 0, 24],
  indices: [0, 1, 2, 0, 2, 3],
  material: scene.addMaterial(standardMaterial, { baseColorMap, roughness: 0.9 }),
});
scene.add(tiles, { castsShadows: false });

const shape = vase();
const labels = Object.entries(MATERIALS).map(([label, values], index) => {
  const [x, z] = [2.1 * ((index % 6) - 2.5), index < 6 ? -2.2 : 3.1];
  scene.add(scene.addMesh({ ...shape, material: scene.addMaterial(standardMaterial, values) }), {
    position: [x, 0, z],
  });
  return { label, ...scene.project([x, 0, z + 1.05]) };
});
const overlay = await createOverlay(scene);
overlay.draw((pen) => {
  for (const { label, x, y } of labels)
    pen.text(label, { x, y, size: width / 68, align: 'center', color: [0.1, 0.1, 0.1] });
});

await runtime.frame(() => scene.render());
await savePicture(file, await scene.readPixels());
scene.dispose();
await runtime.close();
