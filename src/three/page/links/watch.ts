// Makes a material or texture announce its own changes, by turning its properties into accessors. It then costs nothing
// in a frame that leaves it alone (benchmarks: three-unique, three-off-screen). The properties stay its own, enumerable
// and in order. Geometries and objects are compared instead: accessors would slow raycasts and the application's update.
import type { Reflected } from '../../protocol.js';

/** Each watch's count of changes, side by side, so that a walk can check them all without touching one. 0 is no watch's. */
export const watchClocks = { clocks: new Int32Array(64), length: 1, free: [] as number[] };
const collected = new FinalizationRegistry<number>((index) => watchClocks.free.push(index));

/** When each property of an object last changed. Every renderer that draws the object reads the same one. */
export class Watch {
  /** Of its clock in `watchClocks`. */
  readonly index = watchClocks.free.pop() ?? watchClocks.length++;
  /** The property that changed last. Often no other ever does. */
  lastKey: string | undefined;
  /** The clock when another one last changed, and when each of the others did. */
  othersChangedAt = 0;
  others: Map<string, number> | undefined;

  constructor() {
    const { clocks } = watchClocks;
    if (this.index === clocks.length) {
      watchClocks.clocks = new Int32Array(clocks.length * 2);
      watchClocks.clocks.set(clocks);
    }
    watchClocks.clocks[this.index] = 0;
    collected.register(this, this.index);
  }

  get clock(): number {
    return watchClocks.clocks[this.index];
  }

  note(key: string): void {
    const before = watchClocks.clocks[this.index]++;
    if (key === this.lastKey) return;
    if (this.lastKey !== undefined) this.others = (this.others ?? new Map()).set(this.lastKey, before);
    this.othersChangedAt = before;
    this.lastKey = key;
  }
}

/** Where the accessors of one object keep its values. */
interface Store {
  values: Reflected;
  watch: Watch;
  /** For a colour or the like: the key under which the watch's object has it. */
  ownerKey: string | undefined;
}

const STORE = Symbol('renderpipe watch');
type Watched = Reflected & { [STORE]: Store };

/** Read only when a shader is compiled, and edited in place. So to get one counts as a change. */
export const SHADER_OPTIONS = new Set(['defines', 'extensions', 'defaultAttributeValues']);

const accessors = new Map<string, PropertyDescriptor>();

function accessorFor(key: string): PropertyDescriptor {
  const known = accessors.get(key);
  if (known !== undefined) return known;
  const accessor = {
    get(this: Watched): unknown {
      return this[STORE].values[key];
    },
    set(this: Watched, value: unknown): void {
      // An object that only inherits from the watched one, as troika's materials do, gets a property of its own.
      if (!Object.hasOwn(this, STORE)) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
        return;
      }
      const { values, watch, ownerKey } = this[STORE];
      if (values[key] === value) return;
      values[key] = value;
      watch.note(ownerKey ?? key);
    },
    configurable: true,
  };
  if (SHADER_OPTIONS.has(key)) {
    accessor.get = function (this: Watched): unknown {
      this[STORE].watch.note(key);
      return this[STORE].values[key];
    };
  }
  accessors.set(key, accessor);
  return accessor;
}

function storeOf(object: Reflected, watch?: Watch, ownerKey?: string): Store {
  if (!Object.hasOwn(object, STORE)) {
    // A copy, because V8 reads an object that is filled key by key more slowly.
    const value: Store = { values: { ...object }, watch: watch ?? new Watch(), ownerKey };
    Object.defineProperty(object, STORE, { value, writable: true, configurable: true });
  }
  return (object as Watched)[STORE];
}

/** Returns false for a property that is a getter already, is inherited from another instance or cannot be changed. */
function intercept(object: Reflected, store: Store, key: string): boolean {
  const own = Object.getOwnPropertyDescriptor(object, key);
  const accessor = accessorFor(key);
  if (own?.get === accessor.get) return true;
  const isPlain = own ? own.writable && own.configurable : isMethodOf(object, key);
  if (!isPlain) return false;
  store.values[key] = object[key];
  Object.defineProperty(object, key, accessor);
  return true;
}

function isMethodOf(object: object, key: string): boolean {
  for (let at = Object.getPrototypeOf(object); at !== null; at = Object.getPrototypeOf(at)) {
    const found = Object.getOwnPropertyDescriptor(at, key);
    if (found !== undefined) return typeof found.value === 'function';
  }
  return false;
}

export const isWatchable = (object: Reflected): boolean =>
  Object.isExtensible(object) && (Object.hasOwn(object, STORE) || !('uuid' in Object.getPrototypeOf(object)));

/** The watch of an object, and the values of the properties that are watched. */
export const watchOf = (object: Reflected): Pick<Store, 'watch' | 'values'> => storeOf(object);

/** Starts to watch a property, and returns whether that is possible. */
export const watchProperty = (object: Reflected, key: string): boolean =>
  intercept(object, storeOf(object), key);

function partsOf(value: Reflected): string[] | undefined {
  if (value.isColor) return ['r', 'g', 'b'];
  if (value.isVector2) return ['x', 'y'];
  return value.isEuler ? ['_x', '_y', '_z', '_order'] : undefined;
}

/** Has changes inside a colour, vector or rotation count as changes of `key`. Only its first owner can have that. */
export function watchValue(value: Reflected, watch: Watch, key: string): boolean {
  const parts = partsOf(value);
  if (parts === undefined || !Object.isExtensible(value)) return false;
  const store = storeOf(value, watch, key);
  return (
    store.watch === watch && store.ownerKey === key && parts.every((part) => intercept(value, store, part))
  );
}
