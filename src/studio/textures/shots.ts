// The views of a model for which its textures are fitted.
import { vec3d } from 'wgpu-matrix';
import { describeCamera } from '../../scene/game/options.js';
import type { Bounds, Camera, Vector3 } from '../../scene/index.js';
import { shadowSizeFor } from '../../scene/lights/sun-shadows.js';

/** One copy of a model in one frame. */
export interface Shot {
  readonly camera: Camera;
  /** In pixels as they are drawn, supersampling included. */
  readonly width: number;
  readonly height: number;
  /** Null for the model at rest. */
  readonly clip: number | null;
  readonly time: number;
  /** Where the copy stands. It is neither turned nor scaled. */
  readonly offset?: Vector3;
}

/** A shot's camera, in the terms that measuring needs. Half its height at a depth is `halfHeight + slope * depth`. */
export interface Lens {
  /** Three rows of four, into a space where the camera looks along -Z. */
  readonly viewFromModel: Float64Array;
  readonly slope: number;
  readonly halfHeight: number;
  readonly aspect: number;
  readonly near: number;
  readonly far: number;
  readonly rows: number;
  /** Of the angle between the view's axis and its corners. */
  readonly cosine: number;
  /** The side of the sun's shadow map, in texels, and the least that it is wide when it covers the whole model. */
  readonly shadowSize: number;
  readonly shadowWidth: number;
}

/** From any direction, a box is about as wide as its middle side, or wider. */
function leastWidthOf({ min, max }: Bounds): number {
  return max.map((high, axis) => high - min[axis]).sort((a, b) => a - b)[1];
}

/** `bounds` are the model's own. */
export function lensOf(
  { camera, width, height, offset = [0, 0, 0] }: Shot,
  bounds: Bounds | undefined,
): Lens {
  const { viewFromWorld: viewFromModel, slope, halfHeight, near, far } = describeCamera(camera);
  for (const row of [0, 4, 8]) viewFromModel[row + 3] += vec3d.dot(viewFromModel.subarray(row), offset);
  const aspect = width / height;
  return {
    viewFromModel,
    slope,
    halfHeight,
    aspect,
    near,
    far,
    rows: height,
    cosine: 1 / Math.hypot(1, slope, slope * aspect),
    shadowSize: shadowSizeFor({ width, height }),
    shadowWidth: (bounds && leastWidthOf(bounds)) || Infinity,
  };
}

/** `count` of the shots: those that show `center` largest, and others at even steps. */
export function sampleShots(shots: readonly Shot[], count: number, center: Vector3): Shot[] {
  const pixelSizes = shots.map((shot) => {
    const { viewFromModel, slope, halfHeight, rows } = lensOf(shot, undefined);
    const depth = -(vec3d.dot(viewFromModel.subarray(8), center) + viewFromModel[11]);
    return (halfHeight + slope * Math.abs(depth)) / rows;
  });
  const half = count >> 1;
  const largest = [...shots.keys()].sort((a, b) => pixelSizes[a] - pixelSizes[b]).slice(0, half);
  const even = Array.from({ length: half }, (_, step) =>
    Math.round((step * (shots.length - 1)) / (half - 1)),
  );
  return [...new Set([...largest, ...even])].map((index) => shots[index]);
}
