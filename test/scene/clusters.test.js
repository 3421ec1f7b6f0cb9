// The lists of a large picture's clusters, against the lights that reach each of many points.
import { expect, test } from 'vitest';
import { Clusters } from '../../dist/scene/lights/clusters.js';
import { packLights } from '../../dist/scene/lights/records.js';

/** Evenly spread from 0 to 1, and unrelated for different primes. */
const spread = (index, prime) => (index * Math.sqrt(prime)) % 1;
const [WIDTH, HEIGHT, NEAR, FAR] = [1920, 1080, 0.5, 40];
const IDENTITY = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);

function lightsOf(count, longest) {
  return Array.from({ length: count }, (_, i) => {
    const position = [40 * spread(i, 2) - 20, 20 * spread(i, 3) - 10, 5 - 50 * spread(i, 5)];
    const way = [7, 11, 13].map((prime) => spread(i, prime) - 0.5);
    const back = way.map((value) => value / Math.hypot(...way));
    return {
      kind: i % 2 === 0 ? 'point' : 'spot',
      color: [1, 1, 1],
      intensity: 1,
      range: i % 101 === 0 ? Infinity : longest * spread(i, 17),
      innerConeAngle: 0,
      outerConeAngle: 2 * spread(i, 19) ** 2,
      transform: Float64Array.from([0, 1, 2].flatMap((axis) => [0, 0, back[axis], position[axis]])),
      position,
      back,
    };
  });
}

function reaches({ kind, position, back, range, outerConeAngle }, point) {
  const way = position.map((value, axis) => value - point[axis]);
  const distance = Math.hypot(...way);
  const cosine = (way[0] * back[0] + way[1] * back[1] + way[2] * back[2]) / distance;
  return distance < range && (kind === 'point' || cosine > Math.cos(outerConeAngle));
}

test.each([
  ['in perspective', { slope: 0.6, halfHeight: 0 }, 4, true],
  ['orthographic', { slope: 0, halfHeight: 9 }, 4, true],
  ['with ranges so long that the grid must be coarser', { slope: 0.6, halfHeight: 0 }, 60, false],
])('a cluster lists every light that reaches it, and few others: %s', (_, lens, longest, isFine) => {
  const lights = lightsOf(1000, longest);
  const camera = { ...lens, viewFromWorld: IDENTITY, eye: new Float64Array(3), near: 0, far: Infinity };
  const clusters = new Clusters();
  const seen = { isEmpty: false, min: [0, 0, -FAR], max: [0, 0, -NEAR] };
  clusters.build(packLights(lights), { camera, width: WIDTH, height: HEIGHT }, seen, true);
  const { columns, rows, slices, words, order, depthOffset, sliceScale, sliceBias } = clusters;
  expect(columns === 32).toBe(isFine);
  let [listedCount, reachingCount] = [0, 0];
  for (let i = 1; i <= 600; i++) {
    // Some lie before and beyond what is seen, as the middle of a multisampled pixel may.
    const [across, up, depth] = [spread(i, 23), spread(i, 29), 1.2 * FAR * spread(i, 31) ** 2];
    const half = lens.halfHeight + lens.slope * depth;
    const point = [((2 * across - 1) * half * WIDTH) / HEIGHT, (2 * up - 1) * half, -depth];
    const slice = Math.min(
      Math.max(Math.floor(Math.log2(depth + depthOffset) * sliceScale + sliceBias), 0),
      slices - 1,
    );
    const cluster = (slice * rows + Math.floor(up * rows)) * columns + Math.floor(across * columns);
    const listed = new Set(order.slice(0, clusters.everywhereCount));
    for (const index of words.subarray(words[cluster], words[cluster + 1])) listed.add(order[index]);
    const reaching = [...lights.keys()].filter((index) => reaches(lights[index], point));
    expect(reaching.filter((index) => !listed.has(index))).toEqual([]);
    listedCount += listed.size;
    reachingCount += reaching.length;
  }
  expect(listedCount).toBeLessThan(2 * reachingCount);
});
