// The game thread's side of a cable: it simulates the rope, and sends its points to the Cable pipe.
import { Extent, translationAffine } from '../affine.js';
import { Placement } from '../animation/poser.js';
import type { Cable, CableEnds, CableOptions } from '../api.js';
import { type Locate, locatorOf } from '../game/anchors.js';
import { checkCount, checkPositive, checkVector, stale } from '../game/checks.js';
import { cableEndKeys, cableKeys } from '../game/keys.js';
import { Prop, propMaterial } from '../game/prop.js';
import type { Component, Stage } from '../game/stage.js';
import { Attribute } from '../geometry/attributes.js';
import { defineAttachVertices } from '../render/row-vertices.js';
import { type Hold, Rope } from './rope.js';
import { tubeIndices, tubes } from './tube.js';

const MAX_SEGMENTS = 1024;
const material = propMaterial('cable', { roughness: 0.8 });
const attachVertices = defineAttachVertices(tubes.table);
const extent = new Extent();

class End implements Hold {
  readonly position = new Float64Array(3);
  isHeld = false;
  locate: Locate | null = null;

  follow(): void {
    this.isHeld = this.locate?.(this.position) ?? false;
  }
}

export class SimulatedCable implements Cable, Component {
  private readonly stage: Stage;
  private readonly start = new End();
  private readonly end = new End();
  private readonly rope: Rope;
  private readonly radius: number;
  private readonly prop: Prop;
  private readonly tube: ReturnType<typeof tubes.init>;
  /** The points, relative to the first. */
  private readonly relative: Float32Array;

  constructor(stage: Stage, options: CableOptions) {
    cableKeys.check(options, 'addCable()');
    const { start, end, length, radius = length / 100, segments = 24 } = options;
    const { color = [0.45, 0.3, 0.14], gravity = [0, -9.81, 0] } = options;
    checkCount('segments', segments, MAX_SEGMENTS);
    this.stage = stage;
    this.rope = new Rope(segments, checkPositive('length', length), [...checkVector('gravity', gravity)]);
    this.radius = checkPositive('radius', radius);
    this.relative = new Float32Array(this.rope.points.length);
    this.start.locate = locatorOf(stage, 'start', start);
    this.end.locate = end ? locatorOf(stage, 'end', end) : null;
    const tint = checkVector('color', color);
    this.prop = new Prop(stage, {
      name: 'cable',
      material,
      attributes: Attribute.normal,
      indices: tubeIndices(segments),
      tint,
      castsShadows: true,
    });
    this.tube = tubes.init({ segments, radius });
    this.prop.placement.set(translationAffine([0, 0, 0]));
    attachVertices(stage.id, this.prop.proxy, this.tube);
    stage.components.add(this);
  }

  attach(ends: CableEnds): void {
    this.stage.checkOpen();
    if (!this.stage.components.has(this)) stale('this cable was removed from its scene');
    cableEndKeys.check(ends, 'attach()');
    const { start, end } = ends;
    const first = start && locatorOf(this.stage, 'start', start);
    const last = end && locatorOf(this.stage, 'end', end);
    if (first !== undefined) this.start.locate = first;
    if (last !== undefined) this.end.locate = last;
  }

  points(): Float64Array {
    return this.rope.points.slice();
  }

  send(): void {
    const { rope, relative, start, end } = this;
    const { points } = rope;
    const { placement } = this.prop;
    start.follow();
    end.follow();
    rope.advance(this.stage.time, start, end);
    extent.clear();
    for (let at = 0; at < points.length; at += 3) extent.addPoint(points, at);
    for (let i = 0; i < points.length; i++) relative[i] = points[i] - points[i % 3];
    extent.writeBox(placement, Placement.box);
    for (let axis = 0; axis < 3; axis++) {
      placement[axis * 4 + 3] = points[axis];
      placement[Placement.box + 3 + axis] += this.radius;
    }
    this.prop.send();
    tubes.update(this.tube, { points: relative });
  }

  remove(): void {
    if (!this.stage.components.delete(this)) return;
    this.prop.remove();
    tubes.release(this.tube);
  }
}
