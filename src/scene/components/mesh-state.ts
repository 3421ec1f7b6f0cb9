// Where and how a component's mesh is drawn, on the game thread.
import { translationAffine } from '../affine.js';
import { Placement } from '../animation/poser.js';
import type { Changes } from '../game/changes.js';
import { checkAtLeast, checkVector, refuse } from '../game/checks.js';
import { layerMask } from '../game/layers.js';
import { DEFAULT_LAYERS } from '../kernels/constants.js';
import type { ComponentMeshState } from './mesh-api.js';

export class MeshState {
  private readonly placement = new Float64Array(Placement.length);
  /** Its centre and half extent, without the margin. */
  private readonly box = new Float64Array(6).fill(Number.NaN);
  private readonly tint: [number, number, number] = [1, 1, 1];
  private margin = 0;
  private layers = DEFAULT_LAYERS;
  private isVisible = true;
  private castsShadows = true;

  constructor() {
    this.placement.set(translationAffine([0, 0, 0]));
  }

  get lacksBounds(): boolean {
    return this.isVisible && Number.isNaN(this.box[0]);
  }

  /** If it throws, it has changed nothing. */
  set({ bounds, margin, matrix, position, tint, layers, visible, castsShadows }: ComponentMeshState): void {
    if (bounds !== undefined) {
      const min = checkVector('bounds.min', bounds?.min);
      const max = checkVector('bounds.max', bounds.max);
      if (min[0] > max[0] || min[1] > max[1] || min[2] > max[2])
        refuse('bounds.min', min, 'no more than bounds.max');
    }
    if (margin !== undefined) checkAtLeast('margin', margin, 0);
    if (matrix !== undefined) checkVector('matrix', matrix, 16);
    if (position !== undefined) checkVector('position', position);
    if (tint !== undefined) checkVector('tint', tint);
    if (layers !== undefined) this.layers = layerMask('layers', layers);
    const { placement, box } = this;
    for (let axis = 0; axis < 3; axis++) {
      for (let column = 0; matrix && column < 4; column++)
        placement[axis * 4 + column] = matrix[column * 4 + axis];
      if (position) placement[axis * 4 + 3] = position[axis];
      if (tint) this.tint[axis] = tint[axis];
      if (!bounds) continue;
      box[axis] = (bounds.min[axis] + bounds.max[axis]) / 2;
      box[3 + axis] = (bounds.max[axis] - bounds.min[axis]) / 2;
    }
    this.margin = margin ?? this.margin;
    this.isVisible = visible ?? this.isVisible;
    this.castsShadows = castsShadows ?? this.castsShadows;
  }

  place(changes: Changes, row: number, isDrawn: boolean): void {
    const { placement, box, margin } = this;
    for (let i = 0; i < box.length; i++)
      placement[Placement.box + i] = isDrawn && this.isVisible ? box[i] + (i < 3 ? 0 : margin) : Number.NaN;
    changes.place(row, placement, this.tint, this.castsShadows, this.layers);
  }
}
