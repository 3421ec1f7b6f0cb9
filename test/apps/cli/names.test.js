import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findModels } from '../../../dist/apps/cli/catalogue/find-models.js';
import { filesNamedBy } from '../../../dist/apps/cli/catalogue/named-files.js';
import { nameOutputs } from '../../../dist/apps/cli/catalogue/names.js';
import { parseTemplate } from '../../../dist/apps/cli/catalogue/template.js';
import { folderWith } from '../../gltf/fixtures.js';
import { square } from './command.js';

const FRONT = [{ angle: 'front', frame: 7 }];
const TAG = '~[0-9a-f]{8}';
const like = (pattern) => expect.stringMatching(new RegExp(`^${pattern}$`));

/** `models` gives the variants of each file. Returns the names of each file's pictures. */
function names(template, models, folder = '/absent/out') {
  const subjects = Object.entries(models).map(([file, variants]) => ({
    path: join(folder, '..', file),
    label: file.replace(/\.\w+$/, ''),
    variants,
  }));
  const named = nameOutputs(parseTemplate(template), folder, subjects, FRONT);
  return Object.fromEntries(Object.keys(models).map((file, at) => [file, named[at].paths.flat()]));
}

test('folders are searched in order, at any depth, past hidden files and loops of links', () => {
  const files = 'b.GLB a.Zip notes.txt .a.glb .git/a.glb __MACOSX/a.glb x/scene.gltf x/y/y.glb';
  const top = folderWith(Object.fromEntries(files.split(' ').map((name) => [`in/${name}`, ''])));
  const other = folderWith({ 'far.glb': '' });
  writeFileSync(join(top, 'above.glb'), '');
  const links = { alias: 'x', 'x/loop': '.', up: '..', other, 'gone.glb': 'absent' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(top, 'in', name));
  symlinkSync(join(top, 'in'), join(other, 'back'));

  const found = findModels([join(top, 'in'), join(top, 'in/b.GLB'), join(top, 'in/alias/scene.gltf')]);
  expect(found.map(({ path, label }) => `${relative(top, path)} ${label}`)).toEqual([
    'in/a.Zip a',
    'in/b.GLB b',
    'in/gone.glb gone',
    'in/x/scene.gltf x-scene',
    'in/x/y/y.glb x-y',
    'in/other/far.glb other-far',
  ]);
  const latin1 = folderWith();
  writeFileSync(Buffer.from(`${latin1}/café.glb`, 'latin1'), '');
  expect(findModels([latin1, 'absent.glb']).map(({ error }) => error.message)).toEqual([
    expect.stringContaining('not UTF-8'),
    expect.stringContaining('does not exist'),
  ]);
  expect(() => findModels([folderWith({ 'a.obj': '' })])).toThrow(/RP_FILE_UNREADABLE: there is no \.glb/);
});

test.each([
  ['{MODEL}/{variant}-{angle}-{frame}.png', 'chair/Red-front-0007.png'],
  ['{model}_%d_%03d_100%%.png', 'chair_7_007_100%.png'],
  ['{model}%d/50%discount{{{angle}}}.png', 'chair%d/50%discount{front}.png'],
])('the template %s gives %s', (template, name) => {
  expect(names(template, { 'chair.glb': ['Red'] })['chair.glb']).toEqual([name]);
});

test.each([
  ['{modle}.png', /unknown field "\{modle\}"/],
  ['{model}/../a.png', /"\.\." after a field/],
  [`{model}${'x'.repeat(250)}.png`, /no room/],
])('the template %s is refused', (template, message) => {
  expect(() => parseTemplate(template)).toThrow(message);
});

