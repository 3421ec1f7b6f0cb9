import { basename, join } from 'node:path';
import { readModelInfo } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { findModels } from '../../../dist/apps/cli/catalogue/find-models.js';
import { planCatalogue } from '../../../dist/apps/cli/catalogue/plan.js';
import { readRequest } from '../../../dist/apps/cli/catalogue/request.js';
import { angles } from '../../../dist/apps/cli/values.js';
import { Fixture, folderWith, png } from '../../gltf/fixtures.js';
import { square, squareInColours } from './command.js';

const FILES = {
  'a.glb': squareInColours({ Navy: [0, 0, 1], Moss: [0, 1, 0] }).glb(),
  'b.glb': new Fixture().glb(),
};

async function readInfo(models, report) {
  for (const [index, { path }] of models.entries()) report(index, await readModelInfo(path));
}

async function plan({ output = '', ...flags }, files = FILES) {
  const folder = folderWith(files);
  const request = readRequest({ size: 8, output: `${folder}/${output}`, ...flags });
  return planCatalogue(findModels([folder]), request, readInfo);
}

const namesIn = ({ pictures }) => pictures.map(({ name }) => basename(name)).join(' ');

test.each([
  [{}, 'a.png b.png'],
  [{ variant: 'ALL', format: 'jpeg' }, 'a-Navy.jpg a-Moss.jpg b-default.jpg'],
  [{ angles: angles('top,45') }, 'a-top.png a-45.png b-top.png b-45.png'],
  [{ frames: 2 }, 'a-0000.png a-0001.png b-0000.png b-0001.png'],
  [{ each: true, output: 'new' }, 'a.png b.png'],
  [{ turntable: 2 }, 'a.webp b.webp'],
  [
    { orbit: [-30, 15], output: '{angle}-{variant}-{model}.png' },
    '330_15-default-a.png 330_15-default-b.png',
  ],
])('with %j, the pictures are %s', async (flags, names) => {
  expect(namesIn(await plan(flags))).toBe(names);
});

test.each([
  [{ output: 'a.png' }, /every model the same name/],
  [{ output: '{model}.png', variant: 'all' }, /every variant of ".*a.glb" the same name/],
  [{ output: '{model}.png', angles: angles('top,side') }, /every angle the same name/],
  [{ output: '{model}.png', frames: 2 }, /only one frame/],
  [{ output: '{model}%d.gif', frames: 2 }, /holds all the frames/],
  [{ output: '{model}.png', format: 'gif' }, /no name for --format gif/],
  [{ output: '{model}' }, /no known format/],
  [{ frames: 250_001 }, /250,001 pictures/],
  [{ limit: { pixels: 63 } }, /8x8 is over --limit pixels=63/],
  [{ trace: 't.json' }, /--trace is for a single run/],
  [{ variant: 'Rust' }, /RP_UNKNOWN_VARIANT.*0 "Navy".*No other model has it either/],
  [{ animation: 'Fly' }, /RP_UNKNOWN_ANIMATION/],
])('a catalogue with %j is refused', async (flags, message) => {
  await expect(plan(flags)).rejects.toThrow(message);
});

test('a model that lacks the variant or clip is drawn without it and warns, or with --strict fails', async () => {
  const flags = { variant: 'moss', animation: 'rise' };
  const lenient = await plan(flags);
  expect(namesIn(lenient)).toBe('a-Moss.png b-default.png');
  expect(lenient.pictures.map(({ job: { options } }) => [options.variant, options.animation])).toEqual([
    [1, 1],
    [undefined, 'none'],
  ]);
  expect(lenient.models.map(({ warnings }) => warnings.length)).toEqual([0, 2]);

  const strict = await plan({ ...flags, strict: true });
  expect([namesIn(strict), strict.models[1].failure.code]).toEqual(['a-Moss.png', 'RP_STRICT']);
});

test("no picture replaces another model's texture, or is skipped for one", async () => {
  const textured = square();
  textured.texture('b.png');
  const files = { ...FILES, 'c.gltf': textured.gltf(), 'b.png': png(1, 1, [0, 0, 0, 0]) };
  for (const skipExisting of [undefined, true])
    await expect(plan({ skipExisting }, files)).rejects.toThrow(/RP_FILE_UNWRITABLE.*b.png.*the input/);
});

test('a job is plain data with absolute paths', async () => {
  const [{ job }] = (await plan({ root: '.', environment: 'sky.hdr', timeout: 5, frames: 2 })).pictures;
  expect(JSON.parse(JSON.stringify(job))).toEqual(job);
  expect(job.options).toMatchObject({
    root: process.cwd(),
    environment: join(process.cwd(), 'sky.hdr'),
    frame: 0,
  });
});
