// What a service does: one scene for many requests, and one runtime after another.
import { BufferUsage, createEvent, device, fence, flush, heap, isDone, trigger } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { VulkanError } from '../../dist/backends/vulkan/api/bind.js';
import { startStandIn } from '../backends/vulkan/stand-in.js';
import { card, dancer } from './models.js';
import { differingPixels, drawFrame, gridView, letters, startOn, withRuntime } from './studio.js';

const OUT_OF_DEVICE_MEMORY = -2;

/** Until what was released is gone. */
async function settle() {
  await flush();
  await fence({ depth: 'gpu' }).wait();
  await flush();
}

test('a draw that fails rejects its own picture, and the next request gets its own', async () => {
  const gpu = await startStandIn({ settings: { 'rhi.maxResources': 128 } });
  const scene = createScene(gridView(2, 1));
  scene.add(scene.addModel(card([0, 0, 1, 1])));
  const request = (width) => {
    scene.set(gridView(width, 1));
    scene.render();
    return scene.readPixels().then(
      (picture) => letters(picture)[0],
      (error) => error.code,
    );
  };
  expect(await request(2)).toBe('R.');

  gpu.faults.vkCreateImage = (_, { extent }) => {
    if (extent.width === 3) throw new VulkanError('the call', OUT_OF_DEVICE_MEMORY);
  };
  const failed = request(3);
  const next = await gpu.runtime.frame(() => [request(2)]);
  expect(await Promise.all([failed, ...next])).toEqual(['RP_OUT_OF_MEMORY', 'R.']);
  expect(await request(3)).toBe('RP_OUT_OF_MEMORY');
  // The same size works again once there is memory.
  delete gpu.faults.vkCreateImage;
  expect(await request(3)).toBe('R..');

  // With no resource to be had, the draw throws and leaves the last picture where it was.
  await settle();
  const buffers = [];
  expect(() => {
    for (;;) buffers.push(device.createBuffer({ size: 4, usage: BufferUsage.UNIFORM }));
  }).toThrow(/^RP_TABLE_FULL/);
  expect(await request(4)).toBe('RP_TABLE_FULL');
  buffers.forEach(device.release);
  await settle();
  expect(await request(4)).toBe('R...');
  scene.dispose();
  expect(await gpu.runtime.close()).toEqual({ leaks: [] });
});

test('a pose that had no memory is never shown as the old one, and is sent again', async () => {
  const gpu = await startStandIn({ settings: { 'heap.bytes': 2 ** 27 }, onError() {} });
  const scene = createScene({ ...gridView(16, 16), camera: { eye: [0, 1, 4], target: [0, 1, 0] } });
  const model = scene.addModel(dancer(4000));
  // The first to find no room is out of sight.
  for (const x of [100, 0]) scene.add(model, { position: [x, 0, 0] }).play(0);
  const at = (time) => {
    scene.time = time;
    return drawFrame(gpu.runtime, scene);
  };
  const expected = await at(0.4);
  expect(differingPixels(await at(0), expected)).toBeGreaterThan(0);
  await settle();
  const blocks = [];
  for (const bytes of [2 ** 22, 150_000]) {
    expect(() => {
      for (;;) blocks.push(heap.allocate(Uint8Array, bytes));
    }).toThrow(/^RP_HEAP_FULL/);
  }
  await expect(at(0.4)).rejects.toThrow(/^RP_HEAP_FULL/);
  blocks.forEach(heap.free);
  expect(differingPixels(await at(0.4), expected)).toBe(0);
  scene.dispose();
});

test.each(['a picture', 'a blocking fence'])(
  'with no frames, waiting for %s frees removed models',
  (waitFor) =>
    withRuntime('null', { 'rhi.maxResources': 256 }, async (runtime) => {
      const scene = createScene({ width: 8, height: 8 });
      const heapAfter = async (models) => {
        for (let count = 0; count < models; count++) {
          const model = scene.addModel(dancer(64));
          scene.add(model);
          scene.render();
          if (waitFor === 'a picture') await scene.readPixels();
          else fence({ depth: 'gpu' }).waitSync();
          model.remove();
        }
        return runtime.statistics().heapBytes;
      };
      const before = await heapAfter(20);
      // Kept for ever, these would take more resources than there are.
      expect((await heapAfter(100)) - before).toBeLessThan(200_000);
      scene.dispose();
    }),
);

test('nothing of a closed runtime acts on the next', async () => {
  const populate = () => {
    const scene = createScene(gridView(2, 1));
    const model = scene.addModel(card([0, 0, 1, 1]));
    const instance = scene.add(model);
    const far = [0, 100, 0];
    const components = [
      scene.addCable({ start: far, length: 1 }),
      scene.addEmitter({ source: far, count: 4 }),
      scene.addGroom(scene.add(scene.addModel(dancer()), { position: far }), { length: 1, strands: 4 }),
    ];
    const buffer = device.createBuffer({ size: 4, usage: BufferUsage.UNIFORM });
    return {
      scene,
      model,
      instance,
      components,
      buffer,
      block: heap.allocate(Uint8Array, 4),
      event: createEvent(),
    };
  };
  const first = await startOn('null');
  const old = populate();
  const { warn } = console;
  console.warn = () => {};
  await first.close().finally(() => Object.assign(console, { warn }));

  await withRuntime('vulkan', {}, async (runtime) => {
    const now = populate();
    const uses = [
      () => old.scene.render(),
      () => old.scene.addModel(dancer()),
      () => old.model.bounds(),
      () => old.instance.set({ position: [1, 0, 0] }),
      () => old.components[0].attach({ end: null }),
      () => old.components[1].settled(),
    ];
    for (const use of uses) expect(use).toThrow(/^RP_CLOSED/);
    for (const each of [...old.components, old.instance, old.model]) each.remove();
    old.scene.dispose();
    expect(() => device.release(old.buffer)).toThrow(/^RP_STALE_HANDLE/);
    expect(() => heap.free(old.block)).toThrow(/^RP_STALE_HANDLE/);
    trigger(old.event);
    expect([isDone(old.event), isDone(now.event)]).toEqual([true, false]);

    expect(letters(await drawFrame(runtime, now.scene))).toEqual(['R.']);
    now.scene.dispose();
    device.release(now.buffer);
  });
});
