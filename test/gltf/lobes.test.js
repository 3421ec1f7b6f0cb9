import { loadModel } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { Fixture, png, rounded } from './fixtures.js';

/** For each extension: the file's name, our member, the default and another value; and the same names for maps. */
const LOBES = {
  clearcoat: [
    [
      ['clearcoatFactor', 'clearcoat', 0, 0.5],
      ['clearcoatRoughnessFactor', 'clearcoatRoughness', 0, 0.25],
    ],
    {
      clearcoatTexture: 'clearcoatMap',
      clearcoatRoughnessTexture: 'clearcoatRoughnessMap',
      clearcoatNormalTexture: 'clearcoatNormalMap',
    },
  ],
  sheen: [
    [
      ['sheenColorFactor', 'sheenColor', [0, 0, 0], [1, 0.5, 0]],
      ['sheenRoughnessFactor', 'sheenRoughness', 0, 0.5],
    ],
    { sheenColorTexture: 'sheenColorMap', sheenRoughnessTexture: 'sheenRoughnessMap' },
  ],
  specular: [
    [
      ['specularFactor', 'specularStrength', 1, 0.5],
      ['specularColorFactor', 'specularColor', [1, 1, 1], [2, 1, 0]],
    ],
    { specularTexture: 'specularStrengthMap', specularColorTexture: 'specularColorMap' },
  ],
  ior: [[['ior', 'ior', 1.5, 0]], {}],
  transmission: [[['transmissionFactor', 'transmission', 0, 1]], { transmissionTexture: 'transmissionMap' }],
  volume: [
    [
      ['thicknessFactor', 'thickness', 0, 2],
      ['attenuationColor', 'attenuationColor', [1, 1, 1], [0, 0.5, 1]],
      ['attenuationDistance', 'attenuationDistance', 0, 3],
    ],
    { thicknessTexture: 'thicknessMap' },
  ],
  dispersion: [[['dispersion', 'dispersion', 0, 2]], {}],
  iridescence: [
    [
      ['iridescenceFactor', 'iridescence', 0, 1],
      ['iridescenceIor', 'iridescenceIor', 1.3, 2],
      ['iridescenceThicknessMinimum', 'iridescenceThicknessMin', 100, 50],
      ['iridescenceThicknessMaximum', 'iridescenceThicknessMax', 400, 900],
    ],
    { iridescenceTexture: 'iridescenceMap', iridescenceThicknessTexture: 'iridescenceThicknessMap' },
  ],
  anisotropy: [
    [
      ['anisotropyStrength', 'anisotropy', 0, 0.5],
      ['anisotropyRotation', 'anisotropyRotation', 0, 1],
    ],
    { anisotropyTexture: 'anisotropyMap' },
  ],
  diffuse_transmission: [
    [
      ['diffuseTransmissionFactor', 'diffuseTransmission', 0, 0.5],
      ['diffuseTransmissionColorFactor', 'diffuseTransmissionColor', [1, 1, 1], [0, 1, 0]],
    ],
    {
      diffuseTransmissionTexture: 'diffuseTransmissionMap',
      diffuseTransmissionColorTexture: 'diffuseTransmissionColorMap',
    },
  ],
};

const texel = (red = 0) => png(1, 1, [red, 0, 0, 255]);
const materialOf = async (material) => (await loadModel(new Fixture().material(material).glb())).materials[0];
const primitiveOf = ({ meshes }) => meshes[0].primitives[0];

