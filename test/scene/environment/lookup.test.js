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

/** Wider than a background may be, and of no handy size. Its suns are at a pole and on the horizon. */
const SUNS = [
  [77, 0],
  [3001, 300],
];
const [NIGHT_WIDTH, NIGHT_HEIGHT] = [4500, 601];
const night = {
  width: NIGHT_WIDTH,
  height: NIGHT_HEIGHT,
  pixels: new Float32Array(3 * NIGHT_WIDTH * NIGHT_HEIGHT),
};
const suns = SUNS.map(([x, y]) => {
  const solidAngle =
    (Math.sin((Math.PI * (y + 0.5)) / NIGHT_HEIGHT) * 2 * Math.PI ** 2) / (NIGHT_WIDTH * NIGHT_HEIGHT);
  // Each has a colour channel of its own, and gives an irradiance of 1000.
  night.pixels[3 * (y * NIGHT_WIDTH + x) + (y ? 1 : 0)] = 1000 / solidAngle;
  return directionAt((x + 0.5) / NIGHT_WIDTH, (y + 0.5) / NIGHT_HEIGHT);
});

for (const [index, value] of [NaN, -5, -Infinity].entries())
  night.pixels[300_000 * (index + 1) + index] = value;

const images = {};
beforeAll(async () => {
  // An infinite number becomes the largest of its row, which is the blue that it replaces.
  images.constant = await load(panoramaOf(5, 3, (x) => COLOR.with(2, [Infinity, 3.4e38][x] ?? COLOR[2])));
  images.night = await load(night);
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
  [0.25, 0.273, 0.3, 0.354, 0.42, 0.46, 0.55, 0.77, 1].flatMap((roughness) =>
    across(
      'radiance',
      [roughness],
      [WALL, ...fromSun(0, roughness ** 2, Math.min(4 * roughness ** 2, 1.3), 2)],
    ),
  ),
);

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
    const queries = ['radiance', 'irradiance', 'background'].flatMap((kind) =>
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
  ])('a sun past the range of half floats gives the right %s', async (_, { queries, sums }, tolerance) => {
    expect(worstError(await probe.look(images.outdoors, queries), sums())).toBeLessThan(tolerance);
  });

  test('below a roughness of 0.25, a reflection fades linearly to the mirror', async () => {
    const directions = [WALL, ...fromSun(0, 0.05, 0.3)];
    const look = (roughness) => probe.look(images.outdoors, across('radiance', [roughness], directions));
    const [mirror, lobe] = [await look(0), await look(0.25)];
    for (const share of [0.1, 0.5, 0.99]) {
      const expected = mirror.map((color, i) =>
        color.map((value, c) => value + share * (lobe[i][c] - value)),
      );
      expect(worstError(await look(0.25 * share), expected)).toBeLessThan(1e-3);
    }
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

  test.each([0.25, 0.3, 0.354, 0.42, 0.5, 1])(
    'one texel keeps its energy at roughness %d, and has no rings',
    async (roughness) => {
      for (const [channel, sun] of suns.entries()) {
        // The steps crowd towards the sun.
        const steps = Array.from({ length: 1500 }, (_, step) => (step + 0.5) / 1500);
        const angles = steps.map((step) => Math.PI * step ** 2);
        const directions = angles.map((angle, index) => beside(sun, angle, 2.4 * index));
        const found = await probe.look(images.night, across('radiance', [roughness], directions));
        const solidAngleAt = (i) => (4 * Math.PI ** 2 * steps[i] * Math.sin(angles[i])) / steps.length;
        const energy = found.reduce((sum, color, i) => sum + color[channel] * solidAngleAt(i), 0);
        expect(Math.abs(energy / 1000 - 1)).toBeLessThan(channel ? 0.005 : 0.01);
        const behind = found.filter((_, i) => angles[i] > 1.8).map((color) => color[channel]);
        expect(Math.max(...behind)).toBeLessThan(1000 * 1e-5);
      }
    },
  );

  test('a large background is cut to 4096 texels, and texels that are no light are black', async () => {
    expect(images.night.background.width).toBe(4096 + 2);
    const directions = [1, 2, 3].map((index) => {
      const texel = 100_000 * index;
      return directionAt(
        ((texel % NIGHT_WIDTH) + 0.5) / NIGHT_WIDTH,
        (Math.floor(texel / NIGHT_WIDTH) + 0.5) / NIGHT_HEIGHT,
      );
    });
    expect((await probe.look(images.night, across('background', [0], directions))).flat()).toEqual(
      Array(9).fill(0),
    );
  });

  test('no seam shows where a panorama wraps, or over a pole', async () => {
    const tiny = 1e-5;
    const sides = [
      [
        [-1, 0.76, tiny],
        [-1, 0.76, -tiny],
      ],
      [
        [-1, 0.2, tiny],
        [-1, 0.2, -tiny],
      ],
      [
        [tiny, 1, 0],
        [-tiny, 1, 0],
      ],
    ];
    const look = (side) =>
      probe.look(
        images.outdoors,
        ['radiance', 'background'].flatMap((kind) =>
          across(
            kind,
            [0, 0.1, 0.2, 0.4, 0.8],
            sides.map((pair) => pair[side]),
          ),
        ),
      );
    expect(worstError(await look(0), await look(1))).toBeLessThan(0.02);
  });
});
