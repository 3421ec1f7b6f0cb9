// Bounds from below how much of a map each pixel of a surface covers.
//
// A sampler takes the level log2(rho), where rho is the longer of the two steps, in texels, from a pixel to its neighbours.
// A step of one pixel moves at least `pixel` along any surface, where that is the pixel's width at the triangle's nearest
// point. So with J the Jacobian from the triangle's plane to the map, rho >= pixel * |J| / sqrt(2) in the Frobenius norm,
// whichever way the triangle is turned.
import { mat3d } from 'wgpu-matrix';
import { multiplyAffine } from '../../scene/affine.js';
import type { PosedSurface } from '../../scene/game/measure.js';
import type { Lens } from './shots.js';

/** A bin is the top bits of rho squared as a float: its exponent, and three bits more. */
const BIN_SHIFT = 20;
/** Rho is in units of the map's longer side. Under 2^-16 it is less than a texel of any image, and over 1 it is all of it. */
const FIRST_BIN = (127 - 32) << 3;
const BINS = (32 << 3) + 1;

const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

const LEAST_LEVELS = Float64Array.from({ length: BINS }, (_, bin) => {
  bits[0] = (FIRST_BIN + bin) << BIN_SHIFT;
  return Math.log2(float[0]) / 2;
});

/** The pixels that may sample a level that was dropped: at most this many, and this share of those that show the map. */
const TOLERANCE = { pixels: 2, share: 1 / 256 };

/** How a map lies on a surface: a UV set, and a matrix [a, b, d, e] from that to units of the image's longer side. */
export interface Mapping {
  readonly uvSet: number;
  readonly matrix: readonly [number, number, number, number];
  /** Whether the shadow passes sample it too. */
  readonly castsShadows: boolean;
  readonly isDoubleSided: boolean;
}

/** A histogram of the pixels of one shot that show a map, by their least rho. */
export class Footprints {
  readonly pixels = new Float64Array(BINS);

  add({ pixels }: Footprints): void {
    for (let bin = 0; bin < BINS; bin++) this.pixels[bin] += pixels[bin];
  }

  /** For what may sample the top level wherever it is. */
  addUnknown(): void {
    this.pixels[0] = Number.MAX_SAFE_INTEGER;
  }

  /** The coarsest level up to `most` with which a texture can start. `top` is the level at which rho is 1. */
  levelFor(top: number, most: number): number {
    const { pixels } = this;
    const allowed = Math.min(TOLERANCE.pixels, TOLERANCE.share * pixels.reduce((sum, count) => sum + count));
    for (let level = 1; level <= most; level++) {
      let changed = 0;
      // A pixel between two levels takes only a share from the finer. A small share is not seen even over a large area.
      for (let bin = 0; bin < BINS && LEAST_LEVELS[bin] + top < level; bin++)
        changed += pixels[bin] * Math.min(level - LEAST_LEVELS[bin] - top, 1) ** 4;
      if (changed > allowed) return level - 1;
    }
    return most;
  }
}

/** A surface's vertices as a lens sees them. */
export class ViewedSurface {
  /** To the right, up, and the depth. */
  private points = new Float64Array(0);
  /** A bit for each plane of the view that the vertex is beyond. */
  private outside = new Uint8Array(0);
  private readonly matrix = new Float64Array(12);
  /** -1 where the transform mirrors. 0 for a skin, whose winding follows a node that is not at hand. */
  private winding = 0;

  place({ primitive, positions, stride, transform }: PosedSurface, lens: Lens): void {
    const { vertexCount, jointSets } = primitive;
    if (this.outside.length < vertexCount) {
      this.points = new Float64Array(3 * vertexCount);
      this.outside = new Uint8Array(vertexCount);
    }
    const { points, outside, matrix: m } = this;
    const { viewFromModel, slope, halfHeight, aspect, near, far } = lens;
    multiplyAffine(m, 0, viewFromModel, 0, transform, 0);
    this.winding = jointSets.length > 0 ? 0 : Math.sign(mat3d.determinant(m));
    for (let vertex = 0, at = 0; vertex < vertexCount; vertex++, at += stride) {
      const x = positions[at];
      const y = positions[at + 1];
      const z = positions[at + 2];
      const right = m[0] * x + m[1] * y + m[2] * z + m[3];
      const up = m[4] * x + m[5] * y + m[6] * z + m[7];
      const depth = -(m[8] * x + m[9] * y + m[10] * z + m[11]);
      const top = halfHeight + slope * depth;
      const side = top * aspect;
      points[3 * vertex] = right;
      points[3 * vertex + 1] = up;
      points[3 * vertex + 2] = depth;
      outside[vertex] =
        +(right > side) |
        (+(right < -side) << 1) |
        (+(up > top) << 2) |
        (+(up < -top) << 3) |
        (+(depth < near) << 4) |
        (+(depth > far) << 5);
    }
  }

