// What a camera must see: the vertices of posed models, or the corners of a box.
import { Extent } from '../scene/affine.js';
import type { PosedSurface } from '../scene/game/measure.js';
import type { Bounds, ModelPrimitive, Vector3 } from '../scene/index.js';
import { cornersOf } from './boxes.js';
import { turnTransform, type Upright } from './upright.js';

type PointVisitor = (x: number, y: number, z: number) => void;

export interface Subject {
  /** Around all the points, though it may be loose. */
  readonly bounds: Bounds;
  visit(visitor: PointVisitor): void;
}

/** Instancing multiplies vertices without limit. Past this many, a further copy of a mesh counts as its box. */
const MAX_VERTICES = 4_000_000;
/** A swept subject is this many rings, each a polygon of that many corners. */
const SWEEP = { rings: 256, corners: 96 };

export function boxSubject(bounds: Bounds): Subject {
  return {
    bounds,
    visit(visitor) {
      for (const corner of cornersOf(bounds)) visitor(...corner);
    },
  };
}

function boxOf({ positions, stride }: PosedSurface): Float32Array {
  const [extent, point] = [new Extent(), new Float64Array(3)];
  for (let at = 0; at < positions.length; at += stride) {
    for (let axis = 0; axis < 3; axis++) point[axis] = positions[at + axis];
    extent.addPoint(point, 0);
  }
  const bounds = extent.toBounds();
  return Float32Array.from(bounds ? cornersOf(bounds).flat() : []);
}

function visitVertices(positions: Float32Array, stride: number, rows: number[], visitor: PointVisitor): void {
  const [xx, xy, xz, xw, yx, yy, yz, yw, zx, zy, zz, zw] = rows;
  for (let at = 0; at < positions.length; at += stride) {
    const x = positions[at];
    const y = positions[at + 1];
    const z = positions[at + 2];
    visitor(xx * x + xy * y + xz * z + xw, yx * x + yy * y + yz * z + yw, zx * x + zy * y + zz * z + zw);
  }
}

/** Exporters hide a part so, often far from the rest. */
const isScaledToNothing = (transform: Float64Array): boolean =>
  [0, 1, 2, 4, 5, 6, 8, 9, 10].every((at) => transform[at] === 0);

/** The vertices of the surfaces that `visitSurfaces` gives. Undefined when there are none. */
export function surfaceSubject(
  visitSurfaces: (visit: (surface: PosedSurface) => void) => void,
  upright: Upright,
): Subject | undefined {
  const visit = (visitor: PointVisitor): void => {
    const boxes = new Map<ModelPrimitive, Float32Array>();
    let count = 0;
    visitSurfaces((surface) => {
      const { primitive, positions, stride, transform } = surface;
      if (primitive.topology === 'triangle-list' && isScaledToNothing(transform)) return;
      const rows = turnTransform(upright, transform);
      const isRigid = primitive.jointSets.length + primitive.targets.length === 0;
      if (count < MAX_VERTICES) {
        count += primitive.vertexCount;
        visitVertices(positions, stride, rows, visitor);
        return;
      }
      if (!isRigid || !boxes.has(primitive)) boxes.set(primitive, boxOf(surface));
      visitVertices(boxes.get(primitive) as Float32Array, 3, rows, visitor);
    });
  };
  const [extent, point] = [new Extent(), new Float64Array(3)];
  visit((x, y, z) => {
    point[0] = x;
    point[1] = y;
    point[2] = z;
    if (Number.isFinite(x + y + z)) extent.addPoint(point, 0);
  });
  const bounds = extent.toBounds();
  return bounds && { bounds, visit };
}

/** All that a subject passes through as it turns about the vertical through a point. */
export function sweep({ bounds, visit }: Subject, [centreX, , centreZ]: Vector3): Subject {
  const [bottom, top] = [bounds.min[1], bounds.max[1]];
  const step = (top - bottom) / SWEEP.rings;
  const squares = new Float64Array(SWEEP.rings).fill(-1);
  visit((x, y, z) => {
    const ring = Math.max(0, Math.min(Math.floor((y - bottom) / step) || 0, SWEEP.rings - 1));
    const square = (x - centreX) ** 2 + (z - centreZ) ** 2;
    if (square > squares[ring] && square < Infinity) squares[ring] = square;
  });
  // Each polygon lies around its circle.
  const radii = squares.map((square) => Math.sqrt(square) / Math.cos(Math.PI / SWEEP.corners));
  const reach = Math.max(0, ...radii.filter((radius) => radius >= 0));
  return {
    bounds: { min: [centreX - reach, bottom, centreZ - reach], max: [centreX + reach, top, centreZ + reach] },
    visit(visitor) {
      radii.forEach((radius, ring) => {
        for (let corner = 0; radius >= 0 && corner < SWEEP.corners; corner++) {
          const angle = (2 * Math.PI * corner) / SWEEP.corners;
          const [x, z] = [centreX + radius * Math.sin(angle), centreZ + radius * Math.cos(angle)];
          visitor(x, bottom + ring * step, z);
          visitor(x, bottom + (ring + 1) * step, z);
        }
      });
    },
  };
}
