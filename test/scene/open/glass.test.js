import { expect, test } from 'vitest';
import { BLUE, ball, card, corners, GREEN, RED, WHITE } from '../models.js';
import { encoded, expectNear, pixelAt } from '../studio.js';
import { DARK, onEachBackend } from './stage.js';

/** It reflects nothing, so that only what it lets through is seen. */
const GLASS = { baseColor: WHITE, roughness: 0, transmission: 1, specularStrength: 0 };
const pane = (width, material, options) => card([0, 0, width, 1, 1], { ...GLASS, ...material }, options);
const wall = (left, right, baseColor, more) =>
  card([left, 0, right, 1, -3], { baseColor, unlit: true, ...more });

onEachBackend((stage) => {
  const show = (width, options, ...models) => {
    const scene = stage.open(width, 1, { ...DARK, toneMapping: 'none', ...options });
    return models.map((model) => scene.add(scene.addModel(model)));
  };
  const row = async () => {
    const picture = await stage.draw();
    return Array.from({ length: picture.width }, (_, x) => pixelAt(picture, x, 0));
  };

  test.each([1, 4])(
    'with %i samples, glass tints what is behind it: opaque, blended or the background',
    async (samples) => {
      show(
        4,
        { samples, background: [1, 1, 1] },
        pane(4, { baseColor: [0.5, 1, 0.25, 1] }),
        wall(0, 2, RED),
        card([1, 0, 2, 1, -1], { baseColor: [0, 0, 1, 0.5], unlit: true, alphaMode: 'blend' }),
        card([3, 0, 4, 1, 2], { baseColor: GREEN, unlit: true }),
      );
      const expected = [
        [0.5, 0, 0],
        [0.25, 0, 0.125],
        [0.5, 1, 0.25],
        [0, 1, 0],
      ];
      expectNear(
        (await row()).flat(),
        expected.flatMap((color) => [...color.map(encoded), 255]),
      );
    },
  );

  test.each(['neutral', 'aces', 'agx'])(
    'under %s, clear glass shows a background colour as it is',
    async (toneMapping) => {
      show(2, { toneMapping, background: [0.6, 0.6, 0.6] }, pane(1));
      const [through, beside] = await row();
      expectNear(through, beside, 2);
    },
  );

  test('on a transparent background glass stays see-through, and keeps its tint', async () => {
    show(3, {}, pane(2), card([2, 0, 3, 1], { ...GLASS, baseColor: [0.2, 0.4, 1, 1] }), wall(1, 2, RED));
    const [clear, covered, tinted] = await row();
    expect([clear[3], covered]).toEqual([0, [255, 0, 0, 255]]);
    expect(tinted[3]).toBeGreaterThan(100);
    expect(tinted[3]).toBeLessThan(200);
    expect(tinted[2]).toBeGreaterThan(tinted[0] + 150);
  });

  test('on a transparent background, glass that glows shows its light', async () => {
    show(1, {}, pane(1, { emissive: [0.5, 0.125, 0] }));
    expectNear((await row())[0], [255, encoded(0.25), 0, 128]);
  });

  test('clear glass shows what is fogged, or blended with the background, as it is beside the glass', async () => {
    const background = [0.9, 0.9, 0.9];
    const veil = card([2, 0, 4, 1, -1], { baseColor: [0, 0, 0, 0.5], unlit: true, alphaMode: 'blend' });
    show(4, { background }, card([1, 0, 3, 1, 1], GLASS), wall(0, 2, [0.1, 0.2, 0.3, 1]), veil);
    for (const fog of [null, { near: 0, far: 24 }]) {
      stage.scene.set({ fog });
      const [besideWall, wallThrough, veilThrough, besideVeil] = await row();
      expectNear([...wallThrough, ...veilThrough], [...besideWall, ...besideVeil], 8);
    }
  });

  test('a volume that absorbs within no distance at all keeps the colours that it does not absorb', async () => {
    const volume = { thickness: 1, attenuationColor: [1, 0, 0.5] };
    show(
      2,
      { background: [0.6, 0.6, 0.6] },
      pane(1, { ...volume, attenuationDistance: 1e-40 }),
      card([1, 0, 2, 1], { ...GLASS, ...volume, thickness: 100, attenuationDistance: 1e-37 }),
    );
    const [denormal, overflowing] = await row();
    // A device may take the first distance for 0, which stands for an infinite one.
    expectNear([denormal[0], ...overflowing], [153, 153, 0, 0, 255]);
  });

  test("a volume absorbs by its thickness, which is scaled along the mesh's normal", async () => {
    const volume = { thickness: 0.5, attenuationDistance: 1, attenuationColor: [0.25, 0.5, 1] };
    const [instance] = show(1, { background: [1, 1, 1] }, pane(1, volume, { normals: corners([0, 0, 1]) }));
    instance.set({ scale: [7, 7, 2] });
    expectNear((await row())[0], [encoded(0.25), encoded(0.5), 255, 255]);
  });

  test("a volume bends light by Snell's law, and dispersion bends blue the most", async () => {
    const slanted = { normals: corners([-Math.SQRT1_2, 0, Math.SQRT1_2]) };
    show(
      32,
      { background: [0, 0, 0] },
      pane(32, { thickness: 40, dispersion: 10 }, slanted),
      wall(20, 32, WHITE),
    );
    const pixels = await row();
    const edges = [0, 1, 2].map((channel) => pixels.findIndex((pixel) => pixel[channel] > encoded(0.5)));
    const shift = (ior) => 40 * Math.sin(Math.PI / 4 - Math.asin(Math.SQRT1_2 / ior));
    expect(edges).toEqual([1.375, 1.5, 1.625].map((ior) => Math.round(20 - shift(ior))));
  });

  test('rough glass blurs what is behind it, unless it has the index of air', async () => {
    const scene = stage.open(64, 64, { ...DARK, toneMapping: 'none', background: [0, 0, 0] });
    const glass = scene.addModel(card([0, 0, 64, 64, 1], { ...GLASS, ior: 1.4 }));
    scene.add(glass);
    scene.add(scene.addModel(card([32, 0, 64, 64], { baseColor: BLUE, unlit: true })));
    const widths = [];
    for (const [roughness, ior] of [
      [0, 1.5],
      [0.55, 1.5],
      [0.75, 1.5],
      [0.75, 1],
    ]) {
      glass.materials[0].set({ roughness, ior });
      widths.push((await row()).filter(([, , blue]) => blue > 5 && blue < 250).length);
    }
    expect([widths[0], widths[3]]).toEqual([0, 0]);
    expect(widths[1]).toBeGreaterThan(1);
    expect(widths[2]).toBeGreaterThan(3 * widths[1]);
  });

  test('glass hides its own far side, can be picked, and lets the sun through', async () => {
    const sun = { kind: 'directional', direction: [0, 0, -1], intensity: 1, shadows: true };
    const floor = card([0, 0, 4, 1, -3], { baseColor: WHITE, roughness: 1 });
    const [, globe] = show(4, { lights: [sun] }, floor, ball({ ...GLASS, doubleSided: true }));
    globe.set({ position: [0.5, 0.5, 0] });
    const pixels = await row();
    expectNear(pixels[0], pixels[3]);
    expect((await stage.scene.pick(0, 0)).instance).toBe(globe);
  });
});
