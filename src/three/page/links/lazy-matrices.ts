// A plain renderer brings every matrix up to date in each render, which would be most of the page's remaining work.
// Here a render only notes the transform that it sent, and the first use of a matrix's elements computes them from that.
import { AttachedBindMode, type Matrix3, type Matrix4 } from 'three';
import type { Reflected } from '../../protocol.js';

/** Counts the calls of render() on the page, by all renderers, since they may share objects. */
export const clock = { renders: 0 };

/** One renderer's record of an object's transform. */
export interface SentTransform {
  /** The last render that would have updated the object's matrices, or 0. */
  renderedAt(): number;
  /** Sets the object's local matrix as that render would have, and returns the parent that it had then. */
  composeMatrix(): Reflected | null;
  /** The inverse world matrix of that render's camera. */
  view(): Matrix4 | undefined;
  readonly isDead: boolean;
}

const LAZY = Symbol('renderpipe matrix');
type Lazy = { [LAZY]: { elements: number[]; owner: LazyMatrices; isOfView: boolean } };

const lazyElements = {
  enumerable: true,
  configurable: true,
  get(this: Lazy): number[] {
    const state = this[LAZY];
    state.owner.update(state.isOfView);
    return state.elements;
  },
  set(this: Lazy, elements: number[]): void {
    const state = this[LAZY];
    state.owner.update(state.isOfView);
    state.elements = elements;
  },
};

const byObject = new WeakMap<object, LazyMatrices>();

export class LazyMatrices {
  readonly #object: Reflected;
  #transforms: SentTransform[] = [];
  /** The renders that the world matrix, and the model-view and normal matrices, are of. */
  #worldAt = 0;
  #viewAt = 0;

  constructor(object: Reflected) {
    this.#object = object;
  }

  static of(object: Reflected): LazyMatrices {
    let matrices = byObject.get(object);
    if (matrices === undefined) {
      matrices = new LazyMatrices(object);
      byObject.set(object, matrices);
    }
    return matrices;
  }

  follow(transform: SentTransform): void {
    const object = this.#object;
    if (!this.#transforms.includes(transform))
      this.#transforms = [...this.#transforms.filter(({ isDead }) => !isDead), transform];
    this.#makeLazy(object.matrixWorld, false);
    // Otherwise it may be another object's world matrix, as in the helpers of lights.
    if (object.matrixAutoUpdate) this.#makeLazy(object.matrix, false);
    if (object.geometry === undefined) return;
    this.#makeLazy(object.modelViewMatrix, true);
    this.#makeLazy(object.normalMatrix, true);
  }

  leave(transform: SentTransform): void {
    this.update(false);
    this.#transforms = this.#transforms.filter((each) => each !== transform);
  }

  /** Changes the matrix in place, because three.js's helper objects and applications keep references to it. */
  #makeLazy(matrix: Matrix3 | Matrix4, isOfView: boolean): void {
    if (LAZY in matrix) return;
    const value = { elements: matrix.elements, owner: this, isOfView };
    Object.defineProperty(matrix, LAZY, { value, configurable: true });
    Object.defineProperty(matrix, 'elements', lazyElements);
  }

  /** The caller will compute the model-view and normal matrices of this render. Until then they are the last one's. */
  keepView(): void {
    this.#viewAt = clock.renders;
  }

  update(isOfView: boolean): void {
    let time = isOfView ? this.#viewAt : this.#worldAt;
    if (time === clock.renders) return;
    let latest: SentTransform | undefined;
    for (const transform of this.#transforms) {
      const renderedAt = transform.renderedAt();
      if (renderedAt <= time) continue;
      time = renderedAt;
      latest = transform;
    }
    if (latest === undefined) return;
    if (isOfView) {
      this.#viewAt = time;
      const view = latest.view();
      if (view !== undefined) updateViewMatrices(this.#object, view);
    } else {
      this.#worldAt = time;
      updateWorldMatrix(this.#object, latest.composeMatrix());
    }
  }
}

export function updateViewMatrices(object: Reflected, view: Matrix4): void {
  object.normalMatrix.getNormalMatrix(object.modelViewMatrix.multiplyMatrices(view, object.matrixWorld));
}

function updateWorldMatrix(object: Reflected, parent: Reflected | null): void {
  if (parent === null) object.matrixWorld.copy(object.matrix);
  else object.matrixWorld.multiplyMatrices(parent.matrixWorld, object.matrix);
  if (!object.isSkinnedMesh) return;
  object.bindMatrixInverse
    .copy(object.bindMode === AttachedBindMode ? object.matrixWorld : object.bindMatrix)
    .invert();
}
