// The lights that instances carry, as the SkeletalMesh pipe last placed them.
import { AFFINE } from '../affine.js';
import { RowFlag } from '../kernels/constants.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { InstancePlay, Transform } from '../kernels/layouts.js';
import { readTransform } from '../records.js';
import { instancePages, PageRecords } from '../skeletal/pages.js';
import type { PlacedLight } from './frame.js';
import type { ModelProxy } from './proxies.js';

/** Call it only while that pipe is stopped. */
export function* carriedLights(models: Iterable<ModelProxy>): Generator<PlacedLight> {
  for (const { lights, pages } of models) {
    for (const { handle, capacity } of pages) {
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
          if (!isHidden) yield { ...light, transform };
        }
      }
    }
  }
}
