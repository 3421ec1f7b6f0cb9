// The order in which a model's parts are drawn. At equal depth the later draw wins, and that must be the later part in
// the file. Only parts that touch can tie, so the others are free to lie beside the other copies of their mesh.
//
// Each part gets a *layer*, and parts are drawn by layer and then by mesh. A part's layer is the lowest that puts it after
// every earlier part that it may touch. A grid over the model remembers the last part to be drawn in each cell.
import { AFFINE, BOX, Extent, isMirrored, transformBox } from '../affine.js';
import type { RestPose } from '../animation/rest.js';
import { type Rig, RigPart } from '../animation/rig.js';
import { NONE } from '../kernels/constants.js';

const MOST_CELLS_ACROSS = 128;
/** The grid is made coarser until its parts cover this many cells each, on average. */
const CELLS_FOR_EACH_PART = 32;
/** As a share of a cell, so that rounding parts no faces that lie in one plane. */
const MARGIN = 1e-3;
/** A cell's shortest side over its longest. A flat model may be only as thick as rounding, and the margin must exceed that. */
const THINNEST_CELL = 1 / 16;

class Grid {
  /** The first and last cell on each axis, as `cover` found them. */
  private readonly range = new Int32Array(6);
  private readonly boxes: Float64Array;
  private readonly extent = new Extent();
  private readonly sizes: Float64Array;
  private across = MOST_CELLS_ACROSS;
  private readonly cells: Float64Array;

  constructor(boxes: Float64Array) {
    this.boxes = boxes;
    const count = boxes.length / BOX;
    for (let part = 0; part < count; part++) this.extent.addBox(boxes, part * BOX);
    const sizes = this.extent.max.map((max, axis) => max - this.extent.min[axis]);
    this.sizes = sizes.map((size) => Math.max(size, THINNEST_CELL * Math.max(...sizes)));
    for (const most = CELLS_FOR_EACH_PART * count; this.across > 1; this.across /= 2) {
      let covered = 0;
      for (let part = 0; part < count && covered <= most; part++) covered += this.cover(part);
      if (covered <= most && this.across ** 3 <= 64 * most) break;
    }
    this.cells = new Float64Array(this.across ** 3);
  }

  /** Replaces what the part's cells hold by `change` of the greatest of them, and returns that. */
  update(part: number, change: (greatest: number) => number): number {
    const { cells } = this;
    let greatest = 0;
    this.cover(part);
    this.forEachRow((first, end) => {
      for (let cell = first; cell < end; cell++) greatest = Math.max(greatest, cells[cell]);
    });
    const changed = change(greatest);
    this.forEachRow((first, end) => cells.fill(changed, first, end));
    return changed;
  }

  /** Returns the number of cells. */
  private cover(part: number): number {
    const { boxes, range, across, extent, sizes } = this;
    let count = 1;
    for (let axis = 0; axis < 3; axis++) {
      const scale = across / sizes[axis];
      const center = (boxes[part * BOX + axis] - extent.min[axis]) * scale;
      const half = boxes[part * BOX + 3 + axis] * scale + MARGIN;
      // For a part that moves, or a model of one point, these are not numbers, and so 0.
      range[axis] = Math.max(center - half, 0);
      range[3 + axis] = Math.min(center + half, across - 1);
      count *= range[3 + axis] - range[axis] + 1;
    }
    return count;
  }

  private forEachRow(visit: (first: number, end: number) => void): void {
    const { range, across } = this;
    for (let z = range[2]; z <= range[5]; z++) {
      for (let y = range[1]; y <= range[4]; y++) {
        const row = (z * across + y) * across;
        visit(row + range[0], row + range[3] + 1);
      }
    }
  }
}

export interface DrawOrder {
  /** The indices of the parts, as they are drawn. */
  readonly parts: Int32Array;
  /** For each of those: twice its mesh, plus 1 if it is mirrored at rest. Equal neighbours can share a draw. */
  readonly ranks: Int32Array;
}

/** `meshes` has the mesh of each part. Drawing meshes in their own order changes the least state. */
export function orderParts(rig: Rig, rest: RestPose, meshes: Int32Array): DrawOrder {
  const boxes = new Float64Array(meshes.length * BOX);
  const canMove = new Uint8Array(meshes.length);
  const transform = new Float64Array(AFFINE);
  const ranks = meshes.map((mesh, part) => {
    const at = part * RigPart.length;
    const isDeformed = rig.parts[at + RigPart.skin] !== NONE || rig.parts[at + RigPart.targetCount] > 0;
    canMove[part] = Number(isDeformed) | rest.isMoving[rig.parts[at + RigPart.node]];
    rest.placePart(part, transform);
    if (canMove[part]) boxes.fill(Number.NaN, part * BOX, (part + 1) * BOX);
    else transformBox(boxes, part * BOX, transform, 0, rig.shapes, rig.parts[at + RigPart.boxes]);
    return mesh * 2 + Number(isMirrored(transform, 0));
  });
  const parts = ranks.map((_, part) => part);
  if (ranks.every((rank, part) => part === 0 || ranks[part - 1] <= rank)) return { parts, ranks };

  // A key is a layer times `rankCount`, plus a rank.
  const rankCount = ranks.reduce((most, rank) => Math.max(most, rank), 0) + 1;
  const after = (key: number, rank: number) => Math.ceil((key - rank) / rankCount) * rankCount + rank;
  const grid = new Grid(boxes);
  // A part that moves may come to touch any other.
  let lastOfAll = 0;
  let lastMoving = 0;
  const keys = Float64Array.from(ranks, (rank, part) => {
    if (canMove[part]) lastMoving = after(lastOfAll, rank);
    const key = canMove[part]
      ? lastMoving
      : grid.update(part, (last) => after(Math.max(last, lastMoving), rank));
    lastOfAll = Math.max(lastOfAll, key);
    return key;
  });
  parts.sort((a, b) => keys[a] - keys[b] || a - b);
  return { parts, ranks: parts.map((part) => ranks[part]) };
}