test.each([
  ['../../etc/passwd', '_._.._etc_passwd'],
  ['..', '__'],
  ['a\\b:c*?"<>|', 'a_b_c______'],
  ['a\0\n\u009b\u202eb', 'a____b'],
  ['-rf', '_rf'],
  ['%d {angle} $&', '%d {angle} $&'],
  ['NUL', '_NUL'],
  ['com1.old', '_com1.old'],
  [' ', 'unnamed'],
  ['Cafe\u0301 👩‍👧 走る', 'Café 👩‍👧 走る'],
])('the variant %j is called %j', (variant, name) => {
  expect(names('{variant}/{variant}.png', { 'a.glb': [variant] })['a.glb']).toEqual([`${name}/${name}.png`]);
});

test('whatever the names, each picture has its own, within the folder and in any order of models', () => {
  const pieces = ['a', 'A', '-', '.', '/', '\\', 'é', 'e\u0301', 'ß', 'ss', ' ', '\ud800', '走'.repeat(50)];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((parts) => parts.join(''));
  const file = fc.tuple(text, fc.constantFrom('.glb', '.zip')).map(([stem, end]) => `${stem}${end}`);
  const models = fc.dictionary(
    file.filter((name) => !/[/\ud800]/u.test(name)),
    fc.array(text, { minLength: 1, maxLength: 5 }),
  );
  const templates = fc.constantFrom(
    '{model}-{variant}.png',
    '{variant}{model}.png',
    '{model}/{variant}/a.png',
  );
  const holds = (template, given) => {
    const named = names(template, given);
    const all = Object.values(named).flat();
    expect(new Set(all.map((path) => path.normalize().toUpperCase())).size).toBe(all.length);
    for (const parts of all.map((path) => path.split('/'))) {
      expect(parts).toHaveLength(template.split('/').length);
      expect(parts.filter((part) => /^[.-]|\\|^$/.test(part) || Buffer.byteLength(part) > 255)).toEqual([]);
    }
    expect(names(template, Object.fromEntries(Object.entries(given).reverse()))).toEqual(named);
  };
  fc.assert(fc.property(templates, models, holds), { seed: 1, numRuns: 200 });
});

test('only what would share a name gets a tag', () => {
  const models = { 'a-b.glb': ['c', 'd'], 'a.glb': ['b-c'], 'e.glb': ['Red', 'red', 'Blue', 'Red'] };
  expect(names('{model}-{variant}.png', models)).toEqual({
    'a-b.glb': [like(`a-b${TAG}-c.png`), like(`a-b${TAG}-d.png`)],
    'a.glb': [like(`a${TAG}-b-c.png`)],
    'e.glb': [like(`e-Red${TAG}.png`), like(`e-red${TAG}.png`), 'e-Blue.png', like(`e-Red${TAG}.png`)],
  });
});

test.each(['{model}.png', '{angle}/{model}/a.png'])(
  "as models come and go, %s never gives one the name of another's picture",
  (template) => {
    const out = join(folderWith(), 'out');
    const owners = new Map();
    for (const run of ['a.zip', 'a.zip a.glb', 'a.glb', 'A.gltf', 'a.glb a.zip A.gltf']) {
      const named = names(template, Object.fromEntries(run.split(' ').map((file) => [file, ['']])), out);
      for (const [file, [name]] of Object.entries(named)) {
        expect(owners.get(name.toLowerCase()) ?? file).toBe(file);
        owners.set(name.toLowerCase(), file);
        mkdirSync(dirname(join(out, name)), { recursive: true });
        writeFileSync(join(out, name), file);
      }
    }
    expect(owners.size).toBe(4);
  },
);

test('the files that a model names are found even when it is damaged', async () => {
  const model = square();
  model.texture('my%20wood.png');
  const folder = folderWith({
    'a.glb': model.glb(),
    'cut.gltf': '\ufeff {"images": [{"uri": "MY\\u0020wood.png"}, {"uri": "absent.png"}',
    'my wood.png': '',
  });
  for (const name of ['a.glb', 'cut.gltf'])
    expect(await filesNamedBy(join(folder, name))).toEqual([join(folder, 'my wood.png')]);
  expect(await filesNamedBy(join(folder, 'absent.glb'))).toEqual([]);
});
