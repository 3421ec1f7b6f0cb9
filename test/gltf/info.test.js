import sharp from 'sharp';
import { expect, test } from 'vitest';
import { readModelInfo } from '../../dist/scene/index.js';
import { sparse } from './compressed.js';
import { Fixture, png, rounded } from './fixtures.js';

const EIGHTH_TURN = [0, 0, Math.sin(Math.PI / 8), Math.cos(Math.PI / 8)];

async function boxOf(fixture) {
  const { min, max } = (await readModelInfo(fixture.glb())).bounds;
  return rounded([...min, ...max]);
}

test('a model is described as plain data, with no image decoded', async () => {
  const fixture = new Fixture().clip('Slide', 'translation', [0, 0.7], 'VEC3', [5, 0, 0, 9, 0, 0]);
  const blank = sharp({ create: { width: 5, height: 3, channels: 3, background: 'red' } });
  const undecodable = png(64, 2, new Uint8Array(512)).fill(255, 45, 55);
  const { json, primitive } = fixture.material({
    name: 'Paint',
    emissiveTexture: fixture.texture(undecodable),
    normalTexture: fixture.texture(await blank.jpeg().toBuffer()),
  });
  fixture.add('materials', { name: 'Unused' });
  const material = fixture.add('materials', {
    name: 'Oak',
    emissiveTexture: fixture.texture(await blank.webp().toBuffer()),
  });
  primitive.extensions = { KHR_materials_variants: { mappings: [{ material, variants: [1] }] } };
  json.meshes[0].primitives.push({ ...primitive, mode: 2 }, { ...primitive, mode: 0 });
  Object.assign(json, {
    asset: { version: '2.0', generator: 'Modeller 3', copyright: 'CC0' },
    extensionsUsed: ['KHR_materials_variants', 'ACME_glitter', 'KHR_xmp'],
    extensions: { KHR_materials_variants: { variants: [{ name: 'Red' }, { name: 'Wood' }] } },
    cameras: [
      { type: 'perspective', perspective: { yfov: 1, znear: 1 } },
      { name: 'On no node', type: 'perspective', perspective: { yfov: 1, znear: 1 } },
      { name: 'Plan', type: 'orthographic', orthographic: { ymag: 1, znear: 1, zfar: 2 } },
    ],
    nodes: [
      { mesh: 0, children: [1], camera: 2 },
      { name: 'Hero', mesh: 0, camera: 0, translation: [0, 0, -2] },
    ],
  });
  const bytes = fixture.glb();
  expect(await readModelInfo(bytes, { name: 'a.glb' })).toStrictEqual({
    name: 'a.glb',
    bytes: bytes.length,
    size: [1, 1, 2],
    bounds: { min: [0, 0, -2], max: [1, 1, 0] },
    triangles: 2,
    lines: 6,
    points: 6,
    vertices: 18,
    materials: ['Paint', 'Oak'],
    textures: [
      { name: 'image 1', format: 'jpeg', width: 5, height: 3 },
      { name: 'image 0', format: 'png', width: 64, height: 2 },
      { name: 'image 2', format: 'webp', width: 5, height: 3 },
    ],
    clips: [{ name: 'Slide', duration: 0.7 }],
    variants: ['Red', 'Wood'],
    cameras: [
      { name: 'Hero', kind: 'perspective' },
      { name: 'Plan', kind: 'orthographic' },
    ],
    extensions: { used: json.extensionsUsed, required: [], unsupported: ['ACME_glitter'] },
    generator: 'Modeller 3',
    copyright: 'CC0',
    warnings: [expect.stringMatching(/^RP_EXTENSION_IGNORED.*ACME_glitter/)],
  });
});

test('the bounds follow the vertices of a turned mesh, and its instances, and leave out hidden nodes', async () => {
  const fixture = new Fixture();
  const attributes = { TRANSLATION: fixture.accessor('VEC3', [0, 0, 0, 0, 0, 3]) };
  fixture.json.scenes = undefined;
  fixture.json.nodes = [
    {
      mesh: 0,
      rotation: EIGHTH_TURN,
      scale: [2, 2, 2],
      extensions: { EXT_mesh_gpu_instancing: { attributes } },
    },
    { children: [2], extensions: { KHR_node_visibility: { visible: false } } },
    { mesh: 0, translation: [9, 9, 9] },
  ];
  expect(await boxOf(fixture)).toEqual(rounded([-Math.SQRT2, 0, 0, Math.SQRT2, Math.SQRT2, 6]));
  expect((await readModelInfo(fixture.glb())).triangles).toBe(3);
});

test("the bounds are of the morphed and skinned vertices, which the mesh's own node does not move", async () => {
  const fixture = new Fixture([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0]).indices([0, 1, 2, 3, 1, 2]).skin(2);
  fixture.attribute('JOINTS_0', 'VEC4', new Uint8Array([0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
  fixture.attribute('WEIGHTS_0', 'VEC4', [1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]);
  fixture.primitive.targets = [{ POSITION: sparse(fixture, 4, [2], [0, 0, 8]) }];
  Object.assign(fixture.json.nodes[0], { translation: [50, 0, 0], weights: [0.25] });
  fixture.json.nodes[2].translation = [4, 0, 0];
  expect(await boxOf(fixture)).toEqual([0, 0, 0, 3, 1, 2]);
});

test('a model that requires an unsupported extension is described, and one with nothing to draw has no bounds', async () => {
  const fixture = new Fixture().edit((json) =>
    Object.assign(json, { extensionsRequired: ['ACME_x'], nodes: [{}] }),
  );
  expect(await readModelInfo(fixture.glb())).toMatchObject({
    bounds: null,
    size: [0, 0, 0],
    extensions: { used: ['ACME_x'], required: ['ACME_x'], unsupported: ['ACME_x'] },
    warnings: [expect.stringMatching(/^RP_UNSUPPORTED_MODEL/), expect.stringMatching(/^RP_NOTHING_TO_DRAW/)],
  });
  fixture.json.accessors[0].count = 99;
  await expect(readModelInfo(fixture.glb())).rejects.toMatchObject({ code: 'RP_UNSUPPORTED_MODEL' });
});
