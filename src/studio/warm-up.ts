// With an empty cache, a software device takes half of a first picture's time to compile its shaders, on one thread of its
// own. These frames set it to work early: on the passes that every picture has while the model loads, and on the materials
// while their images decode (benchmark: picture).
import { device, type Runtime } from '../core.js';
import { DEFAULT_OPTIONS } from '../scene/game/options.js';
import type { AddedModel } from '../scene/game/scene-model.js';
import type { Scene } from '../scene/index.js';
import type { ImageLevels } from '../scene/materials/model-textures.js';
import type { Moment } from './moments.js';
import { type CheckedOptions, drawnSize } from './options.js';
import { lookOf, type Staging } from './staging.js';
import { type MapUse, mapUseFinder, type Showing } from './textures/map-uses.js';

/** A warm-up clears the picture's targets, which for a larger picture takes longer than it can save. */
const MOST_PIXELS = 2 ** 21;

/** Other devices compile as a pipeline is made, on the calling thread. */
function pays(options: CheckedOptions): boolean {
  const [{ backend, type }, { width, height }] = [device.info, drawnSize(options)];
  return backend === 'vulkan' && type === 'software' && width * height <= MOST_PIXELS;
}

/** A triangle over the floor, and a camera that sees its shadow but not itself, so that no material is compiled. */
const CASTER = [0, 1, 0, 1, 3, 0, 0, 3, 1];
const CAMERA = { eye: [0, 0.5, 1], target: [0, 0, 0], fov: 20 } as const;

/** For a scene with no instances. It leaves none, and the default options. */
export function warmUpPasses(runtime: Runtime, scene: Scene, options: CheckedOptions): Promise<void> {
  if (!pays(options)) return Promise.resolve();
  const mesh = scene.addMesh({ positions: CASTER });
  scene.add(mesh);
  scene.set({ ...lookOf(options), camera: CAMERA, floor: 0 });
  const sent = runtime.frame(() => scene.render({ warmUp: true }));
  scene.set(DEFAULT_OPTIONS);
  mesh.remove();
  return sent;
}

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
export function warmUpMaterials(
  runtime: Runtime,
  staging: Pick<Staging, 'scene' | 'models' | 'variants' | 'seek'>,
  moment: Moment,
  options: CheckedOptions,
): Promise<void> {
  if (!pays(options)) return Promise.resolve();
  const [{ scene, models, variants }, { view }] = [staging, options];
  const standIns = models.map((added, index) => standInsFor(added, { variant: variants[index], view }));
  if (standIns.every(({ length }) => length === 0)) return Promise.resolve();
  staging.seek(moment);
  for (const [index, { textures }] of models.entries()) textures.give(standIns[index]);
  const sent = runtime.frame(() => scene.render({ warmUp: true }));
  for (const { textures } of models) textures.give([]);
  return sent;
}
