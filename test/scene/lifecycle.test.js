import { flush } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { scaled } from '../support/scale.js';
import { card, dancer, image, map, model, rectangle, translationMatrix, WHITE } from './models.js';
import { drawFrame, gridView, startOn, withRuntime } from './studio.js';

const textured = () => card([0, 0, 1, 1], { baseColorMap: map(0) }, { images: [image([[WHITE]])] });

async function churn(runtime) {
  const scene = createScene({ width: 8, height: 8 });
  const lasting = scene.addModel(dancer());
  let leaving = [];
  for (let frame = 0; frame < scaled(12, 24); frame++) {
    await runtime.frame(() => {
      for (const each of leaving) each.remove();
      const passing = [dancer(), textured()].map((each) => scene.addModel(each));
      const instances = Array.from({ length: 30 }, (_, i) => scene.add([lasting, ...passing][i % 3]));
      instances[0].play(0);
      instances[3].remove();
      const components = [0, 1, 2, 27].flatMap((i) => [
        scene.addCable({ start: { instance: instances[i] }, length: 1, segments: 4 }),
        scene.addGroom(instances[i], { length: 1, strands: 4 }),
        scene.addEmitter({ source: i ? { surfaceOf: instances[i] } : [0, 0, 0], count: 4 }),
      ]);
      components[frame % 12].remove();
      leaving = [...instances.slice(0, 27), ...passing, ...components.slice(0, 6)];
      scene.time = frame / 60;
      scene.render();
    });
  }
  scene.dispose();
}

test('models, characters, ropes, grooms and emitters that come and go in every frame leak nothing', () =>
  withRuntime('null', { workers: 2, 'scene.skinTaskVertices': 16 }, async (runtime) => {
    for (const [skin, gpuSkin] of [
      ['cpu', 'compute'],
      ['gpu', 'compute'],
      ['gpu', 'vertex'],
    ]) {
      runtime.set('scene.skin', skin);
      runtime.set('scene.gpuSkin', gpuSkin);
      await churn(runtime);
    }
  }));

test(
  'a hundred of each kind, replaced in every frame, leave the shared heap as it was',
  () =>
    withRuntime('null', { workers: 2, checks: false }, async (runtime) => {
      const scene = createScene({ width: 8, height: 8 });
      const character = scene.addModel(dancer());
      async function heapAfter(frames) {
        let leaving = [];
        for (let frame = 0; frame <= frames; frame++) {
          await runtime.frame(() => {
            for (const each of leaving) each.remove();
            leaving = Array.from({ length: frame < frames ? 100 : 0 }, () => {
              const instance = scene.add(character);
              instance.play(0);
              return [
                scene.addCable({ start: { instance }, length: 1, segments: 4 }),
                scene.addGroom(instance, { length: 1, strands: 4 }),
                scene.addEmitter({ source: { surfaceOf: instance }, count: 4 }),
                instance,
              ];
            }).flat();
            scene.time += 1 / 60;
            scene.render();
          });
        }
        // Cleanups and deletions follow a few frames behind.
        for (let frame = 0; frame < 6; frame++) await drawFrame(runtime, scene);
        await flush();
        return runtime.statistics().heapBytes;
      }
      const before = await heapAfter(10);
      // Each queue may hold a chunk more or less.
      expect((await heapAfter(scaled(20, 1000))) - before).toBeLessThan(2 ** 18);
      scene.dispose();
    }),
  600_000,
);

test('a scene that is not disposed is reported by name', async () => {
  const runtime = await startOn('null');
  createScene().addModel(textured());
  expect((await runtime.close()).leaks).toContain('texture "fixture: image"');
});

test('a model that the device cannot hold is refused, and leaves nothing behind', () =>
  withRuntime('null', { 'scene.skin': 'gpu' }, async (runtime) => {
    const scene = createScene(gridView(1, 1));
    const wide = { name: 'wide.png', width: 20_000, height: 1, pixels: new Uint8Array(80_000) };
    const base = dancer();
    const tooWide = { ...base, images: [wide], materials: [{ ...base.materials[0], baseColorMap: map(0) }] };
    expect(() => scene.addModel(tooWide)).toThrow(/wide\.png/);
    scene.add(scene.addModel(base));
    await drawFrame(runtime, scene);
    scene.dispose();
  }));

test('a model with more parts than one command holds is drawn, up to the limit of a scene', () =>
  withRuntime('null', { 'queue.limitBytes': 2 ** 20 }, async (runtime) => {
    const scene = createScene(gridView(1, 1));
    const instances = Array.from({ length: 20_000 }, (_, x) => translationMatrix(x, 0, 0));
    const added = scene.addModel(
      model({ meshes: [[rectangle([0, 0, 1, 1])]], nodes: [{ mesh: 0, instances }] }),
    );
    scene.add(added);
    await drawFrame(runtime, scene);
    expect(scene.bounds()).toEqual({ min: [0, 0, 0], max: [20_000, 1, 0] });
    const copies = Array.from({ length: 51 }, () => scene.add(added));
    expect(() => scene.add(added)).toThrow('would have 1060000 primitives, and the limit is 1048576');
    copies[0].remove();
    scene.add(added);
    scene.dispose();
  }));

