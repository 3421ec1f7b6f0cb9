// Filtering is most of what a load costs, so files that decode are read here without it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { loadEnvironment } from 'renderpipe/scene';
import { describe, expect, test } from 'vitest';
import { PanoramaFault } from '../../../dist/scene/environment/faults.js';
import { openExr } from '../../../dist/scene/environment/formats/exr.js';
import { openRadiance } from '../../../dist/scene/environment/formats/radiance.js';
import { folderWith } from '../../gltf/fixtures.js';
import { colorAt, exrFile, floats, hdrFile, ints, layerOf } from './files.js';
import { panoramaOf } from './panoramas.js';

function decode(bytes) {
  const rows = (bytes[0] === 0x23 ? openRadiance : openExr)(bytes);
  const { width, height } = rows;
  const pixels = new Float32Array(3 * width * height);
  rows.decode((y, row) => pixels.set(row, y * row.length));
  return { width, height, pixels };
}

function expectPicture(bytes, width, height, color = colorAt, tolerance = 0) {
  const found = decode(bytes);
  expect([found.width, found.height]).toEqual([width, height]);
  const errors = panoramaOf(width, height, color).pixels.map((value, i) => Math.abs(found.pixels[i] - value));
  expect(Math.max(...errors)).toBeLessThanOrEqual(tolerance);
}

/** `exrFile(43, 37)`, as saved again by OpenEXR 3.4's exrmetrics, exrmaketiled, exrmultipart and exr2aces. */
const SAVED = new URL('./openexr/', import.meta.url);
const saved = (name) => readFileSync(new URL(name, SAVED));

describe('a Radiance file', () => {
  const blender = ['#?RGBE', '# Made with Blender', 'EXPOSURE=          2.5', 'FORMAT=32-bit_rle_rgbe'];
  test.each([
    ['run-length coded', {}],
    ['flat', { coding: 'flat' }],
    ['coded with the old runs', { coding: 'oldRuns' }],
    ['with #?RGBE, a comment and an exposure', { header: blender }],
    ['with CRLF', { newline: '\r\n' }],
    ['with no FORMAT', { header: ['#?RADIANCE', 'GAMMA=1', 'PRIMARIES=0 0 0 0 0 0 0 0', 'SOFTWARE=é'] }],
    ['stored from the bottom right', { resolution: '+Y 7 -X 20', color: (x, y) => colorAt(19 - x, 6 - y) }],
  ])('is read when it is %s', (_, options) => expectPicture(hdrFile(20, 7, options), 20, 7));

  test('takes a flat white pixel for a pixel, and not for a run', () => {
    const white = () => [255 / 256, 255 / 256, 255 / 256];
    expectPicture(hdrFile(4, 2, { coding: 'flat', color: white }), 4, 2, white);
  });
});

describe('an OpenEXR file', () => {
  test.each(readdirSync(SAVED))('is read as OpenEXR saved it in %s', (name) => {
    const tolerance = /dwa|b44/.test(name) ? 0.4 : name === 'aces.exr' ? 0.02 : 0;
    expectPicture(saved(name), 43, 37, colorAt, tolerance);
  });

  const other = () => [7, 7, 7];
  test.each([
    ['floats with half alpha', { channels: { ...layerOf('', 'float'), A: ['half', () => 0.5] } }],
    [
      'halves between other channels',
      { channels: { ...layerOf('', 'half'), Depth: ['float', () => 9], Id: ['uint', () => 3] } },
    ],
    [
      "Blender's layers",
      { channels: { ...layerOf('View.Albedo.', 'half', other), ...layerOf('View.Combined.', 'half') } },
    ],
    ['a picture beside a layer', { channels: { ...layerOf('AO.', 'half', other), ...layerOf('', 'half') } }],
    ['a window away from the origin', { origin: [-5, 100] }],
    [
      'chromaticities of zero',
      { attributes: { chromaticities: ['chromaticities', floats(...Array(8).fill(0))] } },
    ],
    [
      'no compression',
      { attributes: { compression: ['compression', Uint8Array.of(0)] }, pack: (bytes) => bytes },
    ],
  ])('is read with %s', (_, options) => expectPicture(exrFile(21, 7, options), 21, 7));

  test('is grey when it has luminance alone', () => {
    expectPicture(exrFile(21, 7, { channels: { Y: ['half', (x) => x] } }), 21, 7, (x) => [x, x, x]);
  });

  test('is its display window, which is black where nothing is stored', () => {
    const file = exrFile(21, 7, {
      origin: [-2, 3],
      attributes: { displayWindow: ['box2i', ints(0, 0, 24, 7)] },
    });
    expectPicture(file, 25, 8, (x, y) => (x < 19 && y >= 3 ? colorAt(x + 2, y - 3) : [0, 0, 0]));
  });

  test('has the largest half float where one overflowed', () => {
    const file = exrFile(2, 1, { channels: layerOf('', 'half', () => [Infinity, 1, 2]) });
    expectPicture(file, 2, 1, () => [65_504, 1, 2]);
  });
});

