// Most `KHR_materials_` extensions only add factors and maps to a material, so a table describes each.
import * as v from 'valibot';
import type { MaterialLobes, Vector3 } from '../../model/index.js';
import { numberOr, vector3 } from '../schema-parts.js';
import { textureInfo } from '../texture-info.js';
import { defineExtension, type Extension, type MapName, type TextureInfo } from './extension.js';

/** A member of the material, and its value where the file gives none. */
type Factor = {
  [Member in keyof MaterialLobes]: readonly [member: Member, initial: MaterialLobes[Member]];
}[keyof MaterialLobes];

/** The keys of each table are the extension's properties. */
interface Lobe {
  readonly name: string;
  readonly factors: Readonly<Record<string, Factor>>;
  readonly maps?: Readonly<Record<string, MapName>>;
  /** The member that takes the `scale` of a normal map. */
  readonly scales?: Readonly<Record<string, keyof MaterialLobes>>;
}

const schemaOf = (initial: number | Vector3): v.GenericSchema =>
  typeof initial === 'number' ? numberOr(initial) : v.optional(vector3, [...initial]);

export function defineLobe({ name, factors, maps = {}, scales = {} }: Lobe): Extension {
  const entries: Record<string, v.GenericSchema> = {};
  const materialPointers: Record<string, keyof MaterialLobes> = {};
  for (const [key, [member, initial]] of Object.entries(factors)) {
    entries[key] = schemaOf(initial);
    materialPointers[key] = member;
  }
  for (const key of Object.keys(maps)) entries[key] = v.optional(textureInfo);
  for (const [key, member] of Object.entries(scales)) materialPointers[`${key}/scale`] = member;

  return defineExtension({
    name,
    schemas: { material: v.object(entries) },
    materialPointers,
    readMaterial(json, material) {
      if (material.unlit) return;
      const infoOf = (key: string) => json[key] as TextureInfo | undefined;
      for (const [key, [member]] of Object.entries(factors)) Object.assign(material, { [member]: json[key] });
      for (const [key, map] of Object.entries(maps)) material.maps[map] = infoOf(key);
      for (const [key, member] of Object.entries(scales))
        Object.assign(material, { [member]: infoOf(key)?.scale ?? 1 });
    },
  });
}
