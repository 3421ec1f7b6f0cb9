// Only so many images are decoded at once, so a huge one keeps those of other models waiting. It cannot be stopped, and
// may outlast the call that asked for it.
import { deferImage, deferredOf, type Model, type ModelImage, memoize } from '../../model/index.js';
import type { Call } from './call.js';
import { Step } from './meter.js';

/** The same model, but the time of each decode counts for the first of those who use the model when it begins. */
export function meterDecodes(model: Model, users: ReadonlySet<Call>): Model {
  const metered = memoize((image: ModelImage): ModelImage => {
    const deferred = deferredOf(image);
    if (!deferred) return image;
    return deferImage(image, {
      ...deferred,
      decode(options) {
        const [user] = users;
        const decode = () => deferred.decode(options);
        return user ? user.charge(Step.decode, decode) : decode();
      },
    });
  });
  return { ...model, images: model.images.map((image) => metered(image)) };
}
