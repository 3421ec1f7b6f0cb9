import { createOverlay } from 'renderpipe/overlay';
import { expect, test } from 'vitest';
import { expectNear, letters } from '../scene/studio.js';
import { alphasOf, codeOf, useBoards } from './board.js';

const open = useBoards();
const [RED, GREEN, BLUE, WHITE] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [1, 1, 1],
];

const imageOf = (width, colors) => ({
  width,
  height: colors.length / width,
  pixels: Uint8Array.from(
    colors.flatMap(([r, g, b, a = 1]) => [r, g, b, a]),
    (value) => Math.round(value * 255),
  ),
});

test('rectangles cover their pixels from the top left, in order, with the border inside', async () => {
  const { show } = await open(6, 4);
  const picture = await show((pen) => {
    pen.rect({ x: -9, width: 11, height: 1 });
    pen.rect({ x: 1, width: 4, height: 3, color: RED, border: { width: 1, color: GREEN } });
    pen.rect({ x: 4, y: 2, width: 1e7, height: 1e7, color: BLUE });
    pen.rect({ x: 0.5, y: 3, width: 0, height: 1 });
  });
  expect(letters(picture)).toEqual(['WGGGG.', '.GRRG.', '.GGGBB', '....BB']);
});

test('an edge between pixels covers them in part, and a disc has the area of one', async () => {
  const { show } = await open(40, 40);
  const strip = await show((pen) => pen.rect({ x: 0.75, width: 1.75, height: 0.5 }));
  expectNear(alphasOf(strip).slice(0, 4), [32, 128, 64, 0]);
  const disc = await show((pen) => pen.rect({ width: 40, height: 40, radius: 99 }));
  expect(alphasOf(disc).reduce((sum, alpha) => sum + alpha / 255, 0) / 400).toBeCloseTo(Math.PI, 2);
});

test('colours blend as in CSS, over a clear background and over an opaque one', async () => {
  const { scene, show, render } = await open(2, 1);
  const clear = await show((pen) => {
    pen.rect({ width: 2, height: 1, color: [1, 0.4, 0, 0.5] });
    pen.rect({ x: 1, width: 1, height: 1, color: BLUE, opacity: 0.5 });
  });
  expectNear(clear.pixels, [255, 102, 0, 128, 85, 34, 170, 191]);
  scene.set({ background: GREEN });
  expectNear((await render()).pixels, [128, 178, 0, 255, 64, 89, 128, 255]);
});

test('an image keeps its bytes, and takes a tint and an opacity', async () => {
  const { scene, show } = await open(3, 1);
  const texture = scene.addTexture(imageOf(1, [[0.2, 0.4, 0.8, 0.8]]));
  const { pixels } = await show((pen) => {
    pen.image(texture);
    pen.image(texture, { x: 1, tint: [1, 0.5, 0] });
    pen.image(texture, { x: 2, opacity: 0.5 });
  });
  expectNear(pixels, [51, 102, 204, 204, 51, 51, 0, 204, 51, 102, 204, 102]);
});

test('a source rectangle shows nothing of its neighbours, and one side gives the other', async () => {
  const { scene, show } = await open(8, 3);
  const sheet = scene.addTexture(imageOf(2, [RED, GREEN, BLUE, WHITE]));
  const picture = await show((pen) => {
    pen.image(sheet);
    pen.image(sheet, { x: 2, source: [1, 0, 1, 1], height: 3 });
    pen.rect({ x: 4, y: 1, width: 3, height: 1, color: RED });
    pen.image(sheet, { x: 6, source: [0, 1, 1, 1], width: 2 });
  });
  expect(letters(picture)).toEqual(['RGGGG.BB', 'BWGGRRBB', '..GGG...']);
});

test('a drawing takes 64 textures, follows their updates, and keeps a removed one', async () => {
  const { scene, overlay, show, render } = await open(64, 1);
  const textures = Array.from({ length: 65 }, (_, i) => scene.addTexture(imageOf(1, [i % 2 ? RED : BLUE])));
  const paint = (count) => (pen) => textures.slice(0, count).map((texture, x) => pen.image(texture, { x }));
  expect(letters(await show(paint(64)))).toEqual(['BR'.repeat(32)]);
  expect(() => overlay.draw(paint(65))).toThrow(/64 different textures/);
  textures[63].update(imageOf(1, [GREEN]));
  textures[1].remove();
  expect(letters(await render())).toEqual([`${'BR'.repeat(31)}BG`]);
  expect(letters(await show(paint(1)))).toEqual([`B${'.'.repeat(63)}`]);
  expect(() => overlay.draw(paint(2))).toThrow(codeOf('RP_STALE_HANDLE'));
});

