// What the fits of the shadow maps share.
import type { Frame } from '../render/frame.js';

/** A corner of a view has bit 0 on the right, bit 1 at the top, and bit 2 at the far end. */
export const CORNERS = 8;
export const EDGES = [1, 2, 4].flatMap((bit) =>
  Array.from({ length: CORNERS }, (_, from) => [from, from | bit]).filter(([from, to]) => from !== to),
);

/** Rounds a length up to one of `steps` values for each doubling, so that it stays put while things move a little. */
export const quantize = (length: number, steps: number): number =>
  2 ** (Math.ceil(Math.log2(length) * steps - 1e-3) / steps);

/** Writes the corners of a slice of the view, around the eye and in the space of an affine rotation. */
export function viewCorners(
  { camera, width, height }: Frame,
  near: number,
  far: number,
  rotation: Float64Array,
  out: Float64Array,
): void {
  const { viewFromWorld: view, slope, halfHeight } = camera;
  out.fill(0);
  for (let corner = 0; corner < CORNERS; corner++) {
    const depth = corner & 4 ? far : near;
    const reach = halfHeight + slope * depth;
    const x = (corner & 1 ? reach : -reach) * (width / height);
    const y = corner & 2 ? reach : -reach;
    for (let axis = 0; axis < 3; axis++) {
      const world = view[axis] * x + view[4 + axis] * y - view[8 + axis] * depth;
      for (let row = 0; row < 3; row++) out[corner * 3 + row] += rotation[row * 4 + axis] * world;
    }
  }
}
