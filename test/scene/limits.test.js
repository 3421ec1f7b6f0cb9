// What a scene can hold, and what it does with the rest.
import { fence, flush } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { describe, expect, test } from 'vitest';
import { card, dancer, model, rectangle, translationMatrix } from './models.js';
import { refusal } from './refusal.js';
import { backends, differingPixels, distinctColors, drawFrame, gridView, withRuntime } from './studio.js';

const MiB = 2 ** 20;
const ONE_THREAD = { threads: 'none', workers: 0 };
const named = (name, made) => ({ ...made, name });
const tooLarge = (message) => refusal('RP_MODEL_TOO_LARGE', message);

function withScene(backend, settings, body) {
  return withRuntime(backend, { ...ONE_THREAD, ...settings }, async (runtime) => {
    const scene = createScene(gridView(1, 1));
    await body(scene, runtime);
    scene.dispose();
  });
}

async function logOfFrame(runtime, scene) {
  await flush();
  backends.logging.takeLog();
  await drawFrame(runtime, scene);
  await fence({ depth: 'gpu' }).wait();
  return backends.logging.takeLog().join('\n');
}

async function countDrawn(runtime, scene) {
  const draws = (await logOfFrame(runtime, scene)).matchAll(/^drawIndexed.*instanceCount=(\d+)/gm);
  return [...draws].reduce((sum, [, count]) => sum + Number(count), 0);
}

function copiesOfSquare(name, count) {
  const instances = Array(count).fill(translationMatrix(0, 0, 0));
  return model({ name, meshes: [[rectangle([0, 0, 1, 1])]], nodes: [{ mesh: 0, instances }] });
}

test('a scene draws 262,144 instances and 1,048,576 primitives, and refuses one more of either', () =>
  withScene('logging', {}, async (scene, runtime) => {
    const [four, five] = [copiesOfSquare('four', 4), copiesOfSquare('five', 5)].map((each) =>
      scene.addModel(each),
    );
    const tooMany = tooLarge(/copies of "four".* limit is 262144/);
    for (const count of [2 ** 18 + 1, 2 ** 50]) expect(() => scene.addMany(four, { count })).toThrow(tooMany);
    const crowd = scene.addMany(four, { count: 2 ** 18 });
    expect(() => scene.add(four)).toThrow(tooMany);
    expect(await countDrawn(runtime, scene)).toBe(2 ** 20);

    crowd.remove([5, 6]);
    expect(() => scene.addMany(five, { count: 2 })).toThrow(
      tooLarge(/2 copies of "five".* 1048578 primitives, and the limit is 1048576/),
    );
    scene.add(five);
    expect(await countDrawn(runtime, scene)).toBe(2 ** 20 - 3);
    four.remove();
    scene.addMany(five, { count: 1000 });
    expect(await countDrawn(runtime, scene)).toBe(5005);
  }));

/** The most copies that the scene takes at once. */
function mostCopies(scene, added) {
  let most = 0;
  for (let step = 2 ** 11; step >= 1; step /= 2) {
    try {
      scene.addMany(added, { count: most + step }).remove();
      most += step;
    } catch (error) {
      expect(error.message).toMatch(tooLarge(new RegExp(`copies of "${added.model.name}".*"heap.bytes"`)));
    }
  }
  return most;
}

test.each([
  ['skinned', () => dancer(1000)],
  ['rigid', () => copiesOfSquare('', 100)],
])('as many %s copies as a small heap admits can all change in every frame', (name, make) =>
  withScene(
    'null',
    { threads: 'full', workers: 1, 'heap.bytes': 96 * MiB, 'scene.skin': 'cpu' },
    async (scene, runtime) => {
      const added = scene.addModel(named(name, make()));
      const count = mostCopies(scene, added);
      expect(count).toBeGreaterThan(200);
      const crowd = scene.addMany(added, { count });
      expect(() => scene.add(added)).toThrow(tooLarge(/could upload/));
      if (name === 'skinned') crowd.play(0);
      for (let frame = 0; frame < 8; frame++) {
        await runtime.frame(() => {
          scene.time = frame / 8;
          crowd.set({ tints: new Float32Array(3 * count).fill(frame / 8) });
          scene.render();
        });
      }
      await scene.readPixels();
    },
  ),
);

