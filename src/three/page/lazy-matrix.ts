// A plain renderer brings every matrix up to date in each frame, which would be most of the page's remaining work.
// Here render() only makes them stale, and the first use of a matrix's elements computes them.
import type { Matrix4 } from 'three';

export interface MatrixOwner {
  /** Brings the owner's matrices up to date, if a frame has been rendered since it last did. */
  updateIfStale(): void;
}

const lazyState = Symbol('elements and owner');
type LazyMatrix = Matrix4 & {
  [lazyState]: { elements: Matrix4['elements']; owner: MatrixOwner | undefined };
};

const lazyElements = {
  enumerable: true,
  configurable: true,
  get(this: LazyMatrix): Matrix4['elements'] {
    this[lazyState].owner?.updateIfStale();
    return this[lazyState].elements;
  },
  set(this: LazyMatrix, elements: Matrix4['elements']): void {
    this[lazyState].owner?.updateIfStale();
    this[lazyState].elements = elements;
  },
};

/** Changes the matrix in place, because three.js's helper objects and applications keep references to it. */
export function computeOnUse(matrix: Matrix4, owner: MatrixOwner): void {
  if (lazyState in matrix) {
    (matrix as LazyMatrix)[lazyState].owner = owner;
    return;
  }
  Object.defineProperty(matrix, lazyState, { value: { elements: matrix.elements, owner } });
  Object.defineProperty(matrix, 'elements', lazyElements);
}

export function stopComputing(matrix: Matrix4, owner: MatrixOwner): void {
  const state = (matrix as Partial<LazyMatrix>)[lazyState];
  if (state?.owner === owner) state.owner = undefined;
}
