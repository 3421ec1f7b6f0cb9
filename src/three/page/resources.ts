// Links for materials, geometries and buffers.
import { Material } from 'three';
import { kindIn, materialClasses } from '../classes.js';
import type { NumberArray, Reflected } from '../protocol.js';
import { Link, type LinkTable } from './link.js';
import { type PropertySet, Snapshot } from './snapshot.js';

const MATERIAL_CALLBACKS = ['onBeforeCompile', 'onBeforeRender'] as const;
const NOT_OF_MATERIAL = new Set([
  'uuid',
  'type',
  '_listeners',
  'customProgramCacheKey',
  ...MATERIAL_CALLBACKS,
]);
const ignoredInMaterial = (key: string): boolean => NOT_OF_MATERIAL.has(key) || /^is[A-Z]/.test(key);
const MATERIAL: PropertySet = { ignores: (key) => key === 'userData' || ignoredInMaterial(key) };
const HOOKED_MATERIAL: PropertySet = { ignores: ignoredInMaterial };

export class MaterialLink extends Link {
  readonly #snapshot: Snapshot;
  readonly #callbacks: unknown[] = MATERIAL_CALLBACKS.map((name) => (Material.prototype as Reflected)[name]);

  constructor(links: LinkTable, material: Reflected) {
    const kind = kindIn(materialClasses, material);
    super(links, material, kind ?? 'MeshBasicMaterial', [], links.traits.materialHooks);
    this.#snapshot = new Snapshot(this.hasHook ? HOOKED_MATERIAL : MATERIAL);
    this.releaseOnDispose();
    if (kind === undefined || material.isNodeMaterial) this.warn('its shader');
  }

  scan(): void {
    this.#snapshot.sendChanges(this);
    for (let i = 0; i < MATERIAL_CALLBACKS.length; i++) {
      const callback = this.object[MATERIAL_CALLBACKS[i]];
      if (callback !== this.#callbacks[i]) this.warn(MATERIAL_CALLBACKS[i]);
      this.#callbacks[i] = callback;
    }
  }
}

const GEOMETRY: PropertySet = {
  keys: [
    'name',
    'index',
    'attributes',
    'morphAttributes',
    'morphTargetsRelative',
    'groups',
    'drawRange',
    'boundingSphere',
    'instanceCount',
  ],
};

export class GeometryLink extends Link {
  /** The last walk that found it with a bounding sphere. */
  boundedAt = 0;
  readonly #snapshot = new Snapshot(GEOMETRY);

  constructor(links: LinkTable, geometry: Reflected, kind: string) {
    super(links, geometry, kind);
    this.releaseOnDispose();
  }

  /** Visits it and returns true, unless it was released or its bounding sphere must be computed first. */
  visitIfBounded(): boolean {
    if (this.isReleased || this.object.boundingSphere === null) return false;
    this.boundedAt = this.links.walkNumber;
    this.visit();
    return true;
  }

  scan(): void {
    this.#snapshot.sendChanges(this);
    if (this.object.indirect) this.warn('its indirect buffer', 'Build the mesh in an object hook.');
  }

  override warn(what: string, advice = 'Use a BufferAttribute, or build the mesh in an object hook.'): void {
    super.warn(what, advice);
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

  constructor(links: LinkTable, buffer: Reflected, kind: string) {
    super(links, buffer, kind, [links.outbox.copy(buffer.array), buffer.itemSize ?? buffer.stride]);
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
    // Of several updates since the last frame that was sent, one may have been of the whole buffer.
    const spans: { start: number; count: number }[] =
      versions === 1 && updateRanges.length > 0 ? updateRanges : [{ start: 0, count: array.length }];
    const ranges = spans.map(({ start, count }): [number, NumberArray] => [
      start,
      outbox.copy(array, start, start + count),
    ]);
    outbox.add({ op: 'write', id: this.id, ranges });
  }
}

/** The link of an object that needs nothing but a snapshot of its properties. */
export class PlainLink extends Link {
  readonly #snapshot: Snapshot;

  constructor(links: LinkTable, object: Reflected, kind: string, shape: PropertySet) {
    super(links, object, kind);
    this.#snapshot = new Snapshot(shape);
  }

  scan(): void {
    this.#snapshot.sendChanges(this);
  }
}

export const INTERLEAVED_ATTRIBUTE: PropertySet = {
  keys: ['name', 'data', 'itemSize', 'offset', 'normalized'],
};
