import { createScene } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { expectEveryKeyChecked, expectRefusal, misspelt, useOneThread } from '../support/misspell.js';
import { dancer } from './models.js';

const BAD = 'RP_BAD_ARGUMENT';
let runtime;
let scene;
let model;
let instance;

useOneThread((started) => {
  runtime = started;
  scene = createScene({ width: 4, height: 4 });
  model = scene.addModel(dancer());
  instance = scene.add(model);
});

const white = [1, 1, 1];
const down = [0, -1, 0];
const placing = { position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: 1, tint: white, castsShadows: true };
const anchor = () => ({ instance, node: 0, offset: down });
const surface = { node: 0, primitive: 0, where: () => true };
const point = { kind: 'point', position: down, intensity: 1 };
const translationOf = (placed) => [...placed.nodeMatrix(0).subarray(12, 15)];
const meshNode = () => model.model.nodes.findIndex(({ mesh }) => mesh !== undefined);

test.each([
  [
    'scene.set',
    () => ({
      width: 4,
      samples: 1,
      background: { top: white, bottom: white },
      camera: { eye: [0, 0, 1], target: [0, 0, 0], fov: 30, near: 1, far: 2 },
      lights: [
        { kind: 'directional', direction: down, color: white, intensity: 1, shadows: true },
        { ...point, range: 2 },
        { kind: 'spot', position: down, direction: down, intensity: 1, innerConeAngle: 0, outerConeAngle: 1 },
      ],
      environment: { sky: white, horizon: white, ground: white, lamps: 0, intensity: 1 },
      fog: { near: 1, far: 2 },
    }),
    (options) => scene.set(options),
  ],
  [
    'createScene',
    () => ({ height: 4, camera: { eye: down, target: white, halfHeight: 1 } }),
    (options) => createScene(options).dispose(),
  ],
  ['scene.add', () => placing, (options) => scene.add(model, options).remove()],
  ['instance.set', () => placing, (options) => instance.set(options)],
  [
    'instance.play',
    () => ({ time: 0, speed: 1, loop: false, fade: 0 }),
    (options) => instance.play(null, options),
  ],
  [
    'scene.addCable',
    () => ({
      start: anchor(),
      end: anchor(),
      length: 1,
      radius: 1,
      segments: 2,
      color: white,
      gravity: down,
    }),
    (options) => scene.addCable(options).remove(),
  ],
  [
    'cable.attach',
    () => ({ start: anchor(), end: null }),
    (ends) => scene.addCable({ start: down, length: 1 }).attach(ends),
  ],
  [
    'scene.addGroom',
    () => ({
      ...surface,
      node: meshNode(),
      length: 1,
      strands: 2,
      width: 1,
      color: white,
      droop: 0,
      sway: 0,
    }),
    (options) => scene.addGroom(instance, options).remove(),
  ],
  [
    'scene.addEmitter',
    () => ({
      source: anchor(),
      count: 2,
      lifetime: 1,
      velocity: down,
      spread: 0,
      drag: 0,
      size: 1,
      colors: [white],
      glows: true,
    }),
    (options) => scene.addEmitter(options).remove(),
  ],
  [
    "an emitter's surface",
    () => ({ surfaceOf: instance, ...surface, node: meshNode() }),
    (source) => scene.addEmitter({ source }).remove(),
  ],
])('%s refuses a misspelt key at any depth', (_, options, use) => {
  expectEveryKeyChecked(BAD, options(), use);
});

test.each([
  ['a position in place of the options', () => instance.set([1, 2, 3]), ['an array', 'position']],
  [
    'a typed array in place of the options',
    () => instance.set(Float32Array.of(1, 2, 3)),
    ['an array', 'position'],
  ],
  ['a speed in place of the options', () => instance.play(0, 2), ['2 was given', 'speed']],
  ['a surface in place of the options', () => scene.render(1), ['1 was given', 'surface']],
  ['a misspelt surface', () => scene.render({ surfce: 1 }), misspelt('surfce', 'surface')],
  ['a key that is near no other', () => instance.set({ shiny: false }), ['"shiny"', 'position, rotation']],
  [
    "three.js's castShadow",
    () => instance.set({ castShadow: false }),
    misspelt('castShadow', 'castsShadows'),
  ],
  ['a string for castsShadows', () => instance.set({ castsShadows: 'false' }), ['castsShadows', '"false"']],
  ['a string for loop', () => instance.play(0, { loop: 'once' }), ['loop', '"once"']],
  ['a position of strings', () => instance.set({ position: ['1', '2', '3'] }), ['["1", "2", "3"]']],
  ['a string for fov', () => scene.set({ camera: { eye: down, target: white, fov: '45' } }), ['fov', '"45"']],
  ['a misspelt view', () => scene.set({ view: 'base-colour' }), misspelt('base-colour', 'base-color')],
  ['a misspelt kind', () => scene.set({ lights: [{ ...point, kind: 'piont' }] }), misspelt('piont', 'point')],
  [
    'a point light with a cone',
    () => scene.set({ lights: [{ ...point, outerConeAngle: 1 }] }),
    ['outerConeAngle', 'spot'],
  ],
  ['a name in place of an environment', () => scene.set({ environment: 'outdoors' }), ['"outdoors"', 'sky']],
])('%s is refused', (_, action, parts) => {
  expectRefusal(action, BAD, ...parts);
});

test('a refused call changes nothing, not even its good keys', async () => {
  const placed = scene.add(model, { position: [1, 2, 3] });
  expectRefusal(() => placed.set({ position: [4, 5, 6], rotaton: [0, 0, 0, 1] }), BAD, '"rotaton"');
  expectRefusal(() => scene.set({ width: 9, fog: { near: 1, far: 2, color: white } }), BAD, '"color"');
  await runtime.frame(() => scene.render());
  expect([translationOf(placed), (await scene.readPixels()).width]).toEqual([[1, 2, 3], 4]);
});

test("a game's own objects, undefined values and a model's lights are taken", async () => {
  class Player {
    health = 10;
    position = [7, 8, 9];
  }
  class Window {
    title = 'Game';
    get width() {
      return 6;
    }
  }
  const placed = scene.add(model);
  placed.set(new Player());
  expectRefusal(() => placed.set({ health: 1 }), BAD, '"health"');
  placed.set({ position: undefined, velocity: undefined });
  const ofModel = {
    name: 'Lamp',
    color: white,
    intensity: 1,
    range: Infinity,
    innerConeAngle: 0,
    outerConeAngle: Math.PI / 4,
  };
  scene.set({
    lights: [
      { ...ofModel, ...point, shadows: false },
      { ...ofModel, kind: 'directional', direction: down },
    ],
  });
  scene.set(new Window());
  await runtime.frame(() => scene.render());
  expect([translationOf(placed), (await scene.readPixels()).width]).toEqual([[7, 8, 9], 6]);
});
