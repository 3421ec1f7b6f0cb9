// The objects of a scene as rows of flat arrays, with what was last sent of each. To compare the rows is what an object
// costs the page in each render. Most of that time goes on cache misses, so the loops touch three.js's objects and these
// arrays, and no link. Each is short, so that the CPU can wait for several misses at once (benchmarks: three-*).
import { Object3D } from 'three';
import type { Reflected } from '../../protocol.js';
import { isEmpty } from './empty-function.js';
import { isAsRecorded } from './geometry.js';
import type { LinkTable } from './link.js';
import type { SentTransforms } from './sent-transforms.js';
import { watchClocks } from './watch.js';

export const CALLBACKS = ['onBeforeRender', 'onAfterRender', 'onBeforeShadow', 'onAfterShadow'] as const;
/** Undefined for one that the application has already replaced, so that no object passes for having none. */
const [onBeforeRender, onAfterRender, onBeforeShadow, onAfterShadow] = CALLBACKS.map((name) =>
  isEmpty(Object3D.prototype[name]) ? Object3D.prototype[name] : undefined,
);

/** What a row is made from. */
export interface RowOwner {
  readonly id: number;
  readonly object: Reflected;
  /** The index of its row, which the rows keep up to date. */
  row: number;
}

const Ref = {
  object: 0,
  position: 1,
  quaternion: 2,
  scale: 3,
  name: 4,
  renderOrder: 5,
  firstChild: 6,
  children: 7,
  count: 8,
  geometry: 9,
  material: 10,
  record: 11,
  updateMatrixWorld: 12,
  length: 13,
} as const;
const Int = {
  id: 0,
  flags: 1,
  layers: 2,
  childCount: 3,
  transform: 4,
  watch: 5,
  quietAt: 6,
  length: 7,
} as const;
const Flag = {
  isHidden: 1,
  castShadow: 2,
  receiveShadow: 4,
  frustumCulled: 8,
  matrixAutoUpdate: 16,
  matrixWorldAutoUpdate: 32,
} as const;

/** The loops repeat this and do not call it, because V8 reads a property slowly at a site that has seen many classes. */
const flagsOf = (object: Reflected): number =>
  (object.visible === false ? Flag.isHidden : 0) |
  (object.castShadow ? Flag.castShadow : 0) |
  (object.receiveShadow ? Flag.receiveShadow : 0) |
  (object.frustumCulled ? Flag.frustumCulled : 0) |
  (object.matrixAutoUpdate ? Flag.matrixAutoUpdate : 0) |
  (object.matrixWorldAutoUpdate ? Flag.matrixWorldAutoUpdate : 0);

