// The reference is the same glyph paths as SVG, drawn by sharp's rasterizer.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { inflateSync } from 'node:zlib';
import { create } from 'fontkit';
import { createOverlay, loadFont } from 'renderpipe/overlay';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { GlyphAtlas } from '../../dist/overlay/atlas.js';
import { flatten } from '../../dist/overlay/contours.js';
import { coveredBox, differingPixels } from '../scene/studio.js';
import { alphasOf, codeOf, useBoards } from './board.js';

const open = useBoards();
const fileOf = (name) =>
  readFileSync(createRequire(import.meta.url).resolve(`@fontsource/inter/files/inter-${name}`));
const LATIN = fileOf('latin-500-normal.woff');

async function referenceOf({ width, height }, text, { x, y, size, outline }, file = LATIN) {
  const font = create(file);
  const { glyphs, positions } = font.layout(text);
  const scale = size / font.unitsPerEm;
  let left = x;
  const paths = glyphs.map(({ path }, i) => {
    const placed = path.transform(scale, 0, 0, -scale, left, y);
    left += positions[i].xAdvance * scale;
    return `<path d="${placed.toSVG()}"/>`;
  });
  const stroke = outline ? `stroke="black" stroke-width="${2 * outline.width}" stroke-linejoin="round"` : '';
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ${stroke}>${paths.join('')}</svg>`;
  return alphasOf({ pixels: await sharp(Buffer.from(svg)).raw().toBuffer() });
}

/** Rasterizers differ a little along edges, and more where two contours cross. A quarter of a pixel is 64. */
async function expectText(picture, ...args) {
  const [found, expected] = [alphasOf(picture), await referenceOf(picture, ...args)];
  const covered = expected.filter((alpha) => alpha > 0).length;
  expect(found.filter((alpha, at) => Math.abs(alpha - expected[at]) > 48).length).toBeLessThan(covered / 200);
}

test.each([
  ['Hamburgé 0123', { size: 9, x: 2.3, y: 20 }],
  ['AVATAR', { size: 31, x: 1.5, y: 60 }],
  ['g&', { size: 100, x: 0, y: 76 }],
  ['O', { size: 3000, x: -420, y: 1900 }],
  ['Q4', { size: 80, x: 8, y: 70, outline: { width: 5 } }],
  ['日', { size: 60, x: 8, y: 70 }],
])('%s has the coverage of its curves, in the first frame: %j', async (text, options) => {
  const { show } = await open(128, 100);
  await expectText(
    await show((pen) => pen.text(text, { ...options, verticalAlign: 'baseline' })),
    text,
    options,
  );
});

test('pairs are kerned, and a text is measured by its advances and lines', async () => {
  const { overlay } = await open(1, 1);
  const widthOf = (text) => overlay.measure(text, { size: 100 }).width;
  expect(widthOf('AV')).toBeLessThan(widthOf('A') + widthOf('V') - 3);
  const { unitsPerEm, ascent, descent } = create(LATIN);
  expect(overlay.measure('a\r\nHH\n', { size: 100, lineHeight: 2 })).toEqual({
    width: expect.closeTo((100 * create(LATIN).layout('HH').advanceWidth) / unitsPerEm),
    height: 600,
    baseline: expect.closeTo(100 + (50 * (ascent + descent)) / unitsPerEm),
    lines: 3,
  });
});

test('lines break at spaces, and each is aligned', async () => {
  const { overlay, show } = await open(128, 100);
  const style = { size: 20, lineHeight: 1.5 };
  const widthOf = (text) => overlay.measure(text, style).width;
  const lines = ['one two', 'a', 'overlongword'];
  for (const [align, verticalAlign, share] of [
    ['left', 'top', 0],
    ['center', 'middle', 0.5],
    ['right', 'bottom', 1],
  ]) {
    const at = { x: 128 * share, y: 100 * share };
    const wrapped = await show((pen) =>
      pen.text('one two  a overlongword', {
        ...style,
        ...at,
        align,
        verticalAlign,
        maxWidth: widthOf('one two'),
      }),
    );
    const placed = await show((pen) => {
      for (const [row, line] of lines.entries())
        pen.text(line, { ...style, x: at.x - widthOf(line) * share, y: at.y - 90 * share + 30 * row });
    });
    expect(coveredBox(placed)[2]).toBeGreaterThan(100);
    expect(differingPixels(wrapped, placed, 1)).toBe(0);
  }
});

test('a letter lies over its outline, and that over its shadow', async () => {
  const { show } = await open(60, 1);
  const { pixels } = await show((pen) =>
    pen.text('I', {
      ...{ x: 5, size: 100, verticalAlign: 'middle', color: [1, 0, 0] },
      outline: { width: 4, color: [0, 1, 0] },
      shadow: { offset: [8, 0], color: [0, 0, 1, 0.6] },
    }),
  );
  const colors = Array.from({ length: 60 }, (_, x) => pixels.subarray(4 * x, 4 * x + 4).join());
  const runs = colors.filter((color, x) => color === colors[x + 1] && color !== colors[x - 1]);
  expect(runs).toEqual(['0,0,0,0', '0,255,0,255', '255,0,0,255', '0,255,0,255', '0,0,255,153', '0,0,0,0']);
});

/** Unpacks a WOFF file's tables. */
function toTrueType(woff) {
  const count = woff.readUint16BE(12);
  const header = Buffer.alloc(12 + 16 * count);
  woff.copy(header, 0, 4, 8);
  header.writeUint16BE(count, 4);
  const parts = [header];
  for (let i = 0, end = header.length; i < count; i++) {
    const [tag, at, stored, length] = [0, 4, 8, 12].map((field) => woff.readUint32BE(44 + 20 * i + field));
    const data = woff.subarray(at, at + stored);
    parts.push(stored < length ? inflateSync(data) : data);
    for (const [field, value] of [tag, 0, end, length].entries())
      header.writeUint32BE(value, 12 + 16 * i + 4 * field);
    end += length;
  }
  return Buffer.concat(parts);
}

const CYRILLIC = fileOf('cyrillic-700-normal.woff');

test.each([
  ['WOFF', CYRILLIC],
  ['WOFF2', fileOf('cyrillic-700-normal.woff2')],
  ['TTF', toTrueType(CYRILLIC)],
])("a user's %s font draws another script, and its bytes are copied", async (_, file) => {
  const { scene, show, render } = await open(128, 40);
  const bytes = new Uint8Array(file);
  const loading = loadFont(bytes.buffer);
  bytes.fill(0);
  const font = await loading;
  expect([font.name, font.has('Жук'), font.has('Ж日')]).toEqual(['Inter Bold', true, false]);
  const options = { x: 4, y: 30, size: 30, verticalAlign: 'baseline' };
  await expectText(await show((pen) => pen.text('Жук', { ...options, font })), 'Жук', options, CYRILLIC);
  await show(() => {});
  (await createOverlay(scene, { font })).draw((pen) => pen.text('Жук', options));
  await expectText(await render(), 'Жук', options, CYRILLIC);
});

test('the cubic curves of an OTF font are followed within the tolerance', () => {
  const path = [
    { command: 'moveTo', args: [1000, 0] },
    { command: 'bezierCurveTo', args: [1000, 552.285, 552.285, 1000, 0, 1000] },
  ];
  const arc = flatten(path, 1000, 0.002).slice(0, -1);
  expect(arc.at(-1).slice(2)).toEqual([0, -1]);
  for (const [x0, y0, x1, y1] of arc)
    expect(Math.abs(Math.hypot(x0 + x1, y0 + y1) / 2 - 1)).toBeLessThan(0.002);
});

test('what is not a font is refused', async () => {
  for (const bytes of [
    'Inter.ttf',
    new Uint8Array(),
    Buffer.from('not a font at all'),
    LATIN.subarray(0, 2000),
  ])
    await expect(loadFont(bytes)).rejects.toEqual(codeOf('RP_BAD_ARGUMENT'));
});

test('text is right in a drawing that overfills the atlas, and after the atlas has been emptied', async () => {
  const { overlay, show } = await open(128, 100);
  const options = { x: 4, y: 70, size: 60, verticalAlign: 'baseline' };
  const everything = String.fromCodePoint(...create(LATIN).characterSet.filter((code) => code > 32));
  const crowded = await show((pen) => {
    for (const size of [2000, 8000]) pen.text(everything, { size, x: 1e5 });
    pen.text('Ok', options);
  });
  await expectText(crowded, 'Ok', options);
  overlay.draw((pen) => pen.text('k'));
  expect(() => overlay.draw((pen) => [pen.text('No', options), pen.text(null)])).toThrow();
  await expectText(await show((pen) => pen.text('No', options)), 'No', options);
});

test('the atlas stays near 1 MiB while new glyphs keep coming', async () => {
  const [atlas, font] = [new GlyphAtlas(), await loadFont(LATIN)];
  let [added, most] = [0, 0];
  for (let id = 0; id < 200; id++) {
    atlas.beginDrawing();
    for (const size of [2000, 8000]) added += atlas.glyph(font, id, size).length * 16;
    most = Math.max(most, atlas.vectors.values.byteLength);
  }
  expect(added).toBeGreaterThan(3 * 2 ** 20);
  expect(most).toBeLessThan(1.2 * 2 ** 20);
});
