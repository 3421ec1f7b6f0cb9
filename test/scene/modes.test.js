import { createScene } from 'renderpipe/scene';
import { beforeAll, expect, test } from 'vitest';
import { scaled } from '../support/scale.js';
import { card, dancer, turn } from './models.js';
import { differingPixels, distinctColors, drawFrame, withRuntime } from './studio.js';

const FRAMES = 4;
const DANCERS = 150;

/** The last of some frames in which a crowd dances, moves, shrinks and grows, among cards, hair, a rope and confetti. */
async function drawCrowd(runtime, { firstFrame = 0, hasMemory = true } = {}) {
  const scene = createScene({
    width: 64,
    height: 48,
    floor: 0,
    camera: { eye: [7, 9, 17], target: [7, 0, 5] },
  });
  const place = (index) => ({ position: [index % 15, 0, Math.floor(index / 15)] });
  const [ribbon, solid, glass] = [
    dancer(),
    card([0, 0, 0.5, 0.5]),
    card([0, 0, 0.8, 1], { baseColor: [0, 1, 0, 0.5], alphaMode: 'blend' }),
  ].map((model) => scene.addModel(model));
  const addDancer = (index) => {
    const instance = scene.add(ribbon, place(index));
    instance.play('Dance', { time: index / DANCERS + scene.time });
    return instance;
  };
  const dancers = Array.from({ length: DANCERS }, (_, index) => addDancer(index));
  const cards = Array.from({ length: 60 }, (_, index) =>
    scene.add(index % 2 ? solid : glass, place(index * 2 + 0.5)),
  );
  const [groomed, tied, shedding] = [140, 141, 142].map((index) => dancers[index]);
  scene.addGroom(groomed, { length: 1, strands: 40 });
  const cable = scene.addCable({
    start: { instance: tied, node: 1 },
    end: [14, 3, 9],
    length: 9,
    radius: 0.2,
  });
  const emitter = scene.addEmitter({
    source: { surfaceOf: shedding },
    size: 0.4,
    count: 50,
    gravity: [0, 1, 0],
  });
  // These two remember earlier frames.
  for (const each of hasMemory ? [] : [cable, emitter]) each.remove();
  for (let frame = firstFrame; frame < FRAMES; frame++) {
    await runtime.frame(() => {
      scene.time = frame / 8;
      for (const instance of cards) instance.set({ rotation: turn(frame * 10) });
      for (let index = frame; index < 140; index += 17) {
        dancers[index].remove();
        dancers[index] = addDancer(index);
      }
      scene.render();
    });
  }
  const picture = await scene.readPixels();
  scene.dispose();
  return picture;
}

const SPLIT = { 'rhi.minDrawsPerChunk': 16, 'scene.skinTaskVertices': 16 };
const serial = {};

beforeAll(async () => {
  await withRuntime('vulkan', { threads: 'none', workers: 0 }, async (runtime) => {
    for (const skin of ['cpu', 'gpu']) {
      runtime.set('scene.skin', skin);
      serial[skin] = await drawCrowd(runtime);
    }
    serial.withoutMemory = await drawCrowd(runtime, { hasMemory: false });
  });
  expect(distinctColors(serial.cpu)).toBeGreaterThan(500);
});

test.each([
  { threads: 'full', workers: 3 },
  { threads: 'none', workers: 1 },
  ...scaled(
    [],
    [
      { threads: 'full', workers: 0 },
      { threads: 'render', workers: 1 },
    ],
  ),
])('every way of sharing the work gives the pixels of one thread, with %j', (threads) =>
  withRuntime('vulkan', { ...threads, ...SPLIT }, async (runtime) => {
    for (const pipeMode of [2, 1, 0]) {
      for (const skin of ['cpu', 'gpu']) {
        runtime.set('pipeMode', pipeMode);
        runtime.set('scene.skin', skin);
        expect(differingPixels(await drawCrowd(runtime), serial[skin]), `${pipeMode} ${skin}`).toBe(0);
      }
    }
  }),
);

test('instancing, culling and the frames before change no pixel', () =>
  withRuntime('vulkan', { 'scene.instancing': false, 'scene.culling': false }, async (runtime) => {
    runtime.set('scene.skin', 'gpu');
    const picture = await drawCrowd(runtime, { firstFrame: FRAMES - 1, hasMemory: false });
    expect(differingPixels(picture, serial.withoutMemory)).toBe(0);
  }));

test('each picture is that of its own frame and size, however many are on their way', () =>
  withRuntime('vulkan', {}, async (runtime) => {
    const scenes = [0, 1].map(() => createScene({ view: 'base-color', samples: 1, width: 1, height: 1 }));
    const pictures = [];
    for (let frame = 0; frame < 12; frame++) {
      const scene = scenes[frame % 2];
      await runtime.frame(() => {
        scene.set({ width: 1 + (frame % 3), background: [frame / 255, 0, 0] });
        scene.render();
      });
      pictures.push(scene.readPixels());
    }
    const seen = (await Promise.all(pictures)).map(({ width, pixels }) => [width, pixels.length, pixels[0]]);
    expect(seen).toEqual(pictures.map((_, frame) => [1 + (frame % 3), 4 * (1 + (frame % 3)), frame]));
    scenes[0].dispose();
    expect((await drawFrame(runtime, scenes[1])).pixels[0]).toBe(11);
    scenes[1].dispose();
  }));
