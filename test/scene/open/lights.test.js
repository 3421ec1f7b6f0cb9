import { expect, test } from 'vitest';
import { card, model, turn } from '../models.js';
import { differingPixels, distinctColors } from '../studio.js';
import { DARK, onEachBackend } from './stage.js';

const SPOT = { kind: 'spot', position: [2, 4, 3], direction: [1, 0, -1], intensity: 20 };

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

  test('limits hold over options and objects together, and a refused change changes nothing', async () => {
    const scene = openWall();
    const sun = { kind: 'directional', direction: [0, 0, -1], intensity: 0, shadows: true };
    const expected = await pictureWith(SPOT);
    const light = scene.addLight(SPOT);
    scene.addLight(sun);
    expect(() => scene.set({ lights: [sun] })).toThrow('cast shadows');
    expect(() => scene.addView({ lights: [sun] })).toThrow('cast shadows');
    for (let i = 0; i < 15; i++) scene.addLight({ ...SPOT, intensity: 0 });
    expect(() => scene.addLight(SPOT)).toThrow('16 others');
    for (const bad of [
      { kind: 'point' },
      { range: -1 },
      { parent: {} },
      { shadows: true },
      { visibel: true },
      { position: 'abc' },
    ])
      expect(() => light.set({ intensity: 0, ...bad })).toThrow(/^RP_BAD_ARGUMENT/);
    await expectPicture(expected);
  });
});
