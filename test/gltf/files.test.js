import { once } from 'node:events';
import { readdirSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { isAbsolute, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { Fixture, folderWith, png, TRIANGLE } from './fixtures.js';

const PIXEL = [10, 20, 30, 255];
const IMAGE = png(1, 1, PIXEL);
const embedded = new Fixture().baseColorTexture(IMAGE);

function expectTexturedTriangle({ meshes, images }) {
  expect([...meshes[0].primitives[0].positions]).toEqual(TRIANGLE);
  expect([...images[0].pixels]).toEqual(PIXEL);
}

test.each([
  ['a byte order mark', 'a.gltf', `\ufeff${embedded.gltf()}`],
  ['CRLF', 'a.gltf', embedded.gltf().toString().replaceAll('\n', '\r\n')],
  ['an upper-case extension', 'A.GLB', embedded.glb()],
  ['the wrong extension', 'a.gltf', embedded.glb()],
  ['bytes after the end of the GLB', 'a.glb', Buffer.concat([embedded.glb(), Buffer.from('\r\n')])],
  ['zeros after its JSON', 'a.glb', embedded.glb('\0')],
  ['an odd name', '100% café #1?.glb', embedded.glb()],
  [
    'an image in a data URI',
    'a.gltf',
    new Fixture().baseColorTexture(`data:;base64,${IMAGE.toString('base64')}`).gltf(),
  ],
])('a file with %s reads like a clean one', async (_, name, contents) => {
  const path = join(folderWith({ [name]: contents }), name);
  expectTexturedTriangle(await loadModel(path));
  expectTexturedTriangle(await loadModel(pathToFileURL(path)));
});

test.each([
  ['spaces', 'my file', 'model/my file'],
  ['percent-escapes', 'caf%C3%A9%20noir', 'model/café noir'],
  ['a bare percent sign', '100% wool', 'model/100% wool'],
  ['an escape that is part of the name', 'a%20b', 'model/a%20b'],
  ['accents that the disk stores apart', 'caf\u00e9', 'model/cafe\u0301'],
  ['backslashes', '.\\maps\\a', 'model/maps/a'],
  ['escaped backslashes', 'maps%5Ca', 'model/maps/a'],
  ['a detour that stays inside', 'maps/../a', 'model/a'],
  ['another case than the disk has', 'Maps/SKIN', 'model/maps/Skin'],
  ['a hash and a plus', 'a#1+2', 'model/a#1+2'],
])('URIs with %s are found', async (_, uri, path) => {
  const fixture = new Fixture().baseColorTexture(`${uri}.png`);
  const folder = folderWith({
    'model/a.gltf': fixture.gltf(`${uri}.bin`),
    [`${path}.bin`]: fixture.binary,
    [`${path}.png`]: IMAGE,
  });
  expectTexturedTriangle(await loadModel(join(folder, 'model/a.gltf')));
});

test.each([
  ['a.png?v=2', 'a.png'],
  ['a.png#top', 'a.png'],
  ['A%20b.png?from=../../c#d', 'a b.png'],
  ['a%23b.png?v=2', 'a#b.png'],
  ['a.png?v=2', 'a.png?v=2'],
])('the URI %s finds the file %s', async (uri, name) => {
  const folder = folderWith({ [name]: IMAGE });
  expectTexturedTriangle(await loadModel(new Fixture().baseColorTexture(uri).glb(), { folder }));
});

test('a model lists its files on disk, those that it does not use too', async () => {
  const fixture = new Fixture().baseColorTexture('USED.png?v=1');
  for (const uri of ['unused.png', 'absent.png', 'https://example.invalid/a.png']) fixture.texture(uri);
  const files = {
    'a.gltf': fixture.gltf('a.bin'),
    'a.bin': fixture.binary,
    'used.png': IMAGE,
    'unused.png': '',
  };
  const folder = folderWith({ ...files, 'unnamed.png': IMAGE });
  const model = await loadModel(relative('.', join(folder, 'a.gltf')));
  expect(model.files.map((path) => realpathSync.native(path))).toEqual(
    Object.keys(files).map((name) => realpathSync.native(join(folder, name))),
  );
  expect(model.files.every(isAbsolute)).toBe(true);
});

test('a file is not guessed among several that differ in case alone', async () => {
  const folder = folderWith({ 'aB.png': IMAGE, 'Ab.png': IMAGE });
  const bytes = new Fixture().baseColorTexture('ab.png').glb();
  // A disk that ignores case holds one file.
  if (readdirSync(folder).length === 1) expectTexturedTriangle(await loadModel(bytes, { folder }));
  else await expect(loadModel(bytes, { folder })).rejects.toThrow('"ab.png" of image 0 does not exist');
});

test('bytes may start at any offset of their buffer', async () => {
  expectTexturedTriangle(await loadModel(Buffer.concat([Buffer.alloc(1), embedded.glb()]).subarray(1)));
});

test('bytes can read other files only when they are given a folder', async () => {
  const folder = folderWith({ 'a.png': IMAGE });
  const bytes = new Fixture().baseColorTexture(join(folder, 'a.png')).glb();
  await expect(loadModel(bytes, { name: 'upload' })).rejects.toThrow(
    /^RP_FILE_UNREADABLE: "upload": .*`folder`/,
  );
  expectTexturedTriangle(await loadModel(bytes, { folder }));
});

test('nothing is fetched from the network', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end(IMAGE)).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const address = `//127.0.0.1:${server.address().port}/a`;

  const folder = folderWith();
  const files = [`http:${address}`, address].flatMap((uri) => [
    new Fixture().baseColorTexture(uri).glb(),
    new Fixture().gltf(uri),
  ]);
  for (const source of [...files, `http:${address}`]) {
    await expect(loadModel(source, { folder })).rejects.toThrow(/^RP_FILE_UNREADABLE: .*network/);
  }
  expect(connections).toBe(0);
});
