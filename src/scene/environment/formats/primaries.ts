// Converts light from another colour space, such as ACEScg, to the primaries and white of sRGB, which glTF uses.
import { type Mat3d, mat3d, type Vec3d, vec3d } from 'wgpu-matrix';

/** The x and y of red, green, blue and white. */
const SRGB = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];
/** From XYZ to the cone responses in which one white is adapted to another, column by column. */
const BRADFORD = mat3d.create(0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296);

const xyzOf = (points: readonly number[], index: number): number[] => {
  const [x, y] = points.slice(2 * index);
  return [x, y, 1 - x - y];
};

/** From RGB to cone responses, scaled so that white gives 1 in each. */
function toCones(points: readonly number[]): Mat3d {
  const primaries = mat3d.create(...[0, 1, 2].flatMap((index) => xyzOf(points, index)));
  const white = xyzOf(points, 3);
  const toXyz = mat3d.scale3D(primaries, vec3d.transformMat3(white, mat3d.inverse(primaries)));
  const adapt: Vec3d = vec3d.inverse(vec3d.transformMat3(white, BRADFORD));
  return mat3d.multiply(mat3d.scaling3D(adapt), mat3d.multiply(BRADFORD, toXyz));
}

/** Converts a row in place. Undefined for sRGB itself, and for points that span no colours, such as zeros. */
export function conversionFrom(points: readonly number[] = SRGB): ((row: Float32Array) => void) | undefined {
  if (points.every((value, index) => Math.abs(value - SRGB[index]) < 1e-3)) return undefined;
  const m = mat3d.multiply(mat3d.inverse(toCones(SRGB)), toCones(points));
  if (!m.every(Number.isFinite)) return undefined;
  return (row) => {
    for (let at = 0; at < row.length; at += 3) {
      const r = row[at];
      const g = row[at + 1];
      const b = row[at + 2];
      row[at] = m[0] * r + m[4] * g + m[8] * b;
      row[at + 1] = m[1] * r + m[5] * g + m[9] * b;
      row[at + 2] = m[2] * r + m[6] * g + m[10] * b;
    }
  };
}
