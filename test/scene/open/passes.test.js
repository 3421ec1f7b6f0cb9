import { device, TextureUsage, t } from 'renderpipe';
import { bloom, definePass } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { BLUE, card, GREEN, IMAGE_UVS, image, RED, WHITE } from '../models.js';
import { differingPixels, expectNear, pixelAt } from '../studio.js';
import {
  FAULTS,
  fade,
  faulty,
  fillTexture,
  measure,
  POINTS,
  paint,
  rotate,
  showLight,
  sky,
  wall,
} from './passes.bodies.js';
import { DARK, onEachBackend } from './stage.js';

const addCard = (scene, ...args) => scene.add(scene.addModel(card(...args)));

onEachBackend((stage) => {
  test.each([1, 4])('each point sees what was drawn before it, with %i samples', async (samples) => {
    const scene = stage.open(4, 1, { samples, background: [1, 0, 0] });
    addCard(scene, [0, 0, 1, 1]);
    // Blended, and nearly opaque, so that it shows as red over any background.
    addCard(scene, [1, 0, 2, 1], { baseColor: [1, 0, 0, 0.99], alphaMode: 'blend' });
    scene.addView({ viewport: [3, 0, 1, 1], layers: [] });
    const strongest = (picture) =>
      [0, 1, 2, 3].map((x) => 'RGB'[pixelAt(picture, x, 0).findIndex((value) => value > 200)]).join('');
    const seen = {};
    for (const point of POINTS) {
      const pass = scene.addPass(rotate[point]);
      seen[point] = strongest(await stage.draw());
      pass.remove();
    }
    expect(seen).toEqual({
      afterOpaque: 'GRRR',
      beforeToneMapping: 'GGRR',
      afterToneMapping: 'GGGR',
      overlay: 'GGGG',
    });
  });

  test('passes run in the order added, with their own parameters, while they are enabled', async () => {
    const scene = stage.open(3, 1);
    const first = scene.addPass(paint, { color: RED });
    const second = scene.addPass(rotate.overlay);
    scene.addPass(paint, { color: RED, column: 2 });
    expect(await stage.letters()).toBe('G.R');
    first.set({ column: 1 });
    second.enabled = false;
    expect(await stage.letters()).toBe('.RR');
    first.set({ isOn: false });
    expect(await stage.letters()).toBe('..R');
  });

  test("a pass's texture follows its updates, and lasts while the pass has it", async () => {
    const scene = stage.open(1, 1);
    const texture = scene.addTexture(image([[GREEN]]));
    const pass = scene.addPass(paint, { image: texture });
    expect(await stage.letters()).toBe('G');
    texture.update(image([[BLUE, BLUE]]));
    texture.remove();
    expect(await stage.letters()).toBe('B');
    pass.set({ image: null });
    expect(await stage.letters()).toBe('W');
    expect(() => pass.set({ image: texture })).toThrow(/^RP_STALE_HANDLE/);
  });

  test('a pass that changes nothing leaves a see-through picture as it is', async () => {
    const scene = stage.open(2, 1, DARK);
    addCard(scene, [0, 0, 1, 1], { baseColor: [0.2, 0.5, 0.1, 0.04], alphaMode: 'blend', unlit: true });
    const plain = await stage.draw();
    expect(pixelAt(plain, 0, 0)[3]).toBe(10);
    scene.addPass(paint, { isOn: false });
    expect(differingPixels(await stage.draw(), plain, 1)).toBe(0);
  });

  test.each([
    ['an orthographic', 1, { halfHeight: 2 }],
    ['a perspective', 4, { fov: (360 / Math.PI) * Math.atan(2 / 8) }],
  ])('depth gives distances and positions under %s camera', async (_, samples, lens) => {
    const scene = stage.open(4, 4, { samples, camera: { eye: [2, 2, 10], target: [2, 2, 0], ...lens } });
    addCard(scene, [0, 0, 3, 4, 2]);
    scene.addPass(measure);
    const picture = await stage.draw();
    expectNear(
      pixelAt(picture, 1, 2),
      [0.4, 1.5 / 4, 2.5 / 4, 1].map((value) => Math.round(value * 255)),
    );
    expect(pixelAt(picture, 3, 0)).toEqual([255, 0, 0, 255]);
  });

  test.each([1, 4])('a fragment that discards keeps what was there, with %i samples', async (samples) => {
    const scene = stage.open(2, 1, { samples });
    addCard(scene, [0, 0, 1, 1]);
    scene.addPass(sky);
    expect(await stage.letters()).toBe('RB');
  });

  test('a fade goes to clear over no background, and to black over an opaque one', async () => {
    const scene = stage.open(1, 1);
    addCard(scene, [0, 0, 1, 1]);
    scene.addPass(fade);
    expectNear(pixelAt(await stage.draw(), 0, 0), [255, 0, 0, 153]);
    scene.set({ background: [1, 1, 1] });
    expectNear(pixelAt(await stage.draw(), 0, 0), [153, 0, 0, 255]);
  });

  test('light is linear and unclamped', async () => {
    const scene = stage.open(1, 1, DARK);
    addCard(scene, [0, 0, 1, 1], { baseColor: [0, 0, 0, 1], emissive: [4, 2, 0] });
    scene.addPass(showLight);
    expectNear(pixelAt(await stage.draw(), 0, 0), [128, 64, 0, 255]);
  });

  test.each([1, 4])(
    "a pass's own geometry is tested against the scene's depth, and hides blended meshes, with %i samples",
    async (samples) => {
      const scene = stage.open(4, 1, { samples });
      addCard(scene, [0, 0, 1, 1, 1]);
      addCard(scene, [1, 0, 2, 1, -1]);
      addCard(scene, [2, 0, 3, 1, -1], { baseColor: [0, 0, 1, 0.5], alphaMode: 'blend' });
      scene.addPass(wall);
      expect(await stage.letters()).toBe('RGG.');
    },
  );

  test("an orthographic camera with a far plane keeps a pass's geometry that lies away from the meshes", async () => {
    const scene = stage.open(4, 1, {
      camera: { eye: [2, 0.5, 100], target: [2, 0.5, 0], halfHeight: 0.5, far: 200 },
    });
    addCard(scene, [0, 0, 1, 1, 90]);
    scene.addPass(wall);
    expect(await stage.letters()).toBe('RGG.');
  });

  test('a pass before the scene fills a texture that a material samples in the same frame', async () => {
    const scene = stage.open(1, 1);
    const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING;
    const target = device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage });
    const colors = [GREEN, BLUE].map((color) => ({ rgba: Float32Array.from(color) }));
    scene.addPass(fillTexture, { target, colors });
    addCard(scene, [0, 0, 1, 1], { baseColor: WHITE }, { uvs: [IMAGE_UVS] }).model.materials[0].set({
      baseColorMap: target,
    });
    device.release(target);
    colors[1].rgba.fill(0);
    expect(await stage.letters()).toBe('G');
    scene.time = 1;
    expect(await stage.letters()).toBe('B');
  });

  test.each(Object.keys(FAULTS))(
    'a pass that %s is reported, and the rest of the picture is drawn',
    async (fault) => {
      const scene = stage.open(2, 1);
      addCard(scene, [0, 0, 1, 1]);
      scene.addPass(faulty, { fault });
      scene.addPass(rotate.beforeToneMapping);
      expect(await stage.letters()).toBe('G.');
      expect(await stage.takeErrors()).toEqual([expect.stringContaining('nothing')]);
    },
  );

  test("a shader's error names the pass and its line", async () => {
    stage.open(1, 1).addPass(faulty, { fault: 'has a wrong shader' });
    await stage.draw();
    expect(await stage.takeErrors()).toEqual([
      expect.stringMatching(/pass "Faulty", fragment, line 2: .*\n *return vec4f\(nothing\);/),
    ]);
  });

  test('bloom spreads only bright light, alike over the background and over a mesh', async () => {
    const scene = stage.open(64, 64, { ...DARK, background: [0, 0, 0] });
    const lamp = addCard(scene, [28, 28, 36, 36, 1], { baseColor: [0, 0, 0, 1], emissive: [0.9, 0.9, 0] });
    addCard(scene, [0, 0, 32, 64], { baseColor: [0, 0, 0, 1] });
    const plain = await stage.draw();
    scene.addPass(bloom);
    expect(differingPixels(await stage.draw(), plain, 1)).toBe(0);
    lamp.model.materials[0].set({ emissive: [8, 0, 0] });
    const picture = await stage.draw();
    const reds = [38, 42, 50].map((x) => pixelAt(picture, x, 32)[0]);
    expect(reds[0]).toBeGreaterThan(reds[1]);
    expect(reds[1]).toBeGreaterThan(reds[2]);
    expect(reds[1]).toBeGreaterThan(30);
    expectNear(pixelAt(picture, 21, 32), [reds[1], 0, 0, 255]);
    scene.set({ background: 'transparent' });
    expectNear(pixelAt(await stage.draw(), 42, 32), [255, 0, 0, reds[1]]);
  });

  test('bad arguments throw at once, and change nothing', async () => {
    const scene = stage.open(2, 1);
    const pass = scene.addPass(paint, { color: RED });
    expect(() => pass.set({ column: 1, color: [1, 1] })).toThrow(/^RP_BAD_ARGUMENT: color cannot be/);
    expect(() => pass.set({ colum: 1 })).toThrow(/Did you mean "column"/);
    expect(() => pass.set({ column: 1, image: {} })).toThrow(/^RP_BAD_ARGUMENT: image cannot be/);
    expect(() => scene.addPass({ name: 'Paint' })).toThrow(/definePass/);
    expect(() => scene.addPass(faulty)).toThrow(/no default for "fault"/);
    expect(() => scene.addPass(faulty, { fault: 1 })).toThrow(/^RP_BAD_ARGUMENT.*fault/);
    const local = definePass({
      name: `Local ${Math.random()}`,
      at: 'overlay',
      fragment: 'return vec4f(1.0);',
    });
    expect(() => scene.addPass(local)).toThrow(/^RP_UNKNOWN_DEFINITION.*passes\.test\.js/);
    expect(await stage.letters()).toBe('R.');
    pass.remove();
    pass.remove();
    expect(() => pass.set({})).toThrow(/^RP_STALE_HANDLE/);
  });
});

test.each([
  [{ at: 'overlay' }, 'either a fragment or a build'],
  [{ fragment: '' }, 'it needs `at`'],
  [{ at: 'overlai', fragment: '' }, 'Did you mean "overlay"'],
  [{ at: 'beforeScene', fragment: '' }, 'no picture'],
  [{ at: 'overlay', fragment: '', parameters: { text: t.string } }, 'cannot take the type of "text"'],
  [{ at: 'overlay', fragment: '', parameters: { 'a; b': t.f32 } }, 'not a name for WGSL'],
  [{ at: 'overlay', fragment: '', parameters: { color: t.texture } }, 'already'],
])('definePass refuses %j', (spec, message) => {
  expect(() => definePass({ name: 'Bad', ...spec })).toThrow(message);
});
