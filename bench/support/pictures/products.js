// Models like those that a shop has: a turned body of some 16,000 triangles, with photographic maps.
import { Document, NodeIO } from '@gltf-transform/core';
import sharp from 'sharp';

const [AROUND, ALONG] = [128, 64];
const ALL_MAPS = ['color', 'normal', 'orm', 'emissive'];

/** The first has everything. The others differ in their maps, as the models of a catalogue do. */
const KINDS = [
  { maps: ALL_MAPS, size: 2048, format: 'jpeg' },
  { maps: ['color', 'normal', 'orm'], size: 2048, format: 'jpeg' },
  { maps: ALL_MAPS, size: 1024, format: 'png' },
  { maps: ['color'], size: 2048, format: 'jpeg' },
  { maps: ['color', 'normal', 'orm'], size: 1024, format: 'png' },
];

/** Each gives a texel from a pattern and a grain, both from 0 to 1. Without the grain, decoding would be too easy. */
const TEXELS = {
  color: (wave, grain, hue) =>
    [0, 2.1, 4.2].map((turn) => 110 + 70 * Math.cos(hue + turn) + 50 * wave + 12 * grain),
  normal: (wave, grain) => [108 + 36 * wave + 6 * grain, 143 - 36 * wave + 6 * grain, 250],
  orm: (wave, grain) => [215 + 40 * wave, 70 + 110 * wave + 10 * grain, wave > 0.8 ? 255 : 0],
  emissive: (wave) => (wave < 0.02 ? [255, 150, 40] : [0, 0, 0]),
};

function paint(map, { size, format }, seed) {
  const pixels = new Uint8ClampedArray(size * size * 3);
  const waves = Array.from({ length: size }, (_, at) => Math.sin((at / size) * Math.PI * 2 * (6 + seed)));
  let random = seed + 1;
  for (let y = 0, at = 0; y < size; y++) {
    for (let x = 0; x < size; x++) {
      random = (Math.imul(random, 1664525) + 1013904223) >>> 0;
      for (const value of TEXELS[map](0.5 + 0.5 * waves[x] * waves[y], random / 2 ** 32, seed))
        pixels[at++] = value;
    }
  }
  const image = sharp(pixels, { raw: { width: size, height: size, channels: 3 } });
  return image.toFormat(format, format === 'jpeg' ? { quality: 90 } : {}).toBuffer();
}

function turn(seed) {
  const radiusAt = (v) => Math.sin(Math.PI * v) ** 0.4 * (0.34 + 0.08 * Math.sin(v * (7 + seed) + seed));
  const [positions, normals, uvs, indices] = [[], [], [], []];
  for (let row = 0; row <= ALONG; row++) {
    const v = row / ALONG;
    const [low, high] = [Math.max(v - 1e-3, 0), Math.min(v + 1e-3, 1)];
    const slope = (radiusAt(high) - radiusAt(low)) / (high - low);
    for (let column = 0; column <= AROUND; column++) {
      const angle = (column / AROUND) * Math.PI * 2;
      const [x, z] = [Math.sin(angle), Math.cos(angle)];
      positions.push(x * radiusAt(v), v, z * radiusAt(v));
      normals.push(...[x, -slope, z].map((part) => part / Math.hypot(1, slope)));
      uvs.push(column / AROUND, 1 - v);
      const [at, above] = [row * (AROUND + 1) + column, (row + 1) * (AROUND + 1) + column];
      if (row < ALONG && column < AROUND) indices.push(at, at + 1, above, above, at + 1, above + 1);
    }
  }
  return { positions, normals, uvs, indices };
}

/** Writes the product with that number as a GLB file. */
export async function writeProduct(path, number) {
  const kind = KINDS[number % KINDS.length];
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const maps = {};
  for (const map of kind.maps) {
    const image = await paint(map, kind, number);
    maps[map] = document.createTexture(map).setMimeType(`image/${kind.format}`).setImage(image);
  }
  const { color, normal = null, orm = null, emissive = null } = maps;
  const material = document
    .createMaterial()
    .setBaseColorTexture(color)
    .setNormalTexture(normal)
    .setMetallicRoughnessTexture(orm)
    .setOcclusionTexture(orm)
    .setMetallicFactor(orm ? 1 : 0)
    .setEmissiveTexture(emissive)
    .setEmissiveFactor(emissive ? [1, 1, 1] : [0, 0, 0]);
  const { positions, normals, uvs, indices } = turn(number);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', accessor('VEC3', new Float32Array(positions)))
    .setAttribute('NORMAL', accessor('VEC3', new Float32Array(normals)))
    .setAttribute('TEXCOORD_0', accessor('VEC2', new Float32Array(uvs)))
    .setIndices(accessor('SCALAR', new Uint16Array(indices)))
    .setMaterial(material);
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive));
  document.getRoot().setDefaultScene(document.createScene().addChild(node));
  await new NodeIO().write(path, document);
}
