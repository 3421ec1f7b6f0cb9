import { expect, test } from 'vitest';
import { BLUE, card, corners, GREEN, IMAGE_UVS, image, map, model, primitive, RED, WHITE } from './models.js';
import { encoded, expectNear, gridView, letters, pixelAt, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const QUARTERS = image([
  [RED, GREEN],
  [BLUE, WHITE],
]);

function showMapped(width, height, options, uvs = [IMAGE_UVS], images = [QUARTERS]) {
  return studio.show(
    gridView(width, height),
    card([0, 0, width, height], { baseColorMap: map(0, options) }, { uvs, images }),
  );
}

test('base colour is factor x texture x vertex colour x tint, multiplied as linear light', async () => {
  studio.reset(gridView(1, 1));
  const material = { baseColor: [0.5, 1, 1, 1], baseColorMap: map(0) };
  const images = [image([[[1, 188 / 255, 1, 1]]])];
  const colors = corners([1, 0.5, 0.5, 1]);
  studio.add(card([0, 0, 1, 1], material, { uvs: [IMAGE_UVS], images, colors }), { tint: [1, 1, 0.25] });
  expectNear(pixelAt(await studio.draw(), 0, 0), [encoded(0.5), encoded(0.25), encoded(0.125), 255]);
});

test("a texture's first row is at v = 0", async () => {
  expect(letters(await showMapped(2, 2))).toEqual(['RG', 'BW']);
});

test('a map reads the UV set that it names, and (0, 0) when that is missing', async () => {
  const flipped = IMAGE_UVS.map(([u, v]) => [1 - u, v]);
  expect(letters(await showMapped(2, 2, { uvSet: 1 }, [IMAGE_UVS, flipped]))).toEqual(['GR', 'WB']);
  expect(letters(await showMapped(2, 2, { uvSet: 1 }))).toEqual(['RR', 'RR']);
});

test('a texture transform moves and turns the coordinates', async () => {
  expect(letters(await showMapped(2, 2, { transform: [0, 1, 0.5, 1, 0, 0] }))).toEqual(['GW', 'RB']);
});

test.each([
  ['repeat', 'RGRG'],
  ['mirror-repeat', 'RGGR'],
  ['clamp-to-edge', 'RGGG'],
])('a sampler can %s', async (addressModeU, row) => {
  const picture = await showMapped(4, 2, { sampler: { addressModeU }, transform: [2, 0, 0, 0, 1, 0] });
  expect(letters(picture)[0]).toBe(row);
});

test('a distant texture is the mean of its light, unless its sampler has no mips', async () => {
  const stripes = image(Array(8).fill([RED, GREEN, RED, GREEN, RED, GREEN, RED, GREEN]));
  const show = (mipmapFilter) =>
    showMapped(
      1,
      1,
      { sampler: { mipmapFilter }, transform: [1, 0, 1 / 16, 0, 1, 0] },
      [IMAGE_UVS],
      [stripes],
    );
  expectNear(pixelAt(await show('linear'), 0, 0), [encoded(0.5), encoded(0.5), 0, 255], 2);
  expect(letters(await show('none'))).toEqual(['R']);
});

test.each([
  ['opaque', [255, 255]],
  ['mask', [0, 255]],
  ['blend', [51, 153]],
])('the alpha of a material that is %s', async (alphaMode, alphas) => {
  const images = [
    image([
      [
        [1, 0, 0, 0.2],
        [1, 0, 0, 0.6],
      ],
    ]),
  ];
  const material = { baseColorMap: map(0), alphaMode, alphaCutoff: 0.55 };
  const picture = await studio.show(
    gridView(2, 1),
    card([0, 0, 2, 1], material, { uvs: [IMAGE_UVS], images }),
  );
  expectNear(
    [0, 1].map((x) => pixelAt(picture, x, 0)[3]),
    alphas,
  );
  expect(pixelAt(picture, 1, 0).slice(0, 3)).toEqual([255, 0, 0]);
});

const glass = ([r, g, b], z) => card([0, 0, 1, 1, z], { baseColor: [r, g, b, 0.5], alphaMode: 'blend' });

test('blended surfaces are drawn from back to front, and hidden by opaque ones', async () => {
  const layers = [
    glass(RED, 2),
    glass(GREEN, 1),
    card([0, 0, 1, 1, 0], { baseColor: BLUE }),
    glass(WHITE, -1),
  ];
  for (const order of [layers, layers.toReversed()]) {
    expectNear(pixelAt(await studio.show(gridView(1, 1), ...order), 0, 0), [127.5, 64, 64, 255], 1.5);
  }
});

test('the back of a blended double-sided mesh is drawn before its front', async () => {
  const front = [
    [-1, -1, 1],
    [4, -1, 1],
    [-1, 4, 1],
  ];
  const back = front.map(([x, y]) => [x, y, -1]).toReversed();
  const shell = primitive({ positions: [...front, ...back], colors: [RED, RED, RED, GREEN, GREEN, GREEN] });
  const materials = [{ baseColor: [1, 1, 1, 0.5], alphaMode: 'blend', doubleSided: true }];
  const picture = await studio.show(
    { ...gridView(1, 1), background: [0, 0, 0] },
    model({ meshes: [[shell]], materials }),
  );
  expectNear(pixelAt(picture, 0, 0), [127.5, 64, 0, 255], 1.5);
});

test.each(['base-color', 'lit'])('a background reaches the %s view unchanged', async (view) => {
  const plain = await studio.show({ ...gridView(1, 1), view, background: [1, 0.2, 250 / 255] });
  expect(pixelAt(plain, 0, 0)).toEqual([255, 51, 250, 255]);
  const graded = await studio.show({
    ...gridView(1, 2),
    view,
    background: { top: [0.8, 0, 0], bottom: [0, 0, 0.8] },
  });
  expect([pixelAt(graded, 0, 1), pixelAt(graded, 0, 0)]).toEqual([
    [153, 0, 51, 255],
    [51, 0, 153, 255],
  ]);
});

test('a distant texture shows the mips that its file brought, even when the chain is short', async () => {
  const solid = (side, color) => image(Array(side).fill(Array(side).fill(color)));
  const images = [{ ...solid(8, RED), mips: [solid(4, GREEN).pixels] }];
  const material = { baseColorMap: map(0, { sampler: { mipmapFilter: 'nearest' } }) };
  const picture = await studio.show(
    gridView(1, 1),
    card([0, 0, 1, 1], material, { uvs: [IMAGE_UVS], images }),
  );
  expect(letters(picture)).toEqual(['G']);
});