test.each(Object.entries(LOBES))(
  'KHR_materials_%s is read with its defaults, and clips can animate all of it',
  async (lobe, [factors, maps]) => {
    const name = `KHR_materials_${lobe}`;
    const column = (key, value) => Object.fromEntries(factors.map((row) => [row[key], row[value]]));
    expect(await materialOf({ extensions: { [name]: {} } })).toEqual({
      ...(await materialOf({})),
      ...column(1, 2),
      ...(lobe === 'clearcoat' && { clearcoatNormalScale: 1 }),
    });

    const fixture = new Fixture().edit((json) =>
      Object.assign(json, { extensionsUsed: [name], extensionsRequired: [name] }),
    );
    const json = column(0, 3);
    fixture.material({ extensions: { [name]: json } });
    const at = `/materials/0/extensions/${name}`;
    for (const [key, , , value] of factors)
      fixture.pointer(`${at}/${key}`, [0], value.length ? 'VEC3' : 'SCALAR', [value].flat());
    Object.keys(maps).forEach((key, index) => {
      json[key] = {
        ...fixture.texture(texel(index)),
        texCoord: index,
        extensions: { KHR_texture_transform: { offset: [index, 5] } },
      };
      fixture.pointer(`${at}/${key}/extensions/KHR_texture_transform/rotation`, [0], 'SCALAR', [1]);
    });
    const {
      materials: [material],
      images,
      clips,
      warnings,
    } = await loadModel(fixture.glb());
    expect(warnings).toEqual([]);
    expect(material).toMatchObject(column(1, 3));
    Object.values(maps).forEach((member, index) => {
      const { image, uvSet, transform } = material[member];
      expect([images[image].pixels[0], uvSet, rounded(transform)]).toEqual([
        index,
        index,
        [1, 0, index, 0, 1, 5],
      ]);
    });
    expect(clips[0].properties.map(({ property }) => property)).toEqual([
      ...factors.map((row) => row[1]),
      ...Object.values(maps).map((map) => `${map}.rotation`),
    ]);
  },
);

test('a factor of the wrong type is refused by its path, and an unlit material has no lobes', async () => {
  await expect(materialOf({ extensions: { KHR_materials_sheen: { sheenColorFactor: 1 } } })).rejects.toThrow(
    /^RP_BAD_MODEL: .*KHR_materials_sheen.sheenColorFactor is wrong/,
  );
  const extensions = { KHR_materials_transmission: { transmissionFactor: 1 }, KHR_materials_unlit: {} };
  expect(await materialOf({ extensions })).not.toHaveProperty('transmission');
});

/** U runs along X in set 0, and along Y in set 1. */
const withTwoSets = () =>
  new Fixture()
    .attribute('NORMAL', 'VEC3', [0, 0, 1, 0, 0, 1, 0, 0, 1])
    .attribute('TEXCOORD_0', 'VEC2', [0, 1, 1, 1, 0, 0])
    .attribute('TEXCOORD_1', 'VEC2', [0, 0, 0, 1, 1, 0]);
const tangentOf = ({ tangents }) => tangents && rounded(tangents.subarray(0, 3));

test.each([
  ['anisotropy', () => ({ extensions: { KHR_materials_anisotropy: {} } }), [1, 0, 0]],
  [
    'an anisotropy map',
    (map) => ({ extensions: { KHR_materials_anisotropy: { anisotropyTexture: map } } }),
    [0, 1, 0],
  ],
  [
    "a clearcoat's normal map",
    (map) => ({ extensions: { KHR_materials_clearcoat: { clearcoatNormalTexture: map } } }),
    [0, 1, 0],
  ],
  [
    'a turned normal map',
    (map) => ({ normalTexture: { ...map, extensions: { KHR_texture_transform: { rotation: Math.PI } } } }),
    [0, -1, 0],
  ],
  [
    'a plain clearcoat',
    (map) => ({ extensions: { KHR_materials_clearcoat: { clearcoatTexture: map } } }),
    undefined,
  ],
])('the tangents for %s follow its own UV set and transform', async (_, materialWith, tangent) => {
  const fixture = withTwoSets();
  fixture.material(materialWith({ ...fixture.texture(texel()), texCoord: 1 }));
  expect(tangentOf(primitiveOf(await loadModel(fixture.glb())))).toEqual(tangent);
});

/** A material with a map on each of the sets. */
function sampling(fixture, sets, name) {
  const texture = fixture.texture(texel());
  const slots = Object.entries(LOBES).flatMap(([lobe, [, maps]]) =>
    Object.keys(maps).map((key) => [`KHR_materials_${lobe}`, key]),
  );
  const extensions = {};
  sets.forEach((texCoord, index) => {
    fixture.attribute(`TEXCOORD_${texCoord}`, 'VEC2', Array(6).fill(texCoord));
    const [extension, key] = slots[index];
    extensions[extension] = { ...extensions[extension], [key]: { ...texture, texCoord } };
  });
  return { name, extensions };
}

/** The TEXCOORD set that each map of a material ends up sampling. */
const sampledBy = (material, { uvs }) =>
  Object.values(material).flatMap((map) => (map?.sampler ? [uvs[map.uvSet][0]] : []));

