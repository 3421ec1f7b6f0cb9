// Links for geometries and their buffers.
import type { NumberArray, Reflected } from '../../protocol.js';
import { Link, type LinkTable } from './link.js';
import { type PropertySet, Snapshot } from './snapshot.js';

const GEOMETRY: PropertySet = {
  keys: ['name', 'index', 'attributes', 'drawRange', 'boundingSphere', 'instanceCount'],
};
/** Only a mesh with morph targets or several materials uses these. */
const PARTS: PropertySet = { keys: ['morphAttributes', 'morphTargetsRelative', 'groups'] };

/** What a geometry's record has. Each attribute's name, the attribute, its version and its count follow. */
const At = {
  checkedAt: 0,
  epoch: 1,
  index: 2,
  indexVersion: 3,
  instanceCount: 4,
  start: 5,
  count: 6,
  radius: 7,
  x: 8,
  y: 9,
  z: 10,
  attributes: 11,
} as const;

/**
 * Whether a geometry is as it was last sent. This is written out by hand, and reads one array of ours, because it runs for
 * each geometry in each render (benchmarks: three-unique, three-off-screen).
 */
export function isAsRecorded(
  geometry: Reflected,
  record: unknown[],
  { walkNumber, bufferEpoch }: LinkTable,
): boolean {
  if (record[At.checkedAt] === walkNumber) return true;
  const { index, attributes, drawRange, boundingSphere: sphere } = geometry;
  if (
    record[At.epoch] !== bufferEpoch ||
    sphere === null ||
    geometry.instanceCount !== record[At.instanceCount]
  )
    return false;
  if (index !== record[At.index] || (index !== null && index.version !== record[At.indexVersion]))
    return false;
  if (drawRange.start !== record[At.start] || drawRange.count !== record[At.count]) return false;
  const { x, y, z } = sphere.center;
  if (sphere.radius !== record[At.radius] || x !== record[At.x] || y !== record[At.y] || z !== record[At.z])
    return false;
  let at: number = At.attributes;
  for (const name in attributes) {
    const attribute = attributes[name];
    if (name !== record[at] || attribute !== record[at + 1] || versionOf(attribute) !== record[at + 2])
      return false;
    if (attribute?.count !== record[at + 3]) return false;
    at += 4;
  }
  if (at !== record.length) return false;
  record[At.checkedAt] = walkNumber;
  return true;
}

const versionOf = (attribute: Reflected | undefined): number =>
  attribute?.version ?? attribute?.data?.version;

export class GeometryLink extends Link {
  /** What was last sent, for `isAsRecorded`. */
  readonly record: unknown[] = [];
  readonly #snapshot = new Snapshot(GEOMETRY);
  #parts: Snapshot | undefined;
  #partsSeenAt = 0;
  #maxInstanceCount: number | undefined;

  constructor(links: LinkTable, geometry: Reflected, kind: string) {
    super(links, geometry, { kind });
    this.releaseOnDispose();
  }

  scan(): void {
    const { links, object, record } = this;
    if (isAsRecorded(object, record, links)) return;
    this.#snapshot.sendChanges(this);
    const { index, attributes, drawRange, boundingSphere, instanceCount, indirect } = object;
    if (object.isInstancedBufferGeometry) this.#sendMaxInstanceCount();
    if (indirect) this.warn('its indirect buffer');
    const { center, radius } = boundingSphere ?? { center: {} };
    const values = [
      0,
      links.bufferEpoch,
      index,
      index?.version,
      instanceCount,
      drawRange.start,
      drawRange.count,
    ];
    values.push(radius, center.x, center.y, center.z);
    for (const name in attributes)
      values.push(name, attributes[name], versionOf(attributes[name]), attributes[name]?.count);
    record.length = values.length;
    for (let i = 0; i < values.length; i++) record[i] = values[i];
    for (const attribute of [index, ...Object.values(attributes)]) {
      const link = attribute && links.existing(attribute.data ?? attribute);
      if (link instanceof BufferLink) link.addUser(this);
    }
  }

  /**
   * The renderer notes in a geometry how many instances its first attributes had. Applications that give it longer
   * ones delete or overwrite that note, so the page's geometry has one too.
   */
  #sendMaxInstanceCount(): void {
    const { object } = this;
    if (object._maxInstanceCount !== this.#maxInstanceCount)
      this.set('_maxInstanceCount', object._maxInstanceCount);
    const buffer = Object.values<Reflected>(object.attributes)
      .map((attribute) => attribute?.data ?? attribute)
      .find((each) => each?.meshPerAttribute);
    object._maxInstanceCount ??= buffer && buffer.meshPerAttribute * buffer.count;
    this.#maxInstanceCount = object._maxInstanceCount;
  }

  /** For a mesh that uses the geometry's groups or morph targets. */
  visitParts(): void {
    if (this.#partsSeenAt === this.links.walkNumber) return;
    this.#partsSeenAt = this.links.walkNumber;
    this.#parts ??= new Snapshot(PARTS);
    this.#parts.sendChanges(this);
  }

  override release(): void {
    super.release();
    this.record.length = 0;
    if (this.#maxInstanceCount !== undefined) this.object._maxInstanceCount = undefined;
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
  #count: number | undefined;
  #length: number;
  /** The first geometry that had it, and whether another has had it since. */
  #user: Link | undefined;
  #isShared = false;

  constructor(links: LinkTable, buffer: Reflected, kind: string) {
    super(links, buffer, { kind, args: [links.outbox.copy(buffer.array), buffer.itemSize ?? buffer.stride] });
    this.#length = buffer.array.length;
    if (buffer.addEventListener) this.releaseOnDispose();
  }

  addUser(geometry: Link): void {
    this.#user ??= geometry;
    this.#isShared ||= this.#user !== geometry;
  }

  /** A buffer is released with any geometry that has it, and the others must then send it again. */
  override release(): void {
    if (!this.isReleased && (this.#isShared || this.#user?.isReleased === false)) this.links.bufferEpoch++;
    super.release();
  }

  scan(): void {
    const { object: buffer } = this;
    const isUpdated = buffer.version !== this.#version;
    if (isUpdated && this.#version !== undefined) this.#sendNumbers(buffer.version - this.#version);
    if (isUpdated || buffer.count !== this.#count) this.#snapshot.sendChanges(this);
    this.#count = buffer.count;
    this.#version = buffer.version;
    if (!isUpdated) return;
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
