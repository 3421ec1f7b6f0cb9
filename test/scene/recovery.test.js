// What a scene keeps from frame to frame must not stay wrong after a failure.
import { device, enqueue, fence, flush, start, transaction, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { expect, onTestFinished, test } from 'vitest';
import { VulkanError } from '../../dist/backends/vulkan/api/bind.js';
import { startStandIn } from '../backends/vulkan/stand-in.js';
import { card, dancer } from './models.js';
import { submitLists } from './recovery.bodies.js';
import { FORMS, skinIn } from './skin-forms.js';
import { backends, differingPixels, drawFrame, gridView, letters, startOn } from './studio.js';

const OUT_OF_DEVICE_MEMORY = -2;
const VK_STORAGE_BUFFER = 0x20;

/** Until what was released is gone. */
async function settle() {
  await flush();
  await fence({ depth: 'gpu' }).wait();
  await flush();
}

const outcomeOf = (scene) =>
  scene.readPixels().then(
    (picture) => letters(picture)[0],
    (error) => error.code,
  );

test('a move that the pipe had no RHI list for is sent again, though no picture was read', async () => {
  const errors = [];
  const runtime = await start({
    backend: backends.vulkan,
    worker: () => new Worker(new URL('./recovery-worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 1 },
    onError: (error) => errors.push(error.message),
  });
  onTestFinished(() => runtime.close());
  const scene = createScene(gridView(2, 1));
  const instance = scene.add(scene.addModel(card([0, 0, 1, 1])));
  expect(letters(await drawFrame(runtime, scene))).toEqual(['R.']);
  await settle();

  const lists = [];
  expect(() => {
    for (;;) lists.push(device.createList());
  }).toThrow(/^RP_TABLE_FULL/);
  instance.set({ position: [1, 0, 0] });
  await runtime.frame(() => scene.render());
  await flush();
  expect(errors.join()).toMatch(/^RP_TABLE_FULL.*"PoseInstances"/s);
  for (const list of lists) device.record(list, () => {});
  enqueue(submitLists, { lists: Int32Array.from(lists) });
  await settle();

  await runtime.frame(() => scene.render());
  expect(await outcomeOf(scene)).toBe('.R');
  scene.dispose();
}, 20_000);

/** Makes the device refuse the next buffer that `isChosen`. */
function refuseBuffer(gpu, isChosen) {
  gpu.faults.vkCreateBuffer = (_, info) => {
    if (!isChosen(info)) return;
    delete gpu.faults.vkCreateBuffer;
    throw new VulkanError('the call', OUT_OF_DEVICE_MEMORY);
  };
}

const isStorage = ({ usage }) => (usage & VK_STORAGE_BUFFER) !== 0;

test.each(FORMS)(
  'a scene makes again any buffer that the device refused, though no picture was read, with skinning %s',
  async (form) => {
    const gpu = await startStandIn({ onError() {} });
    skinIn(gpu.runtime, form);
    const pictureWith = async (refused) => {
      const scene = createScene({ ...gridView(8, 8), camera: { eye: [0, 1, 4], target: [0, 1, 0] } });
      scene.add(scene.addModel(dancer()));
      await settle();
      let count = 0;
      refuseBuffer(gpu, (info) => isStorage(info) && count++ === refused);
      for (let frame = 0; frame < 3; frame++) {
        await gpu.runtime.frame(() => scene.render());
        await settle();
      }
      const picture = await scene.readPixels();
      scene.dispose();
      return { picture, count };
    };
    const { picture, count } = await pictureWith(-1);
    expect(count).toBeGreaterThan(4);
    for (let refused = 0; refused < count; refused++)
      expect(differingPixels((await pictureWith(refused)).picture, picture)).toBe(0);
  },
  20_000,
);

test('a move that the device had no memory for is never shown as not made, by a picture behind it', async () => {
  const gpu = await startStandIn({ onError() {} });
  const scene = createScene(gridView(3, 1));
  const model = scene.addModel(card([0, 0, 1, 1]));
  const addUnseen = (count) => scene.addMany(model, { positions: new Float32Array(3 * count).fill(100) });
  const request = () => {
    scene.render();
    return outcomeOf(scene);
  };
  const instance = scene.add(model);
  expect(await request()).toBe('R..');

  // Each of these frames has more changes than the last, and so needs a larger buffer for them.
  refuseBuffer(gpu, isStorage);
  instance.set({ position: [1, 0, 0] });
  addUnseen(7);
  const failed = request();
  addUnseen(20);
  const [first, second] = await Promise.all([failed, request()]);
  expect(first).toBe('RP_OUT_OF_MEMORY');
  expect(['RP_OUT_OF_MEMORY', '.R.']).toContain(second);
  expect(await request()).toBe('.R.');
  scene.dispose();
}, 20_000);

test('a render that is refused inside a transaction loses no change', async () => {
  const runtime = await startOn('vulkan');
  onTestFinished(() => runtime.close());
  const scene = createScene(gridView(2, 1));
  const instance = scene.add(scene.addModel(card([0, 0, 1, 1])));
  await drawFrame(runtime, scene);
  instance.set({ position: [1, 0, 0] });
  expect(() => transaction(() => scene.render())).toThrow(/^RP_BAD_SCOPE: render\(\)/);
  expect(letters(await drawFrame(runtime, scene))).toEqual(['.R']);
  scene.dispose();
});
