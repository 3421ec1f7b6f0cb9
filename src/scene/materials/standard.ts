// glTF's metallic-roughness material. It uses nothing that a user's material cannot.
import { t } from '../../core.js';
import type { MaterialVariant } from './api.js';
import { defineMaterial } from './define.js';

export const MAPS = [
  'baseColorMap',
  'metallicRoughnessMap',
  'normalMap',
  'occlusionMap',
  'emissiveMap',
] as const;
export type MapName = (typeof MAPS)[number];

type MapParameters = Record<MapName, typeof t.texture> &
  Record<`${MapName}Transform`, typeof t.mat3> &
  Record<`${MapName}UvSet`, typeof t.u32>;

const mapParameters = Object.fromEntries(
  MAPS.flatMap((map) => [
    [map, t.texture],
    [`${map}Transform`, t.mat3],
    [`${map}UvSet`, t.u32],
  ]),
) as MapParameters;

const parameters = {
  baseColor: t.vec4,
  metallic: t.f32,
  roughness: t.f32,
  emissive: t.vec3,
  normalScale: t.f32,
  occlusionStrength: t.f32,
  isSpecularGlossiness: t.bool,
  specular: t.vec3,
  ...mapParameters,
};

/** The parameters of `standardMaterial`. */
export type StandardParameters = typeof parameters;

const when = (condition: boolean | undefined, code: string): string => (condition ? code : '');

const uvOf = (map: MapName): string =>
  `(parameters.${map}Transform * vec3f(select(in.uv0, in.uv1, parameters.${map}UvSet == 1u), 1.0)).xy`;

const sample = (map: MapName): string => `sample${map[0].toUpperCase()}${map.slice(1)}(${uvOf(map)})`;

function surfaceWgsl({ has, shading }: MaterialVariant<StandardParameters>): string {
  const color = /* wgsl */ `
  let base = parameters.baseColor ${when(has.baseColorMap, `* ${sample('baseColorMap')}`)};
  surface.baseColor *= base.rgb;
  surface.alpha *= base.a;`;
  if (shading === 'color') return color;
  const emissive = /* wgsl */ `
  surface.emissive = parameters.emissive ${when(has.emissiveMap, `* ${sample('emissiveMap')}.rgb`)};`;
  if (shading === 'unlit') return color + emissive;
  return /* wgsl */ `${color}${emissive}
  let factors = ${has.metallicRoughnessMap ? sample('metallicRoughnessMap') : 'vec4f(1.0)'};
  surface.metallic = parameters.metallic * factors.b;
  surface.roughness = parameters.roughness * factors.g;
  if (parameters.isSpecularGlossiness) {
    let specular = parameters.specular * factors.rgb;
    surface.baseColor *= 1.0 - max(specular.r, max(specular.g, specular.b));
    surface.reflectance = specular;
    surface.metallic = 0.0;
    surface.roughness = 1.0 - (1.0 - parameters.roughness) * factors.a;
  }
  ${when(has.occlusionMap, `surface.occlusion = mix(1.0, ${sample('occlusionMap')}.r, parameters.occlusionStrength);`)}
  ${when(
    has.normalMap,
    `let uv = ${uvOf('normalMap')};
  let bump = sampleNormalMap(uv).xyz * 2.0 - 1.0;
  surface.normal = mappedNormal(in, uv, vec3f(bump.xy * parameters.normalScale, max(bump.z, 1e-3)));`,
  )}`;
}

/**
 * The material that models are drawn with. Extend it to keep a model's own look under an effect of yours.
 *
 * @example
 * const gold = scene.addMaterial(standardMaterial, { baseColor: [1, 0.77, 0.34, 1], metallic: 1, roughness: 0.3 });
 */
export const standardMaterial = defineMaterial({
  name: 'Standard',
  parameters,
  defaults: { baseColor: [1, 1, 1, 1], roughness: 0.5, normalScale: 1, occlusionStrength: 1 },
  surface: surfaceWgsl,
});