/** For lists of one length. */
export function isSameList(a: unknown[], b: unknown[]): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export class Rows<Owner extends RowOwner> {
  readonly owners: Owner[] = [];
  // biome-ignore lint/suspicious/noExplicitAny: columns of several types share one array, to share cache lines
  readonly #refs: any[] = [];
  #ints = new Int32Array(Int.length * 4);
  /** Kept, so that the compiler cannot drop the reads of `prefetch`. */
  checksum = 0;

  /** `transform` is where its sent position, rotation and scale are, or -1 if those are not how it is sent. */
  add(owner: Owner, children: Reflected[], transform: number): void {
    const { object } = owner;
    owner.row = this.owners.push(owner) - 1;
    const { position, quaternion, scale, name, renderOrder, count } = object;
    this.#refs.push(
      object,
      position,
      quaternion,
      scale,
      name,
      renderOrder,
      children[0],
      children,
      count,
      null,
      null,
      null,
      object.updateMatrixWorld,
    );
    if (this.#ints.length < this.owners.length * Int.length) {
      const old = this.#ints;
      this.#ints = new Int32Array(old.length * 2);
      this.#ints.set(old);
    }
    this.#ints.set(
      [owner.id, flagsOf(object), object.layers.mask, children.length, transform, 0, 0],
      owner.row * Int.length,
    );
  }

  setResources({ row }: Owner, geometry: Reflected, record: unknown[], material: Reflected): void {
    const at = row * Ref.length;
    this.#refs[at + Ref.geometry] = geometry;
    this.#refs[at + Ref.record] = record;
    this.#refs[at + Ref.material] = material;
  }

  /** `watchIndex` is that of the material's clock, which is `quietAt` until the material changes. */
  setQuiet({ row }: Owner, { watchIndex, quietAt }: { watchIndex: number; quietAt: number }): void {
    this.#ints[row * Int.length + Int.watch] = watchIndex;
    this.#ints[row * Int.length + Int.quietAt] = quietAt;
  }

  /** The last row takes its place. */
  remove({ row }: Owner): void {
    const last = this.owners.pop() as Owner;
    const { length } = this.owners;
    if (row < length) {
      this.owners[row] = last;
      last.row = row;
      for (let i = 0; i < Ref.length; i++)
        this.#refs[row * Ref.length + i] = this.#refs[length * Ref.length + i];
      this.#ints.copyWithin(row * Int.length, length * Int.length, (length + 1) * Int.length);
    }
    this.#refs.length = length * Ref.length;
  }

  /** Brings the transforms into the CPU's caches. The loop that compares them branches too much to overlap its misses. */
  prefetch(): void {
    const refs = this.#refs;
    let sum = 0;
    for (let at = 0; at < refs.length; at += Ref.length)
      sum += refs[at + Ref.position].x + refs[at + Ref.quaternion]._w + refs[at + Ref.scale].z;
    this.checksum = sum;
  }

  /** For objects that draw nothing. Adds the owners of those with more than a new transform to `due`. */
  checkNodes(due: Owner[]): void {
    const refs = this.#refs;
    const ints = this.#ints;
    for (let row = 0, at = 0, i = 0; at < refs.length; row++, at += Ref.length, i += Int.length) {
      const object = refs[at];
      const { children } = object;
      const count = ints[i + Int.childCount];
      const flags =
        (object.visible === false ? Flag.isHidden : 0) |
        (object.castShadow ? Flag.castShadow : 0) |
        (object.receiveShadow ? Flag.receiveShadow : 0) |
        (object.frustumCulled ? Flag.frustumCulled : 0) |
        (object.matrixAutoUpdate ? Flag.matrixAutoUpdate : 0) |
        (object.matrixWorldAutoUpdate ? Flag.matrixWorldAutoUpdate : 0);
      const isSame =
        flags === ints[i + Int.flags] &&
        // Of what draws nothing, only a group's layers matter: they decide whether its render order does.
        (!object.isGroup || (object.layers.mask | 0) === ints[i + Int.layers]) &&
        object.name === refs[at + Ref.name] &&
        object.renderOrder === refs[at + Ref.renderOrder] &&
        !object.pivot &&
        object.updateMatrixWorld === refs[at + Ref.updateMatrixWorld] &&
        children.length === count &&
        (count === 0 ||
          (count === 1
            ? children[0] === refs[at + Ref.firstChild]
            : isSameList(children, refs[at + Ref.children])));
      if (!isSame) this.#setDue(row, due);
    }
  }

  /** As `checkNodes`, for meshes, lines, points and sprites. */
  checkDrawn(due: Owner[]): void {
    const refs = this.#refs;
    const ints = this.#ints;
    for (let row = 0, at = 0, i = 0; at < refs.length; row++, at += Ref.length, i += Int.length) {
      const object = refs[at];
      const { children } = object;
      const count = ints[i + Int.childCount];
      const flags =
        (object.visible === false ? Flag.isHidden : 0) |
        (object.castShadow ? Flag.castShadow : 0) |
        (object.receiveShadow ? Flag.receiveShadow : 0) |
        (object.frustumCulled ? Flag.frustumCulled : 0) |
        (object.matrixAutoUpdate ? Flag.matrixAutoUpdate : 0) |
        (object.matrixWorldAutoUpdate ? Flag.matrixWorldAutoUpdate : 0);
      const isSame =
        flags === ints[i + Int.flags] &&
        (object.layers.mask | 0) === ints[i + Int.layers] &&
        object.name === refs[at + Ref.name] &&
        object.renderOrder === refs[at + Ref.renderOrder] &&
        !object.pivot &&
        object.updateMatrixWorld === refs[at + Ref.updateMatrixWorld] &&
        object.geometry === refs[at + Ref.geometry] &&
        object.material === refs[at + Ref.material] &&
        object.count === refs[at + Ref.count] &&
        object.customDepthMaterial === undefined &&
        object.customDistanceMaterial === undefined &&
        object.morphTargetInfluences === undefined &&
        object.onBeforeRender === onBeforeRender &&
        object.onAfterRender === onAfterRender &&
        object.onBeforeShadow === onBeforeShadow &&
        object.onAfterShadow === onAfterShadow &&
        children.length === count &&
        (count === 0 || isSameList(children, refs[at + Ref.children]));
      if (!isSame) this.#setDue(row, due);
    }
  }

  /** Its owner sends its transform, and makes the row anew. */
  #setDue(row: number, due: Owner[]): void {
    this.#ints[row * Int.length + Int.transform] = -1;
    due.push(this.owners[row]);
  }

  sendTransforms(transforms: SentTransforms): void {
    const refs = this.#refs;
    const ints = this.#ints;
    for (let at = 0, i = 0; at < refs.length; at += Ref.length, i += Int.length) {
      const offset = ints[i + Int.transform];
      if (offset >= 0)
        transforms.send(
          ints[i],
          offset,
          refs[at + Ref.position],
          refs[at + Ref.quaternion],
          refs[at + Ref.scale],
        );
    }
  }

  /** Adds the owners whose geometry has changed to `reshaped`, and those whose material may have to `toVisit`. */
  checkResources(links: LinkTable, reshaped: Owner[], toVisit: Owner[]): void {
    const refs = this.#refs;
    const ints = this.#ints;
    const { clocks } = watchClocks;
    for (let row = 0, at = 0, i = 0; at < refs.length; row++, at += Ref.length, i += Int.length) {
      if (!isAsRecorded(refs[at + Ref.geometry], refs[at + Ref.record], links))
        reshaped.push(this.owners[row]);
      else if (clocks[ints[i + Int.watch]] !== ints[i + Int.quietAt]) toVisit.push(this.owners[row]);
    }
  }
}
