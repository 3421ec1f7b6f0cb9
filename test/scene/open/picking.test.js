import { t } from 'renderpipe';
import { defineMaterial, standardMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { card, dancer, IMAGE_UVS, model, rectangle } from '../models.js';
import { FORMS, skinIn } from '../skin-forms.js';
import { expectNear } from '../studio.js';
import { onEachBackend } from './stage.js';

const instancesIn = (scene, count) =>
  Promise.all(Array.from({ length: count }, async (_, x) => (await scene.pick(x, 0))?.instance));

function expectSame(actual, expected) {
  expect(actual.map((instance, index) => instance === expected[index])).toEqual(expected.map(() => true));
}

onEachBackend((stage) => {
  test('a pick gives the nearest instance, its node, and the point, also far from the origin', async () => {
    const far = 1e9;
    const camera = { eye: [far + 2, 1, 10], target: [far + 2, 1, 0], halfHeight: 1 };
    const scene = stage.open(4, 2, { camera });
    const meshes = [[rectangle([0, 0, 2, 2])], [rectangle([1, 1, 2, 2, 3])]];
    const added = scene.addModel(model({ meshes, nodes: [{}, { mesh: 1 }, { mesh: 0 }] }));
    const group = scene.addMany(added, {
      positions: Float64Array.of(far - 9, 0, 0, far, 0, 0, far + 1, 0, 1),
    });
    await stage.draw();
    const hits = await Promise.all(
      [
        [0.9, 1.9],
        [1, 0],
        [1, 1],
        [3, 0],
        [-1, 0],
        [0, 2],
      ].map((pixel) => scene.pick(...pixel)),
    );
    expect(hits.map((hit) => hit && [hit.instance.index, hit.node])).toEqual([
      [1, 2],
      [1, 1],
      [2, 2],
      null,
      null,
      null,
    ]);
    expect(hits[0].instance).toBe(group.at(1));
    expectNear(hits[0].point, [far + 0.5, 0.5, 0], 1e-2);
    expectNear(hits[1].point, [far + 1.5, 1.5, 3], 1e-2);
  });

  test.each(FORMS)(
    'picks agree with the picture at every pixel, in perspective, with skinning %s',
    async (form) => {
      skinIn(stage.runtime, form);
      const scene = stage.open(16, 12, { camera: { eye: [0.5, 1.5, 2.5], target: [0, 1, 0], fov: 70 } });
      const added = scene.addModel(dancer());
      for (const x of [-1.5, 0, 1.5])
        scene.add(added, { position: [x, 0, 0], scale: [x ? 2 : -2, 1, 1] }).play(0, { time: 0.4 });
      const { pixels } = await stage.draw();
      const hits = await Promise.all(
        Array.from({ length: 16 * 12 }, (_, i) => scene.pick(i % 16, Math.floor(i / 16))),
      );
      expect(hits.filter(Boolean).length).toBeGreaterThan(25);
      for (const [i, hit] of hits.entries()) {
        const { x, y } = hit ? scene.project(hit.point) : {};
        if (hit) expectNear([x, y], [(i % 16) + 0.5, Math.floor(i / 16) + 0.5], 0.1);
      }
      expect(scene.project([0.5, 1.5, 3])).toBe(null);
      // A pixel whose middle lies on an edge may round either way.
      expect(hits.filter((hit, i) => (hit !== null) !== pixels[i * 4 + 3] > 0).length).toBeLessThanOrEqual(1);
    },
  );

  test('a pick follows moved vertices and goes through holes, but not through glass', async () => {
    const scene = stage.open(4, 1);
    const wall = scene.add(scene.addModel(card([0, 0, 4, 1, -1])));
    const cut = defineMaterial({
      name: 'Cut',
      alphaMode: 'mask',
      parameters: { shift: t.f32 },
      vertex: 'vertex.position.x += parameters.shift;',
      displacement: ({ shift }) => Math.abs(shift),
      surface: 'surface.alpha = in.uv0.x;',
    });
    const moved = scene.add(
      scene.addModel(card([20, 0, 22, 1], {}, { uvs: [IMAGE_UVS] }), { material: cut }),
    );
    moved.model.materials[0].setFor(moved, { shift: -20 });
    const glass = scene.add(
      scene.addModel(card([2, 0, 3, 1], { baseColor: [1, 1, 1, 0.1], alphaMode: 'blend' })),
    );
    scene.add(scene.addModel(card([3, 0, 4, 1])), { layers: [1] });
    await stage.draw();
    expectSame(await instancesIn(scene, 4), [wall, moved, glass, wall]);
  });

  test('a pick sees holes that depend on the pixel, and on what an inherited surface wrote', async () => {
    const scene = stage.open(3, 1, { view: 'lit' });
    const material = defineMaterial({
      name: 'Wipe',
      extends: standardMaterial,
      surface: 'if (surface.emissive.r < 0.5 || u32(in.pixel.x) != 1u) { discard; }',
    });
    const instance = scene.add(scene.addModel(card([0, 0, 3, 1], { emissive: [1, 0, 0] }), { material }));
    await stage.draw();
    expectSame(await instancesIn(scene, 3), [undefined, instance, undefined]);
  });

  test('a pick is of the latest picture, whatever has changed since', async () => {
    const scene = stage.open(3, 1);
    const added = scene.addModel(card([0, 0, 1, 1]));
    const [moved, removed] = [0, 1].map((x) => scene.add(added, { position: [x, 0, 0] }));
    await expect(scene.pick(0, 0)).rejects.toThrow(/^RP_BAD_SCOPE/);
    await stage.draw();
    moved.set({ position: [2, 0, 0] });
    removed.remove();
    const later = scene.add(added, { position: [1, 0, 0] });
    for (let i = 0; i < 70; i++) scene.addCable({ start: [9, 9, 0], length: 1, segments: 1 });
    scene.set({ width: 1 });
    const before = instancesIn(scene, 3);
    scene.set({ width: 3 });
    await stage.runtime.frame(() => scene.render());
    expectSame(await before, [moved, undefined, undefined]);
    expectSame(await instancesIn(scene, 3), [undefined, later, moved]);
    await expect(scene.pick(Number.NaN, 0)).rejects.toThrow(/^RP_BAD_ARGUMENT/);
  });

  test("a pick inside a viewport is that view's", async () => {
    const scene = stage.open(2, 1);
    const added = scene.addModel(card([0, 0, 2, 1]));
    const [near, far] = [0, 10].map((x) => scene.add(added, { position: [x, 0, 0] }));
    const view = scene.addView({
      viewport: [1, 0, 1, 1],
      camera: { eye: [11, 0.5, 5], target: [11, 0.5, 0], fov: 1 },
    });
    await stage.draw();
    expectSame(await instancesIn(scene, 2), [near, far]);
    view.set({ enabled: false });
    await stage.draw();
    expectSame(await instancesIn(scene, 2), [near, near]);
    expect(await view.pick(0, 0)).toBe(null);
  });
});
