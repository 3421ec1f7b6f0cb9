import { WebIO } from '@gltf-transform/core';
import { EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer';
import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { Fixture, png, rounded, TRIANGLE } from './fixtures.js';

const QUAD = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0];
const FACING = (count) => Array(count).fill([0, 0, 1]).flat();

async function primitiveOf(file) {
  const model = await loadModel(file instanceof Fixture ? file.glb() : file);
  return model.meshes[0].primitives[0];
}

function cornersOf({ indices, positions }) {
  return Array.from(indices, (vertex) =>
    rounded(positions.subarray(3 * vertex, 3 * vertex + 3), 2).join(),
  ).sort();
}

test('a bare triangle gets indices, bounds and the default material, and no normals', async () => {
  const model = await loadModel(new Fixture().gltf());
  const [primitive] = model.meshes[0].primitives;
  expect([...primitive.positions]).toEqual(TRIANGLE);
  expect([...primitive.indices]).toEqual([0, 1, 2]);
  expect(primitive).toMatchObject({
    normals: undefined,
    uvs: [],
    bounds: { min: [0, 0, 0], max: [1, 1, 0] },
  });
  expect(model.materials[primitive.material]).toMatchObject({ baseColor: [1, 1, 1, 1], metallic: 1 });
  expect(model.warnings).toEqual([]);
});

test.each([
  ['points', 0, 'point-list', [4, 3, 2, 1, 0]],
  ['lines', 1, 'line-list', [4, 3, 2, 1]],
  ['a line loop', 2, 'line-list', [4, 3, 3, 2, 2, 1, 1, 0, 0, 4]],
  ['a line strip', 3, 'line-list', [4, 3, 3, 2, 2, 1, 1, 0]],
  ['triangles', 4, 'triangle-list', [4, 3, 2]],
  ['a triangle strip', 5, 'triangle-list', [4, 3, 2, 3, 1, 2, 2, 1, 0]],
  ['a triangle fan', 6, 'triangle-list', [3, 2, 4, 2, 1, 4, 1, 0, 4]],
])('%s: the list has whole elements in the right order', async (_, mode, topology, order) => {
  const fixture = new Fixture([0, 1, 2, 3, 4].flatMap((x) => [x, 0, 0])).indices([4, 3, 2, 1, 0]);
  fixture.primitive.mode = mode;
  const { indices, positions, ...primitive } = await primitiveOf(fixture);
  expect(primitive.topology).toBe(topology);
  expect(Array.from(indices, (vertex) => positions[3 * vertex])).toEqual(order);
});

test('a primitive with no whole triangle is skipped with a warning', async () => {
  const model = await loadModel(new Fixture().indices([0, 1]).glb());
  expect(model.meshes[0].primitives).toEqual([]);
  expect(model.warnings).toEqual([
    expect.stringContaining('skipped'),
    expect.stringContaining('nothing to draw'),
  ]);
});

test('a primitive that draws part of a shared vertex list keeps only that part', async () => {
  const fixture = new Fixture([9, 9, 9, ...TRIANGLE]).indices([3, 1, 2]);
  const primitive = await primitiveOf(fixture.attribute('TEXCOORD_0', 'VEC2', [9, 9, 1, 2, 3, 4, 5, 6]));
  expect([...primitive.indices]).toEqual([2, 0, 1]);
  expect([...primitive.uvs[0]]).toEqual([1, 2, 3, 4, 5, 6]);
  expect(primitive.bounds.max).toEqual([1, 1, 0]);
});

test('a vertex that no index names counts in no bounds, however many indices there are', async () => {
  const fixture = new Fixture([...QUAD, 90, 90, 90]).indices([0, 1, 2, 0, 2, 3]).skin(1);
  fixture.attribute('JOINTS_0', 'VEC4', new Uint8Array(20)).attribute('WEIGHTS_0', 'VEC4', Array(20).fill(1));
  fixture.primitive.targets = [{ POSITION: fixture.accessor('VEC3', [...FACING(4), 70, 70, 70]) }];
  const { vertexCount, bounds, jointSets, targets } = await primitiveOf(fixture);
  expect([vertexCount, bounds.max, jointSets[0].weights.length]).toEqual([4, [1, 1, 0], 16]);
  expect([...targets[0].positions]).toEqual(FACING(4));
});

test('quantized attributes become floats, and RGB colours get an alpha of 1', async () => {
  const primitive = await primitiveOf(
    new Fixture(new Int16Array([0, 0, 0, 300, 0, 0, 0, -300, 0]))
      .attribute('NORMAL', 'VEC3', new Int8Array([0, 0, 127, 0, 0, -127, 0, -128, 0]), { normalized: true })
      .attribute('COLOR_0', 'VEC3', new Uint8Array([255, 0, 0, 0, 51, 0, 0, 0, 255]), { normalized: true }),
  );
  expect([...primitive.positions]).toEqual([0, 0, 0, 300, 0, 0, 0, -300, 0]);
  expect([...primitive.normals]).toEqual([0, 0, 1, 0, 0, -1, 0, -1, 0]);
  expect(rounded(primitive.colors)).toEqual([1, 0, 0, 1, 0, 0.2, 0, 1, 0, 0, 1, 1]);
});

