// Points on a mesh of an instance, as the game thread follows them.
import { KnownKeys, quote, RenderpipeError } from '../../core.js';
import { Placement, type Poser } from '../animation/poser.js';
import { checkCount, refuse } from '../game/checks.js';
import { checkInstance, type PlacedInstance } from '../game/instance.js';
import type { SceneContext } from '../game/scene-context.js';
import type { Part } from '../geometry/prepare.js';
import { type Scatter, scatterOver } from '../geometry/scatter.js';
import type { Instance } from '../instance-api.js';
import { LAYER_COUNT } from '../kernels/constants.js';
import type { FollowedSurface, SurfaceOptions } from './follow-api.js';

const MAX_POINTS = 1_000_000;
const surfaceKeys = new KnownKeys<SurfaceOptions>({ node: true, primitive: true, where: true });
const placement = new Float64Array(Placement.length);

export interface Scattered {
  readonly instance: PlacedInstance;
  readonly part: Part;
  readonly partIndex: number;
  readonly scatter: Scatter;
}

/** Spreads `count` points over the chosen triangles of an instance. */
export function scatterOn(
  context: SceneContext,
  given: Instance,
  count: number,
  options: SurfaceOptions,
): Scattered {
  const instance = checkInstance(context, given);
  checkCount('the number of points', count, MAX_POINTS);
  surfaceKeys.check(options, "a surface's options");
  const { node, primitive = 0, where } = options;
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

export abstract class Surface implements FollowedSurface {
  readonly instance: PlacedInstance;
  readonly matrix = new Float64Array(16).fill(1, 15);
  readonly bounds = { min: new Float64Array(3), max: new Float64Array(3) };
  layers: readonly number[] = [];

  protected readonly partIndex: number;
  private readonly node: number;
  private layerMask = 0;

  constructor({ instance, part, partIndex }: Scattered) {
    this.instance = instance;
    this.partIndex = partIndex;
    this.node = part.node;
  }

  follow(): boolean {
    const { instance, matrix, bounds } = this;
    if (instance.isRemoved) return false;
    const poser = instance.pose();
    poser.place(this.partIndex, placement);
    // A mesh from arrays has no box while it is empty.
    if (Number.isNaN(placement[Placement.box])) return false;
    for (let axis = 0; axis < 3; axis++) {
      for (let column = 0; column < 4; column++) matrix[column * 4 + axis] = placement[axis * 4 + column];
      bounds.min[axis] = placement[Placement.box + axis] - placement[Placement.box + 3 + axis];
      bounds.max[axis] = placement[Placement.box + axis] + placement[Placement.box + 3 + axis];
    }
    const mask = instance.layerMask;
    if (mask !== this.layerMask)
      this.layers = [...Array(LAYER_COUNT).keys()].filter((layer) => mask & (1 << layer));
    this.layerMask = mask;
    const isShown = instance.showsNode(this.node);
    this.takePose(poser, isShown);
    return isShown;
  }

  abstract release(): void;

  protected abstract takePose(poser: Poser, isShown: boolean): void;
}
