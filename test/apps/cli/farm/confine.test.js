import { linkSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAddress } from '../../../../dist/apps/cli/farm/address.js';
import { confine, openRoot } from '../../../../dist/apps/cli/farm/confine.js';
import { drawJob } from '../../../../dist/apps/cli/farm/draw-job.js';
import { fromMessage, outcomeOf, toMessage } from '../../../../dist/apps/cli/farm/messages.js';
import { folderWith } from '../../../gltf/fixtures.js';

/** `root` and `root-2` side by side, with links from the first to everywhere. */
function layOut() {
  const top = realpathSync(
    folderWith({
      'root/a/m.gltf': '{"images":[{"uri":"wood%20grain.png"}]}',
      'root/a/wood grain.png': 'wood',
      'root-2/m.gltf': '{}',
    }),
  );
  const links = {
    'root/away': '../root-2',
    'root/away.gltf': '../root-2/m.gltf',
    'root/nowhere': '../root-2/new',
    'root/nowhere.png': '../root-2/new.png',
    'root/loop': 'loop',
    'root/model.png': 'a/m.gltf',
    'root/near': 'a',
    'root/near.gltf': 'a/m.gltf',
    'root-2/back.gltf': '../root/a/m.gltf',
    mount: 'root',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(top, name));
  const at = (path) => path && `${top}/${path}`;
  const jobWith = ({ model = 'root/a/m.gltf', output = 'root/out/a.png', environment, root }) => ({
    model: at(model),
    output: at(output),
    options: { environment: at(environment), root: at(root) },
  });
  return { at, jobWith, root: openRoot(at('mount'), ['/Volumes/shop/', 'S:\\shop']) };
}

const REFUSED = expect.objectContaining({ code: 'RP_JOB_REFUSED' });

test('a job is refused if any of its paths leads outside the root, or its output is no picture', () => {
  const { jobWith, root } = layOut();
  const bad = {
    model: [
      'root-2/m.gltf',
      'root/../root-2/m.gltf',
      'root/away/m.gltf',
      'root/away.gltf',
      'root-2/back.gltf',
      'root',
    ],
    environment: ['root-2/a.hdr', 'root/away/a.hdr'],
    root: ['root-2', 'root/away'],
    output: [
      ...['root-2/a.png', 'root/new/../../a.png', 'root/away/../a.png', 'root/away/new/a.png'],
      ...[
        'root/nowhere/a.png',
        'root/nowhere.png',
        'root/loop/a.png',
        'root/a.js',
        'root/.png',
        'root/model.png',
      ],
    ],
  };
  for (const [field, paths] of Object.entries(bad)) {
    for (const path of paths) expect(() => confine(jobWith({ [field]: path }), root), path).toThrow(REFUSED);
  }
  for (const output of ['a.png', '/Volumes/shop/../a.png', '/Volumes/shop-2/a.png']) {
    expect(() => confine({ ...jobWith({}), output }, root), output).toThrow(REFUSED);
  }
});

test("paths within the root may go through links and aliases, and a wider folder shrinks to the worker's", () => {
  const { at, jobWith, root } = layOut();
  const job = jobWith({ model: 'mount/near.gltf', output: 'mount/near/new/..a.JPG', root: '.' });
  expect(confine(job, root)).toEqual({
    model: at('root/near.gltf'),
    output: at('root/a/new/..a.JPG'),
    options: { root: at('root'), format: 'jpeg' },
  });
  const options = { root: '/Volumes', environment: '/Volumes/shop/a.hdr', size: 8 };
  expect(confine({ model: '/Volumes/shop/a/m.gltf', output: 'S:/shop/a.gif', options }, root)).toEqual({
    model: at('root/a/m.gltf'),
    output: at('root/a.gif'),
    options: { root: at('root'), environment: at('root/a.hdr'), size: 8, format: 'gif' },
  });
});

test('an output never replaces a file that its job reads, nor follows a link that appears while it is drawn', async () => {
  const { at, jobWith, root } = layOut();
  linkSync(at('root/a/m.gltf'), at('root/same.png'));
  writeFileSync(at('root/sky.png'), 'sky');
  const studio = {
    async render() {
      symlinkSync('../root-2', at('root/late'));
      return { data: 'picture' };
    },
  };
  const draw = (output) =>
    drawJob(studio, confine(jobWith({ output, environment: 'root/sky.png' }), root), { id: 'a', number: 1 });
  for (const output of ['root/near/wood grain.png', 'root/same.png', 'root/sky.png']) {
    await expect(draw(output)).rejects.toThrow(/RP_FILE_UNWRITABLE.*as the input/);
  }
  await expect(draw('root/late/a.png')).rejects.toThrow(/become a link/);
  expect(readFileSync(at('root/a/wood grain.png'), 'utf8')).toBe('wood');
  expect(readdirSync(at('root-2')).sort()).toEqual(['back.gltf', 'm.gltf']);
});

test('a job of another shape or version is refused, and a result of another shape is a failure', () => {
  const good = toMessage({ model: '/a.glb', output: '/a.png', options: { size: 4 } });
  expect(fromMessage(JSON.parse(JSON.stringify(good)))).toMatchObject({
    model: '/a.glb',
    options: { size: 4 },
  });
  const changes = [
    { model: 1 },
    { output: '/a\0.png' },
    { options: null },
    { options: { root: '' } },
    { options: { environment: ['/'] } },
    { more: 1 },
  ];
  for (const message of [null, 'a', [], ...changes.map((change) => ({ ...good, ...change }))]) {
    expect(() => fromMessage(message)).toThrow(REFUSED);
  }
  expect(() => fromMessage({ version: 2 })).toThrow(/one release/);
  expect(outcomeOf({ returnvalue: { warnings: 1 } }).error.code).toBe('RP_JOB_FAILED');
});

test('a URL is read with all its parts, and one with a mistake is never repeated', () => {
  expect(parseAddress('REDIS://[::1]')).toEqual({ name: 'redis://[::1]', host: '::1', port: 6379, db: 0 });
  expect(parseAddress('rediss://me:se%2Fcret@queue.test:7/3')).toEqual({
    name: 'rediss://queue.test:7/3',
    host: 'queue.test',
    port: 7,
    db: 3,
    username: 'me',
    password: 'se/cret',
    tls: { servername: 'queue.test' },
  });
  for (const url of [
    'secret',
    'http://:secret@a',
    'redis://me:1/secret@a',
    'redis://me:1#secret@a',
    'redis://a?password=secret',
    'redis://:secret%@a',
  ]) {
    expect(() => parseAddress(url), url).toThrow(/^RP_BAD_FLAG(?!.*secret)/);
  }
});
