// The default lighting: a dome, four round lamps and a sun, as the shaders and the code that fills their uniforms see it.
import type { Vector3 } from '../model/index.js';

/** Key, fill, rim and overhead. A size is 1 - cos(angular radius). */
export const LAMPS: readonly { direction: Vector3; color: Vector3; size: number }[] = [
  { direction: [-0.4, 0.75, 0.527], color: [3.6, 3.5, 3.3], size: 0.05 },
  { direction: [0.86, 0.27, 0.433], color: [2.7, 2.85, 3.1], size: 0.045 },
  { direction: [0.3, 0.42, -0.857], color: [3.6, 3.6, 3.7], size: 0.04 },
  { direction: [-0.9, 0.25, -0.357], color: [2.2, 2.2, 2.2], size: 0.03 },
];

export const DOME: Readonly<Record<'sky' | 'horizon' | 'ground', Vector3>> = {
  sky: [0.24, 0.28, 0.36],
  horizon: [0.62, 0.62, 0.62],
  ground: [0.32, 0.31, 0.29],
};

/** From where the key lamp hangs, so that highlights and shadows agree. */
export const SUN = { toSun: LAMPS[0].direction, color: [1, 0.96, 0.9] as Vector3, intensity: 1.5 };

/** Of all that a lamp spreads over the widest lobe, the share that lies in its middle. */
export const spreadBrightness = (size: number): number => size / (size + 0.5);

/** Turns about +Y, counter-clockwise as seen from above. */
export function turned([x, y, z]: Vector3, radians: number): Vector3 {
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return [x * cos + z * sin, y, z * cos - x * sin];
}

/** What a matte surface that faces the camera diffuses of the environment and of the sun. It reflects the rest. */
const DIFFUSED = { environment: 0.9866, sun: 0.96 };

/**
 * The colour of a soft light at the camera, with which a matte surface that faces it gets just one unit of white light,
 * and so shows its own colour from every side. `back` points at the camera, in the studio's own space. The result is
 * negative where the other lights give too much.
 */
export function cameraFill(back: Vector3): number[] {
  const facing = ([x, y, z]: Vector3): number => Math.max(x * back[0] + y * back[1] + z * back[2], 0);
  return [0, 1, 2].map((channel) => {
    const above = 0.25 * DOME.horizon[channel] + 0.75 * DOME.sky[channel];
    const below = 0.7 * DOME.ground[channel];
    let around = below + (above - below) * (0.5 + 0.5 * back[1]);
    for (const { direction, color, size } of LAMPS)
      around += color[channel] * spreadBrightness(size) * facing(direction);
    const sun = (SUN.color[channel] * SUN.intensity * facing(SUN.toSun)) / Math.PI;
    return (1 - DIFFUSED.sun * sun) / DIFFUSED.environment - around;
  });
}
