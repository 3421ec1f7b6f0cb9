import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { zipSync } from 'fflate';
import { PNG } from 'pngjs';
import { start } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { createStudio } from 'renderpipe/studio';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { square, startProgram } from '../apps/cli/command.js';
import { Fixture, folderWith, png } from '../gltf/fixtures.js';
import { FLAT, middleOf, outcomesOf, redOf, tile, useWatchedStudio } from './kit.js';

const watched = useWatchedStudio('./watch-loads.js', {
  limits: { triangles: 100, textureSize: 256, fileBytes: 1e6, pixels: 1e6 },
});
const render = (source, options) => watched.studio.render(source, { ...FLAT, ...options });

test('each of many calls in flight gets its own picture or its own error', async () => {
  const tooMany = new Fixture(Array.from({ length: 9 * 101 }, (_, at) => at % 7)).glb();
  const cut = png(2, 2, Array(16).fill(9)).subarray(0, 45);
  const bad = [
    [Buffer.from('not a model'), 'RP_BAD_MODEL'],
    [tooMany, 'RP_MODEL_TOO_LARGE'],
    [
      tile(0)
        .baseColorTexture(png(257, 1, Array(4 * 257).fill(0)))
        .glb(),
      'RP_MODEL_TOO_LARGE',
    ],
    [tile(0).baseColorTexture(cut).glb(), 'RP_BAD_MODEL'],
    [Buffer.alloc(1e6 + 1), 'RP_MODEL_TOO_LARGE'],
    ['missing.glb', 'RP_FILE_UNREADABLE'],
  ];
  const cases = Array.from({ length: 48 }, (_, at) =>
    at % 4 === 1 ? bad[(at >> 2) % 6] : [tile(5 * at).glb(), 5 * at],
  );
  const calls = cases.map(([source], at) => render(source, { size: [16 + (at % 3), 16] }));
  expect(await outcomesOf(calls)).toEqual(cases.map(([, outcome]) => outcome));
  expect(new Set(watched.loads().map(([pid]) => pid)).size).toBe(1);
});

test('a model is a path, a URL, bytes, a blob or a zip', async () => {
  const model = tile(70);
  const zip = zipSync({ 'a/m.gltf': model.gltf('m.bin'), 'a/m.bin': model.binary, 'b.glb': tile(90).glb() });
  const path = join(folderWith({ 'm.glb': model.glb() }), 'm.glb');
  const sources = [path, pathToFileURL(path), Uint8Array.from(model.glb()).buffer, new Blob([model.glb()])];
  const calls = [
    ...sources.map((source) => render(source)),
    ...['m.gltf', 'b.glb'].map((entry) => render(zip, { entry })),
  ];
  expect(await outcomesOf(calls)).toEqual([70, 70, 70, 70, 70, 90]);
  expect(await watched.studio.info(zip, { entry: 'b.glb' })).toMatchObject({ triangles: 2 });
});

test('a blob is read only when its turn comes, and one that cannot be read fails alone', async () => {
  const blobWith = (arrayBuffer) => Object.assign(new Blob(['glTF']), { arrayBuffer });
  const controller = new AbortController();
  let reads = 0;
  let finishReads;
  const held = new Promise((resolve) => {
    finishReads = resolve;
  });
  const slow = blobWith(() => {
    reads++;
    return held;
  });
  const calls = Array.from({ length: 20 }, () => render(slow, { signal: controller.signal }));
  controller.abort();
  expect([new Set(await outcomesOf(calls)), reads]).toEqual([new Set(['AbortError']), 6]);
  finishReads(new ArrayBuffer(4));
  const gone = blobWith(() => Promise.reject(new DOMException('', 'NotReadableError')));
  expect(await outcomesOf([render(gone), render(tile(9).glb())])).toEqual(['RP_FILE_UNREADABLE', 9]);
});

test('a buffer may be used again as soon as the call is made', async () => {
  const models = Array.from({ length: 12 }, (_, at) => tile(100 + at).glb());
  const buffer = Buffer.alloc(models[0].length);
  const calls = models.map((model) => render(buffer.fill(model)));
  expect(await outcomesOf(calls)).toEqual(models.map((_, at) => 100 + at));
});

test('several pictures of one model load it once, and a file that has changed is loaded again', async () => {
  const path = join(folderWith({ 'm.glb': tile(111, 'path').glb() }), 'm.glb');
  const bytes = tile(20, 'bytes').glb();
  const angles = [0, 10, 20, 30].map((azimuth) => ({ orbit: [azimuth, 0] }));
  for (const options of angles) await render(Buffer.from(bytes), options);
  expect(await outcomesOf(angles.map((options) => render(path, options)))).toEqual([111, 111, 111, 111]);
  expect(watched.loads().map(([, name]) => name)).toEqual(['bytes', 'path']);
  for (const red of [112, 113, 114]) {
    writeFileSync(path, tile(red, 'path').glb());
    expect(redOf(await render(path))).toBe(red);
  }
});

