// Where one object is: what the render thread was told of that, and the page's own matrices, computed on use.
import { AttachedBindMode, Object3D, type Quaternion, type Vector3 } from 'three';
import { Entry, MATRIX_LENGTH, type Reflected } from '../protocol.js';
import { computeOnUse, disown, type MatrixOwner } from './lazy-matrix.js';
import type { Tracker } from './tracker.js';

const SentAs = { nothing: -1, parts: 0, matrix: Entry.matrix, world: Entry.world } as const;

export class Placement implements MatrixOwner {
  readonly #tracker: Tracker;
  readonly #id: number;
  readonly #slot: number;
  readonly #position: Vector3;
  readonly #quaternion: Quaternion;
  readonly #scale: Vector3;
  #settledAt = 0;
  /** The object's own matrix has not been composed from the parts that were sent. */
  #owesMatrix = false;
  #sentAs: number = SentAs.nothing;
  #matrix: number[] | undefined;
  readonly #object: Reflected;

  constructor(tracker: Tracker, id: number, object: Reflected) {
    this.#tracker = tracker;
    this.#id = id;
    this.#slot = tracker.poses.allocate(id);
    this.#object = object;
    this.#position = object.position;
    this.#quaternion = object.quaternion;
    this.#scale = object.scale;
  }

  get isInParts(): boolean {
    return this.#sentAs === SentAs.parts;
  }

  get isInWorld(): boolean {
    return this.#sentAs === SentAs.world;
  }

  /** From now on the object's matrices are computed when they are used. */
  takeOverMatrices(): void {
    computeOnUse(this.#object.matrixWorld, this);
    // Otherwise it may be another object's world matrix, as in the helpers of lights.
    if (this.#object.matrixAutoUpdate) computeOnUse(this.#object.matrix, this);
  }

  /** Only while `isInParts`. */
  sendParts(): void {
    const tracker = this.#tracker;
    if (tracker.poses.send(this.#id, this.#slot, this.#position, this.#quaternion, this.#scale))
      this.#owesMatrix = this.#settledAt !== tracker.renders;
  }

  sendLocal(): void {
    const object = this.#object;
    if (!object.matrixAutoUpdate || object.updateMatrix !== Object3D.prototype.updateMatrix) {
      if (object.matrixAutoUpdate) object.updateMatrix();
      this.#sendMatrix(Entry.matrix, object.matrix.elements);
      return;
    }
    if (!this.isInParts) {
      this.#sentAs = SentAs.parts;
      this.#tracker.poses.forget(this.#slot);
      this.takeOverMatrices();
    }
    this.sendParts();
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
    this.#owesMatrix = false;
    this.#tracker.outbox.write(this.#id, entry, elements, MATRIX_LENGTH);
  }

  settle(): void {
    const object = this.#object;
    const tracker = this.#tracker;
    if (this.#settledAt === tracker.renders || this.isInWorld) return;
    if (this.#sentAs === SentAs.nothing && !tracker.isUpdating(object)) return;
    this.#settledAt = tracker.renders;
    if (object.matrixAutoUpdate) object.updateMatrix();
    else if (this.#owesMatrix) this.#freezeWhereDrawn();
    this.#owesMatrix = false;
    if (!object.matrixWorldAutoUpdate) return;
    if (object.parent === null) object.matrixWorld.copy(object.matrix);
    else object.matrixWorld.multiplyMatrices(object.parent.matrixWorld, object.matrix);
    if (!object.isSkinnedMesh) return;
    object.bindMatrixInverse
      .copy(object.bindMode === AttachedBindMode ? object.matrixWorld : object.bindMatrix)
      .invert();
  }

  #freezeWhereDrawn(): void {
    const { matrix, pivot } = this.#object;
    Object3D.prototype.updateMatrix.call({ matrix, pivot, ...this.#tracker.poses.read(this.#slot) });
  }

  release(): void {
    this.settle();
    disown(this.#object.matrix, this);
    disown(this.#object.matrixWorld, this);
  }
}