describe("past the cache's budget", () => {
  const settings = { 'heap.bytes': 120 * MiB };
  /** That heap's cache has room for the vertices of 174 of these. */
  const heavy = dancer(1000);
  const outOfView = (count) => ({ positions: new Float32Array(3 * count).fill(1000) });

  test.each([
    ['auto', 'skin poses'],
    ['cpu', 'skinned vertices'],
  ])('scene.skin %s uploads %s', (skin, label) =>
    withScene('logging', { ...settings, 'scene.skin': skin }, async (scene, runtime) => {
      const uploaded = async () => [
        ...new Set(
          (await logOfFrame(runtime, scene)).match(
            /(?<=^writeBuffer buffer ")(skin poses|skinned vertices)/gm,
          ),
        ),
      ];
      const added = scene.addModel(heavy);
      scene.addMany(added, outOfView(170));
      expect(await uploaded()).toEqual(['skinned vertices']);
      scene.addMany(added, outOfView(10));
      expect(await uploaded()).toEqual([label]);
    }),
  );

  test('the picture stays the same, with hair and particles on the mesh', () =>
    withScene('vulkan', settings, async (scene, runtime) => {
      scene.set({ width: 32, height: 32, camera: { eye: [0, 1, 4], target: [0, 1, 0] } });
      const added = scene.addModel(heavy);
      const instance = scene.add(added);
      instance.play(0, { time: 0.1, speed: 0 });
      scene.addGroom(instance, { length: 0.3, strands: 20 });
      const still = { spread: 0, gravity: [0, 0, 0], size: 0.3, count: 10 };
      scene.addEmitter({ source: { surfaceOf: instance }, ...still });
      const cached = await drawFrame(runtime, scene);
      // Enough for a real GPU's cache too.
      scene.addMany(added, outOfView(6000));
      expect(distinctColors(cached)).toBeGreaterThan(10);
      expect(differingPixels(await drawFrame(runtime, scene), cached, 1)).toBe(0);
    }));
});

test('a model that was built wrongly is refused by name, and the scene stays usable', () =>
  withScene('logging', {}, async (scene, runtime) => {
    const good = dancer();
    const [ribbon] = good.meshes[0].primitives;
    const [turning] = good.clips[0].channels;
    const withRibbon = (changes) => ({ meshes: [{ primitives: [{ ...ribbon, ...changes }] }] });
    const withNode = (index, changes) => ({
      nodes: good.nodes.with(index, { ...good.nodes[index], ...changes }),
    });
    const withSkin = (changes) => ({ skins: [{ ...good.skins[0], ...changes }] });
    const withChannel = (changes) => ({
      clips: [{ ...good.clips[0], channels: [{ ...turning, ...changes }] }],
    });
    const three = new Float32Array(3);
    const faults = [
      [withRibbon({ positions: three }), /mesh 0 has an attribute of the wrong length/],
      [withRibbon({ positions: undefined }), /mesh 0 has an attribute of the wrong length/],
      [withRibbon({ normals: three }), /mesh 0 has an attribute of the wrong length/],
      [withRibbon({ colors: ribbon.positions }), /mesh 0 has an attribute of the wrong length/],
      [withRibbon({ uvs: [three] }), /mesh 0 has an attribute of the wrong length/],
      [withRibbon({ indices: Uint32Array.of(0, 1, 18) }), /mesh 0 has an index that names no vertex/],
      [withRibbon({ material: 1 }), /mesh 0 has no such material/],
      [withRibbon({ jointSets: [{ ...ribbon.jointSets[0], weights: three }] }), /joints of the wrong length/],
      [withRibbon({ targets: [{ positions: three }] }), /morph target of the wrong length/],
      [withRibbon({ targets: [{ positions: three, vertices: Uint32Array.of(18) }] }), /names no vertex/],
      [withNode(0, { parent: 1 }), /node 0 comes before its parent/],
      [withNode(0, { light: 0 }), /node 0 has no such light/],
      [withNode(2, { mesh: 1 }), /node 2 has no such mesh/],
      [withNode(2, { skin: 1 }), /node 2 has no such skin/],
      [withNode(2, { weights: undefined }), /node 2 has fewer weights/],
      [withSkin({ joints: Uint32Array.of(0, 3) }), /skin 0 has a joint that is no node/],
      [withSkin({ joints: Uint32Array.of(0) }), /node 2 has a mesh with more joints than its skin/],
      [withSkin({ inverseBindMatrices: new Float32Array(16) }), /skin 0 has too few inverse bind matrices/],
      [withChannel({ node: 3 }), /clip 0 drives no such node/],
      [withChannel({ times: new Float32Array(0) }), /too few keys or values/],
      [withChannel({ interpolation: 'cubic' }), /too few keys or values/],
    ];
    for (const [changes, problem] of faults) {
      const message = new RegExp(`"broken" is not a valid model: .*${problem.source}`);
      expect
        .soft(() => scene.addModel({ ...good, name: 'broken', ...changes }), problem.source)
        .toThrow(refusal('RP_BAD_ARGUMENT', message));
    }
    const instances = { length: 16 * (2 ** 20 + 1) };
    const forest = { ...card([0, 0, 1, 1]), name: 'forest' };
    expect(() => scene.addModel({ ...forest, nodes: [{ ...forest.nodes[0], instances }] })).toThrow(
      tooLarge(/"forest".* limit is 1048576/),
    );
    scene.add(scene.addModel(good));
    expect(await countDrawn(runtime, scene)).toBe(1);
  }));
