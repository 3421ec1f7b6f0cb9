import { expect, test } from 'vitest';
import { channel, clip, model, RED } from './models.js';
import { expectNear, gridView, letters, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const color = RED.slice(0, 3);

async function runFor(seconds, fps = 10) {
  for (let frame = 0; frame < seconds * fps; frame++) {
    studio.scene.time += 1 / fps;
    await studio.runtime.frame(() => studio.scene.render());
  }
}

const pointOf = (cable, index) => cable.points().slice(index * 3, index * 3 + 3);

test('a cable is drawn as a tube of its radius, stretched between ends that are too far apart', async () => {
  studio.reset(gridView(8, 4));
  const cable = studio.scene.addCable({ start: [2, 2, 0], end: [6, 2, 0], length: 3, radius: 0.7, color });
  expect(letters(await studio.draw())).toEqual(['........', '..RRRR..', '..RRRR..', '........']);
  cable.remove();
  cable.remove();
  expect(letters(await studio.draw())).toEqual(Array(4).fill('........'));
});

test('a slack cable settles into a catenary', async () => {
  studio.reset(gridView(1, 1));
  // y = cosh(x), from x = -1 to 1.
  const cable = studio.scene.addCable({
    start: [-1, Math.cosh(1), 0],
    end: [1, Math.cosh(1), 0],
    length: 2 * Math.sinh(1),
    segments: 16,
  });
  await runFor(6);
  for (let point = 0; point <= 16; point++) {
    const [x, y, z] = pointOf(cable, point);
    expectNear([y, z], [Math.cosh(x), 0], 0.025);
  }
  cable.remove();
});

test('an end follows its node, and hangs free once it is let go or its instance is removed', async () => {
  studio.reset(gridView(1, 1));
  const clips = [
    clip(
      'Rise',
      channel(
        0,
        'translation',
        [0, 1],
        [
          [0, 0, 0],
          [0, 1, 0],
        ],
      ),
    ),
  ];
  const instance = studio.add(model({ nodes: [{ name: 'Hand' }], clips }), { position: [1, 0, 0], scale: 2 });
  instance.play(0, { loop: false });
  const hand = { instance, node: 'Hand', offset: [0, 0, 0.5] };
  const cables = [0, 1].map(() =>
    studio.scene.addCable({ start: [0, 2, 0], end: hand, length: 2, segments: 8 }),
  );
  await runFor(0.5);
  expectNear(pointOf(cables[0], 8), [1, 1, 1], 1e-9);
  cables[0].attach({ start: null });
  await runFor(10);
  expectNear(pointOf(cables[0], 0), [1, 0, 1], 0.02);
  instance.remove();
  await runFor(10);
  expectNear(pointOf(cables[1], 8), [0, 0, 0], 0.02);
  for (const cable of cables) cable.remove();
});

test('a cable swings the same at any frame rate', async () => {
  const swing = async (fps) => {
    studio.reset(gridView(1, 1));
    const cable = studio.scene.addCable({ start: [0, 0, 0], end: [1, 0, 0], length: 1 });
    await studio.draw();
    cable.attach({ end: null });
    await runFor(0.5, fps);
    cable.remove();
    return cable.points();
  };
  const points = await swing(24);
  expect(points.at(-2)).toBeLessThan(-0.5);
  expect(await swing(4)).toEqual(points);
});
