import { loadModel } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { Fixture, png, rounded, TRIANGLE } from './fixtures.js';

const load = (fixture) => loadModel(fixture.glb());
const summary = ({ target, index, property, values }) => [
  `${target}/${index}/${property}`,
  ...rounded(values),
];

test("pointers name our members, by the model's indices, and count in the clip's duration", async () => {
  const fixture = new Fixture();
  fixture.add('materials', { name: 'unused' });
  fixture.material({
    emissiveFactor: [1, 0.5, 0],
    normalTexture: fixture.texture(png(1, 1, [0, 0, 0, 255])),
    extensions: { KHR_materials_emissive_strength: { emissiveStrength: 4 } },
  });
  fixture.json.scenes[0].nodes = [fixture.add('nodes', { children: [0] })];
  fixture.json.nodes[0].extensions = { KHR_node_visibility: { visible: false } };
  fixture.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'spot' }] } };
  fixture.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 1 } });
  fixture.add('cameras', { type: 'orthographic', orthographic: { ymag: 1, znear: 1, zfar: 2 } });
  fixture
    .pointer('/materials/0/alphaCutoff', [0, 9], 'SCALAR', [0, 1])
    .pointer(
      '/materials/1/pbrMetallicRoughness/baseColorFactor',
      [0],
      'VEC4',
      Uint8Array.of(255, 51, 0, 255),
      'STEP',
      { normalized: true },
    )
    .pointer(
      '/materials/1/extensions/KHR_materials_emissive_strength/emissiveStrength',
      [0],
      'SCALAR',
      Uint16Array.of(300),
    )
    .pointer('/materials/1/normalTexture/scale', [0], 'SCALAR', Int8Array.of(-128), 'STEP', {
      normalized: true,
    })
    .pointer('/materials/1/normalTexture/extensions/KHR_texture_transform/scale', [0], 'VEC2', [2, 3])
    .pointer('/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle', [0], 'SCALAR', [0.5])
    .pointer('/cameras/0/perspective/yfov', [0], 'SCALAR', [0.25])
    .pointer('/cameras/0/perspective/aspectRatio', [0], 'SCALAR', [2])
    .pointer('/cameras/1/orthographic/ymag', [0], 'SCALAR', [3])
    .pointer('/nodes/0/extensions/KHR_node_visibility/visible', [0, 1], 'SCALAR', Uint8Array.of(0, 7), 'STEP')
    .pointer('/nodes/0/translation', [0], 'VEC3', [1, 2, 3]);
  const {
    clips: [clip],
    materials,
    nodes,
    warnings,
  } = await load(fixture);
  expect(clip.properties.map(summary)).toEqual([
    ['materials/0/baseColor', 1, 0.2, 0, 1],
    ['materials/0/emissiveStrength', 300],
    ['materials/0/normalScale', -1],
    ['materials/0/normalMap.scale', 2, 3],
    ['lights/0/outerConeAngle', 0.5],
    ['cameras/0/fov', 0.25],
    ['cameras/1/halfHeight', 3],
    ['nodes/1/visible', 0, 1],
  ]);
  expect(clip).toMatchObject({ duration: 9, channels: [{ node: 1, path: 'translation' }] });
  expect(materials).toMatchObject([
    {
      emissive: [1, 0.5, 0],
      emissiveStrength: 4,
      normalMap: { transformParts: { offset: [0, 0], rotation: 0, scale: [1, 1] } },
    },
  ]);
  expect([nodes.map(({ visible }) => visible), warnings]).toEqual([[undefined, false], []]);
});

test.each([
  '/materials/0/extensions/KHR_materials_sheen/sheenRoughnessFactor',
  '/materials/0/emissiveTexture/extensions/KHR_texture_transform/rotation',
  '/materials/0/constructor/name/extensions/KHR_texture_transform/rotation',
  '/nodes/0/extras/speed',
  '/nodes/0/translation/1',
  '/extensions/ACME_fog/density',
])('a pointer that cannot be followed gives a warning: %s', async (pointer) => {
  const { clips, warnings } = await load(new Fixture().material({}).pointer(pointer, [2], 'SCALAR', [1]));
  expect(clips).toEqual([{ name: '', duration: 2, channels: [] }]);
  expect(warnings).toEqual([expect.stringMatching(`^RP_POINTER_IGNORED: .*${pointer}`)]);
});

/** Three morph targets, which rest at 0.1, 0.2 and 0.3. */
const morphing = () =>
  new Fixture().edit((json, fixture) => {
    fixture.primitive.targets = Array(3).fill({ POSITION: fixture.accessor('VEC3', TRIANGLE) });
    json.meshes[0].weights = [0.1, 0.2, 0.3];
  });

