// How components attach to instances: at a node, or all over a mesh.
import { quote, RenderpipeError } from '../../core.js';
import { AFFINE, BOX, transformBox } from '../affine.js';
import type { Anchor, SurfaceOptions } from '../api.js';
import type { Part } from '../geometry/prepare.js';
import { type Scatter, scatterOver } from '../geometry/scatter.js';
import type { Instance } from '../instance-api.js';
import { checkVector, refuse } from './checks.js';
import { checkInstance, type PlacedInstance } from './instance.js';
import { anchorKeys } from './keys.js';
import type { SceneContext } from './scene-context.js';

/** Writes where an anchor is now into the first three numbers of `out`, or returns false if its instance is gone. */
export type Locate = (out: Float64Array) => boolean;

const point = new Float64Array(BOX);
const nodeTransform = new Float64Array(AFFINE);

export function locatorOf(context: SceneContext, name: string, anchor: Anchor): Locate {
  if (typeof anchor !== 'object' || anchor === null || 'length' in anchor) {
    const position = [...checkVector(name, anchor)];
    return (out) => {
      out.set(position);
      return true;
    };
  }
  anchorKeys.check(anchor, name);
  const instance = checkInstance(context, anchor.instance);
  const node = instance.model.findNode(anchor.node ?? 0);
  const offset = Float64Array.of(...checkVector(`${name}.offset`, anchor.offset ?? [0, 0, 0]), 0, 0, 0);
  return (out) => {
    if (instance.isRemoved) return false;
    instance.pose().placeNode(node, nodeTransform);
    transformBox(point, 0, nodeTransform, 0, offset, 0);
    for (let axis = 0; axis < 3; axis++) out[axis] = point[axis];
    return true;
  };
}

export interface Surface {
  readonly instance: PlacedInstance;
  readonly part: Part;
  readonly partIndex: number;
  readonly scatter: Scatter;
}

/** Spreads `count` points over the chosen triangles of an instance. */
export function findSurface(
  context: SceneContext,
  given: Instance,
  { node, primitive = 0, where }: SurfaceOptions,
  count: number,
): Surface {
  const instance = checkInstance(context, given);
  if (where !== undefined && typeof where !== 'function') refuse('where', where, 'a function of a position');
  const { model, parts } = instance.model.prepared;
  const nodeIndex = node === undefined ? parts[0]?.node : instance.model.findNode(node);
  const part = parts.filter((each) => each.node === nodeIndex && !each.copy)[primitive];
  if (!part)
    refuse('node and primitive', [node ?? 0, primitive], `a primitive of a mesh of ${quote(model.name)}`);
  const scatter = scatterOver(part.geometry.primitive, count, where);
  if (!scatter) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `the chosen surface of ${quote(model.name)} has no area. Choose a primitive of triangles, and a \`where\` that passes some.`,
    );
  }
  return { instance, part, partIndex: parts.indexOf(part), scatter };
}
