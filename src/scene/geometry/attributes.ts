// A mesh has two vertex streams. Its *shape* has what skinning and morphs change, so that a deformed
// copy replaces that stream alone. Its *surface* has the rest.
import type { ModelPrimitive } from '../../model/index.js';

/**
 * The optional attributes, as bits of a mask. Each stream keeps them in this order, as 32-bit floats. A pipeline has
 * only 16 attributes, so the UV sets after the second go in pairs.
 */
export const Attribute = {
  normal: 1,
  tangent: 2,
  uv0: 4,
  uv1: 8,
  color: 16,
  uv23: 32,
  uv45: 64,
  uv67: 128,
} as const;

export interface StreamEntry {
  /** 0 for the position, which is always there. */
  readonly bit: number;
  readonly floats: number;
  readonly location: number;
}

export const SHAPE_STREAM: readonly StreamEntry[] = [
  { bit: 0, floats: 3, location: 0 },
  { bit: Attribute.normal, floats: 3, location: 1 },
  { bit: Attribute.tangent, floats: 4, location: 2 },
];

/** They follow the attributes of an instance. */
export const UV_PAIRS: readonly StreamEntry[] = [
  { bit: Attribute.uv23, floats: 4, location: 12 },
  { bit: Attribute.uv45, floats: 4, location: 13 },
  { bit: Attribute.uv67, floats: 4, location: 14 },
];

export const SURFACE_STREAM: readonly StreamEntry[] = [
  { bit: Attribute.uv0, floats: 2, location: 3 },
  { bit: Attribute.uv1, floats: 2, location: 4 },
  { bit: Attribute.color, floats: 4, location: 5 },
  ...UV_PAIRS,
];

/** The attribute that has a UV set. */
export const uvBitOf = (set: number): number =>
  set < 2 ? Attribute.uv0 << set : UV_PAIRS[(set >> 1) - 1].bit;

type Surface = Pick<ModelPrimitive, 'uvs' | 'colors'>;

export function surfaceAttributes({ uvs, colors }: Surface): number {
  return uvs.reduce((bits, _, set) => bits | uvBitOf(set), colors ? Attribute.color : 0);
}

/** The arrays that a surface stream interleaves. Zeros complete the last pair of UV sets. */
export function surfaceArrays({ uvs, colors }: Surface): (Float32Array | undefined)[] {
  const paired = uvs.slice(2);
  if (paired.length % 2 === 1) paired.push(new Float32Array(uvs[0].length));
  return [uvs[0], uvs[1], colors, ...paired];
}

export function hasEntry(attributes: number, { bit }: StreamEntry): boolean {
  return (attributes & bit) === bit;
}

/** Floats for each vertex. */
export function strideOf(stream: readonly StreamEntry[], attributes: number): number {
  return stream.reduce((sum, entry) => sum + (hasEntry(attributes, entry) ? entry.floats : 0), 0);
}