test('a sparse accessor may also be normalized, strided and offset', async () => {
  const fixture = new Fixture();
  const sparse = {
    count: 1,
    indices: { bufferView: fixture.view(new Uint8Array([1])), componentType: 5121 },
    values: { bufferView: fixture.view(new Uint8Array([255, 51])) },
  };
  const bufferView = fixture.view(new Uint8Array([7, 7, 0, 51, 7, 7, 0, 0, 7, 7, 102, 255]), {
    byteStride: 4,
  });
  const accessor = {
    bufferView,
    byteOffset: 2,
    componentType: 5121,
    normalized: true,
    count: 3,
    type: 'VEC2',
  };
  fixture.primitive.attributes.TEXCOORD_0 = fixture.add('accessors', { ...accessor, sparse });
  expect(rounded((await primitiveOf(fixture)).uvs[0])).toEqual([0, 0.2, 1, 0.2, 0.4, 1]);
});

test('a sparse morph target with no buffer view is zero elsewhere, and nodes take their own weights', async () => {
  const fixture = new Fixture();
  const sparse = {
    count: 1,
    indices: { bufferView: fixture.view(new Uint16Array([2])), componentType: 5123 },
    values: { bufferView: fixture.view(new Float32Array([1, 2, 3])) },
  };
  const POSITION = fixture.add('accessors', { componentType: 5126, count: 3, type: 'VEC3', sparse });
  fixture.primitive.targets = [{ POSITION }, {}];
  fixture.json.meshes[0].weights = [0.5];
  fixture.json.scenes[0].nodes.push(fixture.add('nodes', { mesh: 0, weights: [0.25, 1] }));
  const model = await loadModel(fixture.glb());
  expect([...model.meshes[0].primitives[0].targets[0].positions]).toEqual([0, 0, 0, 0, 0, 0, 1, 2, 3]);
  expect(model.nodes.map(({ weights }) => [...weights])).toEqual([
    [0.5, 0],
    [0.25, 1],
  ]);
});

test('morph targets take their names from the extras, which may also hold anything else', async () => {
  const namesFrom = async (extras) => {
    const fixture = new Fixture();
    fixture.primitive.targets = [{}, {}];
    fixture.json.meshes[0].extras = extras;
    return (await loadModel(fixture.glb())).meshes[0].targetNames;
  };
  expect(await namesFrom({ targetNames: ['Smile', 7, 'Spare'] })).toEqual(['Smile', '']);
  for (const extras of [undefined, null, 'note', { targetNames: 3 }])
    expect(await namesFrom(extras)).toBeUndefined();
});