test("a view has an overlay of its own, and the scene's lies over viewports and shows its texture", async () => {
  const { scene, show } = await open(6, 1);
  const view = scene.addView({ viewport: [0, 0, 3, 1], background: BLUE });
  (await createOverlay(view)).draw((pen) => pen.rect({ x: 1, width: 9, height: 1, color: RED }));
  const picture = await show((pen) => {
    pen.rect({ x: 2, width: 1, height: 1 });
    pen.image(view.texture, { x: 3 });
  });
  expect(letters(picture)).toEqual(['BRWBRR']);
});

test('each frame in flight shows the drawing that it was rendered with', async () => {
  const { runtime, scene, overlay } = await open(4, 1);
  const pictures = [];
  for (let x = 0; x < 4; x++) {
    await runtime.frame(() => {
      overlay.draw((pen) => {
        for (let i = 0; i <= (x % 2) * 5000; i++) pen.rect({ x, width: 1, height: 1 });
      });
      scene.render();
    });
    pictures.push(scene.readPixels());
  }
  expect((await Promise.all(pictures)).flatMap(letters)).toEqual(['W...', '.W..', '..W.', '...W']);
});

test('overlays stack, hide, empty and go', async () => {
  const { scene, overlay, show, render } = await open(2, 1);
  const upper = await createOverlay(scene);
  upper.draw((pen) => pen.rect({ width: 1, height: 1, color: RED }));
  expect(letters(await show((pen) => pen.rect({ width: 2, height: 1 })))).toEqual(['RW']);
  overlay.visible = false;
  expect(letters(await render())).toEqual(['R.']);
  overlay.visible = true;
  upper.remove();
  upper.remove();
  expect(letters(await render())).toEqual(['WW']);
  expect(letters(await show(() => {}))).toEqual(['..']);
  expect(() => upper.draw(() => {})).toThrow(codeOf('RP_STALE_HANDLE'));
});

test('a bad argument throws at once, and changes nothing', async () => {
  const { scene, overlay, show, render } = await open(2, 1);
  const texture = scene.addTexture(imageOf(1, [RED]));
  const size = { width: 2, height: 1 };
  const mistakes = [
    [/width cannot be undefined/, (pen) => pen.rect({ height: 1 })],
    [/Did you mean "color"/, (pen) => pen.rect({ ...size, colour: RED })],
    [/x cannot be NaN/, (pen) => pen.rect({ ...size, x: Number.NaN })],
    [/color cannot be \[255, 0, 0\]/, (pen) => pen.rect({ ...size, color: [255, 0, 0] })],
    [/border.width/, (pen) => pen.rect({ ...size, border: { width: -1 } })],
    [/an image cannot be/, (pen) => pen.image(imageOf(1, [RED]))],
    [/within the texture's 1 by 1/, (pen) => pen.image(texture, { source: [0, 0, 2, 1] })],
    [/opacity/, (pen) => pen.image(texture, { opacity: 2 })],
    [/text cannot be 12/, (pen) => pen.text(12)],
    [/align/, (pen) => pen.text('H', { align: 'centre' })],
    [/font cannot be "Arial"/, (pen) => pen.text('H', { font: 'Arial' })],
    [/shadow.offset/, (pen) => pen.text('H', { shadow: { offset: 2 } })],
    [/size/, (pen) => pen.text('H', { size: -1 })],
  ];
  const caught = await show((pen) => {
    for (const [message, call] of mistakes) expect(() => call(pen)).toThrow(message);
    pen.rect({ width: 1, height: 1, color: GREEN });
  });
  expect(letters(caught)).toEqual(['G.']);
  for (const [, call] of mistakes)
    expect(() => overlay.draw((pen) => [pen.rect(size), call(pen)])).toThrow(codeOf('RP_BAD_ARGUMENT'));
  expect(() => overlay.draw(() => overlay.draw(() => {}))).toThrow(codeOf('RP_BAD_SCOPE'));
  expect(letters(await render())).toEqual(['G.']);

  let kept;
  overlay.draw((pen) => {
    kept = pen;
  });
  expect(() => kept.rect(size)).toThrow(codeOf('RP_BAD_SCOPE'));
  await expect(createOverlay({})).rejects.toThrow(/a scene or a view/);
});
