import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { Fixture, folderWith, png, TRIANGLE } from './fixtures.js';

const IMAGE = png(
  8,
  8,
  Array.from({ length: 256 }, (_, i) => (i * i) % 251),
);
const edited = (change) => new Fixture().edit(change).glb();
const withTop = (parts) => edited((json) => Object.assign(json, parts));
const withAccessor = (parts) => edited((json) => Object.assign(json.accessors[0], parts));
const chain = (length) =>
  Array.from({ length }, (_, i) => (i + 1 < length ? { children: [i + 1] } : { mesh: 0 }));

function skinned(joint) {
  return new Fixture()
    .skin(2)
    .attribute('JOINTS_0', 'VEC4', new Uint8Array([joint, ...Array(11).fill(0)]))
    .attribute('WEIGHTS_0', 'VEC4', Array(3).fill([1, 0, 0, 0]).flat());
}

function withSparse(index) {
  return edited((json, fixture) => {
    json.accessors[0].sparse = {
      count: 1,
      indices: { bufferView: fixture.view(new Uint8Array([index])), componentType: 5121 },
      values: { bufferView: 0 },
    };
  });
}

/** A PNG whose header claims a size that its data does not have. */
function pngClaiming(width, height) {
  const header = { start: 12, width: 16, height: 20, checksum: 29 };
  const bytes = Buffer.from(IMAGE);
  bytes.writeUInt32BE(width, header.width);
  bytes.writeUInt32BE(height, header.height);
  bytes.writeUInt32BE(crc32(bytes.subarray(header.start, header.checksum)), header.checksum);
  return bytes;
}

async function refusal(contents, others) {
  const path = join(folderWith({ 'broken.glb': contents, ...others }), 'broken.glb');
  const error = await loadModel(path).then(
    () => new Error('the model was accepted'),
    (thrown) => thrown,
  );
  expect(error.message).toContain(`${error.code}: ${JSON.stringify(path)}: `);
  expect(error.message).not.toMatch(/\p{Cc}/u);
  return error;
}

test.each([
  ['is empty', '', /is empty/],
  ['is not glTF', 'solid cube\nfacet normal', /neither a GLB nor glTF JSON/],
  ['is other JSON', '{"name":"x"}', /no "asset"/],
  ['is a cut-off GLB', new Fixture().glb().subarray(0, -8), /cut off: its header declares/],
  ['is cut-off JSON', new Fixture().gltf().subarray(0, 100), /JSON is cut off or malformed/],
  [
    'has a value of the wrong type',
    withTop({ nodes: [{ scale: [1, '2', 3] }] }),
    /nodes\.0\.scale\.1 is wrong/,
  ],
  ['lacks a required value', withAccessor({ count: undefined }), /accessors\.0\.count is missing/],
  [
    'names a mesh that it lacks',
    withTop({ nodes: [{ name: 'a\nb', mesh: 4 }] }),
    /node 0 \("a\\nb"\) refers to mesh 4/,
  ],
  ['has an index past its vertices', new Fixture().indices([0, 1, 3]).glb(), /index 3, past its 3 vertices/],
  ['has a joint past its skin', skinned(2).glb(), /joint 2, past the 2 joints of skin 0/],
  ['has a count past its buffer', withAccessor({ count: 4 }), /count of 4.*needs 48 bytes.* has 36/],
  ['has a huge count past its buffer', withAccessor({ count: 2 ** 40 }), /runs past its buffer/],
  [
    'has a view past its buffer',
    withTop({ bufferViews: [{ buffer: 0, byteOffset: 4, byteLength: 36 }] }),
    /byte 40/,
  ],
  ['has a sparse index past its count', withSparse(3), /sparse index 3, past its 3 elements/],
  [
    'has attributes of unequal count',
    new Fixture().attribute('NORMAL', 'VEC3', [0, 0, 1]).glb(),
    /1 elements for 3/,
  ],
  ['has positions of the wrong type', withAccessor({ type: 'VEC2' }), /must be VEC3, and is VEC2/],
  ['has a position that is NaN', new Fixture(TRIANGLE.with(4, NaN)).glb(), /POSITION .* not finite/],
  ['has a node that is its own child', withTop({ nodes: [{ children: [0] }] }), /cycle: node 0/],
  [
    'has a loose cycle',
    withTop({ nodes: [{}, { children: [2, 0] }, { children: [1] }] }),
    /cycle: node [12]/,
  ],
  [
    'has a cycle below a root',
    withTop({ nodes: [{ children: [1] }, { children: [2] }, { children: [1] }] }),
    /cycle/,
  ],
  [
    'has a node with two parents',
    withTop({ nodes: [{ children: [2] }, { children: [2] }, {}] }),
    /two parents/,
  ],
  [
    'has keys out of order',
    new Fixture().clip('a', 'scale', [1, 0], 'VEC3', Array(6).fill(1)).glb(),
    /backwards/,
  ],
  [
    'has too few key values',
    new Fixture().clip('a', 'scale', [0, 1], 'VEC3', [1, 1, 1]).glb(),
    /needs 6 numbers/,
  ],
  [
    'has a texture that is no image',
    new Fixture().baseColorTexture(Buffer.from('<svg/>')).glb(),
    /is not a PNG/,
  ],
  ['has a cut-off texture', new Fixture().baseColorTexture(IMAGE.subarray(0, 90)).glb(), /cannot be decoded/],
])('a model that %s is refused as damaged', async (_, contents, cause) => {
  expect(await refusal(contents)).toMatchObject({
    code: 'RP_BAD_MODEL',
    message: expect.stringMatching(cause),
  });
});

