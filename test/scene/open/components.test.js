import { flush, t } from 'renderpipe';
import { defineComponent, standardMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { corners, model, rectangle } from '../models.js';
import { anything, cpuDots, EVERYWHERE, fragile, gpuDots, QUAD, tile, walker } from './components.bodies.js';
import { onEachBackend } from './stage.js';

onEachBackend((stage) => {
  test('a component follows its anchor, takes its defaults, and is gone once removed', async () => {
    const scene = stage.open(4, 1);
    const instance = scene.add(scene.addMesh({ positions: [] }));
    const first = scene.addComponent(tile, { at: { instance, offset: [1, 0, 0] } });
    scene.addComponent(tile, { at: [0, 0, 0], color: [0, 0, 1] });
    expect(await stage.letters()).toBe('BR..');
    instance.set({ position: [2, 0, 0] });
    expect(await stage.letters()).toBe('B..R');
    first.remove();
    first.remove();
    expect(await stage.letters()).toBe('B...');
    expect(() => first.mesh.set({})).toThrow('a mesh of component "Tile" was removed');
    expect(() => first.host.update({})).toThrow('this component "Tile" was removed');
  });

  test('a component is told the time and the camera', async () => {
    const scene = stage.open(4, 2, { camera: { eye: [5, 0, 0], target: [0, 0, 0], halfHeight: 0.25 } });
    const added = scene.addComponent(tile, { at: [0, 0, 0] });
    scene.time = 3;
    await stage.draw();
    const { eye, right, up, back, ...rest } = added.seen;
    expect(rest).toMatchObject({ time: 3, width: 4, height: 2, pixels: 4 });
    expect([eye, right, up, back].map((vector) => vector.join())).toEqual([
      '5,0,0',
      '0,0,-1',
      '0,1,0',
      '1,0,0',
    ]);
  });

  test("a mesh's material, matrix, layers, visibility and indices can all change", async () => {
    const scene = stage.open(2, 1);
    const { mesh } = scene.addComponent(tile, { at: [0, 0, 0], color: [1, 1, 1] });
    const material = scene.addMaterial(standardMaterial, { baseColor: [0, 1, 0, 1] });
    for (const [change, expected] of [
      [{ material }, 'G.'],
      [{ matrix: [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], margin: 1 }, 'GG'],
      [{ position: [1, 0, 0] }, '.G'],
      [{ visible: false }, '..'],
      [{ visible: true, position: [0, 0, 0], indexCount: 3 }, '.G'],
      [{ indexCount: 0 }, '..'],
    ]) {
      mesh.set(change);
      expect(await stage.letters()).toBe(expected);
    }
    mesh.setIndices([0, 2, 3]);
    expect(await stage.letters()).toBe('G.');
    scene.set({ layers: [2] });
    expect(await stage.letters()).toBe('..');
    mesh.set({ layers: [2] });
    expect(await stage.letters()).toBe('G.');
    mesh.remove();
    expect(() => mesh.setIndices([])).toThrow('was removed');
  });

  test('a mesh casts a shadow, unless it is told not to', async () => {
    const lights = [{ kind: 'directional', direction: [0, -1, -1], intensity: 2, shadows: true }];
    const camera = { eye: [0.5, 5, -0.5], target: [0.5, 0, -0.5], halfHeight: 0.2 };
    const scene = stage.open(1, 1, { view: 'lit', floor: 0, floorShadow: 'hard', lights, camera });
    const { mesh } = scene.addComponent(tile, { at: [0, 0, 0] });
    expect((await stage.draw()).pixels[3]).toBeGreaterThan(20);
    mesh.set({ castsShadows: false });
    expect((await stage.draw()).pixels[3]).toBe(0);
  });

  test('a proxy keeps its own row, and writes colours and indices', async () => {
    const scene = stage.open(6, 1);
    for (const x of [0, 3]) scene.addComponent(walker, { x });
    expect(await stage.letters()).toBe('G..B..');
    expect(await stage.letters()).toBe('.B..G.');
    scene.addComponent(walker, { x: 0, indices: [0, 1, 6] });
    expect(await stage.letters()).toBe('..G..B');
    expect(await stage.takeErrors()).toEqual([expect.stringContaining('indices[2] cannot be 6')]);
  });

  test.each([
    ['CPU', cpuDots],
    ['GPU', gpuDots],
  ])('a surface on the %s follows its morphs, and takes its component with it', async (_, dots) => {
    const scene = stage.open(4, 1);
    const speck = rectangle([0.1, 0.1, 0.2, 0.2], { targets: [{ positions: corners([1, 0, 0]) }] });
    const added = scene.addModel(model({ meshes: [[speck]], nodes: [{ mesh: 0, weights: [0] }] }));
    const on = scene.add(added, { position: [1, 0, 0] });
    scene.addComponent(dots, { on });
    expect(await stage.letters()).toBe('.G..');
    on.setNode(0, { morphs: { 0: 2 } });
    expect(await stage.letters()).toBe('...G');
    on.set({ visible: false });
    expect(await stage.letters()).toBe('....');
    on.set({ visible: true });
    expect(await stage.letters()).toBe('...G');
    on.remove();
    expect(await stage.letters()).toBe('....');
  });

  test('a surface on the GPU follows a mesh from arrays, also into a new buffer', async () => {
    const scene = stage.open(4, 1);
    const speck = (x) => [x + 0.1, 0.1, 0, x + 0.2, 0.1, 0, x + 0.1, 0.2, 0];
    const mesh = scene.addMesh({ positions: speck(0) });
    scene.addComponent(gpuDots, { on: scene.add(mesh) });
    expect(await stage.letters()).toBe('G...');
    mesh.update({ positions: speck(2), normals: 'smooth' });
    expect(await stage.letters()).toBe('..G.');
  });

  test('picking gives the very component, and nothing once that is removed', async () => {
    const scene = stage.open(3, 1);
    const added = scene.addComponent(tile, { at: [0, 0, 0] });
    const cable = scene.addCable({ start: [1.5, -1, 0], end: [1.5, 2, 0], length: 1, radius: 0.3 });
    scene.add(scene.addMesh({ positions: [2, 0, 0, 4, 0, 0, 2, 2, 0] }));
    await stage.draw();
    const hits = await Promise.all([0, 1, 2].map((x) => scene.pick(x, 0)));
    expect(hits.map(({ component }) => [added, cable, null].indexOf(component))).toEqual([0, 1, 2]);
    const late = scene.pick(0, 0);
    added.remove();
    expect(await late).toBeNull();
  });

  test('ropes, hair and particles take a material and layers', async () => {
    const scene = stage.open(3, 1, { layers: [1] });
    const material = scene.addMaterial(standardMaterial, { baseColor: [0, 0, 1, 1] }, { doubleSided: true });
    const look = { material, layers: [1] };
    scene.addCable({ start: [0.5, -1, 0], end: [0.5, 2, 0], length: 1, radius: 0.3, ...look });
    const scalp = scene.add(scene.addMesh({ positions: [1.4, 0.4, 0, 1.6, 0.4, 0, 1.5, 0.6, 0] }));
    scene.addGroom(scalp, { length: 1, width: 0.5, droop: 0, sway: 0, ...look });
    scene.addEmitter({ source: [2.5, 0.5, 0], size: 0.5, spread: 0, gravity: [0, 0, 0], ...look });
    // Strands are darker toward their roots.
    const channels = [...(await stage.draw()).pixels].map((value) => Number(value > 128));
    expect(channels.join('')).toBe('001100110011');
    scene.set({ layers: [0] });
    expect(await stage.letters()).toBe('.W.');
  });

  test.each(['onRender', 'update', 'compute'])(
    'a component that throws in %s is reported, and is left out only of that frame',
    async (step) => {
      const scene = stage.open(3, 1);
      const middle = [0, 1, 2].map((x) => scene.addComponent(fragile, { x }))[1];
      expect(await stage.letters()).toBe('WWW');
      middle.fails = step;
      expect(await stage.letters()).toBe('W.W');
      expect(await stage.takeErrors()).toEqual([expect.stringMatching(new RegExp(`Fragile[^]*no ${step}`))]);
      middle.fails = 'none';
      expect(await stage.letters()).toBe('WWW');
    },
  );

  test.each(['init', 'onRemove', 'release'])(
    'a component that throws in %s is reported once',
    async (fails) => {
      const scene = stage.open(2, 1);
      scene.addComponent(fragile, { x: 0 });
      const added = scene.addComponent(fragile, { x: 1, fails });
      for (let frame = 0; frame < 2; frame++)
        expect(await stage.letters()).toBe(fails === 'init' ? 'W.' : 'WW');
      added.remove();
      expect(await stage.letters()).toBe('W.');
      expect(await stage.takeErrors()).toEqual([expect.stringMatching(new RegExp(`Fragile[^]*no ${fails}`))]);
    },
  );

  test('components that are removed, or whose create throws, leave nothing behind', async () => {
    const scene = stage.open(1, 1);
    const on = scene.add(scene.addMesh({ positions: [9, 0, 0, 10, 0, 0, 9, 1, 0] }));
    const heapAfter = async (rounds) => {
      for (let round = 0; round < rounds; round++) {
        expect(() => scene.addComponent(fragile, { x: 0, fails: 'create' })).toThrow('no create');
        for (const dots of [cpuDots, gpuDots]) scene.addComponent(dots, { on }).remove();
        expect(await stage.letters()).toBe('.');
      }
      await stage.takeErrors();
      await flush();
      return stage.runtime.statistics().heapBytes;
    };
    const settled = await heapAfter(5);
    expect((await heapAfter(20)) - settled).toBeLessThan(20 * 1000);
  });

  test('a component may remove another while it renders', async () => {
    const scene = stage.open(1, 1);
    const first = scene.addComponent(tile, { at: [0, 0, 0] });
    scene.addComponent(anything, (host) => host.onRender(() => first.remove()));
    expect(await stage.letters()).toBe('.');
  });

  test('a visible mesh with no bounds is reported', async () => {
    stage.open(1, 1).addComponent(anything, (host) => void host.addMesh({ vertexCount: 3 }));
    await stage.draw();
    expect(await stage.takeErrors()).toEqual([expect.stringContaining("a visible mesh's bounds")]);
  });

  test('bad arguments throw at once, and change nothing', async () => {
    const scene = stage.open(2, 1);
    const { mesh, host } = scene.addComponent(tile, { at: [0, 0, 0] });
    const at = [1, 0, 0];
    const quad = { vertexCount: 4, indices: QUAD, bounds: EVERYWHERE };
    for (const [misuse, message] of [
      [() => scene.addComponent({}), "a component's definition cannot be an object"],
      [() => scene.addComponent(tile), 'component "Tile" has no default for "at"'],
      [() => scene.addComponent(tile, { at, colour: at }), '"colour"'],
      [() => scene.addComponent(tile, { at, color: [1, 2] }), 'color cannot be [1, 2]'],
      [() => scene.addComponent(tile, { at: [0, Number.NaN, 0] }), 'at cannot be [0, NaN, 0]'],
      [() => scene.addComponent(tile, { at, material: 1 }), 'a material cannot be 1'],
      [() => scene.addComponent(tile, { at, layers: [99] }), 'layers cannot be [99]'],
      [() => scene.addComponent(cpuDots, { on: {} }), 'that instance is not in this scene'],
      [() => scene.addComponent(anything, async () => {}), 'It cannot be async'],
      [() => host.init({}), 'has its proxy already'],
      [() => host.update({ mesh, at }), 'at'],
      [
        () => host.addMesh({ ...quad, vertexCount: 3 }),
        'indices[5] of a mesh of component "Tile" cannot be 3',
      ],
      [() => host.addMesh({ ...quad, colors: [1] }), 'has 4 vertices, but 1 numbers in its colors'],
      [() => host.addMesh({ vertexCount: 4 }), 'has 4 vertices and no indices'],
      [() => mesh.set({ visible: false, indexCount: 9 }), 'indexCount cannot be 9'],
      [
        () => mesh.set({ tint: at.toReversed(), bounds: { min: at, max: [0, 0, 0] } }),
        'bounds.min cannot be',
      ],
      [() => mesh.set({ position: at, matrix: at }), 'matrix cannot be'],
      [() => mesh.setIndices([...QUAD, ...QUAD]), 'the number of indices cannot be 12'],
    ])
      expect(misuse).toThrow(message);
    expect(await stage.letters()).toBe('R.');
  });
});

test.each([
  [{ name: '' }, 'needs a name'],
  [{ create: undefined }, 'create must be a function'],
  [{ updat: {} }, '"updat"'],
  [{ update: { args: {} } }, 'update needs a function `run`'],
  [{ options: { label: t.string } }, 'option "label" needs the type of a number'],
  [{ options: { size: t.f32 }, defaults: { sise: 1 } }, '"sise"'],
  [{ options: { size: t.f32 }, defaults: { size: 'big' } }, 'size cannot be "big"'],
])('a bad definition is refused: %#', (spec, message) => {
  expect(() => defineComponent({ name: 'Bad', create() {}, ...spec })).toThrow(message);
});
