// Plays the clips' channels of a model's cameras. Nothing is drawn from them, so they are sampled only when asked for.
import type { Model, ModelCamera } from '../../../model/index.js';
import { animatedMembers } from '../../animation/properties.js';
import { type Property, withInfinity } from '../../animation/property-rig.js';
import type { InstanceStore } from '../instance-store.js';
import { PropertySampler } from './sampler.js';

/** A spline or an additive layer can overshoot, and the lens must stay one that a scene takes. */
function limited(lens: ModelCamera): ModelCamera {
  const least = 1e-6;
  const near = Math.max(lens.near, lens.kind === 'perspective' ? least : 0);
  const far = Math.max(lens.far, near * (1 + least) + least);
  return lens.kind === 'perspective'
    ? { ...lens, near, far, fov: Math.min(Math.max(lens.fov, least), Math.PI - least) }
    : { ...lens, near, far, halfHeight: Math.max(Math.abs(lens.halfHeight), least) };
}

export class CameraAnimation {
  private readonly cameras: readonly ModelCamera[];
  private readonly properties: readonly Property[];
  private readonly sampler: PropertySampler;

  constructor(model: Model, store: InstanceStore) {
    this.cameras = model.cameras;
    this.properties = [...animatedMembers(model, 'cameras')].flatMap(([index, members]) =>
      [...members].map((name) => ({ index, name, rest: [model.cameras[index][name as 'near']] })),
    );
    this.sampler = new PropertySampler(model, store, 'cameras', this.properties);
  }

  lensOf(camera: number, slot: number, time: number): ModelCamera {
    const { properties, sampler } = this;
    const lens = { ...this.cameras[camera] };
    sampler.sample(slot, slot + 1, time, (_, values, at) => {
      for (const [place, { index, name }] of properties.entries()) {
        if (index === camera && values[at + place] !== sampler.rest[place])
          lens[name as 'near'] = withInfinity(values[at + place]);
      }
    });
    return limited(lens);
  }

  release(): void {
    this.sampler.release();
  }
}
