import { fileURLToPath } from 'node:url';
import { encodeToKTX2 } from 'ktx2-encoder';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { dracoPrimitive, dracoStream, grid, meshoptView, sparse, zeros } from './compressed.js';
import { Fixture, folderWith, png } from './fixtures.js';
import { measureNode } from './memory.js';

const LOAD = fileURLToPath(new URL('./print-load-error.js', import.meta.url));

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const setPrimitives = (fixture, ...primitives) => Object.assign(fixture.json.meshes[0], { primitives });
const instanced = (TRANSLATION) => ({
  mesh: 0,
  extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } },
});
/** 2.4 MB of positions in about 2.4 kB. */
const packedPositions = (fixture) =>
  zeros(fixture, 'VEC3', 200_000, { bufferView: meshoptView(fixture, new Float32Array(600_000).fill(1)) });

function showNodes({ json }, nodes) {
  Object.assign(json, { nodes, scenes: [{ nodes: [...nodes.keys()] }] });
}

function varint(number) {
  return number < 128 ? [number] : [128 | (number & 127), ...varint(number >>> 7)];
}

/** An Edgebreaker stream opens with its counts of vertices, faces, attributes and symbols. */
function dracoMeshClaiming(faces) {
  const stream = dracoStream(grid(4));
  expect([...stream.subarray(12, 16)]).toEqual([25, 32, 0, 32]);
  const counts = [...varint(faces / 2), ...varint(faces), 0, ...varint(faces)];
  return Buffer.concat([stream.subarray(0, 12), Buffer.from(counts), stream.subarray(16)]);
}

function dracoCloudClaiming(points) {
  const stream = dracoStream({ positions: grid(4).positions }, 10);
  expect(stream.readUInt32LE(11)).toBe(25);
  stream.writeUInt32LE(points, 11);
  return stream;
}

const noise = (side) => Buffer.from(times(4 * side * side, (i) => Math.imul(i, i * 2654435761) >>> 24));

async function ktx2With(words, options) {
  const imageDecoder = async () => ({ width: 192, height: 192, data: noise(192) });
  const all = { imageDecoder, isUASTC: true, generateMipmap: false, uastcLDRQualityLevel: 0, ...options };
  const bytes = Buffer.from(await encodeToKTX2(new Uint8Array(4), all));
  for (const [at, value] of Object.entries(words)) bytes.writeUInt32LE(value, Number(at));
  return bytes;
}

async function jpegClaiming(side) {
  const bytes = await sharp(noise(256), { raw: { width: 256, height: 256, channels: 4 } })
    .jpeg({ quality: 100 })
    .toBuffer();
  const frame = bytes.indexOf(Buffer.from([0xff, 0xc0]));
  for (const at of [frame + 5, frame + 7]) bytes.writeUInt16BE(side, at);
  return bytes;
}

const flat = (side) => sharp({ create: { width: side, height: side, channels: 3, background: 'red' } });

function useTextures(fixture, images) {
  const material = (image) => fixture.add('materials', { emissiveTexture: fixture.texture(image) });
  setPrimitives(fixture, ...images.map((image) => ({ ...fixture.primitive, material: material(image) })));
}