test('misuse is refused at once with a message that names it, and changes nothing', () =>
  withRuntime('null', {}, async (runtime) => {
    const [scene, other] = [createScene(gridView(2, 2)), createScene()];
    const added = scene.addModel(dancer());
    const instance = scene.add(added);
    const sun = { kind: 'directional', direction: [0, -1, 0], intensity: 1, shadows: true };
    for (const [misuse, message] of [
      [
        () => scene.set({ width: 3, height: 0 }),
        'RP_BAD_ARGUMENT: height cannot be 0. Use a whole number from 1 to 16384.',
      ],
      [() => scene.set({ samples: 2 }), 'samples cannot be 2. Use one of 1, 4.'],
      [() => scene.set({ backgound: [0, 0, 0] }), '"backgound" is not a known key'],
      [() => scene.set({ background: '#fff' }), 'background cannot be "#fff"'],
      [
        () => scene.set({ camera: { eye: [1, 2, 3], target: [1, 2, 3] } }),
        'camera.target cannot be [1, 2, 3]',
      ],
      [
        () => scene.set({ camera: { eye: [0, 0, 1], target: [0, 0, 0], fov: 180 } }),
        'camera.fov cannot be 180',
      ],
      [() => scene.set({ lights: [sun, { ...sun }] }), 'lights that cast shadows cannot be 2'],
      [
        () => scene.set({ lights: Array.from({ length: 4098 }, () => ({ ...sun, shadows: false })) }),
        'RP_TOO_MANY_LIGHTS: the scene would have 4098 lights',
      ],
      [() => scene.set({ fog: { near: 2, far: 1 } }), 'fog.far cannot be 1'],
      [() => scene.addModel(Promise.resolve()), 'await loadModel'],
      [() => other.add(added), 'that model is not in this scene'],
      [() => scene.add(added, { position: [0, Number.NaN, 0] }), 'position cannot be [0, NaN, 0]'],
      [
        () => instance.set({ position: [1, 1, 1], rotation: [0, 0, 0, 0] }),
        'rotation cannot be [0, 0, 0, 0]',
      ],
      [
        () => instance.play('Run'),
        'RP_UNKNOWN_ANIMATION: "fixture" has no clip "Run". Its clips are 0 "Dance".',
      ],
      [() => instance.play(0, { fade: -1 }), 'fade cannot be -1'],
      [() => instance.nodeMatrix('Tail'), 'node cannot be "Tail"'],
      [() => scene.addCable({ start: [0, 0, 0], length: 0 }), 'length cannot be 0'],
      [() => scene.addCable({ start: { instance, node: 9 }, length: 1 }), 'node cannot be 9'],
      [() => scene.addGroom(instance, { length: 1, strands: 1e6 }), 'strands cannot be 1000000'],
      [() => scene.addGroom(instance, { length: 1, node: 0 }), 'node and primitive cannot be [0, 0]'],
      [() => other.addGroom(instance, { length: 1 }), 'that instance is not in this scene'],
      [() => scene.addEmitter({}), 'source cannot be undefined'],
      [() => Object.assign(scene, { time: Infinity }), 'time cannot be Infinity'],
    ]) {
      expect(misuse).toThrow(message);
    }
    await expect(scene.readPixels()).rejects.toThrow('Call `scene.render()` first');
    expect(instance.nodeMatrix(0)[12]).toBe(0);
    expect((await drawFrame(runtime, scene)).width).toBe(2);

    added.remove();
    instance.remove();
    expect(() => instance.seek(0)).toThrow('RP_STALE_HANDLE: this instance of "fixture" was removed');
    expect(() => scene.add(added)).toThrow('RP_STALE_HANDLE: model "fixture" was removed');
    for (const each of [scene, scene, other]) each.dispose();
    expect(() => scene.render()).toThrow('RP_STALE_HANDLE: this scene was disposed');
    await flush();
  }));

test('the SkeletalMesh pipe creates, poses, skins and releases, and spreads a crowd over tasks', () =>
  withRuntime('null', { trace: true, workers: 2, 'scene.skin': 'cpu' }, async (runtime) => {
    const scene = createScene(gridView(4, 4));
    const added = scene.addModel(dancer(500));
    await runtime.frame(() => {
      for (let copy = 0; copy < 100; copy++) scene.add(added).play(0);
      scene.render();
      scene.dispose();
    });
    await flush();
    const events = JSON.parse(runtime.trace()).traceEvents.filter(({ ph }) => ph === 'X');
    const counts = ['InitInstancePage', 'PoseInstances', 'PoseRange', 'ReleaseInstancePage'].map(
      (name) => events.filter((event) => event.name === name && event.args?.pipe === 'SkeletalMesh').length,
    );
    expect(counts).toEqual([1, 1, 6, 1]);
    expect(events.filter(({ name, tid }) => name.startsWith('Pose') && tid === 1)).toEqual([]);
  }));
