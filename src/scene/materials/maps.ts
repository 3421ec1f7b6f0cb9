// The maps of the standard material: their parameters, and the WGSL that samples them.
import { t } from '../../core.js';
import type { MaterialMaps } from '../../model/index.js';

export type MapName = keyof MaterialMaps;

/** Those of glTF's own material. The lobes have the others. */
export const BASE_MAPS = [
  'baseColorMap',
  'metallicRoughnessMap',
  'normalMap',
  'occlusionMap',
  'emissiveMap',
] as const;

export type MapParameters<Name extends MapName> = Record<Name, typeof t.texture> &
  Record<`${Name}Transform`, typeof t.mat3> &
  Record<`${Name}UvSet`, typeof t.u32>;

export function mapParameters<Name extends MapName>(...maps: readonly Name[]): MapParameters<Name> {
  const entries = maps.flatMap((map) => [
    [map, t.texture],
    [`${map}Transform`, t.mat3],
    [`${map}UvSet`, t.u32],
  ]);
  return Object.fromEntries(entries);
}

/** Most meshes have two UV sets at most, and their shaders carry no more. */
export const uvSetSwitches = (maps: readonly MapName[]): Record<string, (set: number) => boolean> =>
  Object.fromEntries(maps.map((map) => [`${map}UvSet`, (set: number) => set > 1]));

const FURTHER_UV_SETS = [2, 3, 4, 5, 6, 7];

/** Writes the WGSL that reads the maps of one variant. */
export class MapReader {
  readonly has: Readonly<Record<string, boolean | undefined>>;

  constructor(has: MapReader['has']) {
    this.has = has;
  }

  uv(map: MapName): string {
    const sets = this.has[`${map}UvSet`] ? [1, ...FURTHER_UV_SETS] : [1];
    const chosen = sets.reduce(
      (lower, set) => `select(${lower}, in.uv${set}, parameters.${map}UvSet == ${set}u)`,
      'in.uv0',
    );
    return `(parameters.${map}Transform * vec3f(${chosen}, 1.0)).xy`;
  }

  /** White, where the material has no such map. */
  sample(map: MapName): string {
    return this.has[map] ? `sample${map[0].toUpperCase()}${map.slice(1)}(${this.uv(map)})` : 'vec4f(1.0)';
  }

  /** The normal that a map in tangent space gives, with its X and Y scaled by the parameter `scale`. */
  normal(map: MapName, scale: string): string {
    if (!this.has[map]) return 'in.normal';
    return `mappedNormal(in, ${this.uv(map)}, decodeBump(${this.sample(map)}.xyz, parameters.${scale}))`;
  }
}
