// A mesh has two vertex streams. Its *shape* has what skinning and morphs change, so that a deformed
// copy replaces that stream alone. Its *surface* has the rest.

/** The optional attributes, as bits of a mask. Each stream keeps them in this order, as 32-bit floats. */
export const Attribute = { normal: 1, tangent: 2, uv0: 4, uv1: 8, color: 16 } as const;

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

export const SURFACE_STREAM: readonly StreamEntry[] = [
  { bit: Attribute.uv0, floats: 2, location: 3 },
  { bit: Attribute.uv1, floats: 2, location: 4 },
  { bit: Attribute.color, floats: 4, location: 5 },
];

export function hasEntry(attributes: number, { bit }: StreamEntry): boolean {
  return (attributes & bit) === bit;
}

/** Floats for each vertex. */
export function strideOf(stream: readonly StreamEntry[], attributes: number): number {
  return stream.reduce((sum, entry) => sum + (hasEntry(attributes, entry) ? entry.floats : 0), 0);
}
