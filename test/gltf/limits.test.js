import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { dracoPrimitive, dracoStream, grid, meshoptView, zeros } from './compressed.js';
import { Fixture, folderWith, png } from './fixtures.js';

/** The model loads when the limit is `amount`, and is refused by the limit's name when that is one less. */
async function expectToNeed(source, name, amount) {
  await loadModel(source, { limits: { [name]: amount } });
  await expect(loadModel(source, { limits: { [name]: amount - 1 } })).rejects.toMatchObject({
    code: 'RP_MODEL_TOO_LARGE',
    message: expect.stringContaining(`is ${amount.toLocaleString('en')}, and the limit \`${name}\` is`),
  });
}

const vertices = (count) => Array.from({ length: 3 * count }, (_, i) => i);
const withMode = (mode, count) =>
  new Fixture(vertices(count)).edit((_, { primitive }) => Object.assign(primitive, { mode }));

test.each([
  ['points', 0, 13],
  ['lines', 1, 6],
  ['a line loop', 2, 13],
  ['a line strip', 3, 12],
  ['triangles', 4, 4],
  ['a strip', 5, 11],
  ['a fan', 6, 11],
])('13 vertices as %s count as the elements that they make', (_, mode, elements) =>
  expectToNeed(withMode(mode, 13).glb(), 'triangles', elements),
);

test('a mesh counts once for each node and instance of the scene that places it', async () => {
  const fixture = new Fixture().indices([0, 1, 2, 2, 1, 0]);
  const attributes = { TRANSLATION: fixture.accessor('VEC3', vertices(5)) };
  fixture.json.nodes = [
    { mesh: 0, children: [1] },
    { mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes } } },
    { mesh: 0, name: 'in no scene' },
  ];
  await expectToNeed(fixture.glb(), 'triangles', 12);
});

test('triangles are refused from the JSON, before a buffer is read', async () => {
  const fixture = new Fixture();
  const bufferView = meshoptView(fixture, new Float32Array(vertices(30)));
  fixture.primitive.attributes.POSITION = zeros(fixture, 'VEC3', 30, { bufferView });
  await expectToNeed(fixture.glb(), 'triangles', 10);
  await expect(loadModel(fixture.gltf('missing.bin'), { limits: { triangles: 9 } })).rejects.toThrow(
    '`triangles`',
  );
});

test.each([
  ['true counts', 4, 96],
  ['true counts, as a strip', 5, 96],
  ['a false count', 4, 3],
  ['no count', 4, undefined],
])('a Draco mesh with %s counts as the faces of its stream', async (_, mode, count) => {
  const fixture = new Fixture();
  const indices = count && zeros(fixture, 'SCALAR', count, { componentType: 5125 });
  fixture.json.meshes[0].primitives = [dracoPrimitive(fixture, dracoStream(grid(4)), 25, { indices, mode })];
  await expectToNeed(fixture.glb(), 'triangles', 32);
});

test('images are held to a longer side, and to a count of pixels in all', async () => {
  const fixture = new Fixture();
  const image = (width, height) => fixture.texture(png(width, height, new Uint8Array(4 * width * height)));
  const bytes = fixture.material({ emissiveTexture: image(2, 9), occlusionTexture: image(4, 4) }).glb();
  await expectToNeed(bytes, 'textureSize', 9);
  await expectToNeed(bytes, 'texturePixels', 34);
});

test('the bytes of all files count, and so do those of a model that is given as bytes', async () => {
  const fixture = new Fixture();
  const text = fixture.gltf('a.bin');
  const folder = folderWith({ 'a.gltf': text, 'a.bin': fixture.binary });
  await expectToNeed(join(folder, 'a.gltf'), 'fileBytes', text.length + fixture.binary.length);
  await expectToNeed(fixture.glb(), 'fileBytes', fixture.glb().length);
});

test.each([
  [{ triangle: 5 }, 'triangles'],
  [{ triangles: '5' }, '`triangles` must be a number of 1 or more, and is "5"'],
  [{ triangles: Number.NaN }, 'and is NaN'],
  [{ zipEntries: 0 }, 'and is 0'],
  [{ textureSize: 16_385 }, 'from 1 to 16,384'],
  [null, 'the limits of loadModel()'],
])('the limits %j are refused', (limits, message) =>
  expect(loadModel(new Fixture().glb(), { limits })).rejects.toMatchObject({
    code: 'RP_BAD_ARGUMENT',
    message: expect.stringContaining(message),
  }),
);