describe('a bad source', () => {
  const exrWith = (name, type, bytes) => exrFile(21, 7, { attributes: { [name]: [type, bytes] } });
  const mixed = { ...layerOf('', 'half'), Z: ['float', () => 1] };
  const piz = { compression: ['compression', Uint8Array.of(4)] };
  const dwa = { compression: ['compression', Uint8Array.of(8)] };
  test.each([
    ['is empty', new Uint8Array(), /not a Radiance .hdr or OpenEXR/],
    ['is a PNG', Uint8Array.of(0x89, 0x50, 0x4e, 0x47), /not a Radiance .hdr or OpenEXR/],
    ['gives no size', Buffer.from('#?RADIANCE\n\n'), /gives no size/],
    ['has no rows', hdrFile(20, 0), /20 by 0 pixels/],
    ['is XYZE', hdrFile(20, 7, { header: ['#?RADIANCE', 'FORMAT=32-bit_rle_xyze'] }), /"32-bit_rle_xyze"/],
    ['is in columns', hdrFile(20, 7, { resolution: '+X 7 -Y 20' }), /in columns/],
    ['is a cut .hdr', hdrFile(20, 7).subarray(0, -1), /cut short/],
    ['is a cut flat .hdr', hdrFile(20, 7, { coding: 'flat' }).subarray(0, -1), /cut short/],
    ['has the wrong width', hdrFile(20, 7, { resolution: '-Y 7 +X 21' }), /wrong length/],
    ['is a huge .hdr', hdrFile(20, 7, { resolution: '-Y 7 +X 16385' }), /16,385, and the limit is 16,384/],
    ['is a cut .exr', exrFile(21, 7).subarray(0, -1), /cut short/],
    ['is a huge .exr', exrWith('dataWindow', 'box2i', ints(0, 0, 99_999, 9)), /100,000, and the limit/],
    [
      'has huge tiles',
      exrFile(1, 1, {
        flags: 0x200,
        attributes: {
          tiles: ['tiledesc', ints(9999, 9999, 0)],
          dataWindow: ['box2i', ints(0, 0, 9999, 9999)],
        },
      }),
      /one row of its blocks/,
    ],
    [
      'inflates past its size',
      exrFile(400, 1, { pack: () => deflateSync(Buffer.alloc(1 << 20)) }),
      /more than its pixels/,
    ],
    [
      'declares huge DWA streams',
      exrFile(400, 1, { attributes: dwa, pack: () => Buffer.alloc(99, 1) }),
      /more than its pixels/,
    ],
    ['has no colour', exrFile(21, 7, { channels: { Z: ['float', () => 1] } }), /no R, G and B/],
    ['is deep', exrFile(21, 7, { flags: 0x800 }), /deep image/],
    ['is a cube map', exrWith('envmap', 'envmap', Uint8Array.of(1)), /cube map/],
    ['is subsampled', exrFile(20, 8, { sampling: 2 }), /subsampled/],
    ['is HTJ2K', exrWith('compression', 'compression', Uint8Array.of(10)), /HTJ2K/],
    ['mixes types under PIZ', exrFile(21, 7, { channels: mixed, attributes: piz }), /under PIZ/],
  ])('is refused when it %s', async (_, bytes, message) => {
    await expect(loadEnvironment(bytes, { cache: false })).rejects.toMatchObject({
      code: 'RP_BAD_IMAGE',
      message: expect.stringMatching(message),
    });
  });

  test('is named in the error', async () => {
    const folder = folderWith({ 'sky.hdr': 'text' });
    const failure = (name) =>
      loadEnvironment(join(folder, name), { cache: false }).catch(({ message }) => message);
    expect(await failure('sky.hdr')).toMatch(/^RP_BAD_IMAGE: ".*sky.hdr": it is not/);
    expect(await failure('none.hdr')).toMatch(
      /^RP_FILE_UNREADABLE: ".*none.hdr": the panorama does not exist/,
    );
    expect(await failure('.')).toMatch(/^RP_FILE_UNREADABLE: .* is a folder/);
  });

  test.each([
    [[undefined], /takes a path/],
    [[{ width: 2, height: 1, pixels: new Uint8Array(8) }], /Float32Array of 6 or 8 numbers/],
    [[{ width: 2, height: 1, pixels: new Float32Array(7) }], /Float32Array of 6 or 8 numbers/],
    [[{ width: 0, height: 1, pixels: new Float32Array() }], /width cannot be 0/],
    [[hdrFile(20, 7), { cahce: false }], /cache/],
  ])('is a bad argument when it is no source at all (%#)', async (args, message) => {
    await expect(loadEnvironment(...args)).rejects.toMatchObject({
      code: 'RP_BAD_ARGUMENT',
      message: expect.stringMatching(message),
    });
  });

  test('with a changed byte is decoded or refused, and never fails in another way', () => {
    const rounds = 12;
    let refused = 0;
    for (const file of [
      hdrFile(20, 7),
      hdrFile(20, 7, { coding: 'oldRuns' }),
      ...readdirSync(SAVED).map(saved),
    ]) {
      for (let round = 1; round <= rounds; round++) {
        const changed = Buffer.from(file);
        changed[1 + ((round * 7919) % (file.length - 1))] ^= 1 + ((round * 89) % 255);
        try {
          decode(changed);
        } catch (error) {
          if (!(error instanceof PanoramaFault)) throw error;
          refused++;
        }
      }
    }
    expect(refused).toBeGreaterThan(rounds);
  });
});