  /** Adds the triangles of the surface that was placed last. Without `uvs`, all sample one texel. */
  measure(
    indices: Uint32Array,
    uvs: Float32Array | undefined,
    mapping: Mapping,
    lens: Lens,
    into: Footprints,
  ): void {
    const { points, outside } = this;
    const { pixels } = into;
    const { castsShadows, matrix } = mapping;
    const { slope, halfHeight, near, rows, cosine, aspect, shadowSize, shadowWidth } = lens;
    // The sun's map covers the model, or the part of it that is in view if that is less.
    const perHalfHeight = castsShadows ? 2 / Math.max(rows, shadowSize / Math.min(aspect, 1)) : 2 / rows;
    const widestPixel = castsShadows ? shadowWidth / shadowSize : Infinity;
    const winding = castsShadows || mapping.isDoubleSided ? 0 : this.winding;
    const allPixels = rows * rows * aspect;
    for (let at = 0; at < indices.length; at += 3) {
      const a = indices[at];
      const b = indices[at + 1];
      const c = indices[at + 2];
      const isOutside = (outside[a] & outside[b] & outside[c]) !== 0;
      if (isOutside && !castsShadows) continue;
      const x = points[3 * a];
      const y = points[3 * a + 1];
      const z = points[3 * a + 2];
      const x1 = points[3 * b] - x;
      const y1 = points[3 * b + 1] - y;
      const z1 = points[3 * b + 2] - z;
      const x2 = points[3 * c] - x;
      const y2 = points[3 * c + 1] - y;
      const z2 = points[3 * c + 2] - z;
      const nx = y1 * z2 - z1 * y2;
      const ny = z1 * x2 - x1 * z2;
      const nz = x1 * y2 - y1 * x2;
      const doubleArea = Math.sqrt(nx * nx + ny * ny + nz * nz);
      // Depth runs the other way from Z, so the normal of a face that the eye sees points along the ray.
      const facing = slope > 0 ? nx * x + ny * y + nz * z : nz;
      if (!(doubleArea > 0) || winding * facing < 0) continue;

      let squaredNorm = 0;
      if (uvs !== undefined) {
        const s1 = uvs[2 * b] - uvs[2 * a];
        const t1 = uvs[2 * b + 1] - uvs[2 * a + 1];
        const s2 = uvs[2 * c] - uvs[2 * a];
        const t2 = uvs[2 * c + 1] - uvs[2 * a + 1];
        const u1 = matrix[0] * s1 + matrix[1] * t1;
        const v1 = matrix[2] * s1 + matrix[3] * t1;
        const u2 = matrix[0] * s2 + matrix[1] * t2;
        const v2 = matrix[2] * s2 + matrix[3] * t2;
        squaredNorm =
          ((x2 * x2 + y2 * y2 + z2 * z2) * (u1 * u1 + v1 * v1) -
            2 * (x1 * x2 + y1 * y2 + z1 * z2) * (u1 * u2 + v1 * v2) +
            (x1 * x1 + y1 * y1 + z1 * z1) * (u2 * u2 + v2 * v2)) /
          (doubleArea * doubleArea);
      }

      // A floor that runs on behind the eye is still no nearer than its plane.
      const toPlane = (Math.abs(nx * x + ny * y + nz * z) / doubleArea) * cosine;
      const depth = Math.max(z + Math.min(0, z1, z2), toPlane, near);
      // In the view's corners, a pixel is narrower on a surface that faces the eye.
      const pixel = Math.min((halfHeight + slope * depth) * cosine * perHalfHeight, widestPixel);
      float[0] = 0.5 * squaredNorm * pixel * pixel;
      const bin = float[0] > 0 ? Math.min(Math.max((bits[0] >> BIN_SHIFT) - FIRST_BIN, 0), BINS - 1) : 0;
      pixels[bin] += Math.min((0.5 * doubleArea) / (pixel * pixel), allPixels);
    }
  }
}
