import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync, symlinkSync, watch } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../gltf/fixtures.js';
import { coveredBox, FLAT, HEAD_ON, readPicture, square, startCli, succeed } from './command.js';

const withSquare = (others) => folderWith({ 'a.glb': square().glb(), ...others });

test('the last frame is written, as the flags for camera, clip, time and background ask', async () => {
  const folder = withSquare();
  const flags = `${HEAD_ON} --background #336699 --animation Rise --time 0.25 --frames 3 --fps 8`;
  const { stdout } = await succeed(folder, `render a.glb ${flags}`);
  const { at, width, height } = readPicture(folder, 'render.png');
  const [red, blue] = [
    [255, 0, 0, 255],
    [0x33, 0x66, 0x99, 255],
  ];
  expect([width, height, at(12, 7), at(12, 8), at(19, 15), at(19, 16)]).toEqual([
    32,
    32,
    blue,
    red,
    red,
    blue,
  ]);
  expect(stdout).toMatch(/^Drew 3 frames of 32x32.*Game.*Render.*Picture: .*render\.png\n$/s);
});

test('%04d writes every frame, and a frame is the same by --frames as by --time', async () => {
  const folder = withSquare();
  await succeed(folder, `render a.glb ${HEAD_ON} --frames 6 --fps 8 -o f%04d.png`);
  const names = [0, 1, 2, 3, 4, 5].map((frame) => `f000${frame}.png`);
  expect(readdirSync(folder).sort()).toEqual(['a.glb', ...names]);
  expect(names.map((name) => coveredBox(readPicture(folder, name)).left)).toEqual([12, 13, 14, 15, 16, 17]);

  const framed = 'render a.glb --size 48x32 --copies 3 --fps 8 --threads none';
  await succeed(folder, `${framed} --frames 6 -o by-frames.png`);
  await succeed(folder, `${framed} --time 0.625 -o by-time.png`);
  expect(readPicture(folder, 'by-time.png').data).toEqual(readPicture(folder, 'by-frames.png').data);
});

test('.webp is a looping animation at the given rate', async () => {
  const folder = withSquare();
  await succeed(folder, `render a.glb ${HEAD_ON} --frames 3 --fps 3 -o a.webp`);
  const metadata = await sharp(readFileSync(join(folder, 'a.webp')), { animated: true }).metadata();
  expect(metadata).toMatchObject({ pages: 3, width: 32, pageHeight: 32, loop: 0, delay: [333, 334, 333] });
});

test('a model is framed the same in millimetres, in kilometres and far from the origin', async () => {
  const placed = (node) =>
    square()
      .edit((json) => Object.assign(json.nodes[0], node))
      .glb();
  const models = {
    'a.glb': placed({}),
    'small.glb': placed({ scale: [1e-4, 1e-4, 1e-4] }),
    'large.glb': placed({ scale: [1e5, 1e5, 1e5] }),
    'far.glb': placed({ translation: [4e8, -3e8, 6e8] }),
  };
  const folder = folderWith(models);
  const boxes = [];
  for (const name of Object.keys(models)) {
    await succeed(folder, `render ${name} ${FLAT} --size 64x48 --animation none`);
    boxes.push(coveredBox(readPicture(folder, 'render.png')));
  }
  expect(boxes[0]).toMatchObject({ top: 3, bottom: 44 });
  expect(boxes).toEqual(Array(4).fill(boxes[0]));
});