test('the last valid index, joint and depth are accepted', async () => {
  for (const file of [withSparse(2), skinned(1).glb(), withTop({ nodes: chain(4096) })]) {
    expect((await loadModel(file)).meshes).toHaveLength(1);
  }
});

test.each([
  ['glTF 1.0 JSON', '{"asset":{"version":"1.0"},"nodes":{"a":{}}}', /glTF 1\.0/],
  ['a glTF 1.0 GLB', new Fixture().glb().fill(1, 4, 5), /glTF 1\.0/],
  [
    'a required extension that we lack',
    withTop({ extensionsRequired: ['ACME_holograms'] }),
    /"ACME_holograms"/,
  ],
])('%s is refused as unsupported', async (_, contents, cause) => {
  expect(await refusal(contents)).toMatchObject({
    code: 'RP_UNSUPPORTED_MODEL',
    message: expect.stringMatching(cause),
  });
});

test('a missing or cut-off file is named', async () => {
  const folder = folderWith();
  await expect(loadModel(join(folder, 'a.glb'))).rejects.toThrow(
    /^RP_FILE_UNREADABLE: ".*a\.glb": .*does not exist/,
  );
  await expect(loadModel(folder)).rejects.toThrow(/^RP_FILE_UNREADABLE: .*is a folder/);
  const external = new Fixture().gltf('a.bin');
  expect((await refusal(external)).message).toMatch(
    /^RP_FILE_UNREADABLE: .*"a\.bin" of buffer 0 does not exist/,
  );
  expect((await refusal(external, { 'a.bin': 'short' })).message).toMatch(
    /"a\.bin" is cut off.* 36 bytes, and has 5/,
  );
  const textured = new Fixture().baseColorTexture('a.png').glb();
  expect((await refusal(textured)).message).toMatch(
    /^RP_FILE_UNREADABLE: .*"a\.png" of image 0 does not exist/,
  );
});

const zeros = (count) => ({ componentType: 5126, type: 'VEC3', count });

test.each([
  ['count', withTop({ accessors: [zeros(2 ** 32)] }), /count of accessor 0 is 4,294,967,296/],
  ['total of counts', withTop({ accessors: Array(50).fill(zeros(2 ** 25)) }), /numbers in all accessors/],
  [
    'geometry, made from one accessor',
    withTop({
      accessors: [zeros(2 ** 20)],
      meshes: [{ primitives: Array(200).fill({ attributes: { POSITION: 0 } }) }],
    }),
    /numbers in all meshes/,
  ],
  ['depth', withTop({ nodes: chain(4097) }), /depth of the node tree is 4,097/],
  ['list', withTop({ cameras: Array(1_000_001).fill(0) }), /length of "cameras"/],
  ['texture', new Fixture().baseColorTexture(pngClaiming(100_000, 8)).glb(), /image 0 in pixels is 100,000/],
])('a model past the limit for its %s is refused', async (_, contents, cause) => {
  expect(await refusal(contents)).toMatchObject({
    code: 'RP_MODEL_TOO_LARGE',
    message: expect.stringMatching(cause),
  });
});

test('a file past the size limit is refused unread', async () => {
  const path = join(folderWith({ 'huge.glb': '' }), 'huge.glb');
  truncateSync(path, 2 ** 31);
  await expect(loadModel(path)).rejects.toThrow(/^RP_MODEL_TOO_LARGE: .*2,147,483,648/);
});

function rich() {
  const fixture = skinned(1).indices([0, 1, 2]).clip('a', 'scale', [0], 'VEC3', [1, 1, 1]);
  fixture.attribute('NORMAL', 'VEC3', TRIANGLE).attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 0, 1]);
  fixture.primitive.targets = [{ POSITION: 0 }];
  return fixture.material({
    normalTexture: fixture.texture(IMAGE, { sampler: fixture.add('samplers', {}) }),
  });
}

async function expectModelOrCodedError(bytes) {
  const outcome = await loadModel(bytes).catch((error) => error);
  if (outcome instanceof Error) expect(outcome.message).toMatch(/^RP_[A-Z_]+: "model": .+$/);
  for (const { indices, vertexCount } of outcome.meshes?.flatMap((mesh) => mesh.primitives) ?? []) {
    expect(Math.max(...indices)).toBeLessThan(vertexCount);
  }
}

test('any one wrong value in the JSON gives a model or a coded error', async () => {
  const placesIn = (value) =>
    typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
      : [];
  const fixture = rich();
  for (const [holder, key] of placesIn(fixture.json)) {
    const right = holder[key];
    for (const wrong of [undefined, null, -1, 0, 2, 0.5, 1e12, 'x', [], {}]) {
      holder[key] = wrong;
      await expectModelOrCodedError(fixture.glb());
    }
    holder[key] = right;
  }
});

test('any changed byte or cut gives a model or a coded error', async () => {
  const file = rich().glb();
  const place = fc.nat(file.length - 1);
  const changed = fc.tuple(place, fc.nat(255)).map(([at, byte]) => Buffer.from(file).fill(byte, at, at + 1));
  const cut = place.map((length) => file.subarray(0, length));
  await fc.assert(fc.asyncProperty(fc.oneof(changed, cut), expectModelOrCodedError), {
    seed: 1,
    numRuns: 500,
  });
});
