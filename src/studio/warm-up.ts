// A software device takes about as long to compile a first picture's shaders as the picture's images take to decode. This
// has it compile them meanwhile (benchmark: picture).
import type { Runtime } from '../core.js';
import type { AddedModel } from '../scene/game/scene-model.js';
import type { ImageLevels } from '../scene/materials/model-textures.js';
import type { Moment } from './moments.js';
import type { CheckedOptions } from './options.js';
import type { Staging } from './staging.js';
import { type MapUse, mapUseFinder, type Showing } from './textures/map-uses.js';

const isPowerOfTwo = (side: number): boolean => (side & (side - 1)) === 0;

/** Lavapipe compiles a shader for its textures' formats, for whether their sides are powers of two, and for having mips. */
function standInFor({ image, isSrgb, map }: MapUse): ImageLevels {
  const [width, height] = [image.width, image.height].map((side) => (isPowerOfTwo(side) ? 2 : 3));
  const texels = map.sampler?.mipmapFilter === 'none' ? [width * height] : [width * height, 1];
  const levels = texels.map((count) => new Uint8Array(4 * count));
  return { image, isSrgb, levels: { format: 'rgba8unorm', width, height, levels } };
}

function standInsFor({ model }: AddedModel, showing: Showing): ImageLevels[] {
  const usesOf = mapUseFinder(model, showing);
  return [...new Set(model.meshes.flatMap(({ primitives }) => primitives.flatMap(usesOf)))].map(standInFor);
}

/**
 * Call it with the staging entered. It is done with the staging when it returns, and leaves the deferred images white.
 * Without such images it does nothing.
 */
export function warmUp(
  runtime: Runtime,
  staging: Pick<Staging, 'scene' | 'models' | 'variants' | 'seek'>,
  moment: Moment,
  { view }: CheckedOptions,
): Promise<void> {
  const { scene, models, variants } = staging;
  const standIns = models.map((added, index) => standInsFor(added, { variant: variants[index], view }));
  if (standIns.every(({ length }) => length === 0)) return Promise.resolve();
  staging.seek(moment);
  for (const [index, { textures }] of models.entries()) textures.give(standIns[index]);
  const sent = runtime.frame(() => scene.render({ warmUp: true }));
  for (const { textures } of models) textures.give([]);
  return sent;
}
