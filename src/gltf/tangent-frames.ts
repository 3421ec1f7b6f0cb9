// Which UVs a primitive's generated tangents follow. A map's X and Y are along the U and V that it is sampled with, so
// they turn and flip with its KHR_texture_transform.
import { IDENTITY_UV_TRANSFORM, type MaterialMaps, type ModelMaterial } from '../model/index.js';

/** The rows of a UV transform, at length 1. An offset or a stretch of the transformed U or V turns no tangent. */
type Axes = readonly [number, number, number, number];

export interface TangentFrame {
  readonly uvSet: number;
  readonly axes: Axes;
}

const UNTURNED: Axes = [1, 0, 0, 1];

/** Exporters round their angles. This is far less than one level of a normal map. */
const TOLERANCE = 1e-4;

const areAlike = (a: Axes, b: Axes): boolean => a.every((value, i) => Math.abs(value - b[i]) < TOLERANCE);

function frameOf({ uvSet, transform } = { uvSet: 0, transform: IDENTITY_UV_TRANSFORM }): TangentFrame {
  const [a, b, , d, e] = transform;
  const [u, v] = [Math.hypot(a, b), Math.hypot(d, e)];
  const axes: Axes = [a / u, b / u, d / v, e / v];
  // A scale of 0 leaves no directions to follow.
  const hasArea = Math.abs(axes[0] * axes[3] - axes[1] * axes[2]) > 1e-9;
  return { uvSet, axes: hasArea ? axes : UNTURNED };
}

/** The maps whose frames a material is shaded in. Anisotropy takes the normal map's, and needs one with no map too. */
function framedMapsOf({ normalMap, clearcoatNormalMap, anisotropy }: ModelMaterial): (keyof MaterialMaps)[] {
  const names: (keyof MaterialMaps)[] = clearcoatNormalMap ? ['clearcoatNormalMap'] : [];
  if (normalMap) return ['normalMap', ...names];
  return anisotropy === undefined ? names : ['anisotropyMap', ...names];
}

/**
 * The one frame that serves all the materials of a primitive. Undefined if they need none, or if they need several or
 * a moving one: on a mesh without tangents, shaders work out each map's own. `animated` has properties such as
 * `normalMap.rotation`.
 */
export function sharedTangentFrame(
  materials: readonly { material: ModelMaterial; animated: ReadonlySet<string> }[],
): TangentFrame | undefined {
  let shared: TangentFrame | undefined;
  for (const { material, animated } of materials) {
    for (const name of framedMapsOf(material)) {
      if (animated.has(`${name}.rotation`) || animated.has(`${name}.scale`)) return undefined;
      const frame = frameOf(material[name]);
      shared ??= frame;
      if (frame.uvSet !== shared.uvSet || !areAlike(frame.axes, shared.axes)) return undefined;
    }
  }
  return shared;
}

export function uvsInFrame(uvs: Float32Array, { axes }: TangentFrame): Float32Array {
  if (areAlike(axes, UNTURNED)) return uvs;
  // UVs far from the origin would lose their small differences to rounding.
  const [originU, originV] = uvs;
  const turned = new Float32Array(uvs.length);
  for (let at = 0; at < uvs.length; at += 2) {
    const u = uvs[at] - originU;
    const v = uvs[at + 1] - originV;
    turned[at] = axes[0] * u + axes[1] * v;
    turned[at + 1] = axes[2] * u + axes[3] * v;
  }
  return turned;
}