const CLAIMS = {
  'instances with no data': [
    (fixture) => showNodes(fixture, [instanced(zeros(fixture, 'VEC3', 5e6))]),
    /node 0 declares 5000000 instances/,
  ],
  'many nodes with a few such instances each': [
    (fixture) => showNodes(fixture, Array(100).fill(instanced(zeros(fixture, 'VEC3', 50_000)))),
    /node 1 declares 50000 instances.*other parts/,
  ],
  'sparse positions': [
    (fixture) => setPrimitives(fixture, { attributes: { POSITION: sparse(fixture, 6e7, [1], [1, 0, 0]) } }),
    /mesh 0 declares 60000000 vertices with data for only 1/,
  ],
  'indices with no data': [
    (fixture) =>
      Object.assign(fixture.primitive, { indices: zeros(fixture, 'SCALAR', 6e7, { componentType: 5125 }) }),
    /declares 60000000 vertices/,
  ],
  'a morph target with no data': [
    (fixture) => Object.assign(fixture.primitive, { targets: [{ POSITION: zeros(fixture, 'VEC3', 6e7) }] }),
    /declares 60000000 vertices/,
  ],
  'keys with no data': [
    (fixture) => {
      const [sampler] = fixture.clip('a', 'scale', [0], 'VEC3', [1, 1, 1]).json.animations[0].samplers;
      Object.assign(sampler, { input: zeros(fixture, 'SCALAR', 3e7), output: zeros(fixture, 'VEC3', 3e7) });
    },
    /animation 0 \("a"\) declares 30000000 keys/,
  ],
  'inverse bind matrices with no data': [
    (fixture) =>
      Object.assign(fixture.skin(1).json.skins[0], { inverseBindMatrices: zeros(fixture, 'MAT4', 3e7) }),
    /all zeros that accessors leave out/,
  ],
  'a meshopt count': [
    (fixture) => meshoptView(fixture, new Float32Array(9), 1.7e8),
    /declares 170000000 elements, which its \d+ bytes cannot hold/,
  ],
  'one meshopt stream in many views': [
    (fixture) => {
      const view = fixture.json.bufferViews[fixture.json.accessors[packedPositions(fixture)].bufferView];
      fixture.json.bufferViews.push(...Array(400).fill(view));
    },
    /all unpacked geometry/,
  ],
  'one view in many accessors': [
    (fixture) =>
      fixture.json.accessors.push(...Array(400).fill(fixture.json.accessors[packedPositions(fixture)])),
    /all unpacked geometry/,
  ],
  'one accessor in many primitives': [
    (fixture) =>
      setPrimitives(fixture, ...Array(400).fill({ attributes: { POSITION: packedPositions(fixture) } })),
    /all unpacked geometry/,
  ],
  'one morphed mesh at many nodes': [
    (fixture) => {
      setPrimitives(fixture, { attributes: { POSITION: packedPositions(fixture) }, targets: [{}] });
      showNodes(fixture, Array(400).fill({ mesh: 0 }));
    },
    /all that its nodes draw/,
  ],
  "a Draco accessor's count": [
    (fixture) => setPrimitives(fixture, dracoPrimitive(fixture, dracoStream(grid(4)), 6e7)),
    /count of 60000000, but its Draco data holds 25/,
  ],
  "a Draco mesh's own counts": [
    (fixture) => setPrimitives(fixture, dracoPrimitive(fixture, dracoMeshClaiming(6e7), 25)),
    /the counts in the Draco data of primitive 0 of mesh 0/,
  ],
  'Draco counts that agree with their accessor': [
    (fixture) => setPrimitives(fixture, dracoPrimitive(fixture, dracoMeshClaiming(1.2e7), 6e6)),
    /the counts in the Draco data/,
  ],
  "a Draco point cloud's own count": [
    (fixture) => setPrimitives(fixture, dracoPrimitive(fixture, dracoCloudClaiming(6e7), 25, { mode: 0 })),
    /the counts in the Draco data/,
  ],
  'one Draco stream in many primitives': [
    (fixture) =>
      setPrimitives(fixture, ...Array(200).fill(dracoPrimitive(fixture, dracoStream(grid(200)), 40_401))),
    /all unpacked Draco data/,
  ],
  "a JPEG's size": [
    async (fixture) => fixture.baseColorTexture(await jpegClaiming(16_000)),
    /cannot hold 16000x16000 pixels/,
  ],
  "a KTX2's size": [
    async (fixture) => fixture.baseColorTexture(await ktx2With({ 20: 12_288, 24: 12_288 })),
    /image 0 cannot be decoded/,
  ],
  "a KTX2 level's unpacked size": [
    async (fixture) => fixture.baseColorTexture(await ktx2With({ 96: 1e9 }, { needSupercompression: true })),
    /level 0 declares 1000000000 bytes/,
  ],
  'many tiny images': [
    async (fixture) =>
      useTextures(fixture, Array(50).fill(await flat(2048).webp({ lossless: true }).toBuffer())),
    /pixels in all images/,
  ],
};

test.each(Object.keys(CLAIMS))(
  'a small file that claims much through %s is refused in under 400 MB',
  async (name) => {
    const [change, cause] = CLAIMS[name];
    const fixture = new Fixture();
    await change(fixture);
    const folder = folderWith({ 'claim.glb': fixture.glb() });
    const { stdout, stderr, megabytes } = await measureNode(folder, [LOAD]);
    expect(stdout).toMatch(/^RP_(BAD_MODEL|MODEL_TOO_LARGE): "claim.glb": /);
    expect(stdout).toMatch(cause);
    expect(stderr).toBe('');
    expect(megabytes).toBeLessThan(400);
  },
);

async function loadEdited(change) {
  const bytes = new Fixture().edit((_, fixture) => change(fixture)).glb();
  return { model: await loadModel(bytes), size: bytes.length };
}

test('true counts load, however well they are compressed', async () => {
  const draco = await loadEdited((fixture) =>
    setPrimitives(fixture, dracoPrimitive(fixture, dracoStream(grid(500)), 501 ** 2)),
  );
  expect(draco.size).toBeLessThan(4096);
  expect(draco.model.meshes[0].primitives[0].indices).toHaveLength(1_500_000);

  const meshopt = await loadEdited((fixture) =>
    setPrimitives(fixture, { attributes: { POSITION: packedPositions(fixture) }, mode: 0 }),
  );
  expect(meshopt.size).toBeLessThan(4096);
  expect(meshopt.model.meshes[0].primitives[0]).toMatchObject({
    vertexCount: 200_000,
    bounds: { min: [1, 1, 1] },
  });

  const jpeg = await flat(2048).toColourspace('b-w').jpeg({ progressive: true }).toBuffer();
  const { model } = await loadEdited((fixture) => useTextures(fixture, [jpeg]));
  expect(model.images[0].width).toBe(2048);
});

test('zeros are read where there are few, or other data sets their count', async () => {
  const { model } = await loadEdited((fixture) => {
    showNodes(fixture, [instanced(sparse(fixture, 1000, [999], [5, 0, 0]))]);
    const attributes = { POSITION: packedPositions(fixture), NORMAL: zeros(fixture, 'VEC3', 200_000) };
    setPrimitives(fixture, ...Array(6).fill({ attributes, mode: 0 }));
  });
  expect(model.nodes[0].instances.at(-4)).toBe(5);
  expect(model.meshes[0].primitives[5].normals).toHaveLength(600_000);
});

test('an image that is named many times is decoded once', async () => {
  const uri = `data:;base64,${png(1, 1, [1, 2, 3, 255]).toString('base64')}`;
  const { model } = await loadEdited((fixture) => useTextures(fixture, Array(3).fill(uri)));
  expect(model.images).toHaveLength(1);
  expect(model.materials.map(({ emissiveMap }) => emissiveMap.image)).toEqual([0, 0, 0]);
});
