// What the scene asks of the GPU and of its pipe, as the null back end logs it.
import { fence, flush, onStop } from 'renderpipe';
import { bloom } from 'renderpipe/scene';
import { beforeEach, expect, test } from 'vitest';
import { card, dancer, GREEN, image, map, model, property, propertyClip, RED, rectangle } from './models.js';
import { backends, gridView, useStudio } from './studio.js';

const studio = useStudio('logging');

beforeEach(() => {
  studio.runtime.set('scene.instancing', true);
  studio.runtime.set('scene.skin', 'cpu');
  studio.reset(gridView(100, 1));
});

async function logOfFrame(options) {
  await flush();
  backends.logging.takeLog();
  await studio.runtime.frame(() => studio.scene.render(options));
  await fence({ depth: 'gpu' }).wait();
  return backends.logging.takeLog();
}

const linesOf = (log, command) => log.filter((line) => line.startsWith(`${command} `));
const instanceCounts = (log) =>
  linesOf(log, 'drawIndexed').map((line) => Number(/instanceCount=(\d+)/.exec(line)[1]));
const passesOf = (log) => linesOf(log, 'beginRenderPass').map((line) => line.split('"')[1]);

function addRow(added, count, options) {
  return Array.from({ length: count }, (_, x) => {
    const instance = studio.scene.add(added, { position: [x, 0, 0] });
    if (options) instance.play(0, options);
    return instance;
  });
}

test('the copies of a mesh are one draw, or with instancing off one each', async () => {
  addRow(studio.addModel(card([0, 0, 1, 1])), 5);
  expect(instanceCounts(await logOfFrame())).toEqual([5]);
  studio.runtime.set('scene.instancing', false);
  expect(instanceCounts(await logOfFrame())).toEqual([1, 1, 1, 1, 1]);
});

test('the copies of a mesh are one draw for each material that their variants give it', async () => {
  const meshes = [[rectangle([0, 0, 1, 1], { variantMaterials: [1, 1, 2] }), rectangle([0, 0, 1, 1, 1])]];
  const added = studio.addModel(model({ meshes, materials: [{}, {}, {}], variants: ['a', 'b', 'unused'] }));
  studio.scene.addMany(added, { variants: [null, 'a', null, 'b', 'a'] });
  expect(instanceCounts(await logOfFrame())).toEqual([2, 3, 5]);
});

