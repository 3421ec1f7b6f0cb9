import { join } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { loadModel, loadModelWithFiles, readModelInfo } from '../../dist/gltf/index.js';
import { Fixture, folderWith, png, TRIANGLE } from './fixtures.js';
import { zip } from './zips.js';

const RED = [255, 0, 0, 255];
const [red, blue] = [png(1, 1, RED), png(1, 1, [0, 0, 255, 255])];
const { binary } = new Fixture();
/** A model whose buffer is embedded, and whose image is at `uri`. */
const naming = (uri) => new Fixture().baseColorTexture(uri).gltf();
const glb = new Fixture().baseColorTexture(red).glb();
const sketchfab = {
  'license.txt': 'CC-BY',
  'scene.gltf': new Fixture().baseColorTexture('textures/paint.png').gltf('scene.bin'),
  'scene.bin': binary,
  'textures/': '',
  'textures/paint.png': red,
};
const bytesOf = (latin1) => Buffer.from(latin1, 'latin1');

const refusal = (source, options) =>
  loadModel(source, options).then(
    () => 'it loaded',
    ({ message }) => message,
  );

test.each([
  ['deflated entries', zip(sketchfab)],
  ['stored entries', zip(sketchfab, { method: 0 })],
  ['data descriptors', zip(sketchfab, { isStreamed: true })],
  ['zip64', zip(sketchfab, { is64: true })],
  ['a comment that looks like its end', zip(sketchfab, { comment: `PK\x05\x06${'x'.repeat(30)}` })],
  ['bytes after its end', Buffer.concat([zip(sketchfab), Buffer.alloc(100)])],
  ['another writer', zipSync({ chair: { 'a.gltf': naming('a.png'), 'a.png': red } })],
  [
    "macOS's leftovers",
    zip({ 'Chair/a.GLB': glb, '__MACOSX/Chair/._a.GLB': 'x', 'Chair/._b.glb': 'x', '.Trash/c.glb': 'x' }),
  ],
  ['backslashes', zip({ 'top\\': '', 'top\\a.gltf': naming('maps/a.png'), 'top\\maps\\a.png': red })],
  ['absolute names', zip({ '/top/a.gltf': naming('a.png'), 'C:\\top\\a.png': red })],
  ['a URI in another case', zip({ 'a.gltf': naming('Maps/A%20b.PNG'), 'maps/a b.png': red })],
  ['names that differ in case alone', zip({ 'a.gltf': naming('A.png'), 'A.png': red, 'a.png': blue })],
  ['a URI that goes up', zip({ 'gltf/a.gltf': naming('../textures/a.png'), 'textures/a.png': red })],
  ['decomposed accents', zip({ 'a.gltf': naming('\u00e9.png'), 'e\u0301.png': red })],
  ['a name in CP437', zip({ 'a.gltf': naming('grün.png'), a: { name: bytesOf('gr\x81n.png'), data: red } })],
  [
    'names in Shift JIS, which has backslashes in its characters',
    zip({
      a: { name: bytesOf('\x95\x5c/a.gltf'), data: naming('木.png') },
      b: { name: bytesOf('\x95\x5c/\x96\xd8.png'), data: red },
    }),
  ],
  ['a Unicode path field', zip({ 'a.gltf': naming('ğ.png'), '_.png': { data: red, unicodeName: 'ğ.png' } })],
  ['a file that was added again', zip({ 'a.gltf': naming('a.png'), 'a.png': blue, './a.png': red })],
  ['a zip in it', zip({ 'source/inner.zip': zip(sketchfab), 'textures/paint.png': blue })],
  [
    'images beside the source folder',
    zip({ 'source/inner.zip': zip({ 'a.gltf': naming('maps/a.png') }), 'textures/a.png': red }),
  ],
  ['a zip for each format', zip({ 'a_fbx.zip': 'is never opened', 'a_gltf.zip': zip({ 'a.glb': glb }) })],
  [
    'unused entries that could not be read',
    zip({
      'a.glb': glb,
      'a.fbx': { data: 'x', size: 2 ** 31 },
      'a.obj': { data: 'x', flags: 1, method: 9 },
      '../b.glb': glb,
    }),
  ],
])('a zip with %s gives its model', async (_, bytes) => {
  const { meshes, images, warnings } = await loadModel(bytes);
  expect([...meshes[0].primitives[0].positions]).toEqual(TRIANGLE);
  expect([[...images[0].pixels], warnings]).toEqual([RED, []]);
});

