import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterEach, expect, test, vi } from 'vitest';
import { planAnimation } from '../../dist/studio/animation/index.js';
import { folderWith } from '../gltf/fixtures.js';

afterEach(() => vi.unstubAllEnvs());

const DEFAULTS = { width: 32, height: 16, frames: 3, fps: 30, quality: 90, isTransparent: false };

function paint({ width, height }, colorAt) {
  const pixels = new Uint8Array(4 * width * height);
  for (let at = 0; at < width * height; at++) {
    const [red, green, blue, alpha = 255] = colorAt(at % width, Math.floor(at / width));
    pixels.set([red, green, blue, alpha], 4 * at);
  }
  return { width, height, pixels };
}

/** Adds every frame without waiting, so that their order is the writer's work. */
async function write(given, colorAt, path = join(folderWith(), 'a.tmp')) {
  const options = { ...DEFAULTS, ...given };
  const plan = planAnimation(options);
  const writer = await plan.open(path);
  const pictures = [...Array(options.frames).keys()]
    .filter(plan.wants)
    .map((frame) => paint(options, (x, y) => colorAt(frame, x, y)));
  await Promise.all([...pictures.map((picture) => writer.add(picture)), writer.finish()]);
  return { path, data: readFileSync(path), pictures, note: plan.note };
}

async function decode(data) {
  const image = sharp(data, { animated: true });
  const { pages = 1, ...facts } = await image.metadata();
  const strip = await image.ensureAlpha().raw().toBuffer();
  const size = strip.length / pages;
  return {
    ...facts,
    frames: Array.from({ length: pages }, (_, at) => strip.subarray(at * size, (at + 1) * size)),
  };
}

const worstError = (a, b) => a.reduce((worst, value, at) => Math.max(worst, Math.abs(value - b[at])), 0);
const meanError = (a, b) => a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0) / a.length;
const grey = (level) => [level, level, level];

test.each([
  ['webp', 30, 4, [33, 34, 33, 33], undefined],
  ['webp', 100, 5, [20, 30], /90 frames a second.*1 frame in 2/],
  ['gif', 30, 4, [30, 40, 30, 30], undefined],
  ['gif', 50, 2, [20, 20], undefined],
  ['gif', 60, 6, [30, 40, 30], /50 frames a second.*1 frame in 2/],
])(
  'a %s at %d fps with %d frames loops at its speed, with its frames in order',
  async (format, fps, frames, delay, note) => {
    const written = await write({ format, fps, frames }, (frame) => grey(40 * frame));
    const read = await decode(written.data);
    expect(read).toMatchObject({ format, delay, loop: 0, width: 32, pageHeight: 16 });
    for (const [at, { pixels }] of written.pictures.entries())
      expect(worstError(read.frames[at], pixels)).toBeLessThan(2);
    expect(written.note).toEqual(note && expect.stringMatching(note));
  },
);

test.each(['webp', 'gif'])(
  'a transparent %s leaves no trail, and has empty and repeated frames',
  async (format) => {
    const columns = [0, 3, undefined, 1, 1];
    const options = { format, width: 33, height: 9, frames: 5, isTransparent: true };
    const { data, pictures } = await write(options, (frame, x) => [
      200,
      0,
      0,
      x >> 3 === columns[frame] ? 255 : 0,
    ]);
    const alphas = (pixels) => [...pixels].filter((_, at) => at % 4 === 3);
    expect((await decode(data)).frames.map(alphas)).toEqual(pictures.map(({ pixels }) => alphas(pixels)));
  },
);

test.each(['webp', 'gif'])('one frame makes a still %s, at any rate', async (format) => {
  const { data, pictures } = await write({ format, frames: 1, fps: 1000, width: 1, height: 1 }, () =>
    grey(99),
  );
  const { frames } = await decode(data);
  expect(frames).toHaveLength(1);
  expect(worstError(frames[0], pictures[0].pixels)).toBeLessThan(2);
});

test('a GIF keeps every pixel of frames with 255 colours, however little they repeat', async () => {
  let seed = 1;
  const noise = () => {
    seed = (seed * 48271) % 0x7fffffff;
    return [seed % 255, (7 * (seed % 255)) & 255, 3];
  };
  const { data, pictures } = await write({ format: 'gif', width: 150, height: 100, frames: 2 }, noise);
  expect((await decode(data)).frames.map((pixels, at) => worstError(pixels, pictures[at].pixels))).toEqual([
    0, 0,
  ]);
});

test("a GIF's background stands still, while colours that come late get their place in the palette", async () => {
  const isModel = (frame, x, y) => y >= 16 && x >= 8 * frame && x < 8 * frame + 32;
  const shade = (frame, x, y) => [0, 1, 2].map((at) => (at === frame % 3 ? 255 - 2 * y : at * x + (y >> 1)));
  const options = { format: 'gif', width: 64, height: 64, frames: 4 };
  const colorAt = (frame, x, y) => (isModel(frame, x, y) ? shade(frame, x, y) : grey(150 + y));
  const { data, pictures } = await write(options, colorAt);
  const { frames } = await decode(data);
  for (const [at, frame] of frames.entries()) {
    expect(worstError(frame.subarray(0, 4 * 64 * 16), frames[0])).toBe(0);
    expect(meanError(frame, pictures[at].pixels)).toBeLessThan(1.2);
  }
  expect((await write(options, colorAt)).data).toEqual(data);
});

