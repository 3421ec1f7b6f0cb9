// Finds changes by comparing, since three.js announces few of them. Nothing is allocated while nothing differs.
import { kindIn, valueClasses } from '../../classes.js';
import type { Edit, NumberArray, Patch, Reflected } from '../../protocol.js';
import { Link } from './link.js';

/** Which properties of an object are mirrored: its `keys`, or without them all that `ignores` does not name. */
export interface PropertySet {
  keys?: readonly string[];
  ignores?(key: string): boolean;
  /** What the counterpart starts with, and so need not be sent. Any other key starts as undefined. */
  defaults?: Reflected;
  /** Which properties are mirrored of the plain object in a property, and of those in all others. */
  within?: Record<string, PropertySet>;
  withinEach?: PropertySet;
  /**
   * Properties whose objects the copy's constructor makes, such as a light's shadow. They are edited, never replaced.
   */
  nested?: Record<string, PropertySet>;
}

/** The value classes that are compared key by key. The others are compared through `toArray`. */
const VALUE_KEYS: Record<string, string[]> = {
  Box3: ['min', 'max'],
  Euler: ['_x', '_y', '_z', '_order'],
  Fog: ['color', 'near', 'far'],
  FogExp2: ['color', 'density'],
  Frustum: ['planes'],
  Layers: ['mask'],
  Matrix2: ['elements'],
  Plane: ['normal', 'constant'],
  Sphere: ['center', 'radius'],
  SphericalHarmonics3: ['coefficients'],
  Uniform: ['value'],
};

const VALUE_PROPERTIES = Object.fromEntries(
  Object.entries(VALUE_KEYS).map(([name, keys]) => [name, { keys }]),
);

/** Deeper than any uniform. */
const MAX_DEPTH = 16;
/** A uniform's struct may be of the application's class. Deeper down, such an object is its own business. */
const MAX_INSTANCE_DEPTH = 6;
const USER_DATA_ADVICE = 'Functions and cycles cannot cross. Give the hook plain data.';
/** Such as React Three Fiber's `__r3f`, which leads into React's whole tree. */
const PLAIN: PropertySet = { ignores: (key) => key.startsWith('__') };
const UNSENT = Symbol('unsent');
const IGNORED = Symbol('ignored');
const SAME = Symbol('same');

/** A value that cannot cross, and has been warned of. */
class Unsupported {
  readonly value: unknown;
  constructor(value: unknown) {
    this.value = value;
  }
}

const scratch: number[] = [];

/** What was sent of a colour, vector or matrix. Its own `toArray` reads it much faster than reflection would. */
class ValueSnapshot {
  readonly class: unknown;
  readonly items: number[];

  constructor(value: Reflected) {
    this.class = value.constructor;
    this.items = value.toArray();
  }

  /** Returns whether any had changed. */
  update(value: Reflected): boolean {
    const { items } = this;
    value.toArray(scratch, 0);
    let hasChanged = false;
    for (let i = 0; i < items.length; i++) {
      if (items[i] === scratch[i] || Object.is(items[i], scratch[i])) continue;
      items[i] = scratch[i];
      hasChanged = true;
    }
    return hasChanged;
  }
}

/** The objects whose snapshots are being built, outermost first. */
const building: object[] = [];
/**
 * Those of `building` that contain themselves. Each is followed only once, or a graph with many cycles would never
 * end.
 */
const cyclic = new Set<object>();

/** The class that a value's copy has, or undefined if it can have none. */
function classOf(value: Reflected, depth: number): string | undefined {
  if (depth >= MAX_DEPTH) return undefined;
  if (Array.isArray(value)) return 'Array';
  if (value.constructor === Object || value.constructor === undefined) return 'Object';
  // A node, texture or buffer comes here only if it cannot be mirrored.
  const isStruct =
    Object.prototype.toString.call(value) === '[object Object]' && !value.isNode && !value.isTexture;
  return (
    kindIn(valueClasses, value) ??
    (isStruct && !('array' in value) && depth < MAX_INSTANCE_DEPTH ? 'Object' : undefined)
  );
}

