// The shape of a tube around a rope's points.
import { vec3d } from 'wgpu-matrix';
import { joinRings } from '../rings.js';

const SIDES = 6;
/** A position and a normal. */
const STRIDE = 6;

/** One for each point, and one of no radius at each end to close it. */
const ringsOf = (segments: number) => segments + 3;

export const tubeVertexCount = (segments: number): number => ringsOf(segments) * SIDES;

export function tubeIndices(segments: number): Uint32Array {
  const indices: number[] = [];
  for (let ring = 1; ring < ringsOf(segments); ring++)
    joinRings(indices, (ring - 1) * SIDES, ring * SIDES, SIDES);
  return Uint32Array.from(indices);
}

const COSINES = Float64Array.from({ length: SIDES }, (_, side) => Math.cos((2 * Math.PI * side) / SIDES));
const SINES = Float64Array.from({ length: SIDES }, (_, side) => Math.sin((2 * Math.PI * side) / SIDES));
/** Along no axis, so that a rope is unlikely to start along it. */
const FIRST_ACROSS = Float64Array.of(0.48, 0.6, 0.64);
const [along, across, up] = [vec3d.create(), vec3d.create(), vec3d.create()];

export function buildTube(points: Float32Array, radius: number, out: Float32Array): void {
  const last = points.length / 3 - 1;
  across.set(FIRST_ACROSS);
  along.fill(0);
  along[1] = 1;
  for (let ring = 0, at = 0; ring < ringsOf(last); ring++) {
    const point = Math.min(Math.max(ring - 1, 0), last);
    for (let axis = 0; axis < 3; axis++) {
      up[axis] =
        (points[Math.min(point + 1, last) * 3 + axis] - points[Math.max(point - 1, 0) * 3 + axis]) / radius;
    }
    if (vec3d.length(up) > 1e-4) vec3d.normalize(up, along);
    // Each ring turns as little as it can from the one before, so the tube never twists.
    vec3d.normalize(vec3d.cross(along, across, up), up);
    vec3d.cross(up, along, across);
    const cap = ring - 1 - point;
    for (let side = 0; side < SIDES; side++, at += STRIDE) {
      for (let axis = 0; axis < 3; axis++) {
        const outward = cap === 0 ? across[axis] * COSINES[side] + up[axis] * SINES[side] : along[axis] * cap;
        out[at + axis] = points[point * 3 + axis] + outward * radius;
        out[at + 3 + axis] = outward;
      }
    }
  }
}
