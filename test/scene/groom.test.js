import { expect, test } from 'vitest';
import { channel, clip, corners, model, RED, rectangle, turn } from './models.js';
import { coveredBox, differingPixels, expectNear, gridView, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const STIFF = { length: 16, width: 1.5, strands: 300, color: RED.slice(0, 3), droop: 0, sway: 0 };

/** A patch 8 by 8 that is seen edge on, facing up from y = 0. Its clip turns it to face -X, and its morph moves it. */
function scalp(weight = 0) {
  const skin = { influences: corners([[0, 1]]), targets: [{ positions: corners([8, 0, 0]) }] };
  const upright = turn(-90, [1, 0, 0]);
  return model({
    meshes: [[rectangle([-4, -4, 4, 4], skin)]],
    nodes: [{}, { parent: 0, rotation: upright }, { name: 'Scalp', mesh: 0, skin: 0, weights: [weight] }],
    skins: [{ joints: [1] }],
    clips: [clip('Tip', channel(0, 'rotation', [0, 1], [turn(0), turn(90)]))],
  });
}

/** Tips are too thin to be sure of a pixel, and roots are a little wider than the patch. */
const expectBox = (picture, expected) => expectNear(coveredBox(picture), expected);

function grow(options, weight) {
  studio.reset(gridView(48, 48));
  const instance = studio.add(scalp(weight), { position: [24, 24, 0] });
  return { instance, groom: studio.scene.addGroom(instance, { ...STIFF, ...options }) };
}

test.each(['cpu', 'gpu'])(
  'strands stand square on their mesh and follow its skin and morphs, skinned on the %s',
  async (skin) => {
    studio.runtime.set('scene.skin', skin);
    const { instance } = grow();
    expectBox(await studio.draw(), [20, 24, 28, 40]);
    instance.play(0, { time: 1, loop: false });
    expectBox(await studio.draw(), [8, 20, 24, 28]);
    grow({}, 1);
    expectBox(await studio.draw(), [28, 24, 36, 40]);
  },
);

test("strands droop toward the world's down", async () => {
  const { instance } = grow({ droop: 1 });
  instance.set({ rotation: turn(90) });
  const [, bottom, , top] = coveredBox(await studio.draw());
  expect(bottom).toBeLessThan(14);
  expect(top).toBeLessThanOrEqual(29);
});

test('strands grow only on the triangles chosen, and go with their instance', async () => {
  studio.reset(gridView(48, 48));
  const meshes = [[0, 20].map((left) => rectangle([left, 0, left + 4, 4]))];
  const instance = studio.add(model({ meshes, nodes: [{ mesh: 0, rotation: turn(-90, [1, 0, 0]) }] }), {
    position: [8, 8, 0],
  });
  expect(() => studio.scene.addGroom(instance, { ...STIFF, where: ([x]) => x > 10 })).toThrow('has no area');
  studio.scene.addGroom(instance, { ...STIFF, primitive: 1, where: ([x]) => x > 10 });
  expectBox(await studio.draw(), [28, 8, 32, 24]);
  instance.remove();
  expect((await studio.draw()).pixels.some(Boolean)).toBe(false);
});

test('the sway is a loop of two seconds', async () => {
  grow({ sway: 0.5 });
  const pictures = [];
  for (const time of [0.25, 0.75, 2.25]) {
    studio.scene.time = time;
    pictures.push(await studio.draw());
  }
  expect(differingPixels(pictures[0], pictures[1])).toBeGreaterThan(20);
  expect(differingPixels(pictures[0], pictures[2])).toBe(0);
});

test('the level of detail follows the size on the screen, and comes back', async () => {
  const { groom } = grow();
  const near = await studio.draw();
  for (const [halfHeight, level, top] of [
    [72, 1, 29],
    [120, 2, 27],
  ]) {
    studio.scene.set({ camera: { ...gridView(48, 48).camera, halfHeight } });
    const picture = await studio.draw();
    expect(groom.level).toBe(level);
    expectBox(picture, [23, 24, 25, top]);
  }
  studio.scene.set(gridView(48, 48));
  expect(differingPixels(await studio.draw(), near)).toBe(0);
  expect(groom.level).toBe(0);
});
