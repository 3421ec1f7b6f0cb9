import { once } from 'node:events';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { folderWith, png } from '../../gltf/fixtures.js';
import {
  childrenOf,
  cli,
  glittering,
  inShell,
  isRunning,
  MAIN,
  readPicture,
  square,
  squareInColours,
  startCli,
  startProgram,
  succeed,
} from './command.js';

const FLAT = '--view base-color --samples 1 --size 8';
const ESCAPE = '\x1b';
const bytesOf = (folder, name) => readFileSync(join(folder, name));

test('--each draws every variant and angle, goes on past a bad file, and resumes', async () => {
  const folder = folderWith({
    'in/bad.glb': 'no model',
    'in/chair.zip': zipSync({
      'table.glb': square().glb(),
      'x/scene.glb': squareInColours({ Navy: [0, 0, 1], '../Moss': [0, 1, 0] }).glb(),
    }),
    'in/lamps/tall.GLB': glittering().glb(),
  });
  const line = `render in --each --entry scene.glb --variant all --angles front,20 ${FLAT} -o out/{model}/{variant}-{angle}.png`;
  const first = await cli(folder, line);
  const colours = {
    'chair/Navy': [0, 0, 255, 255],
    'chair/_._Moss': [0, 255, 0, 255],
    'lamps-tall/default': [255, 0, 0, 255],
  };
  for (const [name, colour] of Object.entries(colours)) {
    const [front, turned] = ['front', '20'].map((angle) => readPicture(folder, `out/${name}-${angle}.png`));
    expect([front.at(4, 4), turned.at(4, 4), front.data.equals(turned.data)]).toEqual([
      colour,
      colour,
      false,
    ]);
  }
  expect(readdirSync(join(folder, 'out'), { recursive: true })).toHaveLength(8);
  expect(first).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^Drew 6 pictures .* 1 of 3 models failed\.\n$/),
  });
  expect(first.stderr.replace(/^\[\d\/6\] out\/.*\n/gm, '').split('\n')).toEqual([
    expect.stringMatching(/^RP_BAD_MODEL: "in\/bad.glb": /),
    expect.stringMatching(/^warning: RP_EXTENSION_IGNORED: "in\/lamps\/tall.GLB": /),
    '',
  ]);
  expect(first.stderr).toContain('[6/6]');

  const whole = bytesOf(folder, 'out/chair/Navy-20.png');
  writeFileSync(join(folder, 'out/chair/Navy-20.png'), '');
  writeFileSync(join(folder, 'out/chair/Navy-front.png'), 'kept');
  utimesSync(join(folder, 'out/chair/Navy-front.png'), 1, 1);
  const second = await cli(folder, `${line} --skip-existing --json`);
  const report = JSON.parse(second.stdout);
  expect(report).toMatchObject({
    models: 3,
    failedModels: 1,
    drawn: 1,
    skipped: 5,
    failures: [{ code: 'RP_BAD_MODEL' }],
  });
  expect(report.pictures[1]).toMatchObject({ variant: 'Navy', angle: '20', status: 'drawn' });
  expect(bytesOf(folder, 'out/chair/Navy-20.png')).toEqual(whole);
  expect(String(bytesOf(folder, 'out/chair/Navy-front.png'))).toBe('kept');
  expect(second.stderr).toContain('note: "in/chair.zip" is newer');
});

test('a model that fails is named once, and a run with nothing to draw needs no device', async () => {
  const folder = folderWith({ 'a.glb': glittering().glb(), 'b.glb': square().glb() });
  const line = `render b.glb --each --angles front,top,side ${FLAT}`;
  const { status, stderr } = await cli(folder, `${line} a.glb --strict --backend null`);
  expect([status, stderr.match(/^.*a\.glb.*/gm)]).toEqual([
    1,
    [expect.stringMatching(/^RP_STRICT: "a.glb": /)],
  ]);
  expect(readdirSync(join(folder, 'renders'))).toEqual(['b-front.png', 'b-side.png', 'b-top.png']);
  expect((await succeed(folder, `${line} --skip-existing --device nonesuch`)).stdout).toContain('kept 3');
});