test('a picture is the same whatever was drawn before it', async () => {
  const noise = Array.from({ length: 4 * 256 * 256 }, (_, at) => (at % 4 === 3 ? 255 : (at * at) % 251));
  const model = tile(0)
    .baseColorTexture(png(256, 256, noise))
    .glb();
  const plain = () => watched.studio.render(model, { size: 24 });
  const first = await plain();
  const others = [
    { size: 300, view: 'base-color', background: 'red', orbit: 'front', samples: 1 },
    { size: 24, exposure: 4, environmentRotation: 90, copies: 3, time: 1, up: 'z', orthographic: true },
  ];
  const [large, , again] = await Promise.all([
    ...others.map((each) => watched.studio.render(model, each)),
    plain(),
  ]);
  expect([again.data.equals(first.data), (await plain()).data.equals(first.data)]).toEqual([true, true]);
  // The coarse levels of the first picture would be nearly of one grey.
  const { data } = PNG.sync.read(large.data);
  expect(new Set(data.subarray(4 * 300 * 150, 4 * 300 * 151)).size).toBeGreaterThan(100);
});

test('a picture has the format, size and background that are asked for', async () => {
  const model = tile(200).glb();
  for (const [format, name] of [
    [undefined, 'png'],
    ['JPG', 'jpeg'],
    ['WebP', 'webp'],
    ['gif', 'gif'],
  ]) {
    const rendered = await render(model, {
      format,
      size: [24, 16],
      background: '#FFF',
      quality: 100,
      margin: 0.3,
    });
    expect(rendered).toMatchObject({
      format: name,
      type: `image/${name}`,
      width: 24,
      height: 16,
      warnings: [],
    });
    expect(rendered.data.buffer.byteLength).toBe(rendered.data.length);
    expect(await sharp(rendered.data).metadata()).toMatchObject({ format: name, width: 24, height: 16 });
    const [red, green, blue] = await sharp(rendered.data).raw().toBuffer();
    expect(Math.min(red, green, blue)).toBeGreaterThan(250);
  }
});

test('the shadow of a model that fills the picture, but not its box, fades out before the edge', async () => {
  const tips = [1, -1].flatMap((sign) => [sign, 0, 0, 0, sign, 0, 0, 0, sign]);
  const faces = [0, 1, 2, 2, 1, 3, 3, 1, 5, 5, 1, 0, 0, 2, 4, 2, 3, 4, 3, 5, 4, 5, 0, 4];
  const octahedron = new Fixture(tips).indices(faces).glb();
  const { data } = await watched.studio.render(octahedron, { size: 64, background: 'transparent' });
  const alphas = PNG.sync.read(data).data.filter((_, at) => at % 4 === 3);
  expect(Math.max(...alphas.subarray(63 * 64))).toBe(0);
  expect(Math.max(...alphas.subarray(59 * 64, 60 * 64))).toBeGreaterThan(20);
});

test('supersampling smooths edges, and keeps colours', async () => {
  const [plain, smooth] = await Promise.all(
    [1, 4].map((supersample) => render(tile(60).glb(), { size: 32, supersample })),
  );
  const alphasOf = ({ data }) => new Set(PNG.sync.read(data).data.filter((_, at) => at % 4 === 3)).size;
  expect(alphasOf(plain)).toBe(2);
  expect(alphasOf(smooth)).toBeGreaterThan(8);
  expect([smooth.width, ...middleOf(smooth)]).toEqual([32, 60, 40, 200, 255]);
});

test('a turntable is an animation, whose frames can also be had one by one', async () => {
  const model = square()
    .edit(({ materials }) => Object.assign(materials[0], { doubleSided: true }))
    .glb();
  const options = { size: 16, turntable: 4, orbit: 'front', orthographic: true };
  const whole = await render(model, { ...options, format: 'gif' });
  const frames = await Promise.all([0, 1, 2, 3].map((frame) => render(model, { ...options, frame })));
  const shown = (pixels) => [...pixels.filter((_, at) => at % 4 === 3)].map(Boolean);
  const single = frames.map(({ data }) => shown(PNG.sync.read(data).data));
  expect(single.map((frame) => frame.filter(Boolean).length)).toEqual([196, 0, 196, 0]);
  expect(shown(await sharp(whole.data, { animated: true }).raw().toBuffer())).toEqual(single.flat());
});

test('warnings come with the picture, or with strict in its place', async () => {
  const model = tile(10)
    .edit((json) => Object.assign(json, { extensionsUsed: ['ACME_glow'] }))
    .glb();
  expect((await render(model)).warnings).toEqual([expect.stringMatching(/^RP_\w+: .*ACME_glow/)]);
  await expect(render(model, { strict: true, name: 'lamp' })).rejects.toThrow(
    /^RP_STRICT: "lamp": .*ACME_glow/,
  );
});

