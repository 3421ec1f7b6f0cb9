// The transform of one Object3D. It is sent as position, rotation and scale (TRS) where possible, and otherwise as a
// local or a world matrix. The page's own matrices are computed only when they are read: see lazy-matrices.ts.
import type { Matrix4 } from 'three';
import { Entry, MATRIX_LENGTH, type Reflected } from '../../protocol.js';
import { clock, LazyMatrices, type SentTransform } from './lazy-matrices.js';
import { updateMatrix } from './sent-transforms.js';
import type { WalkContext } from './walk-context.js';

const SentAs = { nothing: -1, trs: 0, matrix: Entry.matrix, world: Entry.world } as const;

export class ObjectTransform implements SentTransform {
  readonly #context: WalkContext;
  readonly #id: number;
  /** Where its values start in `SentTransforms`. */
  readonly #offset: number;
  #ownSentAt = 0;
  #table: { sentAt: number } | undefined;
  /** The render whose TRS was last composed. The application may have written to the matrix since. */
  #composedAt = 0;
  #sentAs: number = SentAs.nothing;
  /** The matrix that was last sent. */
  #matrix: number[] | undefined;
  readonly #object: Reflected;
  /** The object's parent when its parent's children were last sent. */
  #parent: Reflected | null = null;

  constructor(context: WalkContext, id: number, object: Reflected) {
    this.#context = context;
    this.#id = id;
    this.#offset = context.transforms.allocate(id);
    this.#object = object;
  }

  get isSentAsTrs(): boolean {
    return this.#sentAs === SentAs.trs;
  }

  get isSentAsWorld(): boolean {
    return this.#sentAs === SentAs.world;
  }

  get isDead(): boolean {
    return this.#context.isClosed;
  }

  setParent(parent: Reflected | null): void {
    // If this render leaves the world matrix alone, it stays as it was under the old parent.
    if (parent !== this.#parent && !this.#isAhead()) LazyMatrices.of(this.#object).update(false);
    this.#parent = parent;
  }

  /** From now on the object's matrices are computed when they are used. */
  makeMatricesLazy(): void {
    LazyMatrices.of(this.#object).follow(this);
  }

  /** Where its sent position, rotation and scale are, or -1 if it is sent as a matrix. */
  get trsOffset(): number {
    return this.isSentAsTrs ? this.#offset : -1;
  }

  /** While it follows a table, that sends its position, rotation and scale. */
  follow(table: { sentAt: number } | undefined): void {
    this.#ownSentAt = this.#sentAt;
    this.#table = table;
  }

  /** The last render that sent its local transform. */
  get #sentAt(): number {
    return Math.max(this.#ownSentAt, this.#table?.sentAt ?? 0);
  }

  sendLocal(): void {
    const object = this.#object;
    if (!object.matrixAutoUpdate || object.updateMatrix !== updateMatrix) {
      // If the application has just turned matrixAutoUpdate off, the matrix must first be as it was last drawn.
      const { elements } = object.matrix;
      if (object.matrixAutoUpdate) object.updateMatrix();
      this.#sendMatrix(Entry.matrix, elements);
      this.#ownSentAt = clock.renders;
      return;
    }
    if (!this.isSentAsTrs) {
      this.#sentAs = SentAs.trs;
      this.#context.transforms.forget(this.#offset);
      this.makeMatricesLazy();
    }
    this.#ownSentAt = clock.renders;
    this.#context.transforms.send(this.#id, this.#offset, object.position, object.quaternion, object.scale);
  }

  sendWorld(): void {
    const object = this.#object;
    this.#sendMatrix(Entry.world, object.matrixWorld.elements);
    // A plain renderer still updates the local matrix, from which the application may make the world matrix.
    if (!object.matrixWorldAutoUpdate && object.matrixAutoUpdate && this.#context.isUpdating(object))
      object.updateMatrix();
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
    this.#context.outbox.write(this.#id, entry, elements, MATRIX_LENGTH);
  }

  /** Whether the walk in progress has yet to reach the object, whose matrices something needs already. */
  #isAhead(): boolean {
    const object = this.#object;
    // If the application has just turned matrixWorldAutoUpdate off, the matrix stays as it was last drawn.
    const isKept =
      !object.matrixWorldAutoUpdate || (object === this.#context.scene && !object.matrixAutoUpdate);
    return this.#sentAt !== clock.renders && !isKept && this.#context.isUpdating(object);
  }

  renderedAt(): number {
    if (this.#isAhead()) return clock.renders;
    return this.isSentAsWorld ? 0 : this.#sentAt;
  }

  composeMatrix(): Reflected | null {
    const object = this.#object;
    const isAhead = this.#isAhead();
    if (isAhead && object.matrixAutoUpdate) object.updateMatrix();
    else if (this.isSentAsTrs && this.#composedAt !== this.#sentAt)
      this.#context.transforms.compose(this.#offset, object);
    this.#composedAt = isAhead ? clock.renders : this.#sentAt;
    return isAhead ? object.parent : this.#parent;
  }

  view(): Matrix4 | undefined {
    return this.#context.viewOf(this.#object);
  }

  release(): void {
    LazyMatrices.of(this.#object).leave(this);
  }
}