test('a GIF dithers a gradient that has more colours than its palette, and so shows no bands', async () => {
  const { data, pictures } = await write({ format: 'gif', width: 128, height: 128, frames: 1 }, (_, x, y) => [
    2 * x,
    2 * y,
    0,
  ]);
  const blurred = (pixels) =>
    sharp(pixels, { raw: { width: 128, height: 128, channels: 4 } })
      .blur(1.5)
      .raw()
      .toBuffer();
  const [frame] = (await decode(data)).frames;
  expect(meanError(await blurred(frame), await blurred(pictures[0].pixels))).toBeLessThan(0.9);
});

test('an MP4 of an odd size has its frames, its colours, its tags, and its index first, whatever its name', async () => {
  const colors = [
    [220, 30, 40],
    [20, 200, 60],
    [128, 128, 128],
  ];
  const folder = folderWith();
  const options = { format: 'mp4', width: 33, height: 17, fps: 12.5 };
  const { path, data } = await write(
    options,
    (frame) => colors[frame],
    join(folder, '-y pipe:1 %d $(a).tmp'),
  );
  expect(readdirSync(folder)).toHaveLength(1);
  const probed = execFileSync('ffprobe', ['-v', 'error', '-show_streams', '-of', 'json', path]);
  expect(JSON.parse(probed).streams).toMatchObject([
    {
      codec_name: 'h264',
      pix_fmt: 'yuv420p',
      width: 34,
      height: 18,
      nb_frames: '3',
      avg_frame_rate: '25/2',
      color_range: 'tv',
      color_space: 'bt709',
      color_primaries: 'bt709',
      color_transfer: 'iec61966-2-1',
    },
  ]);
  expect(data.indexOf('moov')).toBeLessThan(data.indexOf('mdat'));
  const decoded = execFileSync('ffmpeg', [
    '-v',
    'error',
    '-i',
    path,
    '-f',
    'rawvideo',
    '-pix_fmt',
    'rgba',
    '-',
  ]);
  const expected = Buffer.concat(colors.map((color) => paint({ width: 34, height: 18 }, () => color).pixels));
  expect(decoded).toHaveLength(expected.length);
  expect(worstError(decoded, expected)).toBeLessThan(5);
  expect((await write(options, (frame) => colors[frame])).data).toEqual(data);
});

test('an MP4 can be one pixel of one frame', async () => {
  const { data } = await write({ format: 'mp4', width: 1, height: 1, frames: 1 }, () => grey(0));
  expect(data.includes('avcC')).toBe(true);
});

function useFfmpeg(script) {
  const folder = folderWith(script && { ffmpeg: `#!/bin/sh\n${script}\n` });
  if (script) chmodSync(join(folder, 'ffmpeg'), 0o755);
  vi.stubEnv('PATH', folder);
  return folder;
}

test('a missing ffmpeg is found out on opening, and one that dies has its words passed on', async () => {
  const options = { ...DEFAULTS, format: 'mp4' };
  await expect(planAnimation(options).open(join(useFfmpeg(), 'a'))).rejects.toMatchObject({
    code: 'RP_NO_FFMPEG',
  });
  useFfmpeg('echo Unknown encoder >&2; exit 3');
  for (const height of [1, 4000]) {
    await expect(write({ ...options, height }, () => grey(0))).rejects.toThrow(
      /RP_ENCODER_FAILED.*status 3.*Unknown encoder/,
    );
  }
});

test('an abort ends ffmpeg, and a frame that waited for it', async () => {
  const folder = useFfmpeg('exec /bin/sleep 1000');
  const options = { ...DEFAULTS, format: 'mp4', height: 4000 };
  const writer = await planAnimation(options).open(join(folder, 'a'));
  const refused = expect(writer.add(paint(options, () => grey(0)))).rejects.toThrow(/SIGKILL/);
  await writer.abort();
  await refused;
});

test.each([
  [{ format: 'webp', width: 16_384 }, /16383 pixels/],
  [{ format: 'gif', height: 65_536 }, /65535 pixels/],
  [{ format: 'mp4', width: 8192, height: 8192 }, /8192x4352/],
  [{ format: 'mp4', isTransparent: true }, /transparent/],
  [{ format: 'webp', frames: 2, fps: 100 }, /needs 4 frames to move at 100 fps/],
  [{ format: 'gif', fps: 0.001 }, /655 s/],
])('%o is refused when it is planned', (options, message) => {
  expect(() => planAnimation({ ...DEFAULTS, ...options })).toThrow(
    expect.objectContaining({ code: 'RP_BAD_ARGUMENT', message: expect.stringMatching(message) }),
  );
});

test('a wrong frame, a missing one and a full disk are errors', async () => {
  const plan = planAnimation({ ...DEFAULTS, format: 'gif' });
  const writer = await plan.open(join(folderWith(), 'a'));
  await expect(writer.add(paint({ width: 16, height: 32 }, () => grey(0)))).rejects.toThrow(/of 32x16/);
  await expect(writer.finish()).rejects.toThrow(/only 0 of its 3/);
  await expect(write({ format: 'webp' }, () => grey(0), '/dev/full')).rejects.toThrow(
    /RP_FILE_UNWRITABLE.*no space/,
  );
});
