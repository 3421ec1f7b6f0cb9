import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { coveredBox, FLAT, MAIN, readPicture } from '../apps/cli/command.js';
import { differingPixels, gridView, useStudio } from '../scene/studio.js';
import { grid, sparse } from './compressed.js';
import { Fixture, folderWith, png } from './fixtures.js';
import { measureNode } from './memory.js';

const studio = useStudio('vulkan');

function gridFixture({ positions, indices }) {
  const fixture = new Fixture(positions);
  if (indices) fixture.primitive.indices = fixture.accessor('SCALAR', indices);
  return fixture.attribute(
    'NORMAL',
    'VEC3',
    positions.map((_, i) => Number(i % 3 === 2)),
  );
}

test.each(['cpu', 'gpu'])(
  '200 sparse targets on 500,000 triangles draw in under 1 GB, on the %s',
  async (skin) => {
    const fixture = gridFixture(grid(500));
    // One pair of views serves every target, which each have accessors of their own.
    const topRow = Array.from({ length: 501 }, (_, x) => 500 * 501 + x);
    const lift =
      fixture.json.accessors[
        sparse(
          fixture,
          501 ** 2,
          topRow,
          topRow.flatMap(() => [0, 250, 0]),
        )
      ];
    fixture.primitive.targets = Array.from({ length: 200 }, () => ({
      POSITION: fixture.add('accessors', lift),
      NORMAL: fixture.add('accessors', lift),
    }));
    fixture.json.meshes[0].weights = Array(200).fill(0).fill(0.5, 198);
    const folder = folderWith({ 'a.glb': fixture.glb() });
    const line = `render a.glb -o a.png --skin ${skin} ${FLAT} --size 32x32 --eye 0,0,1000 --target 0,0,0 --fov 90`;
    const { status, stderr, megabytes } = await measureNode(folder, [MAIN, ...line.split(' ')]);
    expect(status, stderr).toBe(0);
    expect(megabytes).toBeLessThan(1000);
    // A pixel is 62.5 units, and the top row rises from 500 to 750.
    expect(coveredBox(readPicture(folder, 'a.png'))).toEqual({ left: 16, right: 23, top: 4, bottom: 15 });
  },
);

/** Loose triangles, which are welded, after a vertex that is dropped, with UVs that split vertices for tangents. */
function morphedGrid(isSparse, isLoose) {
  const cells = grid(6);
  const corners = isLoose ? [...cells.indices] : [...Array(49).keys()];
  const points = [
    [99, 99, 99],
    ...corners.map((vertex) => [...cells.positions.subarray(3 * vertex, 3 * vertex + 3)]),
  ];
  const indices = cells.indices.map((vertex, corner) => 1 + (isLoose ? corner : vertex));
  const fixture = gridFixture({ positions: Float32Array.from(points.flat()), indices });
  fixture.attribute(
    'TEXCOORD_0',
    'VEC2',
    points.flatMap(([x, y]) => [Math.abs(x - 3), y]),
  );
  const normalTexture = fixture.texture(png(1, 1, [128, 128, 255, 255]));
  fixture.material({ normalTexture, pbrMetallicRoughness: { metallicFactor: 0 } });

  const offsets = (moves, offset) => {
    const places = [...points.keys()].filter((vertex) => moves(...points[vertex], vertex)).reverse();
    if (isSparse)
      return sparse(
        fixture,
        points.length,
        places,
        places.flatMap(() => offset),
      );
    return fixture.accessor(
      'VEC3',
      points.flatMap((_, vertex) => (places.includes(vertex) ? offset : [0, 0, 0])),
    );
  };
  fixture.primitive.targets = [
    {
      POSITION: offsets((x, y) => y >= 6 && x >= 3, [0, 3, 0]),
      NORMAL: offsets((x, y) => x === 3 && y % 2 === 1, [2, 0, 0]),
    },
    {},
    // Of the loose copies of a vertex, it moves only some.
    { POSITION: offsets((x, _y, _z, vertex) => x === 6 && vertex % 2 === 0, [2, 0, 0]) },
  ];
  fixture.json.meshes[0].weights = [0.5, 1, 1];
  return loadModel(fixture.glb());
}

const SUN = { kind: 'directional', direction: [-1, 0, -0.5], intensity: 3 };
const VIEW = { ...gridView(10, 10), width: 80, height: 80, view: 'lit', lights: [SUN] };

test.each([
  ['on the CPU', 'cpu', 'compute'],
  ['in a compute pass', 'gpu', 'compute'],
  ['in the vertex shader', 'gpu', 'vertex'],
])('sparse targets draw as dense ones do, %s', async (_, skin, gpuSkin) => {
  studio.runtime.set('scene.skin', skin);
  studio.runtime.set('scene.gpuSkin', gpuSkin);
  for (const isLoose of [false, true]) {
    const [few, all] = [await morphedGrid(true, isLoose), await morphedGrid(false, isLoose)];
    expect(few.meshes[0].primitives[0].targets[0].vertices).toBeInstanceOf(Uint32Array);
    const atRest = { ...all, nodes: [{ ...all.nodes[0], weights: new Float32Array(3) }] };
    const pictures = [];
    for (const model of [few, all, atRest]) pictures.push(await studio.show(VIEW, model));
    expect(differingPixels(pictures[0], pictures[1])).toBe(0);
    expect(differingPixels(pictures[0], pictures[2])).toBeGreaterThan(100);
  }
});

test('hair follows a sparse target as it does a dense one', async () => {
  const pictures = [];
  for (const isSparse of [true, false]) {
    studio.reset(VIEW);
    const instance = studio.add(await morphedGrid(isSparse, false));
    studio.scene.addGroom(instance, { length: 1, strands: 200, sway: 0 });
    pictures.push(await studio.draw());
  }
  expect(differingPixels(...pictures)).toBe(0);
});
