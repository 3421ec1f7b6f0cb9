import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { Fixture, folderWith } from '../../gltf/fixtures.js';
import { cli } from '../cli/command.js';
import { serveViewer } from './serving.js';

/** Sends the path as it is, where `fetch` would tidy it. */
async function ask({ hostname, port }, path, options) {
  const [response] = await once(request({ hostname, port, path, ...options }).end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

test('the server gives its own files and those of the models named, to this machine, and nothing else', async () => {
  const model = new Fixture();
  const folder = folderWith({
    'model.gltf': model.gltf('data/mesh.bin'),
    'data/mesh.bin': model.binary,
    'private.txt': 'no',
  });
  const url = await serveViewer(folder, 'model.gltf --copies 3 --pipe-mode 1');
  expect(url.hostname).toBe('127.0.0.1');
  expect((await ask(url, '/?any')).headers).toMatchObject({
    'content-type': 'text/html; charset=utf-8',
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-embedder-policy': 'require-corp',
  });

  const manifest = JSON.parse((await ask(url, '/manifest.json')).body);
  expect(manifest).toMatchObject({ flags: { copies: 3 }, settings: { pipeMode: 1 } });
  const [[name, fileUrl], ...others] = manifest.models[0].files;
  expect([name, others]).toEqual(['data/mesh.bin', []]);
  expect((await ask(url, `/${fileUrl}`)).body).toEqual(model.binary);

  const strays = [
    '/private.txt',
    '/models/private.txt',
    '/files/private.txt',
    '/../main.js',
    '/%2e%2e/main.js',
    '/assets',
    '/%',
    `/${folder}/private.txt`,
  ];
  for (const path of strays) expect((await ask(url, path)).status, path).toBe(404);
  expect((await ask(url, '/', { headers: { host: 'elsewhere.example' } })).status).toBe(403);
  expect((await ask(url, '/', { method: 'POST' })).status).toBe(405);

  expect(await cli(folder, `view --web model.gltf --port ${url.port}`)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^RP_BAD_FLAG: --port \d+ is in use/),
  });
});

test("a file outside the model's folder is served only under --root", async () => {
  const model = new Fixture();
  const folder = folderWith({
    'models/up.gltf': model.gltf('../mesh.bin'),
    'models/linked.gltf': model.gltf('LINK.bin?v=2'),
    'mesh.bin': model.binary,
  });
  symlinkSync('../mesh.bin', join(folder, 'models/link.bin'));
  for (const name of ['up', 'linked']) {
    await expect(serveViewer(folder, `models/${name}.gltf`)).rejects.toThrow(/^RP_FILE_UNREADABLE: .*--root/);
  }
  const url = await serveViewer(folder, 'models/up.gltf models/linked.gltf --root .');
  const { models } = JSON.parse((await ask(url, '/manifest.json')).body);
  expect(models.map(({ files }) => files.map(([name]) => name))).toEqual([['../mesh.bin'], ['LINK.bin']]);
  for (const { files } of models) expect((await ask(url, `/${files[0][1]}`)).body).toEqual(model.binary);
});

test.each([
  ['--web absent.glb', 1, /^RP_FILE_UNREADABLE: "absent.glb"/],
  ['--web broken.glb', 1, /^RP_BAD_MODEL: "broken.glb"/],
  ['--web --backend vulkan', 2, /^RP_BAD_FLAG.*--web.*--backend/],
  ['--backend webgpu', 2, /^RP_BAD_FLAG.*Use --web/],
])('view %s is refused before anything is served', async (line, status, message) => {
  const outcome = await cli(folderWith({ 'broken.glb': 'glTF' }), `view ${line}`);
  expect(outcome).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
});
