// Properties are sampled and mixed exactly as morph weights are. So they get a rig of their own, which has a node for
// each property with its floats as weights, and the kernels that pose models do all the work.
import { type ClipChannel, type Model, type ModelClip, NO_PARENT } from '../../model/index.js';
import { prepareModel } from '../geometry/prepare.js';
import { type BakedRig, bakeRig } from './bake.js';
import type { Target } from './properties.js';
import { RestPose } from './rest.js';
import { buildRig } from './rig.js';

/** One member of one part of a model. */
export interface Property {
  readonly index: number;
  readonly name: string;
  readonly rest: readonly number[];
}

/** Mixing an infinite range or far plane would give NaN, so this stands for it. */
const ENDLESS = 1e30;

/** A value that is still partly infinite stays so. */
export const withInfinity = (value: number): number => (value > ENDLESS * 1e-10 ? Infinity : value);

/** Its clips are the model's, with only the channels that drive these properties. The caller frees the rig's pack. */
export function bakeProperties(
  model: Model,
  kind: Target,
  properties: readonly Property[],
): { rig: BakedRig; clips: ModelClip[] } {
  const places = new Map(properties.map(({ index, name }, place) => [`${index} ${name}`, place]));
  const clips = model.clips.map(({ name, duration, properties: all = [] }) => ({
    name,
    duration,
    channels: all.flatMap(({ target, index, property, interpolation, times, values }): ClipChannel[] => {
      const node = target === kind ? places.get(`${index} ${property}`) : undefined;
      return node === undefined ? [] : [{ node, path: 'weights', interpolation, times, values }];
    }),
  }));
  const nodes = properties.map(({ name, rest }) => ({
    ...({
      name,
      parent: NO_PARENT,
      translation: [0, 0, 0],
      rotation: [0, 0, 0, 1],
      scale: [1, 1, 1],
    } as const),
    weights: Float32Array.from(rest, (value) => Math.min(value, ENDLESS)),
  }));
  const prepared = prepareModel({ ...model, nodes, clips, meshes: [], skins: [] });
  const rig = buildRig(prepared);
  return { rig: bakeRig(prepared, rig, new RestPose(rig), new Int32Array(0)), clips };
}
