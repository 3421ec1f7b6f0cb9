import { KnownKeys } from '../../core.js';
import { AFFINE, BOX, transformBox } from '../affine.js';
import { checkVector } from '../game/checks.js';
import { checkInstance, type PlacedInstance } from '../game/instance.js';
import type { SceneContext } from '../game/scene-context.js';
import type { Anchor, FollowedAnchor } from './follow-api.js';

const anchorKeys = new KnownKeys<Extract<Anchor, { instance: unknown }>>({
  instance: true,
  node: true,
  offset: true,
});

const point = new Float64Array(BOX);
const nodeTransform = new Float64Array(AFFINE);

export class AnchorPoint implements FollowedAnchor {
  readonly position = new Float64Array(3);
  private readonly instance: PlacedInstance | undefined;
  private readonly node: number = 0;
  /** A box of no size. */
  private readonly offset = new Float64Array(BOX);

  constructor(context: SceneContext, name: string, anchor: Anchor) {
    if (typeof anchor !== 'object' || anchor === null || 'length' in anchor) {
      this.position.set(checkVector(name, anchor));
      return;
    }
    anchorKeys.check(anchor, name);
    this.instance = checkInstance(context, anchor.instance);
    this.node = this.instance.model.findNode(anchor.node ?? 0);
    this.offset.set(checkVector(`${name}.offset`, anchor.offset ?? [0, 0, 0]));
    this.follow();
  }

  follow(): boolean {
    const { instance } = this;
    if (instance === undefined) return true;
    if (instance.isRemoved) return false;
    instance.pose().placeNode(this.node, nodeTransform);
    transformBox(point, 0, nodeTransform, 0, this.offset, 0);
    for (let axis = 0; axis < 3; axis++) this.position[axis] = point[axis];
    return true;
  }
}
