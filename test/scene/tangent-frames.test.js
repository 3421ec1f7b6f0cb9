// A map under KHR_texture_transform must shade as it does with that transform baked into the mesh's UVs.
import { loadModel } from 'renderpipe/scene';
import { beforeEach, expect, test } from 'vitest';
import { Fixture, png } from '../gltf/fixtures.js';
import { drawFrame, gridView, useStudio } from './studio.js';

const SQUARE = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0];
const UVS = [
  [0, 1],
  [1, 1],
  [1, 0],
  [0, 0],
];

const TURN = { rotation: 2 };
const TRANSFORMS = {
  'a turn': TURN,
  'half a turn': { rotation: Math.PI, offset: [0.3, 7] },
  'a flip of U': { scale: [-1, 1] },
  'a flip of V': { scale: [1, -1] },
  'a turn with unequal scales': { rotation: 1, scale: [3, 0.5] },
  'a turn with tiny scales and a flip': { rotation: 1, scale: [-1e-3, 4e-3] },
};

const transformed = ({ rotation = 0, scale: [x, y] = [1, 1] }) =>
  UVS.flatMap(([u, v]) => [
    Math.cos(rotation) * x * u + Math.sin(rotation) * y * v,
    -Math.sin(rotation) * x * u + Math.cos(rotation) * y * v,
  ]);

const square = (uvs = UVS.flat()) =>
  new Fixture(SQUARE)
    .indices([0, 1, 2, 0, 2, 3])
    .attribute('NORMAL', 'VEC3', Array(4).fill([0, 0, 1]).flat())
    .attribute('TEXCOORD_0', 'VEC2', uvs);

/** The same slope everywhere, so that only the frame can change the picture. */
const slope = (fixture, transform) => ({
  ...fixture.texture(png(1, 1, [185, 160, 237, 255])),
  extensions: transform && { KHR_texture_transform: transform },
});

const pbrMetallicRoughness = { metallicFactor: 0, roughnessFactor: 0.6, baseColorFactor: [0.5, 0.5, 0.5, 1] };
const bumpy = (normalTexture) => ({ pbrMetallicRoughness, normalTexture });
const coated = (clearcoatNormalTexture, normalTexture) => ({
  ...bumpy(normalTexture),
  extensions: {
    KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatRoughnessFactor: 0.5, clearcoatNormalTexture },
  },
});
const brushed = (anisotropyTexture, normalTexture) => ({
  pbrMetallicRoughness: { roughnessFactor: 0.5 },
  normalTexture,
  extensions: { KHR_materials_anisotropy: { anisotropyStrength: 1, anisotropyTexture } },
});

function mapped(materialOf, transform, uvs) {
  const fixture = square(uvs);
  return fixture.material(materialOf(slope(fixture, transform)));
}
const baked = (materialOf, transform) => mapped(materialOf, undefined, transformed(transform));

const tangentsOf = async (fixture) => (await loadModel(fixture.glb())).meshes[0].primitives[0].tangents;

const pointerTo = (part) => `/materials/0/normalTexture/extensions/KHR_texture_transform/${part}`;

function withVariant(own, other) {
  const fixture = mapped(bumpy, own);
  const material = fixture.add('materials', bumpy(slope(fixture, other)));
  fixture.json.extensions = { KHR_materials_variants: { variants: [{ name: 'Other' }] } };
  fixture.primitive.extensions = { KHR_materials_variants: { mappings: [{ material, variants: [0] }] } };
  return fixture;
}

test('tangents are still generated where maps differ or move only in ways that turn nothing', async () => {
  const sliding = mapped(bumpy, TURN).pointer(pointerTo('offset'), [0], 'VEC2', [1, 2]);
  const tiled = withVariant(TURN, { ...TURN, scale: [5, 5], offset: [1, 0] });
  const turned = await tangentsOf(mapped(bumpy, TURN));
  expect(turned).toHaveLength(16);
  expect([await tangentsOf(sliding), await tangentsOf(tiled)]).toEqual([turned, turned]);

  const plain = await tangentsOf(mapped(bumpy));
  expect(await tangentsOf(withVariant(undefined, { scale: [2, 9] }))).toEqual(plain);
  expect(await tangentsOf(mapped(bumpy, { rotation: 1, scale: [0, 1] }))).toEqual(plain);
});