const withModels = (paths) => zip(Object.fromEntries(paths.map((path) => [path, glb])));

test.each([
  [
    'Duck/glTF-Binary/Duck.glb',
    'Duck/glTF/Duck.gltf',
    'Duck/glTF-Draco/Duck.gltf',
    'Duck/glTF-Embedded/Duck.gltf',
  ],
  ['glTF/Lamp.gltf', 'glTF-KTX-BasisU/Lamp.gltf', 'glTF-Draco/Lamp.glb'],
  ['Chair.glb', 'chair_gltf/chair.gltf', 'chair-draco.glb'],
])('%s is chosen among the forms of one model', async (...paths) => {
  expect((await readModelInfo(withModels(paths.toReversed()))).entry).toBe(paths[0]);
});

test.each([
  ['chair.glb', 'table.glb'],
  ['chair/scene.gltf', 'table/scene.gltf'],
  ['binary.glb', 'draco.glb'],
])('%s and %s are different models, of which `entry` chooses one', async (first, second) => {
  const bytes = withModels([first, second]);
  expect(await refusal(bytes)).toContain(
    `RP_AMBIGUOUS_MODEL: "model": the zip has 2 models: "${first}", "${second}". Choose one with --entry`,
  );
  expect((await readModelInfo(bytes, { entry: second })).entry).toBe(second);
});

test('`entry` is a whole path, or the end of one in any case, also within an inner zip', async () => {
  const bytes = zip({
    'a.glb': glb,
    'x/a.glb': glb,
    'x/b.glb': glb,
    'y/b.glb': glb,
    'z.zip': zip({ 'c.glb': glb }),
  });
  const chosen = async (entry) => (await readModelInfo(bytes, { entry })).entry;
  expect(await Promise.all(['a.glb', 'Y\\B.glb', 'c.glb'].map(chosen))).toEqual([
    'a.glb',
    'y/b.glb',
    'z.zip/c.glb',
  ]);
  expect(await refusal(bytes, { entry: 'b.glb' })).toMatch(/^RP_AMBIGUOUS_MODEL.*"x\/b.glb", "y\/b.glb"/);
  expect(await refusal(bytes, { entry: 'd.glb' })).toMatch(
    /^RP_FILE_UNREADABLE.*no entry "d.glb". It has "a.glb"/,
  );
  expect(await refusal(bytes, { entry: 0 })).toMatch(/^RP_BAD_ARGUMENT/);
});

const withGlb = (fields) => zip({ 'a.glb': { data: glb, ...fields } });
/** Without its start, and with 1 as the number of its disk. */
const lastPart = (bytes) => bytes.fill(1, bytes.length - 18, bytes.length - 17).subarray(100);
const zeros = Buffer.alloc(2 ** 20);

test.each(
  [
    [zip({}), /^RP_UNSUPPORTED_MODEL.*no .gltf or .glb file\. /],
    [
      zip({ 'a.FBX': 'x', 'source/a.zip': zip({ 'a.obj': 'x' }) }),
      /no .gltf or .glb file, only ".fbx", ".obj", ".zip"/,
    ],
    [zip({ 'a.zip': zip({ 'b.zip': zip({ 'a.glb': glb }) }) }), /no .gltf or .glb file, only ".zip"/],
    [zip({ '../a.glb': glb }), /^RP_FILE_UNREADABLE.*"..\/a.glb" leads outside the zip/],
    [zip({ 'a.gltf': naming('a.png') }), /^RP_FILE_UNREADABLE.*"a.png" of image 0 is not in the zip/],
    [zip({ 'a.gltf': naming('Ab.png'), 'ab.png': red, 'AB.png': blue }), /is not in the zip/],
    [withGlb({ flags: 1 }), /^RP_UNSUPPORTED_MODEL.*"a.glb" in the zip is encrypted/],
    [withGlb({ method: 9 }), /^RP_UNSUPPORTED_MODEL.*compressed with Deflate64/],
    [withGlb({ crc: 1 }), /^RP_BAD_MODEL.*"a.glb" in the zip is damaged: its checksum/],
    [withGlb({ crc: 1, method: 0 }), /its checksum/],
    [withGlb({ data: zeros, size: 100 }), /^RP_BAD_MODEL.*does not unpack to the 100 bytes/],
    [withGlb({ size: 5000 }), /does not unpack to the 5000 bytes/],
    [
      withGlb({ size: 2 ** 30 }),
      /^RP_MODEL_TOO_LARGE.*unpacked from the zip is 1,073,741,824, and the limit for \d+ stored/,
    ],
    [zip({ 'a.glb': glb, 'b.bin': { data: glb, start: 0 } }), /^RP_BAD_MODEL.*entries overlap/],
    [zip(sketchfab).subarray(0, 400), /^RP_BAD_MODEL.*the zip is cut off/],
    [zip({ 'a.zip': zip(sketchfab).subarray(0, 400) }), /in "a.zip", the zip is cut off/],
    [lastPart(zip(sketchfab)), /^RP_UNSUPPORTED_MODEL.*one of several parts/],
    [bytesOf('Rar!\x1a\x07\x01\x00'), /^RP_BAD_MODEL.*RAR archive/],
    [bytesOf("7z\xbc\xaf'\x1c"), /7z archive/],
  ].map((row) => row.toReversed()),
)('an archive is refused with %s', async (message, bytes) => {
  expect(await refusal(bytes)).toMatch(message);
});

