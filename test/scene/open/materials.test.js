import { t, transaction } from 'renderpipe';
import { bloom, createScene, defineMaterial, standardMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import {
  BLUE,
  card,
  corners,
  dancer,
  GREEN,
  IMAGE_UVS,
  image,
  map,
  model,
  RED,
  rectangle,
  WHITE,
} from '../models.js';
import { FORMS, skinIn } from '../skin-forms.js';
import { differingPixels, distinctColors, encoded, expectNear, pixelAt } from '../studio.js';
import { DARK, onEachBackend } from './stage.js';

const flat = defineMaterial({
  name: 'Flat',
  parameters: { color: t.vec3, shift: t.f32, image: t.texture },
  defaults: { color: [1, 1, 1] },
  vertex: 'vertex.position.x += parameters.shift;',
  displacement: ({ shift }) => Math.abs(shift),
  surface: 'surface.baseColor *= parameters.color * sampleImage(in.uv0).rgb;',
});

const rgb = (color) => color.slice(0, 3);
const NEAREST = { sampler: { magFilter: 'nearest' } };

function addCards(scene, material, count = 1, data = card([0, 0, 1, 1], {}, { uvs: [IMAGE_UVS] })) {
  const added = scene.addModel(data);
  if (material) added.setMaterial(material);
  return Array.from({ length: count }, (_, x) => scene.add(added, { position: [x, 0, 0] }));
}

onEachBackend((stage) => {
  test('every type of parameter reaches the shader, for a material and for an instance', async () => {
    const samples = (n) => ({
      a: [t.f32, n + 0.5, `${n + 0.5}`],
      b: [t.i32, -n, `${-n}`],
      c: [t.u32, 2 ** 32 - n, `${2 ** 32 - n}u`],
      d: [t.bool, n === 1, `${n === 1}`],
      e: [t.vec2, [n, 2], `vec2f(${n}, 2)`],
      f: [t.vec3, Float32Array.of(1, n, 3), `vec3f(1, ${n}, 3)`],
      g: [t.vec4, [1, 2, 3, n], `vec4f(1, 2, 3, ${n})`],
      h: [t.mat3, [1, 2, 3, n, 5, 6, 7, 8, 9], `vec3f(${n}, 5, 6)`, '[1]'],
      i: [t.mat4, [...Array(15).keys(), n], `vec4f(12, 13, 14, ${n})`, '[3]'],
    });
    const column = (n, index) =>
      Object.fromEntries(Object.entries(samples(n)).map(([name, row]) => [name, row[index]]));
    const matches = (n) =>
      Object.entries(samples(n))
        .map(([name, [, , wgsl, part = '']]) => `all(parameters.${name}${part} == ${wgsl})`)
        .join(' && ');
    const typed = defineMaterial({
      name: 'Typed',
      parameters: column(1, 0),
      surface: `surface.baseColor = vec3f(f32(${matches(1)}), f32(${matches(2)}), 0.0);`,
    });
    const scene = stage.open(2, 1);
    const material = scene.addMaterial(typed, column(1, 1));
    const [, second] = addCards(scene, material, 2);
    expect(await stage.letters()).toBe('RR');
    material.setFor(second, column(2, 1));
    expect(await stage.letters()).toBe('RG');
    expect(material.get('f')).toEqual([1, 1, 3]);
  });

  test("an instance's own values stay until cleared, the rest follow the material, and none pass to the next in its slot", async () => {
    const scene = stage.open(5, 1);
    const material = scene.addMaterial(flat, { color: rgb(RED) });
    const [first, second, third] = addCards(scene, material, 3);
    material.setFor(second, { color: rgb(GREEN) });
    expect(await stage.letters()).toBe('RGR..');
    material.setFor(third, { shift: 1 });
    material.set({ color: rgb(BLUE) });
    expect(await stage.letters()).toBe('BG.B.');
    material.clearFor(third);
    second.remove();
    scene.add(first.model, { position: [4, 0, 0] });
    expect(await stage.letters()).toBe('B.B.B');
  });

  test('own values reach the right instances of a large group, in several pages and models', async () => {
    const scene = stage.open(6, 1);
    const material = scene.addMaterial(flat, { color: rgb(RED) });
    const count = 9000;
    const shown = [0, 4095, 4096, 8999];
    const positions = new Float32Array(count * 3).fill(-9);
    for (const [x, index] of shown.entries()) positions.set([x, 0, 0], index * 3);
    const halves = model({
      meshes: [[rectangle([0, 0, 1, 1, -1]), rectangle([0, 0, 1, 1])]],
      materials: [{}],
    });
    const added = scene.addModel(halves);
    added.setMaterial(material);
    const group = scene.addMany(added, { positions });
    const others = addCards(scene, material, 2);
    for (const [x, other] of others.entries()) other.set({ position: [4 + x, 0, 0] });
    material.setFor(group.at(0), { color: rgb(WHITE) });
    expect(await stage.letters()).toBe('WRRRRR');
    material.setFor(group.at(4096), { color: rgb(GREEN) });
    material.setFor(others[1], { color: rgb(BLUE) });
    expect(await stage.letters()).toBe('WRGRRB');
  });

  test('textures can be given, updated, replaced and taken away', async () => {
    const scene = stage.open(2, 1);
    const texture = scene.addTexture(image([[RED, GREEN]]), NEAREST);
    const material = scene.addMaterial(flat, { image: texture });
    const [instance] = addCards(scene, material, 1, card([0, 0, 2, 1], {}, { uvs: [IMAGE_UVS] }));
    material.setFor(instance, { shift: 0 });
    expect(await stage.letters()).toBe('RG');
    texture.update(image([[BLUE]]));
    expect([await stage.letters(), texture.width]).toEqual(['BB', 1]);
    const grey = image([[[0.5, 0.5, 0.5, 1]]]);
    material.set({ image: scene.addTexture(grey) });
    expectNear(pixelAt(await stage.draw(), 0, 0), [128, 128, 128, 255]);
    material.set({ image: scene.addTexture(grey, { colorSpace: 'linear' }) });
    expectNear(pixelAt(await stage.draw(), 0, 0), [188, 188, 188, 255]);
    material.set({ image: null });
    expect(await stage.letters()).toBe('WW');
  });

  test('a mesh that its material moves into view is not culled, and varyings carry values', async () => {
    const scene = stage.open(2, 1);
    const pulled = defineMaterial({
      name: 'Pulled',
      varyings: { shade: t.vec3, side: t.u32 },
      displacement: 100,
      vertex: `vertex.position -= vec3f(vertex.origin.x - view.time, 0.0, 0.0);
        vertex.shade = vertex.worldFromMesh * vec3f(0.0, 0.0, 0.5);
        vertex.side = 7u;`,
      surface:
        'surface.baseColor = in.shade * f32(in.side == 7u && in.meshPosition.x < 1.0 && in.position.x > 1.0);',
    });
    addCards(scene, scene.addMaterial(pulled))[0].set({ position: [99, 0, 0], scale: [1, 1, 2] });
    scene.time = 1;
    expect(await stage.letters()).toBe('.B');
  });

  test.each(FORMS)(
    'a material that only extends the standard one draws the same, with skinning %s',
    async (form) => {
      skinIn(stage.runtime, form);
      const camera = { eye: [2, 2, 4], target: [0, 1, 0] };
      const scene = stage.open(48, 48, { view: 'lit', camera, floor: 0, fog: { near: 3, far: 9 } });
      scene.addLight({ kind: 'point', position: [0, 1, 1], intensity: 2 });
      const same = defineMaterial({
        name: 'Same',
        extends: standardMaterial,
        vertex: '',
        displacement: 0,
        shade: 'return standardShading(in);',
      });
      const pictures = [];
      for (const material of [undefined, same]) {
        const added = scene.addModel(dancer(), { material });
        for (const x of [-0.7, 0.7])
          scene.add(added, { position: [x, 0, 0], tint: [1, 0.5, 1] }).play(0, { time: x + 1 });
        pictures.push(await stage.draw());
        added.remove();
      }
      expect(distinctColors(pictures[0])).toBeGreaterThan(100);
      expect(differingPixels(...pictures, 1)).toBe(0);
    },
  );

  test('shadows follow moved vertices and holes', async () => {
    const sun = { kind: 'directional', direction: [0, -1, -1], intensity: Math.PI / 2, shadows: true };
    const scene = stage.open(32, 32, { ...DARK, lights: [sun] });
    addCards(scene, undefined, 1, card([0, 0, 32, 32], {}))[0].set({ castsShadows: false });
    const holed = defineMaterial({
      name: 'Holed',
      extends: flat,
      surface: 'if (in.uv0.x > 0.5) { discard; }',
    });
    addCards(
      scene,
      scene.addMaterial(holed, { shift: 16 }),
      1,
      card([0, 20, 16, 28, 16], {}, { uvs: [IMAGE_UVS] }),
    );
    const picture = await stage.draw();
    expect([4, 20, 28].map((x) => pixelAt(picture, x, 8)[0] > 100)).toEqual([true, false, true]);
  });

  test('a whole shading gets the sun, the other lights, the surroundings and fog', async () => {
    const sun = { kind: 'directional', direction: [0, 0, -1], color: [1, 0, 0], intensity: 0.5 };
    const lamp = { kind: 'point', position: [0.5, 0.5, 2], color: [0, 1, 0], intensity: 1 };
    const scene = stage.open(1, 1, { ...DARK, lights: [sun, lamp] });
    const summed = defineMaterial({
      name: 'Summed',
      shade: `var sum = ambientLight(in.normal) + sunAt(in).color * dot(sunAt(in).direction, surface.normal);
        for (var i = 0u; i < lightCount(); i++) { sum += lightAt(in, i).color; }
        return sum * surface.baseColor;`,
    });
    addCards(scene, scene.addMaterial(summed));
    const lit = [encoded(0.5), encoded(0.25), 0].map(Math.round);
    expectNear(pixelAt(await stage.draw(), 0, 0), [...lit, 255]);
    scene.set({ fog: { near: 5, far: 15 } });
    expectNear(pixelAt(await stage.draw(), 0, 0), [...lit, 128]);
  });

  test("a material's own declarations may have the names of the scene's", async () => {
    const scene = stage.open(1, 1, DARK);
    const clashing = defineMaterial({
      name: 'Clashing "\n\u2028',
      parameters: { frame: t.f32, length: t.f32 },
      wgsl: `const PI = 0.25; struct Varyings { a: f32 } // fn surroundings
        fn unit(x: f32) -> f32 { let sunlight = Varyings(x); return sunlight.a * PI; }
        fn encodeSrgb() -> f32 { return sampleless(); } fn sampleless() -> f32 { return saturate(length); }
        const length: f32 = 2.0; fn saturate(x: f32) -> f32 { return x + parameters.length; }`,
      vertex: 'vertex.position.z += unit(1.0);',
      displacement: 1,
      surface: 'surface.emissive = vec3f(unit(encodeSrgb()) + parameters.frame, 0.0, 0.0);',
    });
    addCards(scene, scene.addMaterial(clashing));
    expectNear(pixelAt(await stage.draw(), 0, 0), [188, 0, 0, 255]);
  });

  test("a model's own materials can be changed, replaced and brought back", async () => {
    const scene = stage.open(2, 1);
    const primitives = [0, 1].map((x) => rectangle([x, 0, x + 1, 1], { material: x, uvs: [IMAGE_UVS] }));
    const materials = [
      { name: 'left', baseColor: RED },
      { name: 'right', baseColorMap: map(0) },
    ];
    const added = scene.addModel(model({ meshes: [primitives], materials, images: [image([[GREEN]])] }));
    scene.add(added);
    added.material('left').set({ baseColor: BLUE });
    expect(await stage.letters()).toBe('BG');
    const borrowed = scene.addMaterial(flat, { image: added.material(1).get('baseColorMap') });
    added.setMaterial(borrowed, 'left');
    borrowed.remove();
    added.materials[0].remove();
    expect(await stage.letters()).toBe('GG');
    added.setMaterial(null);
    expect(await stage.letters()).toBe('BG');
    expect(() => added.setMaterial(borrowed)).toThrow(/^RP_STALE_HANDLE/);
  });

  test("a model's material outlives the model while another draws with it", async () => {
    const scene = stage.open(1, 1);
    const first = scene.addModel(
      card([0, 0, 1, 1], { baseColorMap: map(0) }, { images: [image([[GREEN]])] }),
    );
    const [material] = first.materials;
    const [instance] = addCards(scene, material);
    first.remove();
    material.setFor(instance, { baseColor: [1, 1, 0, 1] });
    expect(await stage.letters()).toBe('G');
  });

  test('a blended material that was found to be opaque blends once its alpha is lowered', async () => {
    const scene = stage.open(2, 1);
    const [first] = addCards(scene, undefined, 2, card([0, 0, 1, 1], { baseColor: RED, alphaMode: 'blend' }));
    const [material] = first.model.materials;
    const alphas = async () => [...(await stage.draw()).pixels].filter((_, i) => i % 4 === 3);
    expect(await alphas()).toEqual([255, 255]);
    material.setFor(first, { baseColor: [1, 0, 0, 0.2] });
    expect(await alphas()).toEqual([51, 255]);
    material.set({ baseColor: [1, 0, 0, 0.4] });
    expect(await alphas()).toEqual([51, 102]);
    material.setOptions({ alphaMode: 'mask', alphaCutoff: 0.3 });
    expect(await alphas()).toEqual([0, 255]);
    material.setOptions({ alphaMode: 'opaque' });
    expect(await alphas()).toEqual([255, 255]);
  });

  test("a blended material that was found to be opaque blends once its model's image is replaced", async () => {
    const scene = stage.open(1, 1);
    const data = card(
      [0, 0, 1, 1],
      { baseColorMap: map(0), alphaMode: 'blend' },
      { images: [image([[RED]])] },
    );
    addCards(scene, undefined, 1, data)[0]
      .model.materials[0].get('baseColorMap')
      .update(image([[[1, 0, 0, 0.2]]]));
    expect(pixelAt(await stage.draw(), 0, 0)).toEqual([255, 0, 0, 51]);
  });

  test("an instance's displacement follows the values that it takes from its material", async () => {
    const scene = stage.open(1, 1);
    const geared = defineMaterial({
      name: 'Geared',
      parameters: { amount: t.f32, gain: t.f32 },
      vertex: 'vertex.position.x -= parameters.amount * parameters.gain;',
      displacement: ({ amount, gain }) => amount * gain,
    });
    const material = scene.addMaterial(geared);
    const [instance] = addCards(scene, material, 1, card([10, 0, 11, 1]));
    material.setFor(instance, { amount: 1 });
    material.set({ gain: 10 });
    expect(await stage.letters()).toBe('W');
  });

  test('a transaction cannot leave the threads with different materials', async () => {
    const scene = stage.open(1, 1);
    const material = scene.addMaterial(flat);
    const [instance] = addCards(scene, material);
    const calls = [
      () => scene.addMaterial(standardMaterial),
      () => material.setFor(instance, { shift: 1 }),
      () => material.setOptions({ unlit: true }),
      () => instance.model.setMaterial(null),
      () => scene.addPass(bloom),
    ];
    for (const call of calls) expect(() => transaction(call)).toThrow(/^RP_BAD_SCOPE/);
    material.setFor(instance, { color: rgb(GREEN) });
    expect(await stage.letters()).toBe('G');
  });

  test("a material can read its instance's tint", async () => {
    const scene = stage.open(1, 1, DARK);
    const material = scene.addMaterial(defineMaterial({ name: 'Tinted', shade: 'return in.tint.gbr;' }));
    addCards(scene, material)[0].set({ tint: [0.5, 0, 0] });
    expectNear(pixelAt(await stage.draw(), 0, 0), [0, 0, 188, 255]);
  });

  test("vertex colours and an instance's tint multiply a user's material", async () => {
    const scene = stage.open(1, 1);
    const data = card([0, 0, 1, 1], {}, { colors: corners([0, 1, 1, 1]) });
    addCards(scene, scene.addMaterial(flat), 1, data)[0].set({ tint: [1, 1, 0] });
    expect(await stage.letters()).toBe('G');
  });

  test.each(['wgsl', 'vertex', 'surface', 'shade'])(
    "a wrong %s is reported with the user's own line, and takes down nothing else",
    async (key) => {
      const scene = stage.open(2, 1, {
        ...DARK,
        lights: [{ kind: 'directional', direction: [1, 0, -1], intensity: 0, shadows: true }],
      });
      const code = key === 'wgsl' ? '\n\nconst a = foam;' : '\nlet a = 1.0;\nlet b = foam;';
      const wrong = defineMaterial({ name: 'Wrong', displacement: 0, surface: '', [key]: code });
      addCards(scene, undefined, 2, card([0, 0, 1, 1], { baseColor: [0.5, 0, 0, 1], unlit: true }));
      const [instance] = addCards(scene, scene.addMaterial(wrong), 1, card([0, 0, 1, 1, 1]));
      const picture = await stage.draw();
      for (const x of [0, 1]) expectNear(pixelAt(picture, x, 0), [188, 0, 0, 255]);
      const errors = await stage.takeErrors();
      expect(errors.length).toBeGreaterThan(0);
      for (const error of errors)
        expect(error).toMatch(new RegExp(`^RP_BAD_SHADER.*material "Wrong", ${key}, line 3: .*= foam;`, 's'));
      instance.model.setMaterial(scene.addMaterial(flat, { color: [0, 0.5, 0] }, { unlit: true }));
      expectNear(pixelAt(await stage.draw(), 0, 0), [0, 188, 0, 255]);
    },
  );

  test('bad arguments throw at once, and change nothing', async () => {
    const scene = stage.open(2, 1);
    const material = scene.addMaterial(flat, { color: rgb(RED) });
    const [instance] = addCards(scene, material);
    const stranger = scene.add(scene.addModel(card([5, 0, 6, 1])));
    const other = createScene();
    const color = rgb(GREEN);
    const refused = [
      [() => material.set({ color, shift: Number.NaN }), 'shift cannot be NaN'],
      [() => material.set({ color, shif: 1 }), 'Did you mean "shift"'],
      [() => material.set({ color, image: other.addTexture(image([[RED]])) }), "this scene's `addTexture`"],
      [() => material.set({ color, image: 12345 }), 'image cannot be'],
      [() => material.setFor(instance, { color, image: null }), "one instance's image"],
      [() => material.setFor(stranger, { color }), 'not drawn with material "Flat"'],
      [() => material.setFor(undefined, { color }), 'not drawn with'],
      [() => material.setOptions({ alphaMode: 'BLEND' }), 'alphaMode cannot be'],
      [() => material.get('colour'), 'Did you mean "color"'],
      [() => instance.model.setMaterial(flat), 'addMaterial'],
      [() => instance.model.setMaterial(other.addMaterial(flat)), 'addMaterial'],
      [() => instance.model.setMaterial(null, 'fur'), 'which has 0 "default"'],
      [() => scene.addMaterial(material), 'defineMaterial'],
      [() => scene.addModel(card([0, 0, 1, 1]), { material }), 'defineMaterial'],
      [() => scene.addTexture({ width: 2, height: 2, pixels: new Uint8Array(12) }), '16 bytes'],
      [() => scene.addTexture(image([[RED]]), { sampler: { magFilter: 'cubic' } }), 'magFilter'],
    ];
    for (const [call, message] of refused) {
      expect(call).toThrow(/^RP_BAD_ARGUMENT/);
      expect(call).toThrow(message);
    }
    other.dispose();
    expect(await stage.letters()).toBe('R.');
  });
});

test.each([
  [{ vertex: '' }, 'needs a displacement'],
  [{ parameters: { 'a: f32, b': t.f32 } }, 'not a name for WGSL'],
  [{ parameters: { text: t.string } }, 'cannot take the type of "text"'],
  [{ extends: standardMaterial, parameters: { roughness: t.f32 } }, 'inherits the parameter "roughness"'],
  [{ extends: {} }, 'can extend only'],
  [{ varyings: { normal: t.vec3 } }, 'have a "normal" already'],
  [{ varyings: { on: t.bool } }, 'a number or a vector'],
  [{ parameters: { a: t.f32 }, defaults: { a: 'x' } }, 'a cannot be "x"'],
  [
    { parameters: Object.fromEntries(Array.from({ length: 33 }, (_, i) => [`map${i}`, t.texture])) },
    'the limit is 32',
  ],
  [{ shade: 'discard; return vec3f();' }, 'Discard in surface'],
  [{ surfce: '' }, 'Did you mean "surface"'],
  [{ displacement: -1 }, 'displacement'],
])('defineMaterial refuses a bad declaration: %#', (spec, message) => {
  expect(() => defineMaterial({ name: 'Bad', ...spec })).toThrow(message);
});
