// Each lobe against the formulas of its glTF extension, and in a white furnace.
import { t } from 'renderpipe';
import { defineMaterial, loadEnvironment, standardMaterial } from 'renderpipe/scene';
import { beforeAll, describe, expect, test } from 'vitest';
import { ball, card, corners, IMAGE_UVS, image, map, WHITE } from './models.js';
import { encoded, expectNear, gridView, pixelAt, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const BLACK = [0, 0, 0, 1];
const rgb = (picture, x = 0) => pixelAt(picture, x, 0).slice(0, 3);
const grey = (light) => [0, 1, 2].map(() => encoded(light));

describe('in a white furnace', () => {
  const SIZE = 24;
  const LIGHT = 0.5;
  let furnace;
  beforeAll(async () => {
    const image = await loadEnvironment(
      { width: 1, height: 1, pixels: new Float32Array(3).fill(LIGHT) },
      { cache: false },
    );
    const camera = { eye: [0, 0, 9], target: [0, 0, 0], halfHeight: 1 };
    furnace = {
      ...gridView(SIZE, SIZE),
      view: 'lit',
      toneMapping: 'none',
      camera,
      environment: { image },
      background: 'environment',
    };
  });

  const GLASS = { transmission: 1, thickness: 1 };
  // The last number is the least share of the light that the ball must give back.
  test.each([
    ['the base material', {}, 0.99],
    ['ior', { ior: 2.4 }, 0.99],
    ['specular', { specularStrength: 0.7, specularColor: [30, 30, 30] }, 0.99],
    ['clearcoat', { clearcoat: 1, clearcoatRoughness: 0.3 }, 0.99],
    ['sheen', { sheenColor: [1, 1, 1], sheenRoughness: 0.3 }, 0.99],
    ['anisotropy', { anisotropy: 1 }, 0.99],
    ['iridescence', { iridescence: 1, iridescenceIor: 1.8 }, 0.5],
    ['diffuse transmission', { diffuseTransmission: 0.6 }, 0.99],
    ['transmission', { transmission: 1 }, 0.99],
    ['volume', { ...GLASS, attenuationColor: [1, 0.8, 0.8], attenuationDistance: 1 }, 0.79],
    ['dispersion', { ...GLASS, dispersion: 10 }, 0.99],
    [
      'all lobes',
      {
        ...GLASS,
        transmission: 0.5,
        ior: 2,
        specularColor: [2, 1, 1],
        clearcoat: 1,
        sheenColor: [1, 1, 1],
        sheenRoughness: 1,
        anisotropy: 0.5,
        iridescence: 1,
        diffuseTransmission: 0.5,
        dispersion: 1,
      },
      0.5,
    ],
  ])('a white ball with %s gains no energy, and keeps most', async (_, lobe, kept) => {
    studio.reset(furnace);
    const added = studio.addModel(ball({ baseColor: WHITE, ...lobe }));
    studio.scene.add(added);
    for (const [metallic, roughness] of [
      [0, 0],
      [0, 0.5],
      [0, 1],
      [0.5, 0.3],
      [1, 0.1],
      [1, 1],
    ]) {
      added.materials[0].set({ metallic, roughness });
      const levels = (await studio.draw()).pixels.filter((_, at) => at % 4 < 3);
      expect(Math.max(...levels)).toBeLessThanOrEqual(Math.round(encoded(LIGHT)));
      expect(Math.min(...levels)).toBeGreaterThanOrEqual(Math.floor(encoded(LIGHT * kept)));
    }
  });

  test.each([
    ['a dielectric reflects 4%', {}, 0.04],
    ['ior sets the reflectance', { ior: 3 }, 0.25],
    ['an ior of 0 is a mirror', { ior: 0 }, 1],
    ['specular scales it', { specularStrength: 0.5, specularColor: [10, 10, 10] }, 0.2],
    ['a clear coat adds its own 4%', { clearcoat: 1, specularStrength: 0 }, 0.04],
    [
      'rough sheen reflects its albedo',
      { sheenColor: [1, 1, 1], sheenRoughness: 0.8, specularStrength: 0 },
      0.116,
    ],
  ])('head on, %s', async (_, lobe, share) => {
    const black = card([0, 0, 1, 1], { baseColor: BLACK, roughness: 0, ...lobe });
    const picture = await studio.show({ ...furnace, ...gridView(1, 1), view: 'lit' }, black);
    expectNear(rgb(picture), grey(LIGHT * share), 3);
  });

  test('a film a quarter of a wave thick puts out the reflection of that colour', async () => {
    // An index of the square root of the base's is the coating of a lens.
    const film = (nanometres) => ({
      baseColor: BLACK,
      roughness: 0,
      ior: 2.25,
      iridescence: 1,
      iridescenceIor: 1.5,
      iridescenceThicknessMax: nanometres / 1.5,
    });
    const cards = [550 / 4, 550 / 2, 0].map((thickness, x) => card([x, 0, x + 1, 1], film(thickness)));
    const picture = await studio.show({ ...furnace, ...gridView(3, 1), view: 'lit' }, ...cards);
    const bare = encoded(LIGHT * (1.25 / 3.25) ** 2);
    expect(rgb(picture, 0)[1]).toBeLessThan(bare / 5);
    expectNear([rgb(picture, 1)[1], rgb(picture, 2)[1]], [bare, bare], 4);
  });
});

describe('under a light', () => {
  const litBy = (direction, width = 1) => ({
    ...gridView(width, 1),
    view: 'lit',
    toneMapping: 'none',
    environment: { intensity: 0 },
    lights: [{ kind: 'directional', direction, intensity: Math.PI }],
  });
  const ggx = (NoH, along, across = along, tilt = Math.sqrt(1 - NoH * NoH)) =>
    1 / (along * across * ((tilt / along) ** 2 + NoH ** 2) ** 2);
  const [SIN, COS] = [Math.sin(Math.PI / 3), 0.5];

  test('anisotropy stretches the highlight along the tangent, and its rotation turns that', async () => {
    const metal = (anisotropyRotation) => ({
      baseColor: WHITE,
      metallic: 1,
      roughness: 0.5,
      anisotropy: 0.8,
      anisotropyRotation,
    });
    const frame = { normals: corners([0, 0, 1]), tangents: corners([1, 0, 0, 1]) };
    const picture = await studio.show(
      litBy([-SIN, 0, -COS], 3),
      card([0, 0, 1, 1], metal(0), frame),
      card([1, 0, 2, 1], metal(Math.PI / 2), frame),
      card([2, 0, 3, 1], metal(0), { uvs: [IMAGE_UVS] }),
    );
    const [wide, narrow] = [0.25 + 0.75 * 0.64, 0.25];
    const reflected = (along, across) =>
      (ggx(SIN, along, across) * 0.5 * COS) / (COS + Math.hypot(SIN * along, COS));
    expectNear(
      [0, 1, 2].map((x) => rgb(picture, x)[0]),
      [reflected(wide, narrow), reflected(narrow, wide), reflected(wide, narrow)].map(encoded),
    );
  });

  test('a clear coat has a highlight of its own, and dims what is under it, emission too', async () => {
    const coated = {
      baseColor: BLACK,
      specularStrength: 0,
      emissive: [0.5, 0, 0],
      clearcoat: 1,
      clearcoatRoughness: 0.5,
    };
    const highlight = (0.04 * ggx(1, 0.25)) / 4;
    const picture = await studio.show(litBy([0, 0, -1]), card([0, 0, 1, 1], coated));
    expectNear(rgb(picture), [0.48 + highlight, highlight, highlight].map(encoded));
  });

  test('sheen follows the Charlie distribution', async () => {
    const velvet = { baseColor: BLACK, specularStrength: 0, sheenColor: [1, 0.5, 0], sheenRoughness: 1 };
    const picture = await studio.show(litBy([-SIN, 0, -COS]), card([0, 0, 1, 1], velvet));
    const logLambda = (x) => 21.5473 / (1 + 3.82987 * x ** 0.19823) - 1.9776 * x - 4.32054;
    const lambdas = Math.exp(2 * logLambda(0.5) - logLambda(1e-6)) + Math.exp(logLambda(0.5));
    const light = (3 * 0.5) / 2 / (4 * (1 + lambdas));
    expectNear(rgb(picture), [light, light / 2, 0].map(encoded));
  });

  test('diffuse transmission lets light from behind through, less what a volume absorbs', async () => {
    const leaf = {
      baseColor: WHITE,
      specularStrength: 0,
      diffuseTransmission: 0.5,
      diffuseTransmissionColor: [1, 0.5, 0],
    };
    const thick = { ...leaf, thickness: 2, attenuationDistance: 1, attenuationColor: [0.5, 1, 1] };
    const picture = await studio.show(
      litBy([-SIN, 0, COS], 2),
      card([0, 0, 1, 1], leaf),
      card([1, 0, 2, 1], thick),
    );
    expectNear(rgb(picture, 0), [0.25, 0.125, 0].map(encoded));
    expectNear(rgb(picture, 1), [0.0625, 0.125, 0].map(encoded));
  });

  test("a lobe comes on when a material or one instance is given it, and for a user's own surface", async () => {
    studio.reset(litBy([0, 0, -1], 4));
    const plain = { baseColor: BLACK, specularStrength: 0, clearcoatRoughness: 0.5 };
    const [shared, own, written] = [0, 1, 2].map(() => studio.addModel(card([0, 0, 1, 1], plain)));
    const instances = [shared, own, own, written].map((added, x) =>
      studio.scene.add(added, { position: [x, 0, 0] }),
    );
    const reds = async () => [...(await studio.draw()).pixels.filter((_, at) => at % 4 === 0)];
    expect(await reds()).toEqual([0, 0, 0, 0]);
    shared.materials[0].set({ clearcoat: 1 });
    own.materials[0].setFor(instances[1], { clearcoat: 1 });
    const varnished = defineMaterial({
      name: 'Varnished',
      surface:
        'surface.baseColor = vec3f(0); surface.specularStrength = 0; surface.clearcoat = 1; surface.clearcoatRoughness = 0.5;',
    });
    written.setMaterial(studio.scene.addMaterial(varnished));
    const coat = encoded(0.16);
    expectNear(await reds(), [coat, coat, 0, coat]);
  });
});

test("an extension's own functions do not replace those that the standard material calls", async () => {
  studio.reset({ ...gridView(2, 1), view: 'lit' });
  const material = { baseColor: BLACK, ior: 3, sheenColor: [1, 0, 0], sheenRoughness: 1, normalMap: map(0) };
  const data = card([0, 0, 1, 1], material, { uvs: [IMAGE_UVS], images: [image([[[0.7, 0.5, 1, 1]]])] });
  const clashing = defineMaterial({
    name: 'Clashing',
    extends: standardMaterial,
    wgsl: `fn saturate(x: f32) -> f32 { return 0.0; }
      fn reflectanceOf(x: f32) -> f32 { return 0.0; }
      const decodeBump = 1.0;`,
    surface: 'surface.emissive += saturate(1.0) + reflectanceOf(1.0) + (decodeBump - 1.0);',
  });
  studio.add(data);
  studio.models.push(studio.scene.addModel(data, { material: clashing }));
  studio.scene.add(studio.models.at(-1), { position: [1, 0, 0] });
  const picture = await studio.draw();
  expect(rgb(picture, 0)[0]).toBeGreaterThan(50);
  expect(rgb(picture, 1)).toEqual(rgb(picture, 0));
});

test('a switch is off until a value passes it, and must name a parameter', async () => {
  const seen = [];
  const spec = { name: 'Switched', extends: standardMaterial, parameters: { glow: t.f32 } };
  const surface = ({ has }) => {
    seen.push([has.glow, has.clearcoat]);
    return '';
  };
  const material = studio.scene.addMaterial(
    defineMaterial({ ...spec, switches: { glow: (glow) => glow > 1 }, surface }),
  );
  material.set({ glow: 1 });
  expect(new Set(seen.splice(0).map(String))).toEqual(new Set([',']));
  material.set({ glow: 2 });
  expect(new Set(seen.map(String))).toEqual(new Set(['true,']));
  expect(() => defineMaterial({ ...spec, switches: { glw: Boolean } })).toThrow('the switch "glw"');
});
