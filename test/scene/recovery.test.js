// What a scene keeps from frame to frame must not stay wrong after a failure.
import { device, enqueue, fence, flush, start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { expect, onTestFinished, test } from 'vitest';
import { card } from './models.js';
import { submitLists } from './recovery.bodies.js';
import { backends, drawFrame, gridView, letters } from './studio.js';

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
