import { ModelFault } from './faults.js';

/** Each is checked against what the file declares, before memory is taken for it. docs/gltf.md lists them. */
export const LIMITS = {
  fileBytes: 2 ** 31 - 1,
  /** A little under the longest string that V8 can hold. */
  jsonBytes: 500 * 2 ** 20,
  bytesOfAllFiles: 2 ** 32,
  /** Nodes, meshes, accessors and so on: each list of the file on its own. */
  listLength: 1_000_000,
  nodeDepth: 4096,
  accessorCount: 2 ** 26,
  /** Numbers in all accessors, and again in all the geometry built from them. */
  numbers: 2 ** 29,
  jointsInSkin: 2 ** 16,
  morphTargets: 4096,
  imageSide: 16_384,
  pixelsOfAllImages: 2 ** 31,
} as const;

export function checkLimit(what: string, amount: number, limit: number): void {
  if (amount <= limit) return;
  const [found, allowed] = [amount, limit].map((number) => number.toLocaleString('en'));
  throw new ModelFault(
    'RP_MODEL_TOO_LARGE',
    `${what} is ${found}, and the limit is ${allowed}. Simplify or split the model.`,
  );
}

/** A running total with a limit, for costs that a small file can multiply by naming one thing many times. */
export class Allowance {
  readonly #what: string;
  readonly #limit: number;
  #spent = 0;

  constructor(what: string, limit: number) {
    this.#what = what;
    this.#limit = limit;
  }

  spend(amount: number): void {
    this.#spent += amount;
    checkLimit(this.#what, this.#spent, this.#limit);
  }
}
