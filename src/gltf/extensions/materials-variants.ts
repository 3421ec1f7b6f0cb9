import * as v from 'valibot';
import { follow } from '../faults.js';
import type { Budget } from '../limits.js';
import type { Gltf, GltfPrimitive } from '../schema.js';
import { name, optionalArray, whole } from '../schema-parts.js';
import { defineExtension, jsonOf } from './extension.js';

/** Named choices of materials. The file lists the names at its top level, and primitives map them to materials. */
export const materialsVariants = defineExtension({
  name: 'KHR_materials_variants',
  schemas: {
    root: v.object({ variants: optionalArray(v.object({ name })) }),
    primitive: v.object({
      mappings: optionalArray(v.object({ material: whole, variants: optionalArray(whole) })),
    }),
  },
});

const variantsOf = (gltf: Gltf) => jsonOf(materialsVariants, 'root', gltf)?.variants ?? [];

export function readVariantNames(gltf: Gltf): string[] {
  return variantsOf(gltf).map((variant) => variant.name);
}

/**
 * The file's material of a primitive in each variant, which is its own where the variant names none. Empty if no
 * variant does. `tables` is spent on the bytes of the list.
 */
export function readVariantMaterials(
  gltf: Gltf,
  primitive: GltfPrimitive,
  tables: Budget,
  owner: string,
): (number | undefined)[] {
  const all = variantsOf(gltf);
  const mapped = new Map<number, number>();
  for (const { material, variants } of jsonOf(materialsVariants, 'primitive', primitive)?.mappings ?? []) {
    for (const variant of variants) {
      follow(all, variant, 'variant', owner);
      if (!mapped.has(variant)) mapped.set(variant, material);
    }
  }
  if (mapped.size === 0) return [];
  tables.spend(8 * all.length);
  return all.map((_, variant) => mapped.get(variant) ?? primitive.material);
}
