// glTF has more maps than WebGPU promises bindings for.
import { createHash } from 'node:crypto';
import { t } from 'renderpipe';
import { defineMaterial, standardMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { makeMips } from '../../../dist/scene/materials/mips.js';
import { ball, card, corners, image, map } from '../models.js';
import { differingPixels } from '../studio.js';
import { onEachBackend } from './stage.js';

const MAPS = Object.keys(standardMaterial.parameters).filter((name) => name.endsWith('Map'));
const WRAPS = ['repeat', 'mirror-repeat', 'clamp-to-edge'];

const ALL_LOBES = {
  baseColor: [1, 0.8, 0.6, 1],
  ...{
    metallic: 0.5,
    roughness: 0.6,
    emissive: [0.1, 0.1, 0.1],
    ior: 1.8,
    specularColor: [4, 4, 4],
    clearcoat: 1,
  },
  ...{ clearcoatRoughness: 0.5, sheenColor: [1, 1, 1], sheenRoughness: 1, transmission: 0.5, thickness: 1 },
  ...{
    attenuationDistance: 1,
    attenuationColor: [0.2, 0.5, 1],
    dispersion: 1,
    iridescence: 1,
    anisotropy: 1,
  },
  diffuseTransmission: 0.8,
};

const filled = (width, height, texel) =>
  image(Array.from({ length: height }, () => Array(width).fill(texel)));

onEachBackend((stage) => {
  test('a material draws with all 19 maps, of different sizes, and each of them shows', async () => {
    expect(MAPS).toHaveLength(19);
    const camera = { eye: [0, 0, 4], target: [0, 0, 0], fov: 30 };
    const scene = stage.open(16, 16, { view: 'lit', camera, background: [1, 1, 1] });
    // Each is one texel that the material shows, and one that it is moved to.
    const images = MAPS.map((_, index) => {
      const half = (texel) => Array(1 << (index % 3)).fill(texel);
      return image(
        Array(1 + (index % 2)).fill([...half([0.6, 0.7, 0.9, 0.9]), ...half([0.1, 0.2, 0.6, 0.3])]),
      );
    });
    const maps = MAPS.map((name, index) => [
      name,
      map(index, { transform: [0.01, 0, 0.25, 0, 0.01, 0.5], sampler: { addressModeU: WRAPS[index % 3] } }),
    ]);
    const added = scene.addModel(ball({ ...ALL_LOBES, ...Object.fromEntries(maps) }, images));
    scene.add(added);
    const before = await stage.draw();
    const unseen = [];
    const lookAt = (name, u) =>
      added.materials[0].set({ [`${name}Transform`]: [0.01, 0, 0, 0, 0.01, 0, u, 0.5, 1] });
    for (const name of MAPS) {
      lookAt(name, 0.75);
      if (differingPixels(before, await stage.draw(), 1) === 0) unseen.push(name);
      lookAt(name, 0.25);
    }
    expect(unseen).toEqual([]);
  });

  test('textures that share bindings read as they do alone, also once one is replaced', async () => {
    const names = Array.from({ length: 20 }, (_, index) => `map${index}`);
    const scene = stage.open(20, 1);
    const reading = defineMaterial({
      name: 'Reading',
      parameters: Object.fromEntries(names.map((name) => [name, t.texture])),
      wgsl: 'fn shown(texel: vec4f) -> vec3f { return select(texel.rgb, decodeSrgb(texel.rgb), texel.a < 0.5); }',
      surface: `${names.map((_, index) => `if (u32(in.pixel.x) == ${index}) { surface.baseColor = shown(sampleMap${index}(vec2f(0.5))); }`).join('\n')}
        _ = textureDimensions(map3Texture);`,
    });
    const texels = names.map((_, index) => [index / 20, 1 - index / 20, 0.5, index % 2]);
    const textures = texels.map((texel, index) =>
      scene.addTexture(filled(1 + index, 3, texel), { colorSpace: index % 2 ? 'srgb' : 'linear' }),
    );
    const added = scene.addModel(card([0, 0, 20, 1]));
    added.setMaterial(
      scene.addMaterial(reading, Object.fromEntries(names.map((name, index) => [name, textures[index]]))),
    );
    scene.add(added);
    const expected = () => ({ ...image([texels.map((texel) => texel.with(3, 1))]) });
    expect(differingPixels(await stage.draw(), expected(), 1)).toBe(0);
    texels[0] = [1, 1, 0, 0];
    textures[0].update(filled(2, 2, texels[0]));
    expect(differingPixels(await stage.draw(), expected(), 1)).toBe(0);
  });

  test('maps with more samplers than there are bindings keep their wrapping', async () => {
    const scene = stage.open(9, 1);
    const texels = [0, 1, 2].map((y) => [0, 1, 2].map((x) => [x / 2, y / 2, 0, 1]));
    const filters = [{}, { minFilter: 'linear' }, { magFilter: 'linear' }];
    const samplerOf = (index) => ({
      addressModeU: WRAPS[index % 3],
      addressModeV: WRAPS[Math.floor(index / 3) % 3],
      ...filters[Math.floor(index / 9)],
    });
    // Wrapped in those ways, this is the middle of the second, the second and the third texel.
    const uvs = [corners([1.5, 1.5])];
    for (let x = 0; x < 9; x++) {
      const maps = MAPS.map((name, index) => [name, map(0, { sampler: samplerOf((index + x) % 19) })]);
      const material = { ...ALL_LOBES, baseColor: [1, 1, 1, 1], ...Object.fromEntries(maps) };
      scene.add(scene.addModel(card([x, 0, x + 1, 1], material, { uvs, images: [image(texels)] })));
    }
    const expected = [1, 1, 2].flatMap((y) => [1, 1, 2].map((x) => texels[y][x]));
    expect(differingPixels(await stage.draw(), image([expected]), 1)).toBe(0);
  });

  test('more textures than can share are refused by the name of the material', () => {
    const scene = stage.open(1, 1);
    const views = MAPS.slice(0, 14).map((name) => [name, scene.addView().texture]);
    expect(() => scene.addMaterial(standardMaterial, Object.fromEntries(views))).toThrow(
      'RP_UNSUPPORTED: material "Standard" needs 14 bindings for textures, and the limit is 13.',
    );
  });

  test('each map reads the UV set that it names', async () => {
    const scene = stage.open(8, 1);
    const strip = image([Array.from({ length: 8 }, (_, set) => [set & 1, (set >> 1) & 1, set >> 2, 1])]);
    const uvs = Array.from({ length: 8 }, (_, set) => corners([(set + 0.5) / 8, 0.5]));
    for (const uvSet of uvs.keys())
      scene.add(
        scene.addModel(
          card([uvSet, 0, uvSet + 1, 1], { baseColorMap: map(0, { uvSet }) }, { uvs, images: [strip] }),
        ),
      );
    expect(differingPixels(await stage.draw(), strip)).toBe(0);
  });
});

test('the mip levels of a linear image keep its mean', () => {
  const bytes = Array.from({ length: 1025 }, (_, block) => [
    ...createHash('sha256').update(`${block}`).digest(),
  ]);
  // Not aligned to a word.
  const pixels = Uint8Array.from(bytes.flat()).subarray(1, 1 + 128 * 64 * 4);
  const mean = (level) => level.reduce((sum, value) => sum + value, 0) / level.length;
  const levels = makeMips({ width: 128, height: 64, pixels }, false);
  expect(levels.map(({ length }) => length / 4)).toEqual([8192, 2048, 512, 128, 32, 8, 2, 1]);
  for (const level of levels.slice(0, 5)) expect(Math.abs(mean(level) - mean(pixels))).toBeLessThan(0.1);
});
