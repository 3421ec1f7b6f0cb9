// The position, rotation and scale that were last sent for each object. They share one array, in the order of the
// scene's first walk, because most of a walk's time goes on cache misses (benchmark: three-meshes).
import { Object3D, Quaternion, Vector3 } from 'three';
import { headerOf, type Reflected, Trs } from '../../protocol.js';
import type { Outbox } from '../frames/outbox.js';

const At = { position: 0, quaternion: 3, scale: 7, length: 10 } as const;

/** Three.js's own, whatever the application puts in its place later. */
export const { updateMatrix } = Object3D.prototype;
const scratch: Reflected = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };

export class SentTransforms {
  readonly #outbox: Outbox;
  readonly #offsets = new Map<number, number>();
  readonly #free: number[] = [];
  #sent = new Float64Array(At.length * 64);

  constructor(outbox: Outbox) {
    this.#outbox = outbox;
  }

  /** Returns where the object's values start, which the other methods take as `at`. */
  allocate(id: number): number {
    const at = this.#free.pop() ?? this.#offsets.size * At.length;
    this.#offsets.set(id, at);
    if (at === this.#sent.length) {
      const old = this.#sent;
      this.#sent = new Float64Array(at * 2);
      this.#sent.set(old);
    }
    return at;
  }

  free(id: number): void {
    const at = this.#offsets.get(id);
    if (at === undefined) return;
    this.#offsets.delete(id);
    this.#free.push(at);
  }

  /** Makes the next `send` send every component. */
  forget(at: number): void {
    this.#sent.fill(Number.NaN, at, at + At.length);
  }

  /** Sends only the components that differ, so that the others stay as the render thread's clips left them. */
  send(id: number, at: number, position: Vector3, quaternion: Reflected, scale: Vector3): void {
    const sent = this.#sent;
    const outbox = this.#outbox;
    const { stream, streamEnd } = outbox;
    let end = streamEnd + 1;
    let changed = 0;
    const { x, y, z } = position;
    if (x !== sent[at]) {
      stream[end++] = sent[at] = x;
      changed |= Trs.x;
    }
    if (y !== sent[at + 1]) {
      stream[end++] = sent[at + 1] = y;
      changed |= Trs.y;
    }
    if (z !== sent[at + 2]) {
      stream[end++] = sent[at + 2] = z;
      changed |= Trs.z;
    }
    const { _x, _y, _z, _w } = quaternion;
    if (_x !== sent[at + 3] || _y !== sent[at + 4] || _z !== sent[at + 5] || _w !== sent[at + 6]) {
      stream[end++] = sent[at + 3] = _x;
      stream[end++] = sent[at + 4] = _y;
      stream[end++] = sent[at + 5] = _z;
      stream[end++] = sent[at + 6] = _w;
      changed |= Trs.quaternion;
    }
    const { x: width, y: height, z: depth } = scale;
    if (width !== sent[at + 7] || height !== sent[at + 8] || depth !== sent[at + 9]) {
      stream[end++] = sent[at + 7] = width;
      stream[end++] = sent[at + 8] = height;
      stream[end++] = sent[at + 9] = depth;
      changed |= Trs.scale;
    }
    if (changed === 0) return;
    stream[streamEnd] = headerOf(id, changed);
    outbox.endEntry(end);
  }

  /** Sets the local matrix of an object from what was sent of it. */
  compose(at: number, { matrix, pivot }: Reflected): void {
    scratch.position.fromArray(this.#sent, at + At.position);
    scratch.quaternion.fromArray(this.#sent, at + At.quaternion);
    scratch.scale.fromArray(this.#sent, at + At.scale);
    scratch.matrix = matrix;
    scratch.pivot = pivot;
    updateMatrix.call(scratch);
  }
}
