import { standardMaterial } from 'renderpipe/scene';
import { beforeEach, expect, test } from 'vitest';
import { BLUE, corners, GREEN, model, RED, rectangle, turn, WHITE } from './models.js';
import { refusal } from './refusal.js';
import { FORMS, skinIn } from './skin-forms.js';
import { gridView, letters, pixelAt, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const rows = async () => letters(await studio.draw());
const inRow = (count) => Array.from({ length: count }, (_, x) => [x, 0, 0]).flat();

const MATERIALS = [
  { name: 'red', baseColor: RED },
  { name: 'green', baseColor: GREEN, doubleSided: true },
  { name: 'blue', baseColor: BLUE },
  { name: 'white', baseColor: WHITE },
  { name: 'clear', baseColor: [1, 1, 1, 0], alphaMode: 'mask' },
  { name: 'tinted', baseColor: [1, 1, 1, 0.25], alphaMode: 'blend' },
];

/** A seat that the variants change, under a white back that they do not. */
const chair = (seat = {}, rest = {}) =>
  model({
    meshes: [
      [
        rectangle([0, 0, 1, 1], { variantMaterials: [1, 2, 0, 4, 5], ...seat }),
        rectangle([0, 1, 1, 2], { material: 3 }),
      ],
    ],
    materials: MATERIALS,
    variants: ['Green', 'Blue', 'Plain', 'Clear', 'Tinted'],
    ...rest,
  });

beforeEach(() => studio.reset(gridView(4, 2)));

test('each instance shows its own variant, by name or index, until it is changed', async () => {
  const added = studio.addModel(chair());
  const all = [undefined, 'Green', 1, 'Plain'].map((variant, x) =>
    studio.scene.add(added, { position: [x, 0, 0], variant }),
  );
  expect(await rows()).toEqual(['WWWW', 'RGBR']);
  expect(all.map(({ variant }) => variant)).toEqual([null, 'Green', 'Blue', 'Plain']);
  all[0].set({ variant: 'Blue' });
  all[1].set({ castsShadows: false });
  all[2].set({ variant: null });
  expect(await rows()).toEqual(['WWWW', 'BGRR']);
  all[1].remove();
  studio.scene.add(added, { position: [1, 0, 0] });
  expect(await rows()).toEqual(['WWWW', 'BRRR']);
}, 20_000);

test('a group takes one variant for all, or one for each, over many pages and parts', async () => {
  const added = studio.addModel(chair({}, { nodes: [{ mesh: 0 }, { mesh: 0, translation: [0, 2, 0] }] }));
  studio.scene.set(gridView(4, 3));
  studio.scene.add(added, { variant: 'Blue' });
  await studio.draw();
  const group = studio.scene.addMany(added, { positions: inRow(4).slice(3), variants: [0, 'Blue', null] });
  expect(await rows()).toEqual(['BGBR', 'WWWW', 'BGBR']);
  group.set({ indices: [1, 2], variant: 'Green' });
  expect(await rows()).toEqual(['BGGG', 'WWWW', 'BGGG']);
});

test('alpha, sidedness and picking follow the variant', async () => {
  const added = studio.addModel(chair());
  const turned = { rotation: turn(180, [0, 1, 0]) };
  const all = [
    { variant: 'Clear' },
    { variant: 'Tinted', position: [1, 0, 0] },
    { variant: 'Green', position: [3, 0, 0], ...turned },
    { variant: 'Blue', position: [4, 0, 0], ...turned },
  ].map((options) => studio.scene.add(added, options));
  const picture = await studio.draw();
  expect([0, 1, 2, 3].map((x) => pixelAt(picture, x, 0)[3])).toEqual([0, 64, 255, 0]);
  const hits = await Promise.all([0, 1, 2, 3].map((x) => studio.scene.pick(x, 1)));
  expect(hits.map((hit) => all.indexOf(hit?.instance))).toEqual([-1, 1, 2, -1]);
}, 20_000);

test('a variant that is clear casts no shadow', async () => {
  const lights = [{ kind: 'directional', direction: [-1, 0, -1], intensity: 2, shadows: true }];
  studio.reset({ ...gridView(2, 1), view: 'lit', lights, environment: { intensity: 0 } });
  studio.add(model({ meshes: [[rectangle([0, 0, 2, 1])]] }));
  studio.scene.addMany(studio.addModel(chair()), { positions: [5, 0, 5, 6, 0, 5], variants: [0, 'Clear'] });
  const picture = await studio.draw();
  expect([0, 1].map((x) => pixelAt(picture, x, 0)[0] > 100)).toEqual([false, true]);
}, 20_000);

test.each(FORMS)(
  'a mesh that is skinned %s has variants too',
  async (form) => {
    skinIn(studio.runtime, form);
    const skinned = { nodes: [{ mesh: 0, skin: 0 }, { name: 'joint' }], skins: [{ joints: [1] }] };
    const added = studio.addModel(chair({ influences: corners([[0, 1]]) }, skinned));
    const group = studio.scene.addMany(added, { variants: ['Green', null, 'Blue'] });
    group.setNode('joint', { positions: [3, 0, 0, 1, 0, 0, 0, 0, 0] });
    expect(await rows()).toEqual(['W...', 'BR.G']);
  },
  20_000,
);

test("setMaterial and setFor reach a variant's materials", async () => {
  const added = studio.addModel(chair());
  const group = studio.scene.addMany(added, { positions: inRow(4), variants: [null, 0, 0, 1] });
  added.material('green').setFor(group.at(2), { baseColor: WHITE });
  added.material('green').setFor(group.at(0), { baseColor: BLUE });
  const other = studio.scene.addMaterial(standardMaterial, { baseColor: RED });
  added.setMaterial(other, 'blue');
  other.remove();
  expect(await rows()).toEqual(['WWWW', 'RGWR']);
  group.at(0).set({ variant: 'Green' });
  expect(await rows()).toEqual(['WWWW', 'BGWR']);
}, 20_000);

test('an unknown variant is refused with those that there are, and changes nothing', async () => {
  const added = studio.addModel(chair());
  const group = studio.scene.addMany(added, { positions: inRow(2), variant: 'Green' });
  const unknown = refusal('RP_UNKNOWN_VARIANT', /Its variants are 0 "Green", 1 "Blue"/);
  for (const variant of ['Pink', 5, -1, 0.5]) {
    expect(() => studio.scene.add(added, { position: [2, 0, 0], variant })).toThrow(unknown);
    expect(() => studio.scene.addMany(added, { count: 1, variant })).toThrow(unknown);
    expect(() => group.at(0).set({ visible: false, variant })).toThrow(unknown);
    expect(() => group.set({ visible: false, variants: [1, variant] })).toThrow(unknown);
  }
  for (const values of [{ variant: true }, { variants: [1] }, { variants: 'ab' }])
    expect(() => group.set(values)).toThrow(refusal('RP_BAD_ARGUMENT', /variant/));
  expect(() => studio.add(model({}), { variant: 0 })).toThrow(refusal('RP_UNKNOWN_VARIANT', /no variants/));
  expect(await rows()).toEqual(['WW..', 'GG..']);
});

test.each([
  [{ variantMaterials: [1, 2, 0, 4, 6] }, {}, /no such material/],
  [{ variantMaterials: [1] }, {}, /one for each variant/],
  [{}, { variants: [1, 2, 3, 4, 5] }, /array of names/],
])('a model with %o and %o is refused', (seat, rest, problem) => {
  expect(() => studio.addModel(chair(seat, rest))).toThrow(refusal('RP_BAD_ARGUMENT', problem));
});
