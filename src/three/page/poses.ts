// The position, rotation and scale that were last sent for each object. They lie side by side, in the order of the
// scene's first walk, because that walk's time goes on cache misses (bench/three.js).
import { Quaternion, Vector3 } from 'three';
import { headerOf, Part, type Reflected } from '../protocol.js';
import type { Outbox } from './outbox.js';

const At = { position: 0, quaternion: 3, scale: 7, length: 10 } as const;

export class Poses {
  readonly #outbox: Outbox;
  readonly #slots = new Map<number, number>();
  readonly #free: number[] = [];
  #sent = new Float64Array(At.length * 64);

  constructor(outbox: Outbox) {
    this.#outbox = outbox;
  }

  allocate(id: number): number {
    const slot = this.#free.pop() ?? this.#slots.size * At.length;
    this.#slots.set(id, slot);
    if (slot === this.#sent.length) {
      const old = this.#sent;
      this.#sent = new Float64Array(slot * 2);
      this.#sent.set(old);
    }
    return slot;
  }

  free(id: number): void {
    const slot = this.#slots.get(id);
    if (slot === undefined) return;
    this.#slots.delete(id);
    this.#free.push(slot);
  }

  /** Has every part sent the next time. */
  forget(slot: number): void {
    this.#sent.fill(Number.NaN, slot, slot + At.length);
  }

  /** Sends only the parts that differ, so that the others stay as the render thread's clips left them. */
  send(id: number, slot: number, position: Vector3, quaternion: Reflected, scale: Vector3): boolean {
    const sent = this.#sent;
    const outbox = this.#outbox;
    const { stream, streamEnd } = outbox;
    let end = streamEnd + 1;
    let parts = 0;
    const { x, y, z } = position;
    if (x !== sent[slot]) {
      stream[end++] = sent[slot] = x;
      parts |= Part.x;
    }
    if (y !== sent[slot + 1]) {
      stream[end++] = sent[slot + 1] = y;
      parts |= Part.y;
    }
    if (z !== sent[slot + 2]) {
      stream[end++] = sent[slot + 2] = z;
      parts |= Part.z;
    }
    const { _x, _y, _z, _w } = quaternion;
    if (_x !== sent[slot + 3] || _y !== sent[slot + 4] || _z !== sent[slot + 5] || _w !== sent[slot + 6]) {
      stream[end++] = sent[slot + 3] = _x;
      stream[end++] = sent[slot + 4] = _y;
      stream[end++] = sent[slot + 5] = _z;
      stream[end++] = sent[slot + 6] = _w;
      parts |= Part.quaternion;
    }
    const { x: width, y: height, z: depth } = scale;
    if (width !== sent[slot + 7] || height !== sent[slot + 8] || depth !== sent[slot + 9]) {
      stream[end++] = sent[slot + 7] = width;
      stream[end++] = sent[slot + 8] = height;
      stream[end++] = sent[slot + 9] = depth;
      parts |= Part.scale;
    }
    if (parts === 0) return false;
    stream[streamEnd] = headerOf(id, parts);
    outbox.endEntry(end);
    return true;
  }

  read(slot: number): { position: Vector3; quaternion: Quaternion; scale: Vector3 } {
    return {
      position: new Vector3().fromArray(this.#sent, slot + At.position),
      quaternion: new Quaternion().fromArray(this.#sent, slot + At.quaternion),
      scale: new Vector3().fromArray(this.#sent, slot + At.scale),
    };
  }
}
