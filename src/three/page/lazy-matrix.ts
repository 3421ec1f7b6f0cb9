// A plain renderer brings every matrix up to date in each frame, which would be most of the page's remaining work.
// Here render() only makes them stale, and the first use of a matrix's elements computes them.
import type { Matrix4 } from 'three';

export interface MatrixOwner {
  /** Brings the owner's matrices up to date, if a frame has been rendered since it last did. */
  settle(): void;
}

const held = Symbol('elements and owner');
type LazyMatrix = Matrix4 & { [held]: { elements: Matrix4['elements']; owner: MatrixOwner | undefined } };

const lazyElements = {
  enumerable: true,
  configurable: true,
  get(this: LazyMatrix): Matrix4['elements'] {
    this[held].owner?.settle();
    return this[held].elements;
  },
  set(this: LazyMatrix, elements: Matrix4['elements']): void {
    this[held].owner?.settle();
    this[held].elements = elements;
  },
};

/** Changes the matrix in place, because helpers and applications keep references to it. */
export function computeOnUse(matrix: Matrix4, owner: MatrixOwner): void {
  if (held in matrix) {
    (matrix as LazyMatrix)[held].owner = owner;
    return;
  }
  Object.defineProperty(matrix, held, { value: { elements: matrix.elements, owner } });
  Object.defineProperty(matrix, 'elements', lazyElements);
}

export function disown(matrix: Matrix4, owner: MatrixOwner): void {
  const state = (matrix as Partial<LazyMatrix>)[held];
  if (state?.owner === owner) state.owner = undefined;
}
