// Places the rectangle on which the floor shows its shadow.
import type { Frame } from '../render/frame.js';
import { FrameStruct } from '../shaders/structs.js';
import type { ContactFit } from './contact-fit.js';
import type { SunShadows } from './sun-shadows.js';

const { at } = FrameStruct;
/** Below this height of the sun, shadows on the floor would be endless. */
const LOWEST_SUN = 0.02;
/**
 * Casters count as framed while the middles of their footprint's sides stay within the first of these, and not at all past
 * the second. The picture's edge is at 1. The corners would not do: those of a ball that fills the picture lie far outside.
 */
const FRAMED = [1.5, 1.9];

/** The floor is drawn only where the sun's map falls on it. Returns whether it does. */
export function writeHardFloor(
  values: Float32Array,
  unit: number,
  { floor, floorShadow, camera }: Frame,
  { sunFromWorld: sun, whole: { centerX, centerY, width }, maps }: SunShadows,
): boolean {
  if (floor === undefined || floorShadow !== 'hard' || maps.length === 0 || !(sun[9] > LOWEST_SUN))
    return false;
  // One texel down, so that it does not fight with a face that lies on it.
  const height = floor - camera.eye[1] - maps[0].texel;
  for (let corner = 0; corner < 4; corner++) {
    const x = centerX + (corner & 1 ? width : -width) / 2;
    const y = centerY + (corner & 2 ? width : -width) / 2;
    const z = (height - sun[1] * x - sun[5] * y) / sun[9];
    for (let axis = 0; axis < 3; axis++) {
      values[at.floorCorners + corner * 4 + axis] =
        (sun[axis] * x + sun[4 + axis] * y + sun[8 + axis] * z) / unit;
    }
  }
  return true;
}

/** Call it once the camera's matrix is written. */
export function writeSoftFloor(
  values: Float32Array,
  unit: number,
  frame: Frame,
  { map, all, range }: ContactFit,
): void {
  if (map === undefined) return;
  const { eye } = frame.camera;
  const level = (map.floor - map.texel / 8 - eye[1]) / unit;
  let farthest = 0;
  for (let corner = 0; corner < 4; corner++) {
    const x = map.centerX + ((corner & 1 ? map.columns : -map.columns) * map.texel) / 2;
    const z = map.centerZ + ((corner & 2 ? -map.rows : map.rows) * map.texel) / 2;
    values.set([(x - eye[0]) / unit, level, (z - eye[2]) / unit], at.floorCorners + corner * 4);
    const side = corner & 1 ? all.max : all.min;
    const footX = (corner & 2 ? side[0] : (all.min[0] + all.max[0]) / 2) / unit;
    const footZ = -(corner & 2 ? (all.min[1] + all.max[1]) / 2 : side[1]) / unit;
    const [right, up, , w] = [0, 1, 2, 3].map((row) => {
      const first = at.clipFromRender + row;
      return (
        values[first] * footX + values[first + 4] * level + values[first + 8] * footZ + values[first + 12]
      );
    });
    farthest = Math.max(farthest, w > 0 ? Math.max(Math.abs(right), Math.abs(up)) / w : Infinity);
  }
  const framed = Math.min(Math.max((FRAMED[1] - farthest) / (FRAMED[1] - FRAMED[0]), 0), 1);
  values.set([frame.width, frame.height, framed, unit / range], at.floorFrame);
}
