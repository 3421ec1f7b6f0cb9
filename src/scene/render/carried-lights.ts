// The lights that instances carry, as the SkeletalMesh pipe last placed them.
import { AFFINE } from '../affine.js';
import { withInfinity } from '../animation/property-rig.js';
import { NONE, RowFlag } from '../kernels/constants.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { InstancePlay, Transform } from '../kernels/layouts.js';
import { readTransform } from '../records.js';
import { instancePages, PageRecords } from '../skeletal/pages.js';
import type { PlacedLight } from './frame.js';
import type { ModelProxy, PunctualLight } from './proxies.js';

/** What clips have made of one instance's light, in floats, in the order of `LIGHT_MEMBERS`. */
export const LightValues = {
  color: 0,
  intensity: 3,
  range: 4,
  innerConeAngle: 5,
  outerConeAngle: 6,
  length: 7,
} as const;

/** A spline or an additive layer can overshoot, so each value is brought back into its range. */
function animatedLight({ kind }: PunctualLight, floats: Float32Array, at: number): PunctualLight {
  const value = (field: number): number => Math.max(floats[at + field], 0);
  const outerConeAngle = Math.min(value(LightValues.outerConeAngle), Math.PI / 2);
  return {
    kind,
    color: [0, 1, 2].map((channel) => value(LightValues.color + channel)),
    intensity: value(LightValues.intensity),
    range: withInfinity(Math.max(value(LightValues.range), 1e-12)),
    innerConeAngle: Math.min(value(LightValues.innerConeAngle), outerConeAngle),
    outerConeAngle,
  };
}

/** Call it only while that pipe is stopped. */
export function* carriedLights(models: Iterable<ModelProxy>): Generator<PlacedLight> {
  for (const { lights, lightValues, lightWords, pages } of models) {
    for (const { handle, slot, capacity } of pages) {
      if (handle === undefined) continue;
      const records = addressOf(instancePages.table.get(handle).records) / 4;
      for (let entry = 0; entry < capacity; entry++) {
        const play = records + PageRecords.plays * capacity + entry * InstancePlay.length;
        if ((kernels().words[play + InstancePlay.flags] & RowFlag.live) === 0) continue;
        for (const [index, light] of lights.entries()) {
          const transform = new Float64Array(AFFINE);
          const at =
            records + PageRecords.lights * capacity + (entry * lights.length + index) * Transform.length;
          readTransform(kernels(), at, transform, 0);
          const isHidden = Number.isNaN(transform[3]);
          if (isHidden) continue;
          const own = (slot + entry) * lightWords + light.animatedAt;
          yield {
            ...(light.animatedAt === NONE ? light : animatedLight(light, lightValues.floats, own)),
            transform,
          };
        }
      }
    }
  }
}
