import { Accessor, MathUtils, type TypedArray } from '@gltf-transform/core';
import { damaged, follow } from './faults.js';
import type { Gltf, GltfAccessor } from './schema.js';

type ElementType = GltfAccessor['type'];

/** The file's unpacked accessors, handed out as the types that a model holds. */
export class Accessors {
  readonly #declared: readonly GltfAccessor[];
  readonly #decoded: readonly Accessor[];
  readonly #warnings: Set<string>;
  readonly #floats = new Map<number, { values: Float32Array; wasFinite: boolean }>();

  constructor(gltf: Gltf, decoded: readonly Accessor[], warnings: Set<string>) {
    this.#declared = gltf.accessors;
    this.#decoded = decoded;
    this.#warnings = warnings;
  }

  type(index: number, use: string): ElementType {
    return follow(this.#declared, index, 'accessor', use).type;
  }

  /** For values that nothing can stand in for: positions, matrices and keys. */
  floats(index: number, type: ElementType, use: string): Float32Array {
    const { values, wasFinite } = this.#convert(index, type, use);
    if (!wasFinite) throw damaged(`${use} (accessor ${index}) holds a number that is not finite`);
    return values;
  }

  /** For normals, UVs and the like, where exporters leave a NaN on degenerate triangles. */
  mendedFloats(index: number, type: ElementType, use: string): Float32Array {
    const { values, wasFinite } = this.#convert(index, type, use);
    if (!wasFinite) this.#warnings.add('some vertex attributes are not finite, and are read as 0.');
    return values;
  }

  unsigned(index: number, type: ElementType, use: string): Uint8Array | Uint16Array | Uint32Array {
    const array = this.#array(index, type, use);
    if (array instanceof Uint8Array || array instanceof Uint16Array || array instanceof Uint32Array)
      return array;
    throw damaged(`${use} (accessor ${index}) must hold unsigned integers`);
  }

  /** Older converters store joints as floats. */
  joints(index: number, use: string): Uint8Array | Uint16Array | Uint32Array {
    const array = this.#array(index, 'VEC4', use);
    const isWhole = array instanceof Float32Array && array.every((joint) => joint >>> 0 === joint);
    return isWhole ? new Uint32Array(array) : this.unsigned(index, 'VEC4', use);
  }

  #array(index: number, type: ElementType, use: string): TypedArray {
    const found = this.type(index, use);
    if (found !== type) throw damaged(`${use} (accessor ${index}) must be ${type}, and is ${found}`);
    const array = this.#decoded[index].getArray() as TypedArray;
    if (array.length % Accessor.getElementSize(type) === 0) return array;
    throw damaged(`${use} (accessor ${index}) does not unpack to ${type}`);
  }

  #convert(index: number, type: ElementType, use: string): { values: Float32Array; wasFinite: boolean } {
    const array = this.#array(index, type, use);
    const known = this.#floats.get(index);
    if (known) return known;

    const { normalized, componentType } = this.#declared[index];
    const values = array instanceof Float32Array ? array : new Float32Array(array);
    const isScaled = normalized && values !== array && componentType !== Accessor.ComponentType.UNSIGNED_INT;
    let wasFinite = true;
    for (let i = 0; i < values.length; i++) {
      if (isScaled) values[i] = MathUtils.decodeNormalizedInt(values[i], componentType);
      if (Number.isFinite(values[i])) continue;
      values[i] = 0;
      wasFinite = false;
    }
    const converted = { values, wasFinite };
    this.#floats.set(index, converted);
    return converted;
  }
}
