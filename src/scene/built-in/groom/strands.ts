// The shape of strands. Each is three rings of three vertices and a tip, on a curve that leaves the
// surface squarely and bends with its droop and its sway.
import { vec3d } from 'wgpu-matrix';
import { joinRings } from '../rings.js';

const SIDES = 3;
const RINGS = 3;
export const STRAND_VERTICES = RINGS * SIDES + 1;

/** Multiples of each, less their whole part, cover 0 to 1 evenly and unlike the others'. */
const STEPS = {
  gust: (Math.sqrt(5) - 1) / 2,
  flutter: Math.SQRT2 - 1,
  length: Math.sqrt(7) - 2,
  shade: Math.sqrt(11) - 3,
};

/** A number from 0 to 1 that looks random, and depends only on the arguments. */
const evenly = (index: number, step: number): number => (0.5 + index * step) % 1;

/** The rings that each level of detail keeps. */
const LEVEL_RINGS = [[0, 1, 2], [0, 2], [0]];
export const LEVELS = LEVEL_RINGS.length;

export function strandsAt(level: number, strands: number): number {
  return Math.ceil(strands / 2 ** level);
}

export function strandIndices(level: number, strands: number): Uint32Array {
  const rings = LEVEL_RINGS[level].map((ring) => ring * SIDES);
  const one: number[] = [];
  for (let i = 1; i < rings.length; i++) joinRings(one, rings[i - 1], rings[i], SIDES);
  const top = rings[rings.length - 1];
  for (let side = 0; side < SIDES; side++)
    one.push(top + side, top + ((side + 1) % SIDES), STRAND_VERTICES - 1);
  const indices = new Uint32Array(strandsAt(level, strands) * one.length);
  for (let at = 0, first = 0; at < indices.length; at += one.length, first += STRAND_VERTICES)
    for (let i = 0; i < one.length; i++) indices[at + i] = first + one[i];
  return indices;
}

/** Darker at the roots, where less light reaches, and a little different for each strand. */
export function strandColors(strands: number): Float32Array {
  const colors = new Float32Array(strands * STRAND_VERTICES * 4).fill(1);
  for (let vertex = 0; vertex < strands * STRAND_VERTICES; vertex++) {
    const along = Math.floor((vertex % STRAND_VERTICES) / SIDES) / RINGS;
    const shade =
      (0.55 + 0.45 * along) * (1 - 0.25 * evenly(Math.floor(vertex / STRAND_VERTICES), STEPS.shade));
    colors.fill(shade, vertex * 4, vertex * 4 + 3);
  }
  return colors;
}

/** The sway is a loop of this many seconds, baked for a few guides that the strands share. */
export const SWAY_SECONDS = 2;
const SWAY_KEYS = 32;
const GUIDES = 8;
export const SWAY_FLOATS = (SWAY_KEYS + 1) * GUIDES * 3;

/** Gusts that all guides feel, each a little later, and flutter of its own. No offset is longer than `sway`. */
export function bakeSway(cache: Float32Array, sway: number): void {
  for (let key = 0, at = 0; key <= SWAY_KEYS; key++) {
    for (let guide = 0; guide < GUIDES; guide++, at += 3) {
      const gust = 2 * Math.PI * (key / SWAY_KEYS - 0.2 * evenly(guide, STEPS.gust));
      const flutter = 2 * Math.PI * ((3 * key) / SWAY_KEYS + evenly(guide, STEPS.flutter));
      cache[at] = sway * (0.6 * Math.sin(gust) + 0.2 * Math.sin(flutter));
      cache[at + 1] = sway * 0.15 * Math.cos(flutter);
      cache[at + 2] = sway * (0.35 * Math.sin(2 * gust) + 0.2 * Math.cos(flutter));
    }
  }
}

export interface StrandShape {
  readonly count: number;
  readonly length: number;
  readonly width: number;
  /** Where gravity takes a tip, as a share of the length. */
  readonly droop: ArrayLike<number>;
  /** How far through the sway's loop, from 0 up to 1. */
  readonly phase: number;
}

const [root, across, side, normal, bend, heading] = Array.from({ length: 6 }, () => vec3d.create());

/** Finds a strand's root, and three square directions there, from its triangle. */
function findRoot(triangles: Float32Array, weights: Float32Array, strand: number): void {
  const at = strand * 9;
  let size = Number.MIN_VALUE;
  for (let axis = 0; axis < 3; axis++) {
    across[axis] = triangles[at + 3 + axis] - triangles[at + axis];
    side[axis] = triangles[at + 6 + axis] - triangles[at + axis];
    root[axis] =
      triangles[at + axis] + across[axis] * weights[strand * 2] + side[axis] * weights[strand * 2 + 1];
    size += Math.abs(across[axis]);
  }
  // The maths library takes a vector shorter than 1e-5 for zero.
  vec3d.normalize(vec3d.divScalar(across, size, across), across);
  vec3d.normalize(vec3d.cross(across, vec3d.divScalar(side, size, side), normal), normal);
  vec3d.cross(normal, across, side);
}

export function buildStrands(
  shape: StrandShape,
  triangles: Float32Array,
  weights: Float32Array,
  sway: Float32Array,
  out: Float32Array,
): void {
  const key = Math.min(Math.floor(shape.phase * SWAY_KEYS), SWAY_KEYS - 1);
  const toNextKey = shape.phase * SWAY_KEYS - key;
  for (let strand = 0, at = 0; strand < shape.count; strand++) {
    findRoot(triangles, weights, strand);
    const guide = (key * GUIDES + (strand % GUIDES)) * 3;
    for (let axis = 0; axis < 3; axis++) {
      const swing = sway[guide + axis] * (1 - toNextKey) + sway[guide + GUIDES * 3 + axis] * toNextKey;
      bend[axis] = shape.droop[axis] + swing;
    }
    const step = (shape.length * (1 - 0.3 * evenly(strand, STEPS.length))) / RINGS;
    for (let ring = 0; ring <= RINGS; ring++) {
      const radius = (shape.width / 2) * (1 - (ring / RINGS) ** 2);
      for (let corner = 0; corner < (ring < RINGS ? SIDES : 1); corner++, at += 6) {
        const cosine = corner === 0 ? 1 : -0.5;
        const sine = corner === 0 ? 0 : (1.5 - corner) * Math.sqrt(3);
        for (let axis = 0; axis < 3; axis++) {
          const outward = across[axis] * cosine + side[axis] * sine;
          out[at + axis] = root[axis] + outward * radius;
          // Mostly the surface's normal, so that fur is shaded as one soft body.
          out[at + 3 + axis] = normal[axis] + 0.5 * outward;
        }
      }
      vec3d.normalize(vec3d.addScaled(normal, bend, (2 * ring + 1) / RINGS, heading), heading);
      vec3d.addScaled(root, heading, step, root);
    }
  }
}
