// Links for geometries and their buffers.
import type { NumberArray, Reflected } from '../../protocol.js';
import { Link, type LinkTable } from './link.js';
import { type PropertySet, Snapshot } from './snapshot.js';

const GEOMETRY: PropertySet = {
  keys: ['name', 'index', 'attributes', 'drawRange', 'boundingSphere', 'instanceCount'],
};
/** Only a mesh with morph targets or several materials uses these. */
const PARTS: PropertySet = { keys: ['morphAttributes', 'morphTargetsRelative', 'groups'] };

/** The indices of what `#sent` has for each buffer. */
const Sent = { attribute: 0, name: 1, buffer: 2, version: 3, length: 4 } as const;

export class GeometryLink extends Link {
  /** The last walk that found it with a bounding sphere. */
  boundedAt = 0;
  /** What was last sent, for a comparison written out by hand (benchmarks: three-unique, three-off-screen). */
  #index: Reflected | null = null;
  #indexVersion = 0;
  #instanceCount: number | undefined;
  /** The draw range and the bounding sphere. */
  readonly #numbers = [0.5, 0, 0, 0, 0, 0];
  #sent: unknown[] | undefined;
  #releases = 0;
  #buffers: (Link | undefined)[] = [];
  readonly #snapshot = new Snapshot(GEOMETRY);
  #parts: Snapshot | undefined;
  #partsSeenAt = 0;

  constructor(links: LinkTable, geometry: Reflected, kind: string) {
    super(links, geometry, { kind });
    this.releaseOnDispose();
  }

  /** Visits it and returns true, unless it was released or its bounding sphere must be computed first. */
  visitIfBounded(walkNumber: number): boolean {
    if (this.isReleased || this.object.boundingSphere === null) return false;
    this.boundedAt = walkNumber;
    if (this.seenAt === walkNumber) return true;
    this.seenAt = walkNumber;
    this.scan();
    return true;
  }

  scan(): void {
    if (!this.#isSame()) this.#sendAll();
  }

  /** For a mesh that uses the geometry's groups or morph targets. */
  visitParts(): void {
    if (this.#partsSeenAt === this.links.walkNumber) return;
    this.#partsSeenAt = this.links.walkNumber;
    this.#parts ??= new Snapshot(PARTS);
    this.#parts.sendChanges(this);
  }

  #isSame(): boolean {
    const sent = this.#sent;
    const numbers = this.#numbers;
    const { index, attributes, drawRange, boundingSphere, instanceCount } = this.object;
    if (sent === undefined || boundingSphere === null || instanceCount !== this.#instanceCount) return false;
    if (index !== this.#index || (index !== null && index.version !== this.#indexVersion)) return false;
    const { center } = boundingSphere;
    if (drawRange.start !== numbers[0] || drawRange.count !== numbers[1]) return false;
    if (boundingSphere.radius !== numbers[2]) return false;
    if (center.x !== numbers[3] || center.y !== numbers[4] || center.z !== numbers[5]) return false;
    let at = 0;
    for (const name in attributes) {
      if (attributes[name] !== sent[at + Sent.attribute] || name !== sent[at + Sent.name]) return false;
      if ((sent[at + Sent.buffer] as Reflected).version !== sent[at + Sent.version]) return false;
      at += Sent.length;
    }
    return at === sent.length && (this.#releases === this.links.releases || this.#hasItsBuffers());
  }

  /** A buffer is released with any geometry that shares it. */
  #hasItsBuffers(): boolean {
    this.#releases = this.links.releases;
    return this.#buffers.every((link) => !link?.isReleased);
  }

  #sendAll(): void {
    const { links, object } = this;
    this.#snapshot.sendChanges(this);
    const { index, attributes, drawRange, boundingSphere, instanceCount, indirect } = object;
    if (indirect) this.warn('its indirect buffer');
    this.#index = index;
    this.#indexVersion = index?.version ?? 0;
    this.#instanceCount = instanceCount;
    this.#sent = [];
    this.#buffers = index ? [links.existing(index)] : [];
    this.#releases = links.releases;
    for (const name in attributes) {
      const attribute = attributes[name];
      const buffer = attribute?.data ?? attribute ?? {};
      this.#sent.push(attribute, name, buffer, buffer.version);
      this.#buffers.push(links.existing(buffer));
    }
    const { center, radius } = boundingSphere ?? { center: {} };
    const numbers = [drawRange.start, drawRange.count, radius, center.x, center.y, center.z];
    for (let i = 0; i < numbers.length; i++) this.#numbers[i] = numbers[i] ?? Number.NaN;
  }

  override release(): void {
    super.release();
    const { index, attributes, morphAttributes } = this.object;
    const all = [index, ...Object.values(attributes), ...Object.values(morphAttributes).flat()];
    for (const attribute of all) {
      this.links.release(attribute);
      this.links.release(attribute?.data);
    }
  }
}

const BUFFER: PropertySet = { keys: ['name', 'usage', 'normalized', 'gpuType', 'meshPerAttribute', 'count'] };

/** An attribute or an interleaved buffer. */
export class BufferLink extends Link {
  readonly #snapshot = new Snapshot(BUFFER);
  #version: number | undefined;
  #length: number;

  constructor(links: LinkTable, buffer: Reflected, kind: string) {
    super(links, buffer, { kind, args: [links.outbox.copy(buffer.array), buffer.itemSize ?? buffer.stride] });
    this.#length = buffer.array.length;
    if (buffer.addEventListener) this.releaseOnDispose();
  }

  scan(): void {
    const { object: buffer } = this;
    if (buffer.version === this.#version) return;
    if (this.#version !== undefined) this.#sendNumbers(buffer.version - this.#version);
    this.#version = buffer.version;
    this.#snapshot.sendChanges(this);
    buffer.clearUpdateRanges();
    buffer.onUploadCallback();
  }

  #sendNumbers(versions: number): void {
    const { outbox } = this.links;
    const { array, updateRanges } = this.object;
    // As with a plain renderer, that is an error only if the old one has been drawn.
    if (array.length !== this.#length) this.set('array', { numbers: outbox.copy(array) });
    this.#length = array.length;
    // Of several updates since the last render, one may have been of the whole buffer.
    const spans: { start: number; count: number }[] =
      versions === 1 && updateRanges.length > 0 ? updateRanges : [{ start: 0, count: array.length }];
    // WebGL takes a count of 0 to mean the rest.
    const ranges = spans.map(({ start, count }): [number, NumberArray] => [
      start,
      outbox.copy(array, start, count > 0 ? start + count : array.length),
    ]);
    outbox.add({ op: 'write', id: this.id, ranges });
  }
}
