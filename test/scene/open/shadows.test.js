import { defineMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { card, channel, clip, IMAGE_UVS, image, map, model, rectangle, turn, WHITE } from '../models.js';
import { differingPixels, distinctColors, pixelAt } from '../studio.js';
import { DARK, onEachBackend } from './stage.js';

/** Lays a card down, with its top towards -Z. */
const FLAT = turn(-90, [1, 0, 0]);
const alphasOf = (picture, y) => Array.from({ length: picture.width }, (_, x) => pixelAt(picture, x, y)[3]);

/** Takes light from both sides alike. */
const translucent = defineMaterial({
  name: 'Translucent',
  shade: `var sum = sunAt(in).color;
    for (var i = 0u; i < lightCount(); i++) { sum += lightAt(in, i).color; }
    return sum;`,
});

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

  /** The pixel that shows a point. */
  function pixelOf(picture, point) {
    const { x, y } = stage.scene.project(point);
    return pixelAt(picture, Math.floor(x), picture.height - 1 - Math.floor(y));
  }

  /** Plates of 1 x 1 in a row that runs far away, with their shadows around x = 0. */
  function openAvenue(options) {
    const camera = { eye: [0, 2, 0], target: [0, 0, -5], fov: 60 };
    const lights = [{ kind: 'directional', direction: [1, -2, 0], intensity: 2, shadows: true }];
    const scene = stage.open(96, 96, { ...DARK, camera, lights, ...options });
    const plate = scene.addModel(card([-1, -0.5, 0, 0.5, 1]));
    for (const depth of [3, 6, 800]) scene.add(plate, { position: [0, 0, -depth], rotation: FLAT });
    const ground = scene.add(scene.addModel(card([-1000, -1000, 1000, 1000], { roughness: 1 })), {
      rotation: FLAT,
    });
    return { scene, ground, plate };
  }

  test('a deep view has sharp shadows up close, on a mesh and on a hard floor', async () => {
    const { scene, ground } = openAvenue();
    const points = [
      [0, -3],
      [0.25, -2.75],
      [0.7, -3],
      [-0.7, -3],
      [0, -4.3],
      [0, -6],
    ];
    const sample = (picture, channel) => points.map(([x, z]) => pixelOf(picture, [x, 0, z])[channel]);
    const reds = sample(await stage.draw(), 0);
    expect(reds.map((red) => (red < 5 ? '#' : red > 150 ? '.' : '?')).join('')).toBe('##...#');
    ground.remove();
    scene.set({ floor: 0, floorShadow: 'hard' });
    const alphas = sample(await stage.draw(), 3);
    expect([alphas[0], alphas[4]]).toEqual([92, 0]);
  });

  test('a deep view has a soft shadow under what is close', async () => {
    const { scene, ground, plate } = openAvenue({ floor: 0 });
    ground.remove();
    scene.add(plate, { position: [0.5, -0.8, -3], rotation: FLAT });
    const picture = await stage.draw();
    expect(pixelOf(picture, [0, 0, -2.65])[3]).toBeGreaterThan(50);
    expect(pixelOf(picture, [1.2, 0, -2.65])[3]).toBeLessThan(3);
  });

  test('cascades leave no acne, and no gap in a shadow that runs through them all', async () => {
    const { scene } = openAvenue();
    // The right half is far from the plates.
    const rightHalf = ({ pixels }) => pixels.filter((_, at) => (at >> 2) % 96 >= 72);
    const shadowed = await stage.draw();
    const view = scene.addView({ shadows: false });
    await stage.draw();
    expect(rightHalf(shadowed)).toEqual(rightHalf(await view.readPixels()));
    view.remove();
    scene.add(scene.addModel(card([-1000, -1000, 1000, 1000, 50])), { rotation: FLAT });
    const { pixels } = await stage.draw();
    expect(pixels.filter((value, at) => at % 4 === 0 && value > 0)).toHaveLength(0);
  });

  test('the shadows of cascades stay put while the camera turns', async () => {
    const { scene } = openAvenue({ width: 192 });
    // Rolled by a quarter turn, the middle of the picture has the same pixels, and yet the view has other bounds to the sun.
    const first = await stage.draw();
    scene.set({ camera: { eye: [0, 2, 0], target: [0, 0, -5], fov: 60, up: [1, 0, 0] } });
    const rolled = await stage.draw();
    let [penumbra, worst] = [0, 0];
    for (let y = 0; y < 96; y++) {
      for (let x = 0; x < 96; x++) {
        const [red] = pixelAt(first, 48 + x, y);
        if (red > 20 && red < 130) penumbra++;
        if (y < 60) worst = Math.max(worst, Math.abs(red - pixelAt(rolled, 48 + 95 - y, x)[0]));
      }
    }
    expect(penumbra).toBeGreaterThan(10);
    expect(worst).toBeLessThanOrEqual(2);
  });

  test('a point light casts shadows in every direction, and they follow it', async () => {
    const scene = stage.open(9, 9, DARK);
    const wall = scene.addModel(card([-4, -4, 4, 4, -4], { roughness: 1 }));
    const blocker = scene.addModel(card([0.2, 0.2, 1.8, 1.8, -2]));
    const center = [100, 200, 300];
    const place = (...offset) => center.map((value, axis) => value + offset[axis]);
    const sides = [
      [[0, 0, -1], turn(0)],
      [[0, 0, 1], turn(180, [0, 1, 0])],
      [[-1, 0, 0], turn(90, [0, 1, 0])],
      [[1, 0, 0], turn(-90, [0, 1, 0])],
      [[0, 1, 0], turn(90, [1, 0, 0]), [0, 0, 1]],
      [[0, -1, 0], turn(-90, [1, 0, 0]), [0, 0, -1]],
    ];
    for (const [, rotation] of sides)
      for (const part of [wall, blocker]) scene.add(part, { position: center, rotation });
    const light = scene.addLight({ kind: 'point', position: center, intensity: 30, shadows: true });
    const quarters = async () => {
      const picture = await stage.draw();
      return [6, 2]
        .map((y) => [2, 6].map((x) => (pixelAt(picture, x, y)[0] > 50 ? '.' : '#')).join(''))
        .join('/');
    };
    for (const [way, , up] of sides) {
      // The camera is between a blocker and its wall.
      const [eye, target] = [3, 4].map((distance) => place(...way.map((value) => value * distance)));
      scene.set({ camera: { eye, target, up, halfHeight: 4.5 } });
      expect(await quarters(), `towards ${way}`).toBe('.#/..');
    }
    light.set({ position: place(3.5, 0, -3.5) });
    expect(await quarters()).not.toBe('.#/..');
    light.set({ position: center, shadows: false });
    expect(await quarters()).toBe('../..');
  });

  test.each([0, 20])(
    'each spot has a shadow of its own, beside the sun and %i other lights',
    async (count) => {
      const spot = (x, color, outerConeAngle) => ({
        kind: 'spot',
        position: [x, 4, 8],
        direction: [8 - x, 0, -8],
        color,
        intensity: 120,
        outerConeAngle,
        innerConeAngle: 0.7,
        shadows: true,
      });
      const dim = Array(count).fill({ kind: 'point', position: [0, 0, 1], intensity: 0, range: 2 });
      const sun = {
        kind: 'directional',
        direction: [0, 0, -1],
        color: [0, 0, 1],
        intensity: 2,
        shadows: true,
      };
      const lights = [...dim, spot(4, [1, 0, 0], 0.9), sun, spot(12, [0, 1, 0], 1.5)];
      const camera = { eye: [8, 4, 1], target: [8, 4, 0], halfHeight: 4 };
      const scene = stage.open(16, 8, { ...DARK, camera, lights });
      scene.add(scene.addModel(card([0, 0, 16, 8], { roughness: 1 })));
      scene.add(scene.addModel(card([7, 3, 9, 5, 4])));
      const unshadowed = scene.addView({ shadows: false });
      const missing = (picture) =>
        [3, 6, 8, 12].map((x) => [...'RGB'].filter((_, i) => pixelAt(picture, x, 4)[i] < 70).join(''));
      expect(missing(await stage.draw())).toEqual(['G', '', 'B', 'R']);
      expect(missing(await unshadowed.readPixels())).toEqual(['', '', '', '']);
    },
  );

  test('eight lamps shade no surface by itself, even one that they light from behind, and a ninth is refused', async () => {
    const lamp = (index) => ({
      kind: 'point',
      position: [index * 4, 9, 0.3 * (index - 3.5)],
      intensity: 2,
      shadows: true,
    });
    const sun = { kind: 'directional', direction: [1, 0, 0.3], intensity: 0.2, shadows: true };
    const scene = stage.open(32, 16, { ...DARK, lights: [sun, ...[0, 1, 2, 3, 4, 5, 6].map(lamp)] });
    scene.add(scene.addModel(card([0, 0, 32, 16]), { material: translucent }));
    scene.addLight(lamp(7));
    const unshadowed = scene.addView({ shadows: false });
    const picture = await stage.draw();
    expect(distinctColors(picture)).toBeGreaterThan(20);
    expect(differingPixels(picture, await unshadowed.readPixels(), 1)).toBe(0);
    expect(() => scene.addLight(lamp(8))).toThrow(/^RP_TOO_MANY_LIGHTS.*limit is 8/);
  });
});
