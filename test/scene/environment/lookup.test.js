// What shaders read from a filtered panorama, against sums over all of its texels.
import { loadEnvironment } from 'renderpipe/scene';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { beside, bruteForce, directionAt, panoramaOf, spiral } from './panoramas.js';
import { openProbe } from './probe.js';

const load = (panorama) => loadEnvironment(panorama, { cache: false });

const AXES = [0, 1, 2].flatMap((axis) => [1, -1].map((sign) => [0, 0, 0].with(axis, sign)));
const COLOR = [0.25, 1, 3];

/** A blue sky over brown ground, with a red wall towards +Z, and a sun of four texels that straddles the seam. */
const SUN = directionAt(0, 150 / 512);
const outdoors = panoramaOf(1024, 512, (x, y) => {
  if ((x === 0 || x === 1023) && (y === 149 || y === 150)) return [300_000, 250_000, 200_000];
  if (Math.abs(x - 768) < 60 && Math.abs(y - 256) < 60) return [2, 0.25, 0.25];
  return y < 256 ? [0.25, 0.5, 1] : [0.375, 0.25, 0.125];
});

const images = {};
beforeAll(async () => {
  images.constant = await load(panoramaOf(5, 3, () => COLOR));
  images.outdoors = await load(outdoors);
});

/** The largest error of any channel, as a share of the true value. */
const worstError = (found, expected) =>
  Math.max(...found.flatMap((color, i) => color.map((value, c) => Math.abs(value / expected[i][c] - 1))));

const across = (kind, roughnesses, directions) =>
  roughnesses.flatMap((roughness) => directions.map((direction) => ({ kind, roughness, direction })));

/** Both back ends answer the same questions, which are summed once. */
function withSums(queries) {
  let sums;
  return { queries, sums: () => (sums ??= queries.map((query) => bruteForce(outdoors, query))) };
}

const fromSun = (...angles) => angles.map((angle, index) => beside(SUN, angle, 2.4 * index));

/** The wall's edge, where the sun does not shine. */
const WALL = directionAt(0.69, 0.5);

const irradiance = withSums(
  across('irradiance', [1], [...AXES.slice(0, 4), WALL, ...fromSun(0, 0.7, 1.4, 1.7, 2.5)]),
);
/** Some are those of tiles, and some lie half way between two. */
const highlights = withSums(
  [0.137, 0.177, 0.23, 0.3, 0.42, 0.55, 0.77, 1].flatMap((roughness) =>
    across(
      'radiance',
      [roughness],
      [WALL, ...fromSun(0, roughness ** 2, Math.min(4 * roughness ** 2, 1.3), 2)],
    ),
  ),
);
const sheen = withSums(across('sheen', [0.4, 0.6, 1], fromSun(0.1, 1.1, 1.35, 2)));

describe.each(['vulkan', 'webgpu'])('on %s', (backend) => {
  let probe;
  beforeAll(async () => {
    probe = await openProbe(backend);
  });
  afterAll(async () => {
    expect((await probe.close()).leaks).toEqual([]);
  });

  test('a constant panorama is that constant in every direction, at every roughness', async () => {
    const roughnesses = Array.from({ length: 41 }, (_, step) => step / 40);
    const queries = ['radiance', 'irradiance', 'sheen', 'background'].flatMap((kind) =>
      across(kind, roughnesses, [...AXES, ...spiral(40)]),
    );
    const found = await probe.look(images.constant, queries);
    expect(worstError(found, Array(queries.length).fill(COLOR))).toBeLessThan(1e-4);
  });

  test.each(['radiance', 'background'])(
    '%s has +X in the middle, +Z to its right, and +Y on top',
    async (kind) => {
      const directions = [[0, 0.1, 1], [0, 0.1, -1], [0, 7, 0], [0, -7, 0], SUN];
      const expected = [
        [2, 0.25, 0.25],
        [0.25, 0.5, 1],
        [0.25, 0.5, 1],
        [0.375, 0.25, 0.125],
        [300_000, 250_000, 200_000],
      ];
      expect(
        worstError(await probe.look(images.outdoors, across(kind, [0], directions)), expected),
      ).toBeLessThan(0.005);
    },
  );

  test.each([
    ['irradiance', irradiance, 0.01],
    ['highlights', highlights, 0.07],
    ['sheen', sheen, 0.07],
  ])('a sun past the range of half floats gives the right %s', async (_, { queries, sums }, tolerance) => {
    expect(worstError(await probe.look(images.outdoors, queries), sums())).toBeLessThan(tolerance);
  });

  test('where the sun sets on a surface, irradiance is off by under 2% of its peak, and never dips', async () => {
    const angles = Array.from({ length: 12 }, (_, step) => 1.45 + 0.025 * step);
    const queries = across('irradiance', [1], fromSun(0, ...angles));
    const found = await probe.look(images.outdoors, queries);
    for (const [index, query] of queries.entries()) {
      const error = (found[index][0] - bruteForce(outdoors, query)[0]) / found[0][0];
      expect(error).toBeLessThan(0.02);
      expect(error).toBeGreaterThan(-0.003);
    }
  });
});
