import { linkSync, lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { folderWith, png } from '../../gltf/fixtures.js';
import { cli, HEAD_ON, inShell, QUICK, readPicture, square, succeed } from './command.js';
import { traceOf } from './inspect/traces.js';

const GREEN = png(1, 1, [0, 255, 0, 255]);
const textured = (uri) => square().attribute('TEXCOORD_0', 'VEC2', Array(8).fill(0)).baseColorTexture(uri);

/** The model draws with f2.png and a.bin, and also names render.png, which nothing uses. */
function project() {
  const model = textured('f2.png');
  model.texture('render.png');
  const folder = folderWith({
    'm/a.gltf': model.gltf('a.bin'),
    'm/a.bin': model.binary,
    'm/f2.png': GREEN,
    'm/render.png': GREEN,
    'm/deep/folder1.png/file': '',
    't.json': traceOf([]),
  });
  const links = {
    'soft.png': 'm/f2.png',
    'soft01.png': 'm/f2.png',
    deep: 'm/deep',
    'ahead.json': 'new1.png',
    'twice0.png': 'twice1.png',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  linkSync(join(folder, 'm/f2.png'), join(folder, 'hard.png'));
  linkSync(join(folder, 't.json'), join(folder, 'hard.html'));
  return folder;
}

/** A file that is replaced gets a new number, even when its bytes are the same. */
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => [name, lstatSync(join(folder, name)).ino]);

const RENDER = `render m/a.gltf ${QUICK}`;

test.each([
  [`${RENDER} -o m/f2.png`, /--output "m\/f2.png".*the input ".*m\/f2.png"/],
  [`${RENDER} -o m/render.png`, /the input ".*render.png"/],
  [`${RENDER} -o soft.png`, /--output "soft.png".*the input/],
  [`${RENDER} -o hard.png`, /--output "hard.png".*the input/],
  [`${RENDER} -o deep/../f2.png`, /the input ".*m\/f2.png"/],
  [`${RENDER} --frames 10000000 -o m/f%d.png`, /--output "m\/f2.png".*the input/],
  [`${RENDER} --frames 2 -o soft%02d.png`, /--output "soft01.png".*the input/],
  [`${RENDER} --trace m/a.bin`, /--trace "m\/a.bin".*the input/],
  ['view m/a.gltf --trace m/f2.png', /--trace "m\/f2.png".*the input/],
  ['inspect t.json --html hard.html', /--html "hard.html".*the input "t.json"/],
  [`${RENDER} --frames 2 -o new%d.png --trace new1.png`, /--trace "new1.png".*--output "new1.png"/],
  [`${RENDER} --frames 2 -o new%d.png --trace ahead.json`, /--trace "ahead.json".*--output "new1.png"/],
  [`${RENDER} -o deep/new.png --trace m/deep/new.png`, /--trace.*--output "deep\/new.png"/],
  [`${RENDER} --frames 2 -o twice%d.png`, /--output "twice1.png".*--output "twice0.png"/],
  [`${RENDER} --frames 2 -o deep/folder%d.png`, /"deep\/folder1.png".*it is a folder/],
])('%s is refused before anything is written', async (line, message) => {
  const folder = project();
  const before = filesIn(folder);
  const { status, stderr } = await cli(folder, line);
  expect(stderr).toMatch(/^RP_FILE_UNWRITABLE: .*\n$/);
  expect(stderr).toMatch(message);
  expect(status).toBe(1);
  expect(filesIn(folder)).toEqual(before);
});

test('a trace does not replace the file that the report goes to', async () => {
  const { status, stderr } = await inShell(
    folderWith(),
    `render ${QUICK} --json --trace out.json > out.json`,
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/--trace "out.json".*standard output/)]);
});

test('a sequence that stops short of an input is written, and may be written again', async () => {
  const folder = project();
  writeFileSync(join(folder, 'm/f0.png'), 'old');
  linkSync(join(folder, 'm/f0.png'), join(folder, 'm/f1.png'));
  await succeed(folder, `${RENDER} --frames 2 -o m/f%d.png`);
  expect([0, 1, 2].map((frame) => readPicture(folder, `m/f${frame}.png`).width)).toEqual([4, 4, 1]);
});

test('--root lets a model read above its folder, and those files are inputs too', async () => {
  const folder = folderWith({ 'm/a.gltf': textured('../a.png').gltf(), 'a.png': GREEN });
  expect((await cli(folder, `${RENDER}`)).stderr).toMatch(/^RP_FILE_UNREADABLE: .*--root/);
  expect((await cli(folder, `${RENDER} --root . -o a.png`)).stderr).toMatch(/"a.png".*the input/);
  await succeed(folder, `render m/a.gltf ${HEAD_ON} --root .`);
  expect(readPicture(folder, 'render.png').at(16, 16)).toEqual([0, 255, 0, 255]);
});

test.each([
  ['50%discount.png', ['50%discount.png']],
  ['my%20dog%d0%b0%%d.png', ['my%20dog%d0%b0%%d.png']],
  ['%d/a.png', ['%d/a.png']],
  ['f%4d.png', ['f0000.png', 'f0001.png']],
  ['f%010dx.png', ['f0000000000x.png', 'f0000000001x.png']],
  ['%d/50%discount_$&%d%%_%02d.png', ['%d/50%discount_$&0%_00.png', '%d/50%discount_$&1%_01.png']],
  ['第%d帧.png', ['第0帧.png', '第1帧.png']],
])('-o %s with two frames writes %j, and says if that leaves one out', async (name, written) => {
  const folder = folderWith({ 'a.glb': square().glb(), '%d/other': '' });
  const { stderr } = await succeed(folder, `render a.glb ${QUICK} --frames 2 -o ${name}`);
  const pictures = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.png'));
  expect(pictures.sort()).toEqual(written);
  expect(stderr.includes('only the last frame')).toBe(written.length === 1);
});

test.each([
  [23.976, 4, [42, 41, 42, 42]],
  [90, 6, [11, 11, 11, 11, 12, 11]],
  [92, 4, [22, 21]],
  [100, 6, [20, 20, 20]],
  [120, 7, [17, 16, 25]],
  [1000, 25, [11, 14]],
])(
  'a WebP at %d fps with %d frames plays at its speed, with no delay that browsers stretch',
  async (fps, frames, delay) => {
    // Fast enough that no two frames are alike, which the encoder would join.
    const darting = square().clip('Dart', 'translation', [0, 0.2], 'VEC3', [-3, 0, 0, 3, 0, 0]);
    const folder = folderWith({ 'a.glb': darting.glb() });
    const flags = `${HEAD_ON} --animation Dart --fps ${fps} --frames ${frames}`;
    const { stderr } = await succeed(folder, `render a.glb ${flags} -o a.webp`);
    const image = sharp(readFileSync(join(folder, 'a.webp')), { animated: true });
    expect((await image.metadata()).delay).toEqual(delay);
    expect(stderr.includes('at most 90 frames a second')).toBe(delay.length < frames);

    // Each page shows the time at which it starts: the square's edge moves 0.12 pixels in a millisecond.
    const alpha = await image.extractChannel('alpha').raw().toBuffer();
    let start = 0;
    delay.forEach((ms, page) => {
      const row = (page * 32 + 16) * 32;
      expect(Math.abs(alpha.indexOf(255, row) - row - 0.12 * start)).toBeLessThan(0.6);
      start += ms;
    });
  },
);
