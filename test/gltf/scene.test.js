import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { Fixture, rounded, TRIANGLE } from './fixtures.js';

const load = (fixture) => loadModel(fixture.glb());
const drawn = ({ nodes }) => nodes.filter(({ mesh }) => mesh !== undefined).map(({ name }) => name);

test('parents come before children, and skins and clips follow the new order', async () => {
  const fixture = new Fixture().clip('Slide', 'translation', [0, 2], 'VEC3', [0, 0, 0, 1, 1, 1]);
  fixture.json.nodes = [
    { name: 'leaf', mesh: 0, skin: 0 },
    { name: 'branch', children: [0] },
    { name: 'root', children: [1] },
  ];
  fixture.json.scenes = [{ nodes: [2] }];
  fixture.json.skins = [{ joints: [1, 2] }];
  const { nodes, skins, clips } = await load(fixture);
  expect(nodes.map(({ name, parent }) => `${name} ${parent}`)).toEqual(['root -1', 'branch 0', 'leaf 1']);
  expect([...skins[0].joints]).toEqual([1, 0]);
  expect([...skins[0].inverseBindMatrices.subarray(16)]).toEqual([
    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1,
  ]);
  expect(clips[0].channels[0].node).toBe(2);
});

test('the default scene is drawn, else the first, else every node', async () => {
  const fixture = new Fixture();
  const nodes = ['a', 'b'].map((name) => ({ name, mesh: 0 }));
  Object.assign(fixture.json, { nodes, scene: 1, scenes: [{ nodes: [0] }, { nodes: [1] }] });
  expect(drawn(await load(fixture))).toEqual(['b']);
  fixture.json.scene = undefined;
  expect(drawn(await load(fixture))).toEqual(['a']);
  fixture.json.scenes = undefined;
  expect(drawn(await load(fixture))).toEqual(['a', 'b']);
});

test.each([
  ['mirrors', [-2, 0, 0, 0, 3, 0, 0, 0, 4], [0, 0, 0, 1], [-2, 3, 4]],
  ['turns', [0, 1, 0, -1, 0, 0, 0, 0, 1], [0, 0, Math.SQRT1_2, Math.SQRT1_2], [1, 1, 1]],
  ['turns and flattens', [0, 1, 0, -1, 0, 0, 0, 0, 0], [0, 0, Math.SQRT1_2, Math.SQRT1_2], [1, 1, 0]],
  ['hides', [0, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0]],
])('a matrix that %s is split into its parts', async (_, axes, rotation, scale) => {
  const matrix = [...axes.slice(0, 3), 0, ...axes.slice(3, 6), 0, ...axes.slice(6), 0, 6378137.125, 6, 7, 1];
  const [node] = (await load(new Fixture().edit((json) => Object.assign(json.nodes[0], { matrix })))).nodes;
  expect(node.translation).toEqual([6378137.125, 6, 7]);
  expect(rounded(node.rotation)).toEqual(rounded(rotation));
  expect(rounded(node.scale)).toEqual(scale);
});

test('clips keep their names, lengths, interpolations and decoded values', async () => {
  const fixture = new Fixture()
    .clip('Jump', 'translation', [0, 1.5], 'VEC3', [0, 0, 0, 0, 2, 0], 'STEP')
    .clip(undefined, 'rotation', [0], 'VEC4', new Int16Array([0, 0, 0, 32767]))
    .clip('Smile', 'weights', [2], 'SCALAR', [1, 2, 3], 'CUBICSPLINE');
  fixture.json.accessors[fixture.json.animations[1].samplers[0].output].normalized = true;
  fixture.primitive.targets = [{ POSITION: fixture.accessor('VEC3', TRIANGLE) }];
  const { clips } = await load(fixture);
  expect(
    clips.map(({ name, duration, channels: [one] }) => [name, duration, one.interpolation, [...one.values]]),
  ).toEqual([
    ['Jump', 1.5, 'step', [0, 0, 0, 0, 2, 0]],
    ['', 0, 'linear', [0, 0, 0, 1]],
    ['Smile', 2, 'cubic', [1, 2, 3]],
  ]);
});

test('instances become matrices', async () => {
  const fixture = new Fixture();
  const attributes = {
    TRANSLATION: fixture.accessor('VEC3', [0, 0, 0, 1, 2, 3]),
    ROTATION: fixture.accessor('VEC4', [0, 0, 0, 1, 0, 0, 1, 0]),
    SCALE: fixture.accessor('VEC3', [1, 1, 1, 2, 3, 4]),
  };
  fixture.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } };
  const [{ instances }] = (await load(fixture)).nodes;
  expect(rounded(instances.subarray(16))).toEqual([-2, 0, 0, 0, 0, -3, 0, 0, 0, 0, 4, 0, 1, 2, 3, 1]);
});

test('lights and cameras arrive with their defaults', async () => {
  const fixture = new Fixture();
  const lights = [{ type: 'spot', intensity: 9, spot: { innerConeAngle: 0.25 } }];
  fixture.json.extensions = { KHR_lights_punctual: { lights } };
  fixture.json.cameras = [
    { type: 'perspective', perspective: { yfov: 0.5, znear: 0.1 } },
    { name: 'Plan', type: 'orthographic', orthographic: { xmag: 3, ymag: 2, znear: 0, zfar: 8 } },
  ];
  Object.assign(fixture.json.nodes[0], { camera: 1, extensions: { KHR_lights_punctual: { light: 0 } } });
  const model = await load(fixture);
  expect(model.nodes[0]).toMatchObject({ camera: 1, light: 0 });
  expect(model.lights).toEqual([
    {
      name: '',
      kind: 'spot',
      color: [1, 1, 1],
      intensity: 9,
      range: Infinity,
      innerConeAngle: 0.25,
      outerConeAngle: Math.PI / 4,
    },
  ]);
  expect(model.cameras).toEqual([
    { name: '', kind: 'perspective', fov: 0.5, near: 0.1, far: Infinity },
    { name: 'Plan', kind: 'orthographic', halfHeight: 2, near: 0, far: 8 },
  ]);
});

test("nodes come depth first, in the order of the scene's roots", async () => {
  const fixture = new Fixture();
  fixture.json.nodes = [...'dcba'].map((name) => ({ name, mesh: 0 }));
  fixture.json.nodes[3].children = [2, 1];
  fixture.json.scenes = [{ nodes: [3, 0] }];
  expect(drawn(await load(fixture))).toEqual([...'abcd']);
});

test('nodes that share a skin and differ in mirroring each get their own', async () => {
  const fixture = new Fixture().skin(1);
  const mirrored = fixture.add('nodes', { mesh: 0, skin: 0 });
  const roots = [
    { scale: [1, -1, 1], children: [mirrored] },
    { mesh: 0, skin: 0 },
  ];
  fixture.json.scenes[0].nodes.push(...roots.map((node) => fixture.add('nodes', node)));
  const { nodes, skins } = await load(fixture);
  expect(nodes.flatMap(({ skin }) => skin ?? [])).toEqual([0, 1, 0]);
  expect(skins[1]).toEqual(skins[0]);
});

test('instances keep their colours', async () => {
  const fixture = new Fixture();
  const _COLOR_0 = fixture.accessor('VEC4', Uint8Array.of(255, 0, 0, 9, 0, 51, 255, 9), { normalized: true });
  fixture.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { _COLOR_0 } } };
  expect(rounded((await load(fixture)).nodes[0].instanceColors)).toEqual([1, 0, 0, 0, 0.2, 1]);
});
