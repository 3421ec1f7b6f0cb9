// Lights as they travel to the render thread and through its culling: side by side in one array of doubles.
import type { PlacedLight } from '../render/frame.js';

export const LightKind = { directional: 0, point: 1, spot: 2 } as const;

export const LightRecord = {
  kind: 0,
  position: 1,
  /** A unit vector against the way that it shines. */
  back: 4,
  /** Times its intensity. */
  color: 7,
  range: 10,
  /** The cosines of a spot's angles. */
  inner: 11,
  outer: 12,
  length: 13,
} as const;

export function packLights(lights: readonly PlacedLight[]): Float64Array {
  const records = new Float64Array(lights.length * LightRecord.length);
  let at = 0;
  for (const { kind, transform, color, intensity, range, innerConeAngle, outerConeAngle } of lights) {
    const length = Math.hypot(transform[2], transform[6], transform[10]) || 1;
    records[at + LightRecord.kind] = LightKind[kind];
    for (let i = 0; i < 3; i++) {
      records[at + LightRecord.position + i] = transform[i * 4 + 3];
      records[at + LightRecord.back + i] = transform[i * 4 + 2] / length;
      records[at + LightRecord.color + i] = color[i] * intensity;
    }
    records[at + LightRecord.range] = range;
    records[at + LightRecord.inner] = Math.cos(innerConeAngle);
    records[at + LightRecord.outer] = Math.cos(outerConeAngle);
    at += LightRecord.length;
  }
  return records;
}

export const countOf = (records: Float64Array): number => records.length / LightRecord.length;
