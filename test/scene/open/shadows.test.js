import { expect, test } from 'vitest';
import { card, channel, clip, IMAGE_UVS, image, map, model, rectangle, turn, WHITE } from '../models.js';
import { differingPixels, pixelAt } from '../studio.js';
import { DARK, onEachBackend } from './stage.js';

/** Lays a card down, with its top towards -Z. */
const FLAT = turn(-90, [1, 0, 0]);
const alphasOf = (picture, y) => Array.from({ length: picture.width }, (_, x) => pixelAt(picture, x, y)[3]);

onEachBackend((stage) => {
  /** Pixel (x, y) shows the floor at (x, 0, -y). The camera is under the casters, so it sees their shadows alone. */
  function openFloor(options) {
    const camera = { eye: [32, 0.01, -16], target: [32, 0, -16], halfHeight: 16 };
    const scene = stage.open(64, 32, { ...DARK, camera, floor: 0, ...options });
    // It has no shadow, being upright, but makes the casters 40 high.
    scene.add(scene.addModel(card([0, 0, 1, 40])));
    return scene;
  }

  test('a soft shadow needs no light, and is darker and tighter the nearer its caster is to the floor', async () => {
    const scene = openFloor();
    const square = scene.add(scene.addModel(card([22, 6, 42, 26])), { rotation: FLAT });
    const rows = [];
    for (const height of [0.02, 4, 16]) {
      square.set({ position: [0, height, 0] });
      rows.push(alphasOf(await stage.draw(), 16));
    }
    const [touching, near, far] = rows;
    expect(touching[32]).toBeGreaterThan(180);
    expect(near[32]).toBeLessThan(touching[32] - 20);
    expect(far[32]).toBeLessThan(near[32] - 40);
    expect(far[32]).toBeGreaterThan(30);
    const steepest = (row) => Math.max(...row.slice(1).map((alpha, x) => alpha - row[x])) / row[32];
    expect(steepest(touching)).toBeGreaterThan(2 * steepest(far));
    for (const row of rows) {
      expect([row[0], row[63]]).toEqual([0, 0]);
      expect(row.slice(0, 32)).toEqual(row.slice(0, 32).toSorted((a, b) => a - b));
      expect(Math.abs(row[21] - row[42])).toBeLessThan(20);
    }
  });

  test("a soft shadow follows a mesh's holes, its morphs, its material and its vertices", async () => {
    const scene = openFloor();
    const images = [image([[[1, 1, 1, 0.1], WHITE]])];
    const targets = [{ positions: Array(4).fill([0, 16, 0]) }];
    const added = scene.addModel(
      model({
        meshes: [[rectangle([8, 2, 56, 14, 0.02], { uvs: [IMAGE_UVS], targets })]],
        materials: [{ alphaMode: 'mask', baseColorMap: map(0) }],
        images,
        nodes: [{ mesh: 0, weights: [0] }],
        clips: [clip('Slide', channel(0, 'weights', [0, 1, 2], [[0], [1], [1]]))],
      }),
    );
    scene.add(added, { rotation: FLAT }).play(0);
    const quarters = async () => {
      const picture = await stage.draw();
      return [24, 8]
        .map((y) => [18, 46].map((x) => (pixelAt(picture, x, y)[3] > 128 ? '#' : '.')).join(''))
        .join('/');
    };
    expect(await quarters()).toBe('../.#');
    scene.time = 1;
    expect(await quarters()).toBe('.#/..');
    added.materials[0].set({ baseColor: [1, 1, 1, 0] });
    expect(await quarters()).toBe('../..');
    // The last vertices keep its box the same.
    const cornerAt = (x) => [x, 0.02, 0, x, 0.02, -16, 64 - x, 0.02, 0, 0, 0.02, 0, 64, 0.02, -16];
    const mesh = scene.addMesh({ positions: cornerAt(0), indices: [0, 1, 2] });
    scene.add(mesh);
    expect(await quarters()).toBe('../#.');
    mesh.update({ positions: cornerAt(64) });
    expect(await quarters()).toBe('../.#');
  });

  test('a soft shadow fades out before the edge of a picture that frames its caster, and runs on in a close-up', async () => {
    const scene = openFloor();
    const square = scene.add(scene.addModel(card([2, 2, 62, 30, 0.02])), { rotation: FLAT });
    const framed = await stage.draw();
    expect([0, 31].flatMap((y) => alphasOf(framed, y))).toEqual(Array(128).fill(0));
    expect(pixelAt(framed, 32, 2)[3]).toBeGreaterThan(100);
    square.set({ scale: [1, 3, 1] });
    expect(pixelAt(await stage.draw(), 32, 31)[3]).toBeGreaterThan(180);
  });

  test('a soft shadow is not seen from below, or in a view without shadows', async () => {
    const scene = stage.open(16, 16, { ...DARK, floor: 0 });
    scene.add(scene.addModel(card([-1, -1, 1, 1, 0.1], { doubleSided: true })), { rotation: FLAT });
    const view = scene.addView({ shadows: false });
    for (const height of [3, -3]) {
      scene.set({ camera: { eye: [0, height, 3], target: [0, 0, 0] } });
      expect(differingPixels(await stage.draw(), await view.readPixels()) > 0).toBe(height > 0);
    }
    expect(() => scene.set({ floorShadow: 'none' })).toThrow(/^RP_BAD_ARGUMENT.*floorShadow/);
  });
});
