import { join } from 'node:path';
import { loadModel, loadModelWithFiles } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { Fixture, folderWith } from './fixtures.js';

test('the files that come with a model load it again, and leave out one that it names but does not use', async () => {
  const fixture = new Fixture();
  fixture.add('images', { uri: '../private.png' });
  const folder = folderWith({
    'models/a.gltf': fixture.gltf('data/My%20Mesh.bin'),
    'models/data/my mesh.bin': fixture.binary,
    'private.png': 'secret',
  });
  const { model, bytes, files } = await loadModelWithFiles(join(folder, 'models/a.gltf'));
  expect(model.files).toContain(join(folder, 'private.png'));
  expect([...files.keys()]).toEqual(['data/My Mesh.bin']);
  const again = await loadModel(bytes, { folder: async (name) => files.get(name) });
  expect(again.meshes).toEqual(model.meshes);
});

test('it takes a path or URL, and a root that is not empty', async () => {
  await expect(loadModelWithFiles(new Fixture().glb())).rejects.toThrow(/^RP_BAD_ARGUMENT: .*path or URL/);
  await expect(loadModelWithFiles('a.glb', { root: '' })).rejects.toThrow(/^RP_BAD_ARGUMENT: --root/);
});