function sameNumbers(a: NumberArray, b: NumberArray): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !Object.is(a[i], b[i])) return false;
  return true;
}

/** What the render thread was last told of one object or array. */
export class Snapshot {
  readonly #properties: PropertySet;
  readonly #class: unknown;
  readonly #path: string[];
  #keys: string[] = [];
  /**
   * For each key, what was sent: a primitive, link, snapshot or typed array, or else UNSENT, IGNORED or Unsupported.
   */
  #sent: unknown[] = [];
  #edit: Edit | undefined;

  constructor(properties: PropertySet, valueClass?: unknown, path: string[] = []) {
    this.#properties = properties;
    this.#class = valueClass;
    this.#path = path;
    if (properties.keys === undefined) return;
    this.#keys = properties.keys as string[];
    this.#sent = properties.keys.map((key) => properties.defaults?.[key]);
  }

  get keys(): readonly string[] {
    return this.#keys;
  }

  /** For a snapshot with `keys`: replaces them, and keeps what it knows of those that stay. */
  setKeys(keys: readonly string[]): void {
    const old = this.#keys;
    if (old.length === keys.length && old.every((key, i) => key === keys[i])) return;
    this.#sent = keys.map((key) =>
      old.includes(key) ? this.#sent[old.indexOf(key)] : this.#properties.defaults?.[key],
    );
    this.#keys = keys as string[];
  }

  /** Brings the snapshot up to date with its link's object, and sends the edit if there is one. */
  sendChanges(owner: Link, object = owner.object): void {
    this.#edit = this.#compare(object, owner);
    this.sendCompared(owner);
  }

  /** Compares only the property at `index` in `keys`. Follow it with `sendCompared`. */
  compareOne(index: number, value: unknown, owner: Link): void {
    if (value !== this.#sent[index]) this.#update(index, this.#keys[index], value, owner);
  }

  /** For a property that has been sent some other way. */
  forget(index: number): void {
    this.#sent[index] = UNSENT;
  }

  sendCompared(owner: Link): void {
    if (this.#edit === undefined) return;
    owner.links.outbox.addEdit(owner.id, this.#edit);
    this.#edit = undefined;
  }

  /** The patches that make these values, such as the arguments of a call. */
  static patchesOf(values: unknown[], owner: Link): Patch[] {
    if (!values.some((value) => value instanceof Object)) return values as Patch[];
    const patches: Patch[] = values.map(() => undefined);
    for (const [i, patch] of new Snapshot({}).#compare(values, owner)?.set ?? [])
      patches[i as number] = patch;
    return patches;
  }

  /** Brings the snapshot up to date, and returns the edit that does the same to the mirror. */
  #compare(object: Reflected, owner: Link): Edit | undefined {
    if (this.#properties.keys !== undefined) {
      const keys = this.#keys;
      for (let i = 0; i < keys.length; i++) {
        const value = object[keys[i]];
        if (value !== this.#sent[i]) this.#update(i, keys[i], value, owner);
      }
    } else if (Array.isArray(object)) this.#compareItems(object, owner);
    else this.#compareAll(object, owner);
    const edit = this.#edit;
    this.#edit = undefined;
    return edit;
  }

  #editing(): Edit {
    this.#edit ??= { set: [] };
    return this.#edit;
  }

  #compareItems(items: unknown[], owner: Link): void {
    const sent = this.#sent;
    if (sent.length !== items.length) {
      this.#editing().length = items.length;
      while (sent.length < items.length) sent.push(UNSENT);
      sent.length = items.length;
    }
    for (let i = 0; i < items.length; i++) if (items[i] !== sent[i]) this.#update(i, i, items[i], owner);
  }

  #compareAll(object: Reflected, owner: Link): void {
    const keys = this.#keys;
    const sent = this.#sent;
    let i = 0;
    for (const key in object) {
      if (keys[i] !== key) this.#bringForward(key, i);
      const value = object[key];
      if (value !== sent[i] && sent[i] !== IGNORED) this.#update(i, key, value, owner);
      i++;
    }
    if (i === keys.length) return;
    this.#editing().drop = keys.splice(i).filter((_key, extra) => sent[i + extra] !== IGNORED);
    sent.length = i;
  }

  #bringForward(key: string, to: number): void {
    const from = this.#keys.indexOf(key, to);
    let sent: unknown = this.#properties.ignores?.(key) ? IGNORED : UNSENT;
    if (from >= 0) {
      this.#keys.splice(from, 1);
      [sent] = this.#sent.splice(from, 1);
    }
    this.#keys.splice(to, 0, key);
    this.#sent.splice(to, 0, sent);
  }

  #update(i: number, key: string | number, value: unknown, owner: Link): void {
    const patch = this.#patch(i, key, value, owner);
    if (patch !== SAME) this.#editing().set.push([key, patch]);
  }

  /** Compares one property, and returns what to send for it. */
  #patch(i: number, key: string | number, value: unknown, owner: Link): Patch | typeof SAME {
    const sent = this.#sent[i];
    if (typeof value === 'object' && value !== null) {
      if (sent instanceof ValueSnapshot) {
        if (sent.class === value.constructor) return sent.update(value) ? { items: [...sent.items] } : SAME;
      } else if (sent instanceof Snapshot) {
        if (sent.#class === value.constructor) return sent.#compare(value, owner) ?? SAME;
      } else if (sent instanceof Link && sent.object === value && !sent.isReleased) {
        sent.visit();
        return SAME;
      }
    } else if (typeof value !== 'function' && typeof value !== 'symbol') {
      this.#sent[i] = value;
      return Object.is(value, sent) ? SAME : (value as Patch);
    }
    if (sent instanceof Unsupported && sent.value === value) return SAME;
    const patch = typeof value === 'object' ? this.#replace(i, key, value as Reflected, owner) : undefined;
    if (patch !== undefined) return patch;
    this.#sent[i] = new Unsupported(value);
    const path = [...this.#path, key].join('.');
    if (path.startsWith('userData.')) owner.warn('part of its userData', USER_DATA_ADVICE);
    else if (typeof value === 'object') owner.warn(`${path} (${value?.constructor?.name})`);
    // In place of a function, the counterpart keeps its class's default.
    return typeof value === 'object' ? null : SAME;
  }

  /** Starts to follow a new object in a property. Undefined when it cannot be mirrored. */
  #replace(i: number, key: string | number, value: Reflected, owner: Link): Patch | typeof SAME {
    if (ArrayBuffer.isView(value) && 'length' in value) {
      const numbers = value as NumberArray;
      const sent = this.#sent[i] as NumberArray;
      if (sent?.constructor === numbers.constructor && sameNumbers(sent, numbers)) return SAME;
      const copy = numbers.slice();
      this.#sent[i] = copy;
      owner.links.outbox.bytes += copy.byteLength;
      return { numbers: copy };
    }
    let properties = this.#properties.nested?.[key];
    let make: string | undefined;
    if (properties === undefined) {
      const link = owner.links.linkOf(value);
      if (link !== undefined) {
        this.#sent[i] = link;
        link.visit();
        return { id: link.id };
      }
      make = classOf(value, this.#path.length);
      if (make === undefined) return undefined;
      const { within, withinEach } = this.#properties;
      if (make === 'Object' || make === 'Array')
        properties = (within && Object.hasOwn(within, key) ? within[key] : withinEach) ?? PLAIN;
      else if (make in VALUE_KEYS) properties = VALUE_PROPERTIES[make];
      else {
        const sent = new ValueSnapshot(value);
        this.#sent[i] = sent;
        return { make, items: [...sent.items] };
      }
    }
    const from = building.indexOf(value);
    if (from >= 0) for (const member of building.slice(from)) cyclic.add(member);
    if (cyclic.has(value)) return undefined;
    const snapshot = new Snapshot(properties, value.constructor, [...this.#path, String(key)]);
    this.#sent[i] = snapshot;
    building.push(value);
    try {
      return { set: [], ...snapshot.#compare(value, owner), make };
    } finally {
      building.pop();
      if (building.length === 0) cyclic.clear();
    }
  }
}