test("a material can use any eight UV sets, and nine are refused by the material's name", async () => {
  const load = (sets) =>
    loadModel(new Fixture().edit((_, fixture) => fixture.material(sampling(fixture, sets, 'Paint'))).glb());
  const sets = [7, 20, 2, 3, 9, 0, 5, 6];
  const model = await load(sets);
  expect(sampledBy(model.materials[0], primitiveOf(model))).toEqual(sets);
  expect(primitiveOf(model).uvs.map(([set]) => set)).toEqual([0, 9, 2, 3, 20, 5, 6, 7]);
  await expect(load([...sets, 1])).rejects.toThrow(
    /^RP_MODEL_TOO_LARGE: .*material 0 \("Paint"\) uses 9 UV sets, and the limit is 8/,
  );
});

test('a later UV set that no map samples is kept with its morphs, unless it is malformed', async () => {
  const fixture = new Fixture()
    .attribute('TEXCOORD_2', 'VEC2', Array(6).fill(2))
    .attribute('TEXCOORD_3', 'SCALAR', [1]);
  fixture.primitive.targets = [{ TEXCOORD_2: fixture.accessor('VEC2', Array(6).fill(5)) }];
  const { uvs, targets } = primitiveOf(await loadModel(fixture.glb()));
  expect([uvs.map(([u]) => u), targets[0].uv2[0]]).toEqual([[0, 0, 2], 5]);
});

function withVariants(fixture, names, mappings) {
  fixture.json.extensions = { KHR_materials_variants: { variants: names.map((name) => ({ name })) } };
  fixture.primitive.extensions = { KHR_materials_variants: { mappings } };
  return fixture;
}

test('a primitive has a material for each variant, and the UV sets and tangents of them all', async () => {
  const fixture = withTwoSets().material({ name: 'plain' });
  const bumpy = fixture.add('materials', {
    name: 'bumpy',
    normalTexture: { ...fixture.texture(texel()), texCoord: 1 },
  });
  const far = fixture.add('materials', sampling(fixture, [11], 'far'));
  withVariants(
    fixture,
    ['A', 'B', 'C', 'D'],
    [
      { material: bumpy, variants: [3, 0] },
      { material: far, variants: [2] },
    ],
  );
  fixture.json.meshes[0].primitives.push({ attributes: fixture.primitive.attributes });
  const model = await loadModel(fixture.glb());
  const [mapped, other] = model.meshes[0].primitives;
  const materials = mapped.variantMaterials.map((index) => model.materials[index]);
  expect(model.variants).toEqual(['A', 'B', 'C', 'D']);
  expect(materials.map(({ name }) => name)).toEqual(['bumpy', 'plain', 'far', 'bumpy']);
  expect([tangentOf(mapped), sampledBy(materials[2], mapped)]).toEqual([[0, 1, 0], [11]]);
  expect(other).not.toHaveProperty('variantMaterials');
});

test('variants whose normal maps use different UV sets get no tangents', async () => {
  const fixture = withTwoSets();
  const texture = fixture.texture(texel());
  fixture.material({ normalTexture: texture });
  const material = fixture.add('materials', { normalTexture: { ...texture, texCoord: 1 } });
  withVariants(fixture, ['A'], [{ material, variants: [0] }]);
  expect(primitiveOf(await loadModel(fixture.glb())).tangents).toBeUndefined();
});

test.each([
  [{ material: 0, variants: [1] }, 'variant 1, but there are only 1'],
  [{ material: 4, variants: [0] }, 'material 4, but there are only 1'],
])('a mapping to what the file lacks is refused: %j', async (mapping, message) => {
  await expect(loadModel(withVariants(new Fixture().material({}), ['A'], [mapping]).glb())).rejects.toThrow(
    message,
  );
});

test('metadata gives no warning, even where it is required', async () => {
  const names = ['KHR_xmp_json_ld', 'KHR_xmp', 'EXT_structural_metadata', 'OMI_physics_body'];
  const fixture = new Fixture().edit((json) =>
    Object.assign(json, { extensionsUsed: names, extensionsRequired: names }),
  );
  expect((await loadModel(fixture.glb())).warnings).toEqual([]);
});
