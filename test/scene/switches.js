// Draws one small scene under combinations of the switches for parallel work, and compares each with serial recording.
// switches.test.js runs a sample. This runs them all: node test/scene/switches.js
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { device, flush, start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import { card, dancer, turn } from './models.js';

export const LIVE = [
  'rhi.parallelPasses',
  'rhi.secondaries',
  'rhi.asyncPrimaries',
  'rhi.parallelRecording',
  'rhi.pairedTranslation',
  'rhi.computeQueue',
  'rhi.transferQueue',
  'rhi.deferSubmit',
];
export const AT_START = ['rhi.auxThread', 'pinThreads'];

/** Low enough for the scene to take every path. */
const THRESHOLDS = {
  'rhi.minDrawsPerPrimary': 4,
  'rhi.minDrawsPerChunk': 4,
  'rhi.minItemsPerRecorder': 8,
  'scene.skinTaskVertices': 32,
};
/** Each is in flight while the next is recorded. They differ, so a picture left by the last combination cannot pass. */
const FRAMES = 2;

/** Every way to set the switches, from all off to all on. */
export function combinations(names) {
  return Array.from({ length: 2 ** names.length }, (_, bits) =>
    Object.fromEntries(names.map((name, bit) => [name, Boolean((bits >> bit) & 1)])),
  );
}

/** Lends `body` the runtime, and a function that sets live switches and gives the pixels of each frame. */
export async function withScene(settings, body) {
  const runtime = await start({
    backend: vulkan(),
    worker: () => new Worker(new URL('./vulkan-worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 2, 'scene.instancing': false, 'scene.shadowSize': 256, ...settings },
  });
  const scene = createScene({
    width: 48,
    height: 32,
    floor: 0,
    camera: { eye: [3, 4, 8], target: [3, 0.5, 1] },
  });
  const place = (index, forward) => ({ position: [index % 6, 0, Math.floor(index / 6) * 0.6 + forward] });
  const tints = [
    [0, 1, 0, 0.5],
    [0, 0, 1, 0.5],
    [1, 0, 0, 1],
  ].map((baseColor) =>
    scene.addModel(card([0, 0, 1.3, 1], { baseColor, alphaMode: baseColor[3] < 1 ? 'blend' : 'opaque' })),
  );
  // The blended ones overlap, so that draws out of order change the picture.
  const cards = Array.from({ length: 36 }, (_, index) =>
    scene.add(tints[(index + Math.floor(index / 6)) % 3], place(index, 0)),
  );
  for (const [skin, first] of [
    ['cpu', 0],
    ['gpu', 6],
  ]) {
    runtime.set('scene.skin', skin);
    const ribbon = scene.addModel(dancer());
    for (let index = first; index < first + 6; index++)
      scene.add(ribbon, place(index, 2.5)).play('Dance', { time: index / 12 });
  }
  const draw = async (switches) => {
    for (const [name, value] of Object.entries(switches)) runtime.set(name, value);
    const pictures = [];
    for (let frame = 0; frame < FRAMES; frame++) {
      await runtime.frame(() => {
        scene.time = frame / 4;
        for (const instance of cards) instance.set({ rotation: turn(frame * 15) });
        scene.render();
      });
      pictures.push(scene.readPixels());
    }
    return (await Promise.all(pictures)).map(({ pixels }) => Buffer.from(pixels));
  };
  try {
    return await body(draw, runtime);
  } finally {
    scene.dispose();
    assert.deepEqual((await runtime.close()).leaks, []);
  }
}

export async function drawSerially() {
  const [allOff] = combinations(LIVE);
  const pictures = await withScene({ threads: 'none', workers: 0 }, (draw) => draw(allOff));
  assert.ok(!pictures[0].equals(pictures[1]), 'the scene moves');
  assert.ok(new Set(new Uint32Array(new Uint8Array(pictures[0]).buffer)).size > 200, 'the scene is drawn');
  return pictures;
}

/** Draws with each set of live switches in one runtime. Returns those whose pixels differ. */
export function compare(serial, atStart, liveSets) {
  return withScene({ ...THRESHOLDS, ...atStart, trace: true }, async (draw, runtime) => {
    const differing = [];
    for (const live of liveSets) {
      const pictures = await draw(live);
      if (!pictures.every((pixels, frame) => pixels.equals(serial[frame])))
        differing.push({ ...atStart, ...live });
    }
    await flush();
    const spans = new Set(JSON.parse(runtime.trace()).traceEvents.map(({ name }) => name));
    for (const path of ['Translate primary', 'Translate secondary', 'RHI translate', 'RHI finish range'])
      assert.ok(spans.has(path), `the scene reaches ${path}`);
    return { differing, driver: device.info.name };
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const serial = await drawSerially();
  const liveSets = combinations(LIVE);
  for (const atStart of combinations(AT_START)) {
    const { differing, driver } = await compare(serial, atStart, liveSets);
    console.log(`${driver}, ${JSON.stringify(atStart)}: ${differing.length} of ${liveSets.length} differ`);
    for (const switches of differing) console.log(JSON.stringify(switches));
    if (differing.length > 0) process.exitCode = 1;
  }
}
