// Gives a frame's models the textures that it needs. What it gets depends on the frame alone, so that a sequence has the same
// pictures however it is split.
import type { Model } from '../scene/index.js';
import { isInSequence, type Moment } from './moments.js';
import type { CheckedOptions } from './options.js';
import type { Staging } from './staging.js';
import { FittedTextures } from './textures/index.js';

/** A sequence keeps images of this many pixels in all at their full size, and so need not measure each frame. */
const SMALL_PIXELS = 2 ** 24;
/** Measuring more copies than this takes longer than it can save. */
const MAX_MEASURED_COPIES = 256;

/** Call it just before the draw. */
export type Upload = () => void;

function keepsFullSize({ images }: Model, options: CheckedOptions): boolean {
  const pixels = images.reduce((sum, { width, height }) => sum + width * height, 0);
  return (options.copies ?? 1) > MAX_MEASURED_COPIES || (isInSequence(options) && pixels <= SMALL_PIXELS);
}

/**
 * Returns the function that measures a frame and decodes for it. That changes nothing which is being drawn. Each
 * model's warnings are those of the first frame that has any.
 */
export function textureFitter(
  staging: Pick<Staging, 'models' | 'variants' | 'shotsOf'>,
  options: CheckedOptions,
  onWarning: (warning: string, model: Model) => void,
  signal?: AbortSignal,
): (moment: Moment) => Promise<Upload> {
  const fitters = staging.models.map((added, index) => {
    const textures = new FittedTextures(added);
    const showing = { variant: staging.variants[index], view: options.view, signal };
    if (!keepsFullSize(added.model, options))
      return (moment: Moment) => textures.prepare(staging.shotsOf(index, moment), showing);
    let whole: ReturnType<FittedTextures['prepare']> | undefined;
    return () => (whole ??= textures.prepare([], showing));
  });
  const warned = new Set<number>();
  return async (moment) => {
    const prepared = await Promise.all(fitters.map((fitter) => fitter(moment)));
    for (const [index, { warnings }] of prepared.entries()) {
      if (warnings.length === 0 || warned.has(index)) continue;
      warned.add(index);
      for (const warning of warnings) onWarning(warning, staging.models[index].model);
    }
    return () => {
      for (const each of prepared) each.upload();
    };
  };
}
