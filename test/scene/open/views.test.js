import { expect, test } from 'vitest';
import { BLUE, card, dancer, GREEN, IMAGE_UVS, RED, WHITE } from '../models.js';
import { differingPixels, distinctColors, expectNear, gridView, letters, pixelAt } from '../studio.js';
import { rotate } from './passes.bodies.js';
import { DARK, onEachBackend } from './stage.js';

const above = (x) => ({ eye: [x + 0.5, 0.5, 10], target: [x + 0.5, 0.5, 0], halfHeight: 0.5 });
const addCard = (scene, x, baseColor, options) =>
  scene.add(scene.addModel(card([x, 0, x + 1, 1], { baseColor })), options);
const lettersOf = async (view) => letters(await view.readPixels()).join('/');

onEachBackend((stage) => {
  test('a view draws what the scene would with its options, also when the pool shares the culls', async () => {
    const scene = stage.open(32, 32, { view: 'lit', samples: 4, floor: 0 });
    const positions = Float32Array.from(
      { length: 3 * 400 },
      (_, i) => [((i / 3) % 20) - 10, 0, i / 60 - 10][i % 3],
    );
    scene.addMany(scene.addModel(dancer()), { positions }).play(0, { time: 0.3 });
    const options = [
      { camera: { eye: [3, 4, 12], target: [0, 0, 0] }, width: 40, samples: 4, view: 'lit' },
      { camera: { eye: [-9, 2, -9], target: [-12, 0, -5] }, width: 20, samples: 1, view: 'lit' },
      {
        camera: { eye: [0, 9, 5], target: [0, 0, 0], halfHeight: 4 },
        width: 32,
        samples: 4,
        view: 'base-color',
      },
    ];
    const alone = [];
    for (const each of options) {
      scene.set(each);
      alone.push(await stage.draw());
    }
    stage.runtime.set('scene.skinTaskVertices', 16);
    const views = options.map((each) => scene.addView(each));
    await stage.draw();
    stage.runtime.set('scene.skinTaskVertices', 16_384);
    for (const [index, view] of views.entries()) {
      expect(distinctColors(alone[index])).toBeGreaterThan(20);
      expect(differingPixels(await view.readPixels(), alone[index])).toBe(0);
    }
  });

  test("a view has its own layers and passes, and follows the scene's other options", async () => {
    const scene = stage.open(3, 1);
    addCard(scene, 0, RED);
    addCard(scene, 1, RED, { layers: [0, 23] });
    addCard(scene, 2, RED, { layers: [23] });
    const view = scene.addView({ layers: [23] });
    view.addPass(rotate.overlay);
    expect([await stage.letters(), await lettersOf(view)]).toEqual(['RR.', '.GG']);
    scene.set({ background: [1, 1, 1], layers: [1] });
    expect([await stage.letters(), await lettersOf(view)]).toEqual(['WWW', 'WGG']);
  });

  test('a split screen draws layer 0 in each half, over a scene that draws none', async () => {
    const scene = stage.open(2, 1, { layers: [] });
    addCard(scene, 0, RED);
    addCard(scene, 1, GREEN);
    for (const x of [0, 1]) scene.addView({ viewport: [x, 0, 1, 1], camera: above(1 - x) });
    expect(await stage.letters()).toBe('GR');
  });

  test('viewports lie over the picture in order, are cut off at its edges, and may be see-through', async () => {
    const scene = stage.open(4, 2);
    addCard(scene, 0, RED);
    addCard(scene, 1, RED);
    addCard(scene, 10, GREEN);
    const back = scene.addView({ viewport: [-1, 1, 2, 1], background: [0, 0, 1], layers: [] });
    const front = scene.addView({ viewport: [0, 1, 3, 1], camera: above(9) });
    scene.addView({ viewport: [3, -5, 9, 6], background: [1, 1, 1], layers: [] });
    scene.addView({ viewport: [4, 0, 1, 1], background: [1, 1, 1] });
    expect(await stage.letters()).toBe('...W/BRG.');
    back.set({ enabled: false });
    front.set({ viewport: null });
    expect([await stage.letters(), await lettersOf(front)]).toEqual(['...W/RR..', '..G']);
  });

  test("a view's texture shows in a material in the same frame, through resizes, and stays when it is disabled", async () => {
    const scene = stage.open(1, 1);
    const subject = addCard(scene, 10, [0.2, 0.5, 0, 1]);
    const view = scene.addView({ camera: above(10) });
    const screen = scene.addModel(card([0, 0, 1, 1], { baseColor: WHITE }, { uvs: [IMAGE_UVS] }));
    screen.materials[0].set({ baseColorMap: view.texture });
    scene.add(screen);
    expectNear(pixelAt(await stage.draw(), 0, 0), [124, 188, 0, 255]);
    subject.model.materials[0].set({ baseColor: BLUE });
    view.set({ width: 16, height: 16 });
    expect([await stage.letters(), view.texture.width]).toEqual(['B', 16]);
    view.set({ enabled: false });
    subject.remove();
    expect(await stage.letters()).toBe('B');
    expect(() => view.texture.update({ width: 1, height: 1, pixels: new Uint8Array(4) })).toThrow(
      'a view draws',
    );
    view.remove();
    expect(await stage.letters()).toBe('B');
  });

  test('a view that sees its own texture sees the frame before', async () => {
    const scene = stage.open(2, 1);
    addCard(scene, 0, GREEN);
    const view = scene.addView();
    const screen = scene.addModel(
      card([1, 0, 2, 1], { baseColor: WHITE }, { uvs: [IMAGE_UVS.map(() => [0, 0])] }),
    );
    screen.materials[0].set({ baseColorMap: view.texture });
    scene.add(screen);
    await stage.draw();
    expect(pixelAt(await view.readPixels(), 1, 0)).toEqual([0, 0, 0, 255]);
    await stage.draw();
    expect(await lettersOf(view)).toBe('GG');
  });

  test('shadows are cast only by what is in the layers, and not at all with shadows off', async () => {
    const sun = { kind: 'directional', direction: [0, -1, -1], intensity: 2, shadows: true };
    const scene = stage.open(16, 16, { ...DARK, lights: [sun] });
    scene.add(scene.addModel(card([0, 0, 16, 16])), { layers: [0, 1] });
    scene.add(scene.addModel(card([0, 10, 16, 16, 8])));
    const views = [scene, scene.addView({ layers: [1] }), scene.addView({ shadows: false })];
    await stage.draw();
    const pictures = await Promise.all(views.map((view) => view.readPixels()));
    expect(pictures.map((picture) => pixelAt(picture, 8, 5)[0] > 100)).toEqual([false, true, true]);
  });

  test('bad arguments throw at once, and change nothing', async () => {
    const scene = stage.open(1, 1);
    addCard(scene, 0, RED);
    const view = scene.addView(gridView(1, 1));
    await expect(view.readPixels()).rejects.toThrow(/^RP_BAD_SCOPE/);
    const bad = [
      { viewport: [0, 0, 0, 1] },
      { viewport: [0.5, 0, 1, 1] },
      { viewport: false },
      { viewport: [0, 0, 1, 1], width: 2 },
      { surface: 'a' },
      { shadow: false },
      { fog: {} },
    ];
    for (const options of bad) {
      expect(() => view.set({ layers: [], ...options })).toThrow(/^RP_BAD_ARGUMENT/);
      expect(() => scene.addView(options)).toThrow(/^RP_BAD_ARGUMENT/);
    }
    expect([await stage.letters(), await lettersOf(view)]).toEqual(['R', 'R']);
    view.remove();
    view.remove();
    expect(() => view.set({})).toThrow(/^RP_STALE_HANDLE/);
  });
});