test('a clip that moves no node poses nothing, and uploads nothing once it has ended', async () => {
  const clips = [propertyClip('', property('materials/0/baseColor', [0, 1], [RED, GREEN]))];
  const added = studio.addModel({ ...dancer(), clips });
  addRow(added, 5, { loop: false });
  const logAt = (time) => {
    studio.scene.time = time;
    return logOfFrame();
  };
  const uploadsOf = (log) =>
    linesOf(log, 'writeBuffer').filter((line) => /instances' parameters/.test(line)).length;
  await logAt(0);
  const playing = await logAt(0.5);
  expect([uploadsOf(playing), instanceCounts(playing)]).toEqual([1, [5]]);
  expect(playing.filter((line) => /Scatter rows|skinned vertices/.test(line))).toEqual([]);
  await logAt(2);
  expect(uploadsOf(await logAt(3))).toBe(0);
});

test('draws are sorted so that each material is bound once', async () => {
  studio.runtime.set('scene.instancing', false);
  const primitives = [0, 1, 0, 1].map((material, z) => rectangle([0, 0, 1, 1, z], { material }));
  const materials = [
    { name: 'red', baseColor: RED },
    { name: 'green', baseColor: GREEN },
  ];
  addRow(studio.addModel(model({ meshes: [primitives], materials })), 10);
  const log = await logOfFrame();
  expect(instanceCounts(log)).toHaveLength(40);
  expect(linesOf(log, 'setBindGroup').flatMap((line) => /red|green/.exec(line) ?? [])).toEqual([
    'red',
    'green',
  ]);
});

test('what lies beside, above or behind the view is not drawn', async () => {
  studio.scene.set({ width: 4, height: 4, camera: { eye: [0, 0, 0], target: [0, 0, -1], fov: 90 } });
  const square = studio.addModel(card([-1, -1, 1, 1]));
  const seen = [
    [0, 0, -1e9],
    [10.9, 0, -10],
    [0, -10.9, -10],
  ];
  const unseen = [
    [11.1, 0, -10],
    [-11.1, 0, -10],
    [0, 11.1, -10],
    [0, -11.1, -10],
    [0, 0, 0.1],
  ];
  for (const position of [...seen, ...unseen]) studio.scene.add(square, { position });
  expect(instanceCounts(await logOfFrame())).toEqual([seen.length]);
});

test('a frame has only the passes that it needs', async () => {
  studio.add(card([0, 0, 1, 1]));
  expect(passesOf(await logOfFrame())).toEqual(['Base', 'Background']);
  studio.add(card([0, 0, 1, 1], { baseColor: [1, 1, 1, 0.5], alphaMode: 'blend' }));
  studio.scene.set({ view: 'lit' });
  expect(passesOf(await logOfFrame())).toEqual(['Shadow map', 'Base', 'Tone mapping']);
});

test('a steady scene creates nothing', async () => {
  studio.scene.set({
    view: 'lit',
    samples: 4,
    floor: 0,
    lights: [{ kind: 'directional', direction: [0, -1, 0], intensity: 1, shadows: true }],
  });
  addRow(studio.addModel(dancer()), 10, {});
  expect(linesOf(await logOfFrame(), 'create')).not.toEqual([]);
  studio.scene.time = 0.5;
  expect(linesOf(await logOfFrame(), 'create')).toEqual([]);
});

test("a still scene keeps its floor's soft shadow, wherever the camera goes", async () => {
  const isDrawnFrom = async (eye) => {
    studio.scene.set({ camera: { eye, target: [0, 0, 0] } });
    return passesOf(await logOfFrame()).includes('Contact heights');
  };
  studio.scene.set({ view: 'lit', floor: 0, width: 100, height: 100 });
  const [instance] = addRow(studio.addModel(dancer()), 1);
  expect([
    await isDrawnFrom([0, 9, 30]),
    await isDrawnFrom([0, 9, 30]),
    await isDrawnFrom([20, 20, 5]),
  ]).toEqual([true, false, false]);
  instance.set({ position: [0, 0.001, 0] });
  expect(await isDrawnFrom([20, 20, 5])).toBe(true);
});

test('a framed model has one map of the sun, and each face of a lamp draws only its own casters', async () => {
  const camera = { eye: [0, 1, 9], target: [0, 0, 0] };
  const sun = { kind: 'directional', direction: [0, -1, -1], intensity: 1, shadows: true };
  studio.scene.set({ view: 'lit', width: 100, height: 100, camera, lights: [sun] });
  const square = studio.addModel(card([-0.1, -0.1, 0.1, 0.1]));
  for (const x of [-3, 2, 3]) studio.scene.add(square, { position: [x, 0, 0] });
  expect(instanceCounts(await logOfFrame())).toEqual([3, 3]);
  const lamp = { kind: 'point', position: [0, 0, 0], intensity: 1, shadows: true };
  const countsWith = async (light) => {
    studio.scene.set({ lights: [light] });
    return instanceCounts(await logOfFrame());
  };
  expect(await countsWith(lamp)).toEqual([2, 1, 3]);
  expect(await countsWith({ ...lamp, range: 2.5 })).toEqual([1, 3]);
  expect(await countsWith({ ...lamp, kind: 'spot', direction: [-1, 0, 0] })).toEqual([1, 3]);
  studio.scene.add(square, { position: [51, 0, 0] });
  expect(await countsWith({ ...lamp, position: [50, 0, 0], range: 5 })).toEqual([3]);
});

/** The bytes that a frame wrote to the buffers with this in their labels. */
const bytesTo = (log, label) =>
  linesOf(log, 'writeBuffer')
    .filter((line) => line.includes(label))
    .reduce((sum, line) => sum + Number(/size=(\d+)/.exec(line)[1]), 0);

test('a mesh is skinned again only when its pose may have changed', async () => {
  const added = studio.addModel(dancer(400));
  addRow(added, 1, {});
  const [still] = addRow(added, 2, { speed: 0 });
  addRow(added, 2, {});
  const each = bytesTo(await logOfFrame(), 'skinned') / 5;
  expect(each).toBeGreaterThan(802 * 24);
  still.set({ position: [7, 0, 0] });
  expect(bytesTo(await logOfFrame(), 'skinned')).toBe(0);
  studio.scene.time = 0.25;
  expect(bytesTo(await logOfFrame(), 'skinned')).toBe(3 * each);
});

test('a frame uploads the rows that changed, and culls only if a row or the view did', async () => {
  const instances = addRow(studio.addModel(card([0, 0, 1, 1])), 5000);
  const all = bytesTo(await logOfFrame(), 'changed rows');
  const uploaded = async () => {
    const log = await logOfFrame();
    expect(instanceCounts(log)).toEqual([101]);
    return {
      share: Math.round((5000 * bytesTo(log, 'changed rows')) / all),
      list: bytesTo(log, 'opaque rows') > 0,
    };
  };
  studio.scene.time = 1;
  studio.scene.set(gridView(100, 1));
  expect(await uploaded()).toEqual({ share: 0, list: false });
  for (const index of [3, 2000, 4999]) instances[index].set({ tint: [1, 0, 0] });
  expect(await uploaded()).toEqual({ share: 3, list: true });
  studio.scene.set({ camera: { eye: [60, 0.5, 10], target: [60, 0.5, 0], halfHeight: 0.495 } });
  expect(bytesTo(await logOfFrame(), 'changed rows')).toBe(0);
});

test.each([
  ['cpu', 'compute', 0],
  ['gpu', 'compute', 1],
  ['gpu', 'vertex', 0],
])('a crowd that is skinned on the %s (%s) is one instanced draw', async (skin, gpuSkin, dispatches) => {
  studio.runtime.set('scene.skin', skin);
  studio.runtime.set('scene.gpuSkin', gpuSkin);
  addRow(studio.addModel(dancer()), 63, {});
  const log = await logOfFrame();
  expect(instanceCounts(log)).toEqual([63]);
  expect(linesOf(log, 'dispatch').filter((line) => line.includes('y=63'))).toHaveLength(dispatches);
});

test('a frame with a surface is presented to it', async () => {
  expect(linesOf(await logOfFrame({ surface: 42 }), 'present')).toEqual([
    'present texture "picture" surface=42',
  ]);
});

test('emitters that read a mesh share one sync, of the SkeletalMesh pipe alone', async () => {
  const [instance] = addRow(studio.addModel(dancer()), 1, {});
  for (let i = 0; i < 3; i++) studio.scene.addEmitter({ source: { surfaceOf: instance } });
  await flush();
  const stops = [];
  const stopListening = onStop((pipes) => stops.push([...pipes].map(({ name }) => name)));
  await studio.runtime.frame(() => studio.scene.render());
  stopListening();
  expect(stops.slice(0, 2)).toEqual([['SkeletalMesh'], ['Cable', 'Groom', 'ParticleData', 'SkeletalMesh']]);
});

test("an update of a mesh's positions uploads those alone, once, into the buffer that it has", async () => {
  const mesh = studio.scene.addMesh({ name: 'sail', positions: Array(9).fill(0), uvs: Array(6).fill(0) });
  studio.models.push(mesh);
  studio.scene.add(mesh);
  await logOfFrame();
  for (const x of [1, 2]) mesh.update({ positions: [0, 0, 0, x, 0, 0, 0, 1, 0] });
  const log = await logOfFrame();
  expect(bytesTo(log, 'sail: geometry')).toBe(36);
  expect(bytesTo(await logOfFrame(), 'sail: geometry')).toBe(0);
});

test("instances with values of their own share a draw, and a change uploads only that instance's", async () => {
  const added = studio.addModel(card([0, 0, 1, 1]));
  const instances = addRow(added, 50);
  for (const instance of instances) added.materials[0].setFor(instance, { roughness: 0 });
  expect(instanceCounts(await logOfFrame())).toEqual([50]);
  added.materials[0].setFor(instances[7], { roughness: 1 });
  const log = await logOfFrame();
  expect(linesOf(log, 'create')).toEqual([]);
  expect(linesOf(log, 'writeBuffer').filter((line) => !line.includes('"frame"'))).toEqual([
    expect.stringMatching(/instances' parameters" offset=56 size=8$/),
  ]);
});

test('further views skin nothing again, and a frame like the last creates nothing', async () => {
  addRow(studio.addModel(dancer()), 3, { speed: 1 });
  const skinned = (log) => log.filter((line) => /^writeBuffer buffer "skinned vertices"/.test(line)).length;
  const views = [0, 1].map((x) => studio.scene.addView({ viewport: [x, 0, 100, 1] }));
  const glow = studio.scene.addPass(bloom);
  await logOfFrame();
  await logOfFrame();
  studio.scene.time = 0.5;
  const log = await logOfFrame();
  expect([skinned(log), instanceCounts(log), linesOf(log, 'create')]).toEqual([1, [3, 3, 3], []]);
  for (const added of [...views, glow]) added.remove();
});

test('a material binds only the textures that it has', async () => {
  const images = [image([[RED]])];
  const added = studio.addModel(card([0, 0, 1, 1], { normalMap: map(0) }, { images }));
  addRow(added, 1);
  const barriers = (log) => log.filter((line) => /^barrier texture "(white|fixture)/.test(line));
  expect(barriers(await logOfFrame())).toEqual([expect.stringContaining('"fixture: image"')]);
});