test.each([
  [{ size: 0 }, /`size` cannot be 0/],
  [{ size: [512] }, /`size` cannot be/],
  [{ size: 600, supersample: 2 }, /1,440,000 pixels/],
  [{ sise: 8 }, /Did you mean "size"/],
  [{ orbit: [0, 91] }, /`orbit` cannot be/],
  [{ orbit: 'constructor' }, /`orbit` cannot be/],
  [{ orbit: 'top', eye: [1, 1, 1] }, /`eye` cannot be used with `orbit`/],
  [{ background: '#ffffff80' }, /opaque colour/],
  [{ format: 'jpeg' }, /transparent/],
  [{ frames: 2 }, /holds one frame/],
  [{ frames: 2, frame: 2 }, /must be below/],
  [{ timeout: 0 }, /`timeout`/],
  [{ camera: 'Main' }, /matches no camera/],
])('%j is refused', async (options, message) => {
  const refusal = { code: 'RP_BAD_ARGUMENT', message: expect.stringMatching(message) };
  await expect(render(tile(0).glb(), options)).rejects.toMatchObject(refusal);
});

test('an abort rejects its calls with the reason, whether they wait or are under way, and no others', async () => {
  const controller = new AbortController();
  const calls = Array.from({ length: 30 }, (_, at) =>
    render(tile(at).glb(), at % 2 ? { signal: controller.signal } : {}),
  );
  controller.abort(new RangeError('gone'));
  calls.push(render(tile(1).glb(), { signal: controller.signal }));
  expect(await outcomesOf(calls)).toEqual([
    ...Array.from({ length: 30 }, (_, at) => (at % 2 ? 'RangeError' : at)),
    'RangeError',
  ]);
  expect(watched.loads().filter(([, name]) => Number(name.slice(5)) % 2).length).toBeLessThan(4);
});

test('studios work beside each other and beside a runtime, and close waits for the calls in flight', async () => {
  const runtime = await start({ backend: nullBackend(), settings: { threads: 'none' } });
  onTestFinished(() => runtime.close());
  const other = await createStudio({ backend: 'null' });
  const calls = [other.render(new Blob([tile(1, 'other').glb()]), FLAT), render(tile(2).glb())];
  await other.close();
  expect((await calls[0]).device).not.toBe((await calls[1]).device);
  const [pid] = watched.loads().find(([, name]) => name === 'other');
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  await expect(other.render(tile(1).glb())).rejects.toMatchObject({ code: 'RP_CLOSED' });
  await other.close();
});

test('a texture that the heap has no room for is scaled down, with a warning', async () => {
  const small = await createStudio({ backend: 'null', settings: { 'heap.bytes': 128 * 2 ** 20 } });
  onTestFinished(() => small.close());
  const large = sharp({ create: { width: 4096, height: 4096, channels: 3, background: 'red' } });
  // With no UVs, every pixel samples one texel of the finest level.
  const model = square()
    .baseColorTexture(await large.jpeg().toBuffer())
    .glb();
  expect((await small.render(model, FLAT)).warnings).toContainEqual(
    expect.stringMatching(/^RP_TEXTURE_REDUCED/),
  );
});

test('a model with large files makes way for the next', async () => {
  const model = tile(1, 'large');
  const folder = folderWith({ 'm.gltf': model.gltf('m.bin'), 'm.bin': model.binary });
  truncateSync(join(folder, 'm.bin'), 257 * 2 ** 20);
  const studio = await createStudio({ backend: 'null' });
  onTestFinished(() => studio.close());
  for (const source of [join(folder, 'm.gltf'), tile(2, 'small').glb(), join(folder, 'm.gltf')])
    await studio.render(source, FLAT);
  expect(watched.loads().map(([, name]) => name)).toEqual(['large', 'small', 'large']);
});

test('a studio that cannot start says why', async () => {
  await expect(createStudio({ device: 'no such device' })).rejects.toMatchObject({ code: 'RP_NO_DEVICE' });
  await expect(createStudio({ limits: { triangle: 5 } })).rejects.toThrow('Did you mean "triangles"');
  await expect(createStudio({ settings: { threads() {} } })).rejects.toThrow(/^RP_BAD_ARGUMENT: .*"threads"/);
});

test('a program ends when its calls are done, even if it forgets to close', async () => {
  const path = join(folderWith({ 'm.glb': tile(1).glb() }), 'm.glb');
  const program = `import { createStudio } from 'renderpipe/studio';
    const studio = await createStudio({ backend: 'null' });
    studio.render(process.argv[1], { size: 4 }).then(({ type }) => console.log(type));`;
  const { done } = startProgram(process.execPath, ['--input-type=module', '-e', program, path]);
  // The streams close only when the studio's process has ended too.
  expect(await done).toMatchObject({ status: 0, stdout: 'image/png\n', stderr: '' });
});