const studio = useStudio('vulkan');

beforeEach(() =>
  studio.reset({
    ...gridView(2, 1),
    view: 'lit',
    shadows: false,
    environment: { intensity: 0 },
    lights: [{ kind: 'directional', direction: [-0.6, -0.3, -1], intensity: 2 }],
  }),
);

/** The grey level of each of the two pixels. */
async function levelsOf(fixture, options) {
  const model = await loadModel(fixture.glb());
  const added = studio.scene.addModel(model);
  const instance = studio.scene.add(added, options);
  if (model.clips.length > 0) instance.play(0);
  const { pixels } = await drawFrame(studio.runtime, studio.scene);
  added.remove();
  return [pixels[1], pixels[5]];
}
const levelOf = async (fixture, options) => (await levelsOf(fixture, options))[0];

/** `unturned` shows that the light tells the frames apart. */
function expectLike(level, expected, unturned, what) {
  expect(Math.abs(level - expected), what).toBeLessThanOrEqual(1);
  expect(Math.abs(unturned - expected), what).toBeGreaterThan(2);
}

test.each([
  ['a normal map', bumpy],
  ["a clearcoat's normal map", coated],
  ['an anisotropy map', brushed],
  ['anisotropy with a normal map', (map) => brushed(undefined, map)],
])('%s follows turns, flips and unequal scales', async (_, materialOf) => {
  const unturned = await levelOf(mapped(materialOf));
  for (const [what, transform] of Object.entries(TRANSFORMS)) {
    // Half a turn leaves a grain as it was.
    if (materialOf === brushed && transform.rotation === Math.PI) continue;
    const expected = await levelOf(baked(materialOf, transform));
    expectLike(await levelOf(mapped(materialOf, transform)), expected, unturned, what);
  }
});

test.each([
  ['rotation', 'SCALAR', 2],
  ['scale', 'VEC2', [-1, 1]],
])('a normal map follows its animated %s', async (part, type, value) => {
  const animated = mapped(bumpy, {}).pointer(pointerTo(part), [0], type, [value].flat());
  expectLike(
    await levelOf(animated),
    await levelOf(baked(bumpy, { [part]: value })),
    await levelOf(mapped(bumpy)),
  );
});

test('each variant has its own frame', async () => {
  const flip = TRANSFORMS['a flip of U'];
  const unturned = await levelOf(mapped(bumpy));
  const fixture = withVariant(TURN, flip);
  expectLike(await levelOf(fixture), await levelOf(baked(bumpy, TURN)), unturned);
  expectLike(await levelOf(fixture, { variant: 'Other' }), await levelOf(baked(bumpy, flip)), unturned);
});

test("a clearcoat's normal map turns apart from the one below it", async () => {
  const withCoat = (coatOf) => {
    const fixture = square();
    return fixture.material(coated(coatOf(fixture), slope(fixture)));
  };
  const halfTurned = (fixture) => fixture.texture(png(1, 1, [255 - 185, 255 - 160, 237, 255]));
  expectLike(
    await levelOf(withCoat((fixture) => slope(fixture, { rotation: Math.PI }))),
    await levelOf(withCoat(halfTurned)),
    await levelOf(withCoat(slope)),
  );
});

test('primitives that share their accessors each follow their own transform', async () => {
  const fixture = mapped(bumpy);
  const material = fixture.add('materials', bumpy(slope(fixture, TURN)));
  const mesh = fixture.add('meshes', { primitives: [{ ...fixture.primitive, material }] });
  fixture.json.scenes[0].nodes.push(fixture.add('nodes', { mesh, translation: [1, 0, 0] }));
  const [unturned, turned] = [await levelOf(mapped(bumpy)), await levelOf(baked(bumpy, TURN))];
  const [left, right] = await levelsOf(fixture);
  expectLike(left, unturned, turned);
  expectLike(right, turned, unturned);
});

test("a file's own tangents are the author's frame, and do not turn", async () => {
  const own = mapped(bumpy, TURN).attribute('TANGENT', 'VEC4', Array(4).fill([1, 0, 0, 1]).flat());
  expectLike(await levelOf(own), await levelOf(mapped(bumpy)), await levelOf(baked(bumpy, TURN)));
});
