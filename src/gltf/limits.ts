import { ModelFault } from './faults.js';

/** Each is checked against what the file declares, before memory is taken for it. docs/reference/gltf.md lists them. */
export const LIMITS = {
  fileBytes: 2 ** 31 - 1,
  /** A little under the longest string that V8 allows. */
  jsonBytes: 500 * 2 ** 20,
  bytesOfAllFiles: 2 ** 32,
  zipEntries: 100_000,
  /** Nodes, meshes, accessors and so on: each array of the file on its own. */
  arrayLength: 1_000_000,
  nodeDepth: 4096,
  accessorCount: 2 ** 26,
  /** Numbers in all accessors, and again in all the geometry built from them. */
  numbers: 2 ** 29,
  jointsInSkin: 2 ** 16,
  morphTargets: 4096,
  imageSide: 16_384,
  pixelsOfAllImages: 2 ** 31,
  verticesWithoutData: 2 ** 20,
  instancesWithoutData: 2 ** 16,
  keysWithoutData: 2 ** 16,
} as const;

/** A limit that grows with the stored bytes: `ratio` times their number, but at least `floor`. */
export interface Expansion {
  readonly ratio: number;
  readonly floor: number;
}

const MIB = 2 ** 20;

/** How far stored bytes may expand, so that a small file cannot take much memory. docs/reference/gltf.md lists them. */
export const EXPANSION = {
  geometry: { ratio: 256, floor: 128 * MIB },
  /** Real models pack up to about 50 to 1, and a bomb 1,000 to 1. */
  zip: { ratio: 256, floor: 128 * MIB },
  zeros: { ratio: 32, floor: 64 * MIB },
  /** Draco has no greatest ratio: a flat grid of two million triangles takes 2 kB, and needs these floors. */
  dracoGeometry: { ratio: 1024, floor: 64 * MIB },
  dracoMemory: { ratio: 2048, floor: 192 * MIB },
  /** Lists that grow with the product of two counts in the file, such as primitives and variants. */
  tables: { ratio: 256, floor: 128 * MIB },
  placements: { ratio: 4096, floor: 256 * MIB },
  /** In pixels. Deflate packs at most 1032 bytes of 8 pixels into one, so every true PNG is within this. */
  pixels: { ratio: 8 * 1032, floor: 2 ** 26 },
} as const satisfies Record<string, Expansion>;

export function limitFor({ ratio, floor }: Expansion, storedBytes: number): number {
  return Math.max(floor, ratio * storedBytes);
}

export function checkLimit(what: string, amount: number, limit: number, basis = ''): void {
  if (amount <= limit) return;
  const [found, allowed] = [amount, limit].map((number) => number.toLocaleString('en'));
  throw new ModelFault(
    'RP_MODEL_TOO_LARGE',
    `${what} is ${found}, and the limit${basis} is ${allowed}. Simplify or split the model.`,
  );
}

/** A running total with a limit, for costs that a small file can multiply by naming one thing many times. */
export class Budget {
  readonly #what: string;
  readonly #limit: number;
  readonly #basis: string;
  #spent = 0;

  constructor(what: string, limit: number, basis = '') {
    this.#what = what;
    this.#limit = limit;
    this.#basis = basis;
  }

  /** A budget with one of the limits that a caller can lower, which its message names. */
  static of<Name extends string>(limits: Record<Name, number>, name: Name, what: string): Budget {
    return new Budget(what, limits[name], ` \`${name}\``);
  }

  /** A budget that is in proportion to what the model stores. */
  static backedBy(storedBytes: number, expansion: Expansion, what: string): Budget {
    // Every load comes here, and a process's first toLocaleString takes longer than reading a small model.
    const basis = ` for ${String(storedBytes).replace(/\B(?=(\d{3})+$)/g, ',')} stored bytes`;
    return new Budget(what, limitFor(expansion, storedBytes), basis);
  }

  get spent(): number {
    return this.#spent;
  }

  spend(amount: number): void {
    this.#spent += amount;
    checkLimit(this.#what, this.#spent, this.#limit, this.#basis);
  }
}
