// glTF's metallic-roughness material, with its lobes. It uses nothing that a user's material cannot.
import { t } from '../../core.js';
import type { MaterialVariant } from './api.js';
import { defineMaterial } from './define.js';
import { LOBES, type LobeParameters } from './lobes/index.js';
import type { Lobe } from './lobes/lobe.js';
import { BASE_MAPS, type MapName, MapReader, mapParameters, uvSetSwitches } from './maps.js';

const baseParameters = {
  baseColor: t.vec4,
  metallic: t.f32,
  roughness: t.f32,
  emissive: t.vec3,
  emissiveStrength: t.f32,
  normalScale: t.f32,
  occlusionStrength: t.f32,
  isSpecularGlossiness: t.bool,
  specular: t.vec3,
  ...mapParameters(...BASE_MAPS),
};

/** The parameters of `standardMaterial`. */
export type StandardParameters = typeof baseParameters & LobeParameters;

const parameters: StandardParameters = Object.assign(
  {},
  baseParameters,
  ...LOBES.map((lobe) => lobe.parameters),
);

export const MAPS = Object.keys(parameters).filter(
  (name) => parameters[name as MapName] === t.texture,
) as readonly MapName[];

const switchesOf = ({ name, alsoOnWith = [] }: Lobe): string[] => [name, ...alsoOnWith];

/** A lobe is off while these parameters have their defaults. */
function lobeSwitches(lobe: Lobe) {
  const values = switchesOf(lobe).filter((name) => lobe.parameters[name] !== t.texture);
  return values.map((name) => {
    const [neutral = 0] = [lobe.defaults?.[name]].flat();
    return [name, (value: number | number[]) => [value].flat().some((number) => number !== neutral)];
  });
}

const specularGlossinessWgsl = /* wgsl */ `
  if (parameters.isSpecularGlossiness) {
    surface.reflectance = parameters.specular * factors.rgb;
    surface.baseColor *= 1.0 - max(surface.reflectance.r, max(surface.reflectance.g, surface.reflectance.b));
    surface.metallic = 0.0;
    surface.roughness = 1.0 - (1.0 - parameters.roughness) * factors.a;
  }`;

function surfaceWgsl({ has, shading }: MaterialVariant<StandardParameters>): string {
  const maps = new MapReader(has);
  const color = /* wgsl */ `
  let base = parameters.baseColor * ${maps.sample('baseColorMap')};
  surface.baseColor *= base.rgb;
  surface.alpha *= base.a;`;
  if (shading === 'color') return color;
  const emissive = /* wgsl */ `
  surface.emissive = parameters.emissive * parameters.emissiveStrength * ${maps.sample('emissiveMap')}.rgb;`;
  if (shading === 'unlit') return color + emissive;
  const lobes = LOBES.filter((lobe) => switchesOf(lobe).some((name) => maps.has[name]));
  return /* wgsl */ `${color}${emissive}
  let factors = ${maps.sample('metallicRoughnessMap')};
  surface.metallic = parameters.metallic * factors.b;
  surface.roughness = parameters.roughness * factors.g;
  ${has.isSpecularGlossiness ? specularGlossinessWgsl : ''}
  ${has.occlusionMap ? `surface.occlusion = mix(1.0, ${maps.sample('occlusionMap')}.r, parameters.occlusionStrength);` : ''}
  ${has.normalMap ? `surface.normal = ${maps.normal('normalMap', 'normalScale')};` : ''}
  ${lobes.map((lobe) => lobe.surface(maps)).join('')}`;
}

/**
 * The material that models are drawn with. Extend it to keep a model's own look under an effect of yours.
 *
 * @example
 * const gold = scene.addMaterial(standardMaterial, { baseColor: [1, 0.77, 0.34, 1], metallic: 1, roughness: 0.3 });
 * const glass = scene.addMaterial(standardMaterial, { transmission: 1, roughness: 0, thickness: 0.2 });
 */
export const standardMaterial = defineMaterial({
  name: 'Standard',
  parameters,
  defaults: Object.assign(
    { baseColor: [1, 1, 1, 1], roughness: 0.5, emissiveStrength: 1, normalScale: 1, occlusionStrength: 1 },
    ...LOBES.map((lobe) => lobe.defaults),
  ),
  switches: {
    isSpecularGlossiness: Boolean,
    ...uvSetSwitches(MAPS),
    ...Object.fromEntries(LOBES.flatMap(lobeSwitches)),
  },
  surface: surfaceWgsl,
});
