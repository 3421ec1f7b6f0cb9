import { standardMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { coveredBox, differingPixels, gridView, letters, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const QUAD = [0, 1, 2, 0, 2, 3];
const quad = (left, bottom, right, top, z = 0) => [
  left,
  bottom,
  z,
  right,
  bottom,
  z,
  right,
  top,
  z,
  left,
  top,
  z,
];
const each = (values, count = 4) => Array(count).fill(values).flat();
const seen = async () => letters(await studio.draw());

function show(options, view = gridView(4, 2)) {
  studio.reset(view);
  const mesh = studio.scene.addMesh(options);
  studio.models.push(mesh);
  return { mesh, instance: studio.scene.add(mesh) };
}

test('a mesh is drawn from plain or typed arrays, with its colours, for each instance', async () => {
  const { mesh } = show({
    positions: quad(0, 0, 1, 1),
    indices: Uint8Array.from(QUAD),
    colors: each([1, 0, 0]),
  });
  studio.scene.addMany(mesh, { positions: [2, 0, 0, 3, 1, 0] });
  expect(await seen()).toEqual(['...R', 'R.R.']);
  mesh.update({ colors: Float64Array.from(each([0, 0, 1, 1])) });
  expect(await seen()).toEqual(['...B', 'B.B.']);
  mesh.update({ colors: null });
  expect(await seen()).toEqual(['...W', 'W.W.']);
});

test('a mesh is drawn with its material, at its UVs', async () => {
  const pixels = Uint8Array.of(255, 0, 0, 255, 0, 255, 0, 255);
  const baseColorMap = studio.scene.addTexture(
    { width: 2, height: 1, pixels },
    { sampler: { magFilter: 'nearest' } },
  );
  const material = studio.scene.addMaterial(standardMaterial, { baseColorMap });
  show({ positions: quad(0, 0, 4, 1), indices: QUAD, uvs: [0, 0, 1, 0, 1, 1, 0, 1], material });
  expect(await seen()).toEqual(['....', 'RRGG']);
});

test.each([
  ['line-list', [0, 0.5, 0, 4, 0.5, 0], ['....', 'WWWW']],
  ['point-list', [0.5, 0.5, 0, 2.5, 1.5, 0], ['..W.', 'W...']],
])('a %s needs no indices', async (topology, positions, expected) => {
  show({ positions, topology });
  expect(await seen()).toEqual(expected);
});

test('bounds, culling and picking follow an update', async () => {
  const { mesh, instance } = show({ positions: quad(100, 0, 101, 1), indices: QUAD });
  expect(await seen()).toEqual(['....', '....']);
  mesh.update({ positions: quad(1, 0, 3, 1) });
  expect(mesh.bounds()).toEqual({ min: [1, 0, 0], max: [3, 1, 0] });
  expect(studio.scene.bounds()).toEqual(mesh.bounds());
  expect(await seen()).toEqual(['....', '.WW.']);
  expect((await studio.scene.pick(2, 1)).instance).toBe(instance);
});

test('each frame on its way shows its own update', async () => {
  const { mesh } = show({ positions: quad(0, 0, 1, 1), indices: QUAD });
  const pictures = [];
  for (const left of [0, 100, 2, -100, 3]) {
    mesh.update({ positions: quad(left, 0, left + 1, 1) });
    await studio.runtime.frame(() => studio.scene.render());
    pictures.push(studio.scene.readPixels());
  }
  const rows = (await Promise.all(pictures)).map((picture) => letters(picture)[1]);
  expect(rows).toEqual(['W...', '....', '..W.', '....', '...W']);
});

test('a mesh can start empty, grow past the size of any command, shrink and empty again', async () => {
  const { mesh } = show({ positions: [], indices: [] });
  expect(await seen()).toEqual(['....', '....']);
  expect(mesh.bounds()).toBeUndefined();
  const positions = new Float32Array(3 * 2 ** 20);
  positions.set(quad(0, 0, 2, 2), positions.length - 12);
  mesh.update({ positions, indices: QUAD.map((index) => index + 2 ** 20 - 4) });
  expect(await seen()).toEqual(['WW..', 'WW..']);
  mesh.update({ positions: [...quad(0, 0, 1, 1), ...quad(3, 1, 4, 2)], indices: QUAD });
  expect(await seen()).toEqual(['....', 'W...']);
  mesh.update({ indices: [...QUAD, ...QUAD.map((index) => index + 4)] });
  expect(await seen()).toEqual(['...W', 'W...']);
  mesh.update({ indices: [] });
  expect(await seen()).toEqual(['....', '....']);
});

test('smooth normals and the shadow follow the positions', async () => {
  const lights = [{ kind: 'directional', direction: [-1, -2, 0], intensity: 2, shadows: true }];
  const camera = { eye: [0, 9, 1], target: [0, 0, 0], halfHeight: 4 };
  const view = { ...gridView(32, 32), view: 'lit', floor: 0, floorShadow: 'hard', lights, camera };
  const slope = [0, 1, 1, 2, 3, 1, 2, 3, -1, 0, 1, -1];
  show({ positions: slope, indices: QUAD, normals: each([-Math.SQRT1_2, Math.SQRT1_2, 0]) }, view);
  const expected = await studio.draw();
  const { mesh } = show({ positions: quad(50, 0, 51, 1), indices: QUAD, normals: 'smooth' }, view);
  await studio.draw();
  mesh.update({ positions: slope });
  expect(differingPixels(await studio.draw(), expected, 1)).toBe(0);
  // The mesh starts at the middle, and its shadow to the left of that.
  expect(coveredBox(expected)[0]).toBeLessThan(15);
});

test.each([
  [{ indices: [0, 1, 4] }, 'indices[2] of mesh "sail" cannot be 4'],
  [{ indices: [0, 1, -1] }, 'indices[2] of mesh "sail" cannot be -1'],
  [{ indices: [0, 1] }, 'has 2 indices. A triangle-list needs a multiple of 3'],
  [{ indices: null }, 'has 4 vertices and no indices'],
  [{ positions: quad(0, 0, 1, Number.NaN) }, 'positions[7] of mesh "sail" cannot be NaN'],
  [{ positions: quad(0, 0, 1e39, 1) }, 'positions[3] of mesh "sail" cannot be 1e+39'],
  [{ positions: [[0, 0, 0]] }, 'positions[0] of mesh "sail" cannot be [0, 0, 0]'],
  [{ positions: null }, 'the positions of mesh "sail" cannot be null'],
  [{ positions: [0, 0] }, 'has 2 numbers in its positions'],
  [{ positions: each([0, 0, 0], 5) }, 'would have 5 vertices, but colors for 4'],
  [{ positions: each([0, 0, 0], 3), colors: null }, 'indices[5] of mesh "sail" cannot be 3'],
  [{ positions: quad(0, 0, 4, 2), uvs: [0, 0] }, 'has 4 vertices, but 2 numbers in its uvs'],
  [{ normals: 'flat' }, 'the normals of mesh "sail" cannot be "flat"'],
  [{ colours: [] }, '"colours"'],
])('a bad update is refused by name, and changes nothing: %#', async (arrays, message) => {
  const { mesh } = show({
    name: 'sail',
    positions: quad(0, 0, 1, 1),
    indices: QUAD,
    colors: each([1, 0, 0]),
  });
  expect(() => mesh.update(arrays)).toThrow(message);
  expect(await seen()).toEqual(['....', 'R...']);
});

test('a mesh needs positions and a material of its scene, and cannot be updated once removed', () => {
  expect(() => studio.scene.addMesh({})).toThrow('positions of a mesh cannot be undefined');
  expect(() => studio.scene.addMesh({ positions: [], material: {} })).toThrow('a material cannot be');
  const { mesh } = show({ positions: [] });
  mesh.remove();
  expect(() => mesh.update({})).toThrow('was removed');
});