test('weights add up to 1 over all joint sets, and unweighted joints are harmless', async () => {
  const { jointSets } = await primitiveOf(
    new Fixture()
      .skin(6)
      .attribute('JOINTS_0', 'VEC4', new Uint8Array([0, 1, 2, 3, 5, 255, 255, 255, 2, 0, 0, 0]))
      .attribute('WEIGHTS_0', 'VEC4', [1, 1, 1, 1, 0.5, 0, 0, 0, 0, 0, 0, 0])
      .attribute('JOINTS_1', 'VEC4', new Uint16Array([4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]))
      .attribute('WEIGHTS_1', 'VEC4', [4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
  );
  expect([...jointSets[0].joints]).toEqual([0, 1, 2, 3, 5, 0, 0, 0, 2, 0, 0, 0]);
  expect([...jointSets[0].weights]).toEqual([0.125, 0.125, 0.125, 0.125, 1, 0, 0, 0, 1, 0, 0, 0]);
  expect([jointSets[1].joints[0], jointSets[1].weights[0]]).toEqual([4, 0.5]);
});

test('a NaN in a normal is read as 0, with a warning', async () => {
  const model = await loadModel(new Fixture().attribute('NORMAL', 'VEC3', [NaN, 0, 1, ...FACING(2)]).glb());
  expect([...model.meshes[0].primitives[0].normals]).toEqual(FACING(3));
  expect(model.warnings).toEqual([expect.stringContaining('not finite')]);
});

function normalMapped(uvs) {
  const fixture = new Fixture(QUAD).indices([0, 1, 2, 0, 2, 3]);
  fixture.attribute('NORMAL', 'VEC3', FACING(4)).attribute('TEXCOORD_0', 'VEC2', uvs);
  return fixture.material({ normalTexture: fixture.texture(png(1, 1, [128, 128, 255, 255])) });
}

test('generated tangents point along U, with the bitangent up the image', async () => {
  const primitive = await primitiveOf(normalMapped([0, 1, 1, 1, 1, 0, 0, 0]));
  expect(rounded(primitive.tangents)).toEqual(Array(4).fill([1, 0, 0, 1]).flat());
});

test('vertices on a mirror seam are split, so that each side keeps its own tangents', async () => {
  const primitive = await primitiveOf(normalMapped([0, 1, 1, 1, 1, 0, 1, 1]));
  expect(primitive.vertexCount).toBe(6);
  expect(Array.from(primitive.indices, (vertex) => primitive.tangents[4 * vertex + 3])).toEqual([
    1, 1, 1, -1, -1, -1,
  ]);
});

async function compressedQuad(Extension) {
  await MeshoptEncoder.ready;
  const io = new WebIO().registerExtensions([Extension]).registerDependencies({
    'draco3d.encoder': await draco.createEncoderModule(),
    'meshopt.encoder': MeshoptEncoder,
  });
  const document = await io.readBinary(new Uint8Array(new Fixture(QUAD).indices([0, 1, 2, 0, 2, 3]).glb()));
  document.createExtension(Extension).setRequired(true);
  const bytes = Buffer.from(await io.writeBinary(document));
  expect(bytes.includes(`"extensions":{"${Extension.EXTENSION_NAME}"`)).toBe(true);
  return bytes;
}

const QUAD_CORNERS = ['0,0,0', '0,0,0', '0,1,0', '1,0,0', '1,1,0', '1,1,0'];

test('Draco geometry is unpacked', async () => {
  expect(cornersOf(await primitiveOf(await compressedQuad(KHRDracoMeshCompression)))).toEqual(QUAD_CORNERS);
});

test.each(['EXT', 'KHR'])('%s_meshopt_compression is unpacked', async (prefix) => {
  const file = (await compressedQuad(EXTMeshoptCompression)).toString('latin1');
  const renamed = Buffer.from(file.replaceAll('EXT_meshopt', `${prefix}_meshopt`), 'latin1');
  expect(cornersOf(await primitiveOf(renamed))).toEqual(QUAD_CORNERS);
});

test.each([
  ['Draco', KHRDracoMeshCompression],
  ['meshopt', EXTMeshoptCompression],
])('damaged %s data is refused, and the next model still loads', async (_, Extension) => {
  const file = await compressedQuad(Extension);
  const broken = Buffer.from(file).fill(255, file.indexOf('BIN\0') + 4);
  await expect(loadModel(broken)).rejects.toThrow(/^RP_BAD_MODEL: .* cannot be unpacked/);
  expect(cornersOf(await primitiveOf(file))).toEqual(QUAD_CORNERS);
});

test("converters' UVs and tangents of three numbers, and joints as floats, are read", async () => {
  const fixture = new Fixture()
    .attribute('NORMAL', 'VEC3', Array(3).fill([0, 0, 1]).flat())
    .attribute('TANGENT', 'VEC3', Array(3).fill([1, 0, 0]).flat())
    .attribute('TEXCOORD_0', 'VEC3', [1, 2, 0, 3, 4, 0, 5, 6, 0])
    .attribute('JOINTS_0', 'VEC4', Array(3).fill([1, 0, 0, 0]).flat())
    .attribute('WEIGHTS_0', 'VEC4', Array(3).fill([1, 0, 0, 0]).flat())
    .skin(2);
  const [{ uvs, tangents, jointSets }] = (await loadModel(fixture.glb())).meshes[0].primitives;
  expect([[...uvs[0]], tangents, jointSets[0].joints[4]]).toEqual([[1, 2, 3, 4, 5, 6], undefined, 1]);
  fixture.attribute('JOINTS_0', 'VEC4', Array(12).fill(0.5));
  await expect(loadModel(fixture.glb())).rejects.toThrow('must hold unsigned integers');
});

test('a morph target keeps its colours and UVs, where the primitive has them', async () => {
  const fixture = new Fixture();
  const offsets = (type, length) =>
    fixture.accessor(
      type,
      Array.from({ length }, (_, i) => i + 1),
    );
  fixture.primitive.targets = [{ COLOR_0: offsets('VEC3', 9), TEXCOORD_0: offsets('VEC2', 6) }];
  const targetsOf = async () => (await loadModel(fixture.glb())).meshes[0].primitives[0].targets;
  expect(await targetsOf()).toEqual([{ vertices: new Uint32Array(0) }]);
  fixture.primitive.attributes.COLOR_0 = offsets('VEC4', 12);
  fixture.primitive.attributes.TEXCOORD_0 = offsets('VEC2', 6);
  expect(await targetsOf()).toEqual([
    { uv0: Float32Array.of(1, 2, 3, 4, 5, 6), colors: Float32Array.of(1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0) },
  ]);
});
