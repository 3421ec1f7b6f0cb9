// The game thread's side of a cable: it simulates the rope, and sends its points to the Cable pipe.
import { Extent, translationAffine } from '../affine.js';
import { Placement } from '../animation/poser.js';
import type { Cable, CableEnds, CableOptions } from '../api.js';
import { type Locate, locatorOf } from '../game/anchors.js';
import { checkCount, checkPositive, checkVector, stale } from '../game/checks.js';
import { cableEndKeys, cableKeys } from '../game/keys.js';
import { componentMaterial, MeshComponent } from '../game/mesh-component.js';
import type { Component, SceneContext } from '../game/scene-context.js';
import { Attribute } from '../geometry/attributes.js';
import { defineAttachVertices } from '../render/row-vertices.js';
import { type Pin, Rope } from './rope.js';
import { tubeIndices, tubes } from './tube.js';

const MAX_SEGMENTS = 1024;
const material = componentMaterial({ roughness: 0.8 });
const attachVertices = defineAttachVertices(tubes.table);
const extent = new Extent();

class End implements Pin {
  readonly position = new Float64Array(3);
  isPinned = false;
  locate: Locate | null = null;

  follow(): void {
    this.isPinned = this.locate?.(this.position) ?? false;
  }
}

export class SimulatedCable implements Cable, Component {
  private readonly context: SceneContext;
  private readonly start = new End();
  private readonly end = new End();
  private readonly rope: Rope;
  private readonly radius: number;
  private readonly meshComponent: MeshComponent;
  private readonly tube: ReturnType<typeof tubes.init>;
  /** The points, relative to the first. */
  private readonly relative: Float32Array;

  constructor(context: SceneContext, options: CableOptions) {
    cableKeys.check(options, 'addCable()');
    const { start, end, length, radius = length / 100, segments = 24 } = options;
    const { color = [0.45, 0.3, 0.14], gravity = [0, -9.81, 0] } = options;
    checkCount('segments', segments, MAX_SEGMENTS);
    this.context = context;
    this.rope = new Rope(segments, checkPositive('length', length), [...checkVector('gravity', gravity)]);
    this.radius = checkPositive('radius', radius);
    this.relative = new Float32Array(this.rope.points.length);
    this.start.locate = locatorOf(context, 'start', start);
    this.end.locate = end ? locatorOf(context, 'end', end) : null;
    const tint = checkVector('color', color);
    this.meshComponent = new MeshComponent(context, {
      name: 'cable',
      material,
      attributes: Attribute.normal,
      indices: tubeIndices(segments),
      tint,
      castsShadows: true,
    });
    this.tube = tubes.init({ segments, radius });
    this.meshComponent.placement.set(translationAffine([0, 0, 0]));
    attachVertices(this.meshComponent, this.tube);
    context.components.add(this);
  }

  attach(ends: CableEnds): void {
    this.context.checkOpen();
    if (!this.context.components.has(this)) stale('this cable was removed from its scene');
    cableEndKeys.check(ends, 'attach()');
    const { start, end } = ends;
    const first = start && locatorOf(this.context, 'start', start);
    const last = end && locatorOf(this.context, 'end', end);
    if (first !== undefined) this.start.locate = first;
    if (last !== undefined) this.end.locate = last;
  }

  points(): Float64Array {
    return this.rope.points.slice();
  }

  send(): void {
    const { rope, relative, start, end } = this;
    const { points } = rope;
    const { placement } = this.meshComponent;
    start.follow();
    end.follow();
    rope.advance(this.context.time, start, end);
    extent.clear();
    for (let at = 0; at < points.length; at += 3) extent.addPoint(points, at);
    for (let i = 0; i < points.length; i++) relative[i] = points[i] - points[i % 3];
    extent.writeBox(placement, Placement.box);
    for (let axis = 0; axis < 3; axis++) {
      placement[axis * 4 + 3] = points[axis];
      placement[Placement.box + 3 + axis] += this.radius;
    }
    this.meshComponent.send();
    tubes.update(this.tube, { points: relative });
  }

  remove(): void {
    if (!this.context.components.delete(this)) return;
    this.meshComponent.remove();
    tubes.release(this.tube);
  }
}