test('copies stand apart, each at its own phase', async () => {
  const growing = square().clip('Grow', 'scale', [0, 1], 'VEC3', [0.25, 0.25, 1, 1, 1, 1]);
  const folder = folderWith({ 'a.glb': growing.glb() });
  await succeed(folder, `render a.glb ${HEAD_ON} --size 64x64 --copies 2 --animation Grow --time 0`);
  const { at } = readPicture(folder, 'render.png');
  const row = Array.from({ length: 64 }, (_, x) => (at(x, 32)[3] ? '#' : ' ')).join('');
  expect(row.match(/#+/g).map((run) => run.length)).toEqual([4, 12]);
});

test("--camera looks through the model's own camera", async () => {
  const fixture = square().edit((json) => {
    json.cameras = [{ type: 'orthographic', orthographic: { xmag: 2, ymag: 2, znear: 1, zfar: 9 } }];
    json.scenes[0].nodes.push(json.nodes.push({ name: 'Front', camera: 0, translation: [1, 0, 5] }) - 1);
  });
  const folder = folderWith({ 'a.glb': fixture.glb() });
  await succeed(folder, `render a.glb ${FLAT} --size 32x32 --camera Front`);
  expect(coveredBox(readPicture(folder, 'render.png'))).toEqual({ left: 0, right: 15, top: 8, bottom: 23 });
});

test('--json prints statistics alone, and flags reach the runtime and the trace', async () => {
  const fixture = square().edit((json) => Object.assign(json, { extensionsUsed: ['ACME_glitter'] }));
  const folder = folderWith({ 'a.glb': fixture.glb() });
  const flags = '--backend null --frames 4 --threads render --workers 1 --set pipeMode=1 --validate';
  const { stdout, stderr } = await succeed(folder, `render a.glb ${flags} --json --trace t.json`);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({
    frames: 4,
    device: { backend: 'null' },
    mode: { threads: 'render', workers: 1, pipeMode: 1 },
    output: null,
    leaks: [],
  });
  expect(report.threads.find(({ name }) => name === 'Render').busyMs).toBeGreaterThan(0);
  expect(stderr).toMatch(/^warning: RP_EXTENSION_IGNORED: "a.glb": .*"ACME_glitter".*\n$/);
  const { traceEvents } = JSON.parse(readFileSync(join(folder, 't.json'), 'utf8'));
  const game = traceEvents.find(({ name, args }) => name === 'thread_name' && args.name === 'Game').tid;
  expect(traceEvents.filter(({ name, tid }) => name === 'Frame' && tid === game)).toHaveLength(4);
});

test('the demo moves, works all four pipes, leaks nothing, and is the same in every pipe mode', async () => {
  const folder = folderWith();
  const demo = 'render --size 96x54 --samples 1 --copies 30 --frames 2 --fps 4 --json';
  const { stdout, stderr } = await succeed(folder, `${demo} --trace t.json -o many%d.png`);
  await succeed(folder, `${demo} --pipe-mode 1 --threads none -o one.png`);
  await succeed(folder, `${demo} --pipe-mode 0 --threads render --workers 0 -o zero.png`);
  const { device, leaks } = JSON.parse(stdout);
  expect(leaks).toEqual([]);
  const { traceEvents } = JSON.parse(readFileSync(join(folder, 't.json'), 'utf8'));
  const batches = traceEvents.filter(({ cat, ph }) => cat === 'pipe' && ph === 'X').map(({ name }) => name);
  expect([...new Set(batches)].sort()).toEqual(['Cable', 'Groom', 'ParticleData', 'SkeletalMesh']);
  expect(stderr.includes('software device')).toBe(device.type === 'software');

  const [first, second, ...others] = ['many0', 'many1', 'one', 'zero'].map(
    (name) => readPicture(folder, `${name}.png`).data,
  );
  expect(new Set(new Uint32Array(new Uint8Array(second).buffer)).size).toBeGreaterThan(1000);
  expect(second.equals(first)).toBe(false);
  expect(others.map((other) => other.equals(second))).toEqual([true, true]);
});

test('an output that is a link is written through it', async () => {
  const folder = withSquare({ 'real.png': 'old' });
  symlinkSync('real.png', join(folder, 'link.png'));
  await succeed(folder, 'render a.glb --backend null --size 5x3 -o link.png');
  expect(lstatSync(join(folder, 'link.png')).isSymbolicLink()).toBe(true);
  expect(readPicture(folder, 'real.png').width).toBe(5);
});

test('Ctrl-C ends a render and leaves the existing output as it was', async () => {
  const warns = square().edit((json) => Object.assign(json, { extensionsUsed: ['ACME_glitter'] }));
  const folder = folderWith({ 'a.glb': warns.glb(), 'old.png': 'old' });
  const { child, done } = startCli(folder, 'render a.glb --size 32x32 --frames 10000000 -o old.png');
  await once(child.stderr, 'data');
  child.kill('SIGINT');
  expect((await done).signal).toBe('SIGINT');
  expect(readdirSync(folder).sort()).toEqual(['a.glb', 'old.png']);
  expect(readFileSync(join(folder, 'old.png'), 'utf8')).toBe('old');
});

test('Ctrl-C in a sequence leaves only whole frames', async () => {
  const folder = withSquare();
  const { child, done } = startCli(
    folder,
    'render a.glb --size 32x32 --threads none --frames 10000000 -o %d.png',
  );
  const watcher = watch(folder, (_, name) => name === '3.png' && child.kill('SIGINT'));
  onTestFinished(() => watcher.close());
  expect((await done).signal).toBe('SIGINT');
  for (const name of readdirSync(folder).filter((name) => name !== 'a.glb')) {
    expect(name).toMatch(/^\d+\.png$/);
    expect(readPicture(folder, name).width).toBe(32);
  }
});
