import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { Fixture, folderWith, png } from './fixtures.js';

const PIXEL = [10, 20, 30, 255];
const IMAGE = png(1, 1, PIXEL);
const OUTSIDE = /^RP_FILE_UNREADABLE: .*outside the model's folder.*--root.*`root`/;

const textured = (uri) => new Fixture().baseColorTexture(uri).glb();
const pixelOf = async (loading) => [...(await loading).images[0].pixels];
const messageOf = (loading) =>
  loading.then(
    () => 'it loaded',
    ({ message }) => message,
  );

/** A model's folder, beside a private one whose name starts alike. */
function project() {
  const top = folderWith({
    'model/maps/own.png': IMAGE,
    'model/..dots.png': IMAGE,
    'model-private/a.png': IMAGE,
  });
  const links = {
    'model/file.png': '../model-private/a.png',
    'model/chain.png': 'file.png',
    'model/folder': join(top, 'model-private'),
    'model/inner.png': 'maps/own.png',
    alias: 'model',
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(top, path));
  return { top, folder: join(top, 'model'), secret: join(top, 'model-private/a.png') };
}

test.each([
  ['..', () => '../model-private/a.png'],
  ['.. after a folder', () => 'maps/../../model-private/a.png'],
  ['percent-escapes', () => '%2e%2E%2fmodel-private%2Fa.png'],
  ['backslashes', () => '..\\model-private%5Ca.png'],
  ['a query', () => '../model-private/a.png?/../../model/absent.png'],
  ['an absolute path', (secret) => secret],
  ['a file: URI', (secret) => pathToFileURL(secret).href],
  ['a link', () => 'file.png'],
  ['a link to a link', () => 'chain.png'],
  ['a linked folder', () => 'folder/a.png'],
  ['a link in another case', () => 'FILE.png'],
  ['a linked folder in another case', () => 'Folder/A.png'],
  ['.. in another case', () => '../Model-Private/A.PNG'],
])(
  'a file reached through %s is read only under root, and the refusal does not tell if it exists',
  async (_, uriOf) => {
    const { top, folder, secret } = project();
    const uri = uriOf(secret);
    expect(await pixelOf(loadModel(textured(uri), { folder, root: top }))).toEqual(PIXEL);

    const refusals = () =>
      Promise.all(
        [textured(uri), new Fixture().gltf(uri)].map((bytes) => messageOf(loadModel(bytes, { folder }))),
      );
    const whilePresent = await refusals();
    expect(whilePresent).toEqual([expect.stringMatching(OUTSIDE), expect.stringMatching(OUTSIDE)]);
    rmSync(join(top, 'model-private'), { recursive: true });
    expect(await refusals()).toEqual(whilePresent);
  },
);

test('links and detours that stay inside are followed, also when the folder is reached by a link', async () => {
  const { top, folder } = project();
  for (const uri of ['inner.png', '..dots.png', '../model/maps/own.png', join(folder, 'maps/own.png')]) {
    expect(await pixelOf(loadModel(textured(uri), { folder: join(top, 'alias') })), uri).toEqual(PIXEL);
  }
});

test("root adds to the model's folder, and has an outside of its own", async () => {
  const { top, folder } = project();
  const root = join(top, 'model-private');
  for (const uri of ['maps/own.png', 'file.png']) {
    expect(await pixelOf(loadModel(textured(uri), { folder, root }))).toEqual(PIXEL);
  }
  await expect(loadModel(textured('../a.png'), { folder, root })).rejects.toThrow(OUTSIDE);
  await expect(loadModel(textured('a.png'), { folder, root: `${root}x` })).rejects.toThrow('is not a folder');
  await expect(loadModel(textured('a.png'), { folder, root: '' })).rejects.toThrow(/^RP_BAD_ARGUMENT/);
});

test("a model that is a link does not open its target's folder", async () => {
  const top = folderWith({ 'private/a.glb': textured('a.png'), 'private/a.png': IMAGE, 'upload/other': '' });
  for (const name of ['a.glb', 'a.png']) symlinkSync(`../private/${name}`, join(top, 'upload', name));
  await expect(loadModel(join(top, 'upload/a.glb'))).rejects.toThrow(OUTSIDE);
});

test('a pipe or a loop of links is refused at once', async () => {
  const { folder } = project();
  execFileSync('mkfifo', [join(folder, 'pipe'), join(folder, '../pipe')]);
  symlinkSync('loop', join(folder, 'loop'));
  await expect(loadModel(textured('pipe'), { folder })).rejects.toThrow('not a regular file');
  await expect(loadModel(textured('../pipe'), { folder })).rejects.toThrow(OUTSIDE);
  await expect(loadModel(textured('loop'), { folder })).rejects.toThrow(/^RP_FILE_UNREADABLE/);
});

test.each([
  ['maps/../a.png', undefined, ['a.png']],
  ['../a.png', undefined, []],
  ['maps/%2e%2e/%2e%2e/a.png', undefined, ['maps/%2e%2e/%2e%2e/a.png']],
  ['/a.png', undefined, []],
  ['C:\\a.png', '..', []],
  ['../a.png', '..', ['../a.png']],
  ['../../a.png', '..', []],
  ['../maps/a.png', '../..', ['../maps/a.png']],
  ['../maps/a.png', '../maps', ['../maps/a.png']],
  ['../maps2/a.png', '../maps', []],
  ['/a.png', '/', ['/a.png']],
])('for the URI %s and the root %s, a folder function is asked for %j', async (uri, root, expected) => {
  const asked = [];
  const folder = async (name) => asked.push(name) && IMAGE;
  const outcome = await messageOf(loadModel(textured(uri), { folder, root }));
  expect(asked).toEqual(expected);
  expect(outcome).toMatch(expected.length > 0 ? 'it loaded' : OUTSIDE);
});
