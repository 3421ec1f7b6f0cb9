import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { dracoPrimitive, dracoStream, grid, zeros } from './compressed.js';
import { Fixture, rounded } from './fixtures.js';

async function load(makePrimitives) {
  const fixture = new Fixture();
  fixture.json.meshes[0].primitives = makePrimitives(fixture);
  return (await loadModel(fixture.glb())).meshes[0].primitives;
}

/** Each element as the text of its corners, in an order that does not depend on the encoder's. */
function elementsOf({ positions, indices }, corners) {
  const points = Array.from(indices, (vertex) =>
    rounded(positions.subarray(3 * vertex, 3 * vertex + 3), 2).join(),
  );
  return Array.from({ length: points.length / corners }, (_, i) =>
    points
      .slice(i * corners, (i + 1) * corners)
      .sort()
      .join(' '),
  ).sort();
}

test.each([
  ['triangles', 4],
  ['a strip', 5],
])('a Draco primitive of %s that names no indices has the faces of its stream', async (_, mode) => {
  const [primitive] = await load((fixture) => [dracoPrimitive(fixture, dracoStream(grid(3)), 16, { mode })]);
  expect(elementsOf(primitive, 3)).toEqual(elementsOf(grid(3), 3));
});

test.each([
  ['a sequential point cloud', () => dracoStream({ positions: grid(9).positions }, 10)],
  ['a k-d tree point cloud', () => dracoStream({ positions: grid(9).positions }, 3)],
  ['a mesh', () => dracoStream(grid(9))],
])('Draco points are read from %s', async (_, stream) => {
  const [primitive] = await load((fixture) => [dracoPrimitive(fixture, stream(), 100, { mode: 0 })]);
  expect(primitive.topology).toBe('point-list');
  expect(elementsOf(primitive, 1)).toEqual(elementsOf({ ...grid(9), indices: Array(100).keys() }, 1));
});

test.each([
  ['the smaller', 1],
  ['the larger', 120],
])('streams that share the accessors of %s each keep their own geometry', async (_, side) => {
  const primitives = await load((fixture) => {
    const attributes = { POSITION: zeros(fixture, 'VEC3', (side + 1) ** 2) };
    const indices = zeros(fixture, 'SCALAR', 6 * side ** 2, { componentType: 5123 });
    return [1, 120].map((own) => dracoPrimitive(fixture, dracoStream(grid(own)), 0, { attributes, indices }));
  });
  expect(primitives.map(({ indices, bounds }) => [indices.length, ...rounded(bounds.max, 2)])).toEqual([
    [6, 1, 1, 0],
    [86_400, 120, 120, 0],
  ]);
});

test('an attribute that the stream lacks is refused by name', async () => {
  const loading = load((fixture) => {
    const primitive = dracoPrimitive(fixture, dracoStream(grid(1)), 4);
    primitive.attributes.NORMAL = primitive.attributes.POSITION;
    primitive.extensions.KHR_draco_mesh_compression.attributes.NORMAL = 7;
    return [primitive];
  });
  await expect(loading).rejects.toThrow(/^RP_BAD_MODEL: .*holds no VEC3 for "NORMAL"/);
});
