// The transform of one Object3D. It is sent as position, rotation and scale (TRS) where possible, and otherwise as a
// local or a world matrix. The page's own matrices are computed only when they are read: see lazy-matrix.ts.
import { AttachedBindMode, Object3D, type Quaternion, type Vector3 } from 'three';
import { Entry, MATRIX_LENGTH, type Reflected } from '../protocol.js';
import { computeOnUse, type MatrixOwner, stopComputing } from './lazy-matrix.js';
import type { WalkContext } from './walk-context.js';

const SentAs = { nothing: -1, trs: 0, matrix: Entry.matrix, world: Entry.world } as const;

export class ObjectTransform implements MatrixOwner {
  readonly #context: WalkContext;
  readonly #id: number;
  /** Where its values start in `SentTransforms`. */
  readonly #offset: number;
  readonly #position: Vector3;
  readonly #quaternion: Quaternion;
  readonly #scale: Vector3;
  /** The count of renders when the matrices were last computed. */
  #updatedAt = 0;
  /** Whether the object's local matrix is older than the TRS that was sent. */
  #isMatrixStale = false;
  #sentAs: number = SentAs.nothing;
  /** The matrix that was last sent. */
  #matrix: number[] | undefined;
  readonly #object: Reflected;

  constructor(context: WalkContext, id: number, object: Reflected) {
    this.#context = context;
    this.#id = id;
    this.#offset = context.transforms.allocate(id);
    this.#object = object;
    this.#position = object.position;
    this.#quaternion = object.quaternion;
    this.#scale = object.scale;
  }

  get isSentAsTrs(): boolean {
    return this.#sentAs === SentAs.trs;
  }

  get isSentAsWorld(): boolean {
    return this.#sentAs === SentAs.world;
  }

  /** From now on the object's matrices are computed when they are used. */
  makeMatricesLazy(): void {
    computeOnUse(this.#object.matrixWorld, this);
    // Otherwise it may be another object's world matrix, as in the helpers of lights.
    if (this.#object.matrixAutoUpdate) computeOnUse(this.#object.matrix, this);
  }

  /** Only while `isSentAsTrs`. */
  sendTrs(): void {
    const context = this.#context;
    if (context.transforms.send(this.#id, this.#offset, this.#position, this.#quaternion, this.#scale))
      this.#isMatrixStale = this.#updatedAt !== context.renders;
  }

  sendLocal(): void {
    const object = this.#object;
    if (!object.matrixAutoUpdate || object.updateMatrix !== Object3D.prototype.updateMatrix) {
      if (object.matrixAutoUpdate) object.updateMatrix();
      this.#sendMatrix(Entry.matrix, object.matrix.elements);
      return;
    }
    if (!this.isSentAsTrs) {
      this.#sentAs = SentAs.trs;
      this.#context.transforms.forget(this.#offset);
      this.makeMatricesLazy();
    }
    this.sendTrs();
  }

  sendWorld(): void {
    this.#sendMatrix(Entry.world, this.#object.matrixWorld.elements);
  }

  #sendMatrix(entry: number, elements: number[]): void {
    const sent = this.#matrix;
    if (sent !== undefined && this.#sentAs === entry) {
      let same = 0;
      while (same < MATRIX_LENGTH && sent[same] === elements[same]) same++;
      if (same === MATRIX_LENGTH) return;
      for (let i = same; i < MATRIX_LENGTH; i++) sent[i] = elements[i];
    } else this.#matrix = elements.slice();
    this.#sentAs = entry;
    this.#isMatrixStale = false;
    this.#context.outbox.write(this.#id, entry, elements, MATRIX_LENGTH);
  }

  updateIfStale(): void {
    const object = this.#object;
    const context = this.#context;
    if (this.#updatedAt === context.renders || this.isSentAsWorld) return;
    if (this.#sentAs === SentAs.nothing && !context.isUpdating(object)) return;
    this.#updatedAt = context.renders;
    if (object.matrixAutoUpdate) object.updateMatrix();
    else if (this.#isMatrixStale) this.#composeLastSentMatrix();
    this.#isMatrixStale = false;
    if (!object.matrixWorldAutoUpdate) return;
    if (object.parent === null) object.matrixWorld.copy(object.matrix);
    else object.matrixWorld.multiplyMatrices(object.parent.matrixWorld, object.matrix);
    if (!object.isSkinnedMesh) return;
    object.bindMatrixInverse
      .copy(object.bindMode === AttachedBindMode ? object.matrixWorld : object.bindMatrix)
      .invert();
  }

  /**
   * The application has turned matrixAutoUpdate off. A plain renderer would have left the matrix as it was last drawn.
   */
  #composeLastSentMatrix(): void {
    const { matrix, pivot } = this.#object;
    Object3D.prototype.updateMatrix.call({ matrix, pivot, ...this.#context.transforms.read(this.#offset) });
  }

  release(): void {
    this.updateIfStale();
    stopComputing(this.#object.matrix, this);
    stopComputing(this.#object.matrixWorld, this);
  }
}