test('no URI, name or link leads out of a zip, whatever `root` and `folder` say', async () => {
  const folder = folderWith({ 'secret.png': red, 'in/beside.png': red });
  const secret = join(folder, 'secret.png');
  const link = { data: secret, mode: 0o120777 };
  for (const [uri, message] of [
    ['../secret.png', 'leads outside the zip'],
    ['..%2Fsecret.png', 'leads outside the zip'],
    [secret, 'leads outside the zip'],
    [`file://${secret}`, 'leads outside the zip'],
    ['beside.png', 'is not in the zip'],
    ['link.png', 'is a symbolic link'],
  ]) {
    const bytes = zip({ 'a.gltf': naming(uri), '../secret.png': red, 'link.png': link });
    expect(await refusal(bytes, { folder: join(folder, 'in'), root: '/' })).toContain(message);
  }
});

test('the limits count what is unpacked and listed, inner zips included', async () => {
  const inner = zip({ 'a.glb': glb, 'unused.bin': zeros });
  const bytes = zip({ 'a.zip': inner, 'b.txt': 'x' });
  const needs = { unzippedBytes: inner.length + glb.length, zipEntries: 4, fileBytes: bytes.length };
  await loadModel(bytes, { limits: needs });
  for (const [name, amount] of Object.entries(needs)) {
    const message = await refusal(bytes, { limits: { ...needs, [name]: amount - 1 } });
    expect(message).toMatch(new RegExp(`^RP_MODEL_TOO_LARGE.*the limit \`${name}\``));
  }
  expect(await refusal(withGlb({ data: zeros }), { limits: { fileBytes: 1e5 } })).toContain(
    '`unzippedBytes` is 100,000',
  );
});

test('what a zip unpacks to does not raise the limits that grow with the stored bytes', async () => {
  const fixture = new Fixture();
  const TRANSLATION = fixture.accessor('VEC3', new Float32Array(3000));
  const node = { mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } } };
  Object.assign(fixture.json, { nodes: Array(2000).fill(node), scenes: undefined });
  fixture.view(zeros);
  expect(await refusal(zip({ 'a.glb': fixture.glb() }))).toMatch(
    /^RP_MODEL_TOO_LARGE.*all unpacked geometry/,
  );
});

test('a zip on disk is the only file of its model, and what was read from it makes the model again', async () => {
  const bytes = zip({ 'm/a.gltf': naming('../A.png'), 'a.png': red, 'b.glb': glb, 'unused.png': blue });
  const path = join(folderWith({ 'upload.bin': bytes }), 'upload.bin');
  const kept = await loadModelWithFiles(path, { entry: 'a.gltf' });
  expect([kept.model.files, [...kept.files.keys()]]).toEqual([[path], ['../A.png']]);
  const again = await loadModel(kept.bytes, { folder: async (name) => kept.files.get(name), root: '/' });
  expect([...again.images[0].pixels]).toEqual(RED);
});

test('a zip with any byte changed gives the same model, or an error with a code', async () => {
  const whole = [zip(sketchfab), zip(sketchfab, { is64: true })];
  const changes = [fc.constantFrom(...whole), fc.nat(), fc.integer({ min: 1, max: 255 })];
  const property = fc.asyncProperty(...changes, async (original, at, bits) => {
    const bytes = Buffer.from(original);
    bytes[at % bytes.length] ^= bits;
    await loadModel(bytes).then(
      ({ meshes }) => expect([...meshes[0].primitives[0].positions]).toEqual(TRIANGLE),
      ({ message }) => expect(message).toMatch(/^RP_/),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
