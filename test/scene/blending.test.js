import { expect, test } from 'vitest';
import { BLUE, card, corners, GREEN, IMAGE_UVS, image, map, model, primitive, RED, WHITE } from './models.js';
import {
  differingPixels,
  distinctColors,
  expectNear,
  gridView,
  letters,
  pixelAt,
  useStudio,
} from './studio.js';

const studio = useStudio('vulkan');
const withAlpha = ([r, g, b], alpha) => [r, g, b, alpha];

/** One primitive of rectangles that face +Z, in the order given. */
function layers(width, ...rectangles) {
  return primitive({
    positions: rectangles.flatMap(({ z }) => IMAGE_UVS.map(([u, v]) => [u * width, 1 - v, z])),
    indices: rectangles.flatMap((_, layer) => [0, 1, 2, 0, 2, 3].map((corner) => layer * 4 + corner)),
    colors: rectangles.flatMap(({ color, colors = corners(color) }) => colors),
    uvs: [rectangles.flatMap(({ uvs = IMAGE_UVS }) => uvs)],
  });
}

const NEAR_THEN_FAR = [
  { z: 1, color: RED },
  { z: 0, color: GREEN },
];
const LEFT_TEXEL = corners([0.25, 0.5]);
const TEXTURED = { baseColorMap: map(0) };

test.each([
  ['no texture', {}, WHITE],
  ['two sides', { doubleSided: true }, WHITE],
  ['an opaque texture', TEXTURED, WHITE],
  ['a texture that compression left at 254', TEXTURED, withAlpha(WHITE, 254 / 255)],
  ['an atlas that is clear elsewhere', TEXTURED, WHITE, withAlpha(WHITE, 0)],
  ['two sides and such an atlas', { ...TEXTURED, doubleSided: true }, WHITE, withAlpha(WHITE, 0)],
])(
  'a blended mesh with an alpha of 1 and %s looks like the opaque one',
  async (_, material, used, unused = used) => {
    const mesh = [layers(1, ...NEAR_THEN_FAR.map((layer) => ({ ...layer, uvs: LEFT_TEXEL })))];
    const lit = {
      width: 32,
      height: 32,
      samples: 4,
      view: 'lit',
      background: 'transparent',
      floor: 0,
      floorShadow: 'hard',
      fog: { near: 2, far: 8 },
      lights: [{ kind: 'directional', direction: [0.3, -1, -1], intensity: 3, shadows: true }],
    };
    const views = [
      gridView(1, 1),
      { ...lit, camera: { eye: [1.5, 1.5, 3.5], target: [0.5, 0.5, 0.5] } },
      { ...lit, camera: { eye: [1.5, 1.5, -2.5], target: [0.5, 0.5, 0.5] } },
    ];
    for (const view of views) {
      const show = (alphaMode) =>
        studio.show(
          view,
          model({
            meshes: [mesh],
            materials: [{ ...material, alphaMode }],
            images: [image([[used, unused]])],
          }),
        );
      const opaque = await show('opaque');
      if (view.view === 'lit') expect(distinctColors(opaque)).toBeGreaterThan(5);
      else expect(letters(opaque)).toEqual(['R']);
      expect(differingPixels(await show('blend'), opaque)).toBe(0);
    }
  },
);

test('the opaque texels of a blended mesh hide the rest of it, and the others show it', async () => {
  const images = [image([[WHITE, withAlpha(WHITE, 0.5), withAlpha(WHITE, 0)]])];
  const rectangles = [
    { z: 1, color: RED },
    { z: 0, color: GREEN, uvs: LEFT_TEXEL },
    { z: -1, color: withAlpha(BLUE, 0.5) },
  ];
  for (const order of [rectangles, rectangles.toReversed()]) {
    const materials = [{ ...TEXTURED, alphaMode: 'blend' }];
    const picture = await studio.show(
      gridView(3, 1),
      model({ meshes: [[layers(3, ...order)]], materials, images }),
    );
    expect(letters(picture)).toEqual(['R?G']);
    expectNear(pixelAt(picture, 1, 0), [128, 127, 0, 255], 1.5);
  }
});

test('vertex colours decide for each primitive of a material whether it blends', async () => {
  const glass = layers(1, { z: 0, color: withAlpha(BLUE, 0.5) });
  const mixed = layers(1, ...NEAR_THEN_FAR, { z: 2, color: withAlpha(BLUE, 0.25) });
  const meshes = [[layers(1, ...NEAR_THEN_FAR)], [glass], [mixed]];
  const nodes = meshes.map((_, mesh) => ({ mesh, translation: [mesh, 0, 0] }));
  const picture = await studio.show(
    gridView(3, 1),
    model({ meshes, nodes, materials: [{ alphaMode: 'blend' }] }),
  );
  expectNear(picture.pixels, [255, 0, 0, 255, 0, 0, 255, 128, 191, 0, 64, 255], 2);
});

test('the alphas of the factor, the texture and the vertices multiply', async () => {
  for (let halved = 0; halved < 8; halved++) {
    const [factor, texel, vertex] = [1, 2, 4].map((bit) => (halved & bit ? 0.5 : 1));
    const material = { ...TEXTURED, baseColor: withAlpha(RED, factor), alphaMode: 'blend' };
    const images = [image([[withAlpha(WHITE, texel)]])];
    const colors = corners(withAlpha(WHITE, vertex));
    const picture = await studio.show(gridView(1, 1), card([0, 0, 1, 1], material, { images, colors }));
    expectNear([picture.pixels[3]], [255 * factor * texel * vertex]);
  }
});

test('a blended decal that lies exactly on a wall shows its opaque and its see-through texels', async () => {
  const images = [image([[RED, withAlpha(RED, 0.5)]])];
  const decal = card([0, 0, 2, 1], { ...TEXTURED, alphaMode: 'blend' }, { images, uvs: [IMAGE_UVS] });
  const wall = card([0, 0, 2, 1], TEXTURED, { images: [image([[BLUE]])] });
  expectNear(
    (await studio.show(gridView(2, 1), decal, wall)).pixels,
    [255, 0, 0, 255, 128, 0, 127, 255],
    1.5,
  );
});
