import { flush, startRecording, stopRecording } from 'renderpipe';
import { afterEach, expect, test } from 'vitest';
import { channel, clip, corners, model, rectangle } from './models.js';
import { coveredBox, differingPixels, expectNear, gridView, letters, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const STILL = { count: 2000, lifetime: 2, spread: 0, gravity: [0, 0, 0], size: 1, colors: [[0, 1, 0]] };
const added = [];

function emit(options) {
  added.push(studio.scene.addEmitter({ ...STILL, ...options }));
  return added.at(-1);
}

afterEach(() => {
  for (const emitter of added.splice(0)) emitter.remove();
});

/** The oldest particles have shrunk to nothing, so the far end of a stream may fall short. */
const expectBox = (picture, expected) => expectNear(coveredBox(picture), expected, 2);

test.each([
  ['their velocity', { velocity: [10, 0, 0] }, [4, 24, 24, 24]],
  ['gravity', { velocity: [5, 20, 0], gravity: [0, -20, 0] }, [4, 24, 14, 34]],
  ['drag', { velocity: [60, 0, 0], drag: 3 }, [4, 24, 24, 24]],
  ['their spread', { source: [24, 24, 0], spread: 40, drag: 4 }, [14, 14, 34, 34]],
])('particles fly by %s', async (_, options, box) => {
  studio.reset(gridView(48, 48));
  emit({ source: [4.5, 24.5, 0], ...options });
  expectBox(await studio.draw(), box);
});

test('a still emitter shows the same at a time whether it was stepped or set', async () => {
  const drawAt = async (...times) => {
    studio.reset(gridView(48, 48));
    const emitter = emit({ source: [24, 24, 0], spread: 10, count: 100, size: 2 });
    for (const time of times) {
      studio.scene.time = time;
      await studio.draw();
    }
    emitter.remove();
    return studio.scene.readPixels();
  };
  const stepped = await drawAt(0, 0.9, 1.8, 2.7);
  expect(differingPixels(await drawAt(2.7), stepped)).toBe(0);
  expect(differingPixels(await drawAt(2.6), stepped)).toBeGreaterThan(20);
});

test('particles stay where they were born when their source moves on, even out of sight', async () => {
  studio.reset(gridView(48, 48));
  const instance = studio.add(model({ nodes: [{}] }), { position: [10, 10, 0] });
  emit({ source: { instance, offset: [0.5, 0.5, 0] } });
  await studio.draw();
  for (const [time, x, box] of [
    [0.5, 30, [10, 10, 30, 10]],
    [1, 300, [10, 10, 30, 10]],
    [2.1, 300, [30, 10, 30, 10]],
  ]) {
    studio.scene.time = time;
    instance.set({ position: [x, 10, 0] });
    expectBox(await studio.draw(), box);
  }
});

test.each([
  ['rigid', 'cpu', 'compute', false],
  ['skinned on the CPU', 'cpu', 'compute', true],
  ['skinned in a compute pass', 'gpu', 'compute', true],
  ['skinned in the vertex shader', 'gpu', 'vertex', true],
])(
  'particles are born all over a mesh as it is posed in that frame: %s',
  async (_, skin, gpuSkin, isSkinned) => {
    studio.runtime.set('scene.skin', skin);
    studio.runtime.set('scene.gpuSkin', gpuSkin);
    studio.reset(gridView(48, 48));
    const attributes = { normals: corners([0, 0, 1]), influences: isSkinned ? corners([[0, 1]]) : undefined };
    const unseen = model({
      meshes: [[rectangle([40, 0, 44, 4], attributes), rectangle([0, 0, 8, 4], attributes)]],
      materials: [{ alphaMode: 'mask', alphaCutoff: 2 }],
      nodes: [{}, { parent: 0, mesh: 0, skin: isSkinned ? 0 : undefined }],
      skins: [{ joints: [0] }],
      clips: [
        clip(
          'Grow',
          channel(
            0,
            'scale',
            [0, 4],
            [
              [1, 1, 1],
              [5, 3, 1],
            ],
          ),
        ),
      ],
    });
    const first = studio.add(unseen);
    const instance = [0, 1].map(() => studio.scene.add(first.model, { position: [4, 20, 0] }))[1];
    instance.play(0);
    emit({ source: { surfaceOf: instance, primitive: 1 } });
    expectBox(await studio.draw(), [4, 20, 12, 24]);
    studio.scene.time = 2;
    expectBox(await studio.draw(), [4, 20, 28, 28]);
    instance.remove();
    expect((await studio.draw()).pixels.some(Boolean)).toBe(false);
  },
);

test('an emitter can be hidden and shown, and takes its colours in turn', async () => {
  studio.reset(gridView(16, 16));
  const emitter = emit({
    source: [8, 8, 0],
    spread: 3,
    count: 40,
    size: 2,
    colors: [
      [1, 0, 0],
      [0, 0, 1],
    ],
  });
  const seen = async () => [...new Set(letters(await studio.draw()).join(''))].sort().join('');
  expect(await seen()).toBe('.BR');
  emitter.visible = false;
  expect(await seen()).toBe('.');
  emitter.visible = true;
  expect(await seen()).toBe('.BR');
});

test("an emitter's fence is passed while its pipe is still recording", async () => {
  const emitter = emit({ source: [0, 0, 0] });
  const commands = () =>
    studio.runtime.statistics().queues.find(({ name }) => name === 'ParticleData').commands;
  await studio.draw();
  const before = commands();
  startRecording();
  await emitter.settled();
  stopRecording();
  await flush();
  expect(commands()).toBe(before + 1);
});