test('a single run, through files or streams, gives the bytes that a catalogue does', async () => {
  const noise = Array.from({ length: 4 * 64 * 64 }, (_, at) => (at * at) % 251);
  const model = square()
    .attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 1, 1, 0, 1])
    .baseColorTexture(png(64, 64, noise));
  const folder = folderWith({ 'a.glb': model.glb() });
  for (const [flags, format] of [
    ['--size 16 --orbit -20,10 --margin 10% --supersample 2 --quality 70', 'jpg'],
    [`${FLAT} --turntable 3 --up z`, 'gif'],
  ]) {
    await succeed(folder, `render a.glb --each ${flags} -o {model}.${format}`);
    const single = await inShell(folder, `render - ${flags} --format ${format} -o - <a.glb >single`);
    expect(single.status, single.stderr).toBe(0);
    expect(bytesOf(folder, 'single')).toEqual(bytesOf(folder, `a.${format}`));
  }
});

test('--device all shares the pictures between the two software drivers', async () => {
  const manifests = '/usr/share/vulkan/icd.d';
  const lavapipe = join(
    manifests,
    readdirSync(manifests).find((name) => name.startsWith('lvp_')),
  );
  const VK_ICD_FILENAMES = `${lavapipe}:/usr/lib/chromium/vk_swiftshader_icd.json`;
  const folder = folderWith({ 'a.glb': square().glb(), 'b.glb': square().glb() });
  const line = `render . --each --device ALL --angles 0,5,10,15 ${FLAT} --json`;
  const { stdout, stderr } = await cli(folder, line, { VK_ICD_FILENAMES });
  const { pictures } = JSON.parse(stdout);
  expect([...new Set(pictures.map(({ device }) => device?.split(' ')[0]))].sort(), stderr).toEqual([
    'SwiftShader',
    'llvmpipe',
  ]);
  expect(pictures.map(({ output }) => readPicture(folder, `renders/${basename(output)}`).at(4, 4))).toEqual(
    Array(8).fill([255, 0, 0, 255]),
  );
});

test('Ctrl-C in a catalogue leaves only whole pictures, and no process', async () => {
  const folder = folderWith({ 'a.glb': square().glb() });
  const { child, done } = startCli(folder, 'render a.glb --each --backend null --size 4 --frames 2000');
  await once(child.stderr, 'data');
  const children = childrenOf(child.pid);
  child.kill('SIGINT');
  const { signal, stdout, stderr } = await done;
  expect([signal, stdout, stderr.replace(/^\[.*\n/gm, '')]).toEqual(['SIGINT', '', '']);
  expect(children.map(isRunning)).toEqual([false]);
  for (const name of readdirSync(join(folder, 'renders')))
    expect(readPicture(folder, `renders/${name}`).width).toBe(4);
});

test('on a terminal, no picture is printed, and the progress bar erases no message', async () => {
  const folder = folderWith({ 'a.glb': 'no model', 'b.glb': square().glb() });
  const run = `"${process.execPath}" "${MAIN}" render`;
  const lines = `${run} b.glb -o -; ${run} . --each --backend null --size 4`;
  const { stdout } = await startProgram('script', ['-qc', lines, '/dev/null'], { cwd: folder }).done;
  // The bar saves the cursor when it starts, and goes back there to clear the line when it stops.
  const bars = new RegExp(`${ESCAPE}7[^\n]*?${ESCAPE}8${ESCAPE}\\[1G${ESCAPE}\\[2K`, 'g');
  expect(stdout).toContain('2/2 pictures');
  expect(stdout.replace(bars, '').split('\r\n')).toEqual([
    expect.stringMatching(/^RP_BAD_FLAG: --output "-" .*terminal/),
    expect.stringMatching(/^RP_BAD_MODEL: ".\/a.glb"/),
    expect.stringMatching(/^Drew 1 picture/),
    '',
  ]);
});
