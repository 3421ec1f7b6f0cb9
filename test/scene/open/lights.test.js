import { defineMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { card, model, turn } from '../models.js';
import { differingPixels, distinctColors } from '../studio.js';
import { DARK, onEachBackend } from './stage.js';

const SPOT = { kind: 'spot', position: [2, 4, 3], direction: [1, 0, -1], intensity: 20 };

const counting = defineMaterial({
  name: 'Counting',
  shade: 'surface.alpha = f32(lightCount()) / 255.0; return vec3f(1.0);',
});

onEachBackend((stage) => {
  function openWall() {
    const scene = stage.open(8, 8, DARK);
    scene.add(scene.addModel(card([0, 0, 8, 8])));
    return scene;
  }

  /** The picture with these lights among the scene's options. */
  async function pictureWith(...lights) {
    stage.scene.set({ lights });
    const picture = await stage.draw();
    stage.scene.set({ lights: [] });
    return picture;
  }

  const expectPicture = async (expected) => expect(differingPixels(await stage.draw(), expected, 1)).toBe(0);

  test('a light object shines as the same option would, as it is changed, hidden and removed', async () => {
    const scene = openWall();
    const change = { position: [6, 1, 2], color: [0.3, 1, 1] };
    const [dark, first, second] = [
      await pictureWith(),
      await pictureWith(SPOT),
      await pictureWith({ ...SPOT, ...change }),
    ];
    expect(distinctColors(first)).toBeGreaterThan(10);
    const light = scene.addLight(SPOT);
    await expectPicture(first);
    light.set(change);
    change.position[0] = 0;
    light.set({ intensity: 20 });
    await expectPicture(second);
    light.set({ visible: false });
    await expectPicture(dark);
    light.set({ visible: true });
    light.remove();
    await expectPicture(dark);
    expect(() => light.set({})).toThrow(/^RP_STALE_HANDLE/);
  });

  test('a light follows its parent or a node of it, and is hidden and removed with it', async () => {
    const scene = openWall();
    const turned = { ...SPOT, direction: [0, 1, -1] };
    const [dark, atInstance] = [await pictureWith(), await pictureWith({ ...turned, position: [4, 2, 3] })];
    const atNode = await pictureWith({ ...turned, position: [4, 3, 3] });
    const rig = scene.addModel(model({ nodes: [{ name: 'Hand', translation: [1, 0, 0] }] }));
    const instance = scene.add(rig, { position: [4, 1, 3], rotation: turn(90) });
    const light = scene.addLight({ ...SPOT, position: [1, 0, 0], parent: instance });
    await expectPicture(atInstance);
    light.set({ parent: { instance, node: 'Hand' } });
    await expectPicture(atNode);
    instance.set({ visible: false });
    await expectPicture(dark);
    instance.set({ visible: true });
    instance.remove();
    await expectPicture(dark);
  });

  test.each([
    ['in perspective', { eye: [-2, 3, 9], target: [1, 0, 0], fov: 70 }],
    ['through an orthographic camera', { eye: [-9, 12, 30], target: [0, 0, 0], halfHeight: 6 }],
  ])('hundreds of lights look the same culled as not, %s', async (_, camera) => {
    const scene = stage.open(64, 48, { ...DARK, camera });
    const square = scene.addModel(card([-12, -12, 12, 12], { roughness: 0.4 }));
    scene.add(square, { rotation: turn(-90, [1, 0, 0]) });
    scene.add(square, { position: [0, 0, -6] });
    const spread = (index, base) => (index * Math.sqrt(base)) % 1;
    const lights = Array.from({ length: 300 }, (_, i) => ({
      ...(i % 2 === 0
        ? { kind: 'point' }
        : {
            kind: 'spot',
            direction: [spread(i, 7) - 0.5, -0.4, spread(i, 11) - 0.5],
            outerConeAngle: 0.1 + 1.4 * spread(i, 13) ** 2,
          }),
      position: [24 * spread(i, 2) - 12, 0.2 + spread(i, 3), 24 * spread(i, 5) - 12],
      color: [spread(i, 17), spread(i, 19), spread(i, 23)],
      intensity: 0.5,
      range: i % 25 === 0 ? Infinity : 0.5 + 4 * spread(i, 29),
    }));
    scene.set({ lights });
    const culled = await stage.draw();
    stage.runtime.set('scene.lightCulling', false);
    const whole = await stage.draw();
    stage.runtime.set('scene.lightCulling', true);
    expect(distinctColors(whole)).toBeGreaterThan(500);
    expect(differingPixels(culled, whole, 1)).toBe(0);
  });

  test('a fragment counts only the lights of its cluster, as they move', async () => {
    const scene = stage.open(64, 1, DARK);
    scene.add(
      scene.addModel(card([0, 0, 64, 1], { alphaMode: 'blend', baseColor: [1, 1, 1, 0.5] }), {
        material: counting,
      }),
    );
    const lamp = { kind: 'point', position: [8, 0.5, 0.5], intensity: 1, range: 1 };
    scene.set({ lights: Array(20).fill(lamp) });
    const light = scene.addLight(lamp);
    const counts = async () => {
      const { pixels } = await stage.draw();
      return [8, 30, 56].map((x) => pixels[x * 4 + 3]);
    };
    expect(await counts()).toEqual([21, 0, 0]);
    light.set({ position: [56, 0.5, 0.5] });
    expect(await counts()).toEqual([20, 0, 1]);
  });

  test('every light that models carry shines, however dim and far, up to the limit', async () => {
    const scene = openWall();
    const lamp = {
      kind: 'point',
      color: [1, 1, 1],
      intensity: 2,
      range: Infinity,
      innerConeAngle: 0,
      outerConeAngle: 0,
    };
    const expected = await pictureWith({ kind: 'point', position: [0, 0, 100], intensity: 2 * 4096 });
    expect(expected.pixels[0]).toBeGreaterThan(100);
    const carrier = scene.addModel(
      model({ nodes: [{ light: 0, translation: [0, 0, 100] }], lights: [lamp] }),
    );
    scene.addMany(carrier, { count: 4096 });
    await expectPicture(expected);
    const extra = scene.add(carrier);
    await expect(stage.draw()).rejects.toThrow(/RP_TOO_MANY_LIGHTS/);
    await stage.takeErrors();
    extra.remove();
    await expectPicture(expected);
  });

  test('limits hold over options and objects together, and a refused change changes nothing', async () => {
    const scene = openWall();
    const sun = { kind: 'directional', direction: [0, 0, -1], intensity: 0, shadows: true };
    const expected = await pictureWith(SPOT);
    const light = scene.addLight(SPOT);
    scene.addLight(sun);
    expect(() => scene.set({ lights: [sun] })).toThrow('cast shadows');
    expect(() => scene.addView({ lights: [sun] })).toThrow('cast shadows');
    const dark = { ...SPOT, intensity: 0, direction: [0, 0, 1] };
    const parent = scene.add(scene.addModel(model({ nodes: [{}] })));
    for (let i = 0; i < 4095; i++) scene.addLight({ ...dark, parent: i === 0 ? parent : null });
    expect(() => scene.addLight(SPOT)).toThrow(/^RP_TOO_MANY_LIGHTS.*4096 others/);
    parent.remove();
    scene.addLight(dark);
    expect(() => scene.set({ lights: [dark] })).toThrow(/^RP_TOO_MANY_LIGHTS/);
    for (const bad of [
      { kind: 'point' },
      { range: -1 },
      { parent: {} },
      { shadows: 'yes' },
      { visibel: true },
      { position: 'abc' },
    ])
      expect(() => light.set({ intensity: 0, ...bad })).toThrow(/^RP_BAD_ARGUMENT/);
    await expectPicture(expected);
  });
});