test.each([
  ['materials/0/alphaCutoff', 'does not start with "/"'],
  ['/materials/first/alphaCutoff', 'has "first" in place of an index'],
  ['/materials/1/alphaCutoff', 'refers to material 1, but there are only 1'],
  ['/extensions/KHR_lights_punctual/lights/0/range', 'refers to light 0'],
  ['/nodes/0/weights/3', 'refers to morph weight 3, but there are only 3'],
  ['/materials/0/emissiveFactor', 'must be VEC3, and is SCALAR'],
  ['/nodes/0/weights', 'needs 3 numbers for its 1 keys, and has 1'],
  [7, 'KHR_animation_pointer.pointer is wrong'],
])('a damaged pointer is refused: %s', async (pointer, message) => {
  const loading = load(morphing().material({}).pointer(pointer, [0], 'SCALAR', [1]));
  await expect(loading).rejects.toMatchObject({
    code: 'RP_BAD_MODEL',
    message: expect.stringContaining(message),
  });
});

/** As the glTF specification samples a channel. */
function sample({ times, values, interpolation }, width, column, time) {
  const key = Math.max(
    times.findLastIndex((each) => each <= time),
    0,
  );
  const read = (at, part = 1) => values[(interpolation === 'cubic' ? 3 * at + part : at) * width + column];
  if (interpolation === 'step' || key === times.length - 1 || time < times[0]) return read(key);
  const span = times[key + 1] - times[key];
  const s = (time - times[key]) / span;
  if (interpolation === 'linear') return read(key) * (1 - s) + read(key + 1) * s;
  const ease = 3 * s ** 2 - 2 * s ** 3;
  return (
    (1 - ease) * read(key) +
    ease * read(key + 1) +
    span * (s * (1 - s) ** 2 * read(key, 2) + s ** 2 * (s - 1) * read(key + 1, 0))
  );
}

const CURVES = {
  STEP: { interpolation: 'step', times: [0.5, 1.25, 3], values: [1, 0, 0.5] },
  LINEAR: { interpolation: 'linear', times: [1, 2, 2, 2.5], values: [0, 1, 0.25, 0.75] },
  CUBICSPLINE: { interpolation: 'cubic', times: [0.25, 2.75], values: [9, 0, 2, -1, 1, 9] },
};

test.each([
  ['STEP', 'STEP'],
  ['STEP', 'LINEAR'],
  ['LINEAR', 'CUBICSPLINE'],
  ['CUBICSPLINE', 'STEP'],
])('single weights with %s and %s keys become one channel that follows both exactly', async (first, last) => {
  const fixture = morphing();
  for (const [weight, kind] of [
    [0, first],
    [2, last],
  ])
    fixture.pointer(`/nodes/0/weights/${weight}`, CURVES[kind].times, 'SCALAR', CURVES[kind].values, kind);
  const { channels } = (await load(fixture)).clips[0];
  expect(channels).toMatchObject([{ node: 0, path: 'weights' }]);
  for (let time = 0; time < 3.5; time += 0.125) {
    const expected = [sample(CURVES[first], 1, 0, time), 0.2, sample(CURVES[last], 1, 0, time)];
    expect([0, 1, 2].map((weight) => sample(channels[0], 3, weight, time))).toEqual(
      expected.map((value) => expect.closeTo(value, 5)),
    );
  }
});

test("a mesh's weights move the nodes that have none of their own, under a node's channel", async () => {
  const fixture = morphing()
    .pointer('/nodes/2/weights/1', [0], 'SCALAR', [9])
    .pointer('/meshes/0/weights', [0], 'SCALAR', [1, 2, 3]);
  fixture.json.scenes[0].nodes.push(
    fixture.add('nodes', { mesh: 0, weights: [0, 0, 0] }),
    fixture.add('nodes', { mesh: 0 }),
  );
  const { channels } = (await load(fixture)).clips[0];
  expect(Object.fromEntries(channels.map(({ node, values }) => [node, [...values]]))).toEqual({
    0: [1, 2, 3],
    2: [1, 9, 3],
  });
});

test('the nodes that follow one weight of their mesh share its keys, however many they are', async () => {
  const fixture = morphing().pointer('/meshes/0/weights/1', [0, 1], 'SCALAR', [0, 1]);
  fixture.json.scenes[0].nodes.push(fixture.add('nodes', { mesh: 0 }));
  const [first, second] = (await load(fixture)).clips[0].channels;
  expect([first.node, second.node]).toEqual([0, 1]);
  expect(second.values).toBe(first.values);
});

test.each([0, -1])('a light with the range %i has none', async (range) => {
  const fixture = new Fixture();
  fixture.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point', range }] } };
  expect((await load(fixture)).lights[0].range).toBe(Infinity);
});
