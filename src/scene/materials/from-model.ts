// Makes a model's materials, with the textures that they name.
import { device, quote, t } from '../../core.js';
import { IDENTITY_UV_TRANSFORM, type Model, type ModelMaterial, type TextureMap } from '../../model/index.js';
import { refuse } from '../game/checks.js';
import { Owned } from '../owned.js';
import type { DefinedMaterial } from './define.js';
import type { MaterialLibrary } from './library.js';
import { LOBES } from './lobes/index.js';
import type { MapName } from './maps.js';
import { AddedMaterial, type MaterialUser, MaterialValues, PARAMETER_USAGE } from './material.js';
import { ModelTextures } from './model-textures.js';
import { MAPS, standardMaterial } from './standard.js';

const SRGB_MAPS = new Set(['baseColorMap', 'emissiveMap', ...LOBES.flatMap(({ srgbMaps = [] }) => srgbMaps)]);

const isSrgb = ({ specular }: ModelMaterial, map: MapName): boolean =>
  map === 'metallicRoughnessMap' ? specular !== undefined : SRGB_MAPS.has(map);

/** The maps that a material is drawn with. */
export function mapsOf(material: ModelMaterial): { name: MapName; map: TextureMap; isSrgb: boolean }[] {
  return (material.unlit ? (['baseColorMap'] as const) : MAPS).flatMap((name) => {
    const map = material[name];
    return map ? [{ name, map, isSrgb: isSrgb(material, name) }] : [];
  });
}

/** Whether the definition has that parameter of the standard material. */
function takes({ parameters }: DefinedMaterial, name: string): boolean {
  return Object.hasOwn(parameters, name) && parameters[name] === standardMaterial.parameters[name as MapName];
}

function valuesOf(
  material: ModelMaterial,
  definition: DefinedMaterial,
  textures: ModelTextures,
): Record<string, unknown> {
  const { specular, unlit } = material;
  const factors = Object.entries(material).filter(([name]) => !MAPS.includes(name as MapName));
  const values: Record<string, unknown> = {
    ...Object.fromEntries(factors),
    emissive: unlit ? [0, 0, 0] : material.emissive,
    isSpecularGlossiness: specular !== undefined,
  };
  for (const { name, map, isSrgb } of mapsOf(material)) {
    if (definition.parameters[name] !== t.texture) continue;
    const [a, b, c, d, e, f] = map.transform ?? IDENTITY_UV_TRANSFORM;
    values[name] = textures.textureFor(map, isSrgb);
    values[`${name}Transform`] = [a, d, 0, b, e, 0, c, f, 1];
    values[`${name}UvSet`] = map.uvSet;
  }
  return Object.fromEntries(Object.entries(values).filter(([name]) => takes(definition, name)));
}

/** The indices of the materials with that name, or that index alone. */
export function findMaterials({ name, materials }: Model, which: number | string): number[] {
  const found = [...materials.keys()].filter((index) => index === which || materials[index].name === which);
  if (found.length > 0) return found;
  const known = materials.slice(0, 20).map((material, index) => `${index} ${quote(material.name)}`);
  return refuse(
    'a material',
    which,
    `the name or index of one in ${quote(name)}, which has ${known.join(', ') || 'none'}`,
  );
}

/** What a model has put into its scene's library. */
export class ModelMaterials implements MaterialUser {
  readonly materials: AddedMaterial[] = [];
  readonly textures: ModelTextures;

  /** Each parameter that the definition shares with the standard material gets the model's value. */
  constructor(library: MaterialLibrary, model: Model, definition: DefinedMaterial) {
    const owned = new Owned();
    this.textures = new ModelTextures(library, model);
    try {
      this.upload(library, model, definition, owned);
    } catch (error) {
      this.remove();
      throw error;
    } finally {
      owned.release();
    }
  }

  slotOf(): undefined {}

  reassign(): void {}

  remove(): void {
    for (const material of this.materials) {
      material.remove();
      material.removeUser(this);
    }
    this.textures.remove();
  }

  /** All of its materials lie in one buffer. */
  private upload(library: MaterialLibrary, model: Model, definition: DefinedMaterial, owned: Owned): void {
    if (model.materials.length === 0) return;
    const blocks = model.materials.map((material) => {
      const { alphaMode, alphaCutoff, doubleSided, unlit } = material;
      const options = { alphaMode, alphaCutoff, doubleSided, unlit, ...definition.options };
      return new MaterialValues(definition, valuesOf(material, definition, this.textures), options);
    });
    const alignment = device.limits.minUniformBufferOffsetAlignment;
    const stride = Math.ceil(blocks[0].words.byteLength / alignment) * alignment;
    const contents = new Int32Array((blocks.length * stride) / 4);
    for (const [index, { words }] of blocks.entries()) contents.set(words, (index * stride) / 4);
    const buffer = owned.keep(
      device.createBuffer({ label: `${model.name}: materials`, usage: PARAMETER_USAGE, contents }),
    );
    const isStandard = (definition as unknown) === standardMaterial;
    for (const [index, block] of blocks.entries()) {
      const stored = { buffer, offset: index * stride };
      const material = new AddedMaterial(library, model.materials[index].name, block, stored, isStandard);
      // So that it can come back after another has stood in for it, even if it was removed.
      material.addUser(this);
      this.materials.push(material);
    }
  }
}
