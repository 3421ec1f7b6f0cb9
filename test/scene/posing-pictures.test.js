// What the pipe draws of clip layers, node settings and parents, against models that simply rest in the reference pose.
import { describe, expect, test } from 'vitest';
import {
  card,
  channel,
  clip,
  dancer,
  GREEN,
  model,
  RED,
  rectangle,
  translationMatrix,
  turn,
} from './models.js';
import { Actor } from './reference.js';
import { FORMS, skinIn } from './skin-forms.js';
import { differingPixels, distinctColors, gridView, letters, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const DEADLINE = 60_000;
const VIEW = {
  ...gridView(64, 64),
  view: 'lit',
  camera: { eye: [1, 2, 7], target: [0, 1, 0] },
  lights: [{ kind: 'directional', direction: [-0.3, -1, -0.5], intensity: 3, shadows: true }],
  floor: -0.5,
};

function performer() {
  const made = dancer();
  const sway = clip(
    'Sway',
    channel(
      0,
      'translation',
      [0, 1],
      [
        [-1, 0, 0],
        [1, 0, 0],
      ],
    ),
    channel(1, 'rotation', [0, 1], [turn(70), turn(0)]),
  );
  return { ...made, meshes: [{ ...made.meshes[0], targetNames: ['Swell'] }], clips: [...made.clips, sway] };
}

const restingIn = (made, pose) => ({
  ...made,
  clips: [],
  nodes: pose.map(({ weights, ...node }) => ({
    ...node,
    weights: weights.length > 0 ? Float32Array.from(weights) : undefined,
  })),
});

function expectAlike(actual, expected) {
  expect(distinctColors(expected)).toBeGreaterThan(10);
  expect(differingPixels(actual, expected, 3)).toBeLessThanOrEqual(2);
}

const CALLS = {
  'weighted clips that fade': [
    ['play', 0, {}],
    ['blend', 1, { weight: 2, fade: 1 }],
  ],
  'a masked layer': [
    ['play', 0, {}],
    ['setClipLayer', 1, { mask: [1] }],
    ['play', 1, { layer: 1 }],
  ],
  'an additive layer': [
    ['play', 1, {}],
    ['setClipLayer', 1, { additive: true }],
    ['play', 0, { layer: 1 }],
  ],
  'a turned joint and a morph weight': [
    ['play', 1, {}],
    ['setNode', 1, { rotation: turn(-80), additive: true }],
    ['setNode', 2, { morphs: [2] }],
  ],
};

describe.each(FORMS)('with skinning %s', (form) => {
  test.each(Object.keys(CALLS))(
    '%s follow the clock, in any order of times',
    async (name) => {
      skinIn(studio.runtime, form);
      studio.reset(VIEW);
      const made = performer();
      const [instance, actor] = [studio.add(made), new Actor(made)];
      for (const [method, ...args] of CALLS[name])
        for (const target of [instance, actor]) target[method](...args);
      const pictures = new Map();
      for (const time of [0.75, 0.25]) {
        studio.scene.time = time;
        pictures.set(time, await studio.draw());
      }
      for (const [time, picture] of pictures)
        expectAlike(picture, await studio.show(VIEW, restingIn(made, actor.poseAt(time))));
    },
    DEADLINE,
  );

  test(
    'a skinned, mirrored child follows a bone in the same frame, and is posed afresh when it is shown again',
    async () => {
      skinIn(studio.runtime, form);
      studio.reset(VIEW);
      const added = studio.addModel(performer());
      const place = { position: [0, 1, 0], rotation: turn(50), scale: [-0.7, 0.7, 0.7] };
      const child = studio.scene.add(added, place);
      const parent = studio.scene.add(added, { scale: [1.5, 1, 1] });
      child.setParent(parent, { node: 1 });
      parent.play(1);
      child.play(0);
      await studio.draw();
      parent.set({ visible: false });
      studio.scene.time = 0.375;
      expect(distinctColors(await studio.draw())).toBe(1);
      parent.set({ visible: true });
      const pictures = [[0.375, await studio.draw()]];
      studio.scene.time = 0.75;
      pictures.push([0.75, await studio.draw()]);

      const made = performer();
      const poseOf = (index, time, first, top) => {
        const actor = new Actor(made);
        actor.play(index);
        return actor
          .poseAt(time)
          .map((node) => ({ ...node, parent: node.parent < 0 ? top : first + node.parent }));
      };
      const pivot = (options) => ({ ...made.nodes[0], weights: [], ...options });
      for (const [time, picture] of pictures) {
        const nodes = [
          pivot({ scale: [1.5, 1, 1] }),
          ...poseOf(1, time, 1, 0),
          pivot({ ...place, translation: place.position, parent: 2 }),
          ...poseOf(0, time, 5, 4),
        ];
        nodes[7].skin = 1;
        const skins = [1, 5].map((first) => ({ ...made.skins[0], joints: Uint32Array.of(first, first + 1) }));
        expectAlike(picture, await studio.show(VIEW, restingIn({ ...made, skins }, nodes)));
      }
    },
    DEADLINE,
  );

  test(
    'a hidden skinned node leaves no shadow, and a morph target goes by its name',
    async () => {
      skinIn(studio.runtime, form);
      studio.reset(VIEW);
      const instance = studio.add(performer());
      const atRest = await studio.draw();
      instance.setNode(2, { morphs: [2] });
      const swollen = await studio.draw();
      expect(differingPixels(swollen, atRest)).toBeGreaterThan(30);
      instance.setNode(2, { visible: false, morphs: null });
      expect(distinctColors(await studio.draw())).toBe(1);
      instance.setNode(2, { visible: true, morphs: { Swell: 2 } });
      expect(differingPixels(await studio.draw(), swollen)).toBe(0);
      instance.resetNode();
      expect(differingPixels(await studio.draw(), atRest)).toBe(0);
    },
    DEADLINE,
  );
});

const rows = async () => letters(await studio.draw());

test(
  'a node that no clip moves can be moved, mirrored and hidden with its descendants, in one instance alone',
  async () => {
    studio.reset(gridView(6, 2));
    const added = studio.addModel(
      model({
        meshes: [0, 1].map((material) => [rectangle([0, 0, 1, 1], { material })]),
        materials: [{ baseColor: RED }, { baseColor: GREEN }],
        nodes: [
          { name: 'Door', mesh: 0, translation: [-50, 0, 0] },
          {
            name: 'Knobs',
            mesh: 1,
            parent: 0,
            translation: [1, 0, 0],
            instances: [0, 1].map((x) => translationMatrix(x, 0, 0)),
          },
        ],
      }),
    );
    const group = studio.scene.addMany(added, { positions: [0, 1, 0, 50, 0, 0] });
    expect(await rows()).toEqual(['......', 'RGG...']);
    group.at(0).setNode('Door', { position: [6, 0, 0], scale: [-1, 1, 1] });
    group.set({ tints: Array(6).fill(1) });
    expect(await rows()).toEqual(['...GGR', 'RGG...']);
    group.at(0).setNode('Knobs', { visible: false });
    group.at(1).setNode('Door', { visible: false });
    expect(await rows()).toEqual(['.....R', '......']);
    expect(studio.scene.bounds()).toEqual({ min: [5, 1, 0], max: [6, 2, 0] });
    group.resetNode('Door');
    expect(await rows()).toEqual(['......', 'RGG...']);
  },
  DEADLINE,
);

test(
  'a carried light follows its parent, and goes out with its node, its instance or its parent',
  async () => {
    const dark = { ...gridView(4, 1), view: 'lit', environment: { intensity: 0 } };
    studio.reset(dark);
    studio.add(card([0, 0, 4, 1], {}, { normals: Array(4).fill([0, 0, 1]) }));
    const light = {
      name: '',
      kind: 'point',
      color: [1, 1, 1],
      intensity: 1,
      range: 1,
      innerConeAngle: 0,
      outerConeAngle: 1,
    };
    const lamp = studio.add(model({ nodes: [{}, { parent: 0, light: 0 }], lights: [light] }), {
      position: [0.5, 0.5, 0.5],
    });
    const carrier = studio.add(model({}));
    const lit = async () => {
      const { pixels } = await studio.draw();
      return [0, 1, 2, 3].filter((x) => pixels[4 * x] > 20);
    };
    lamp.setParent(carrier);
    expect(await lit()).toEqual([0]);
    carrier.set({ position: [2, 0, 0] });
    expect(await lit()).toEqual([2]);
    for (const show of [
      (visible) => lamp.setNode(0, { visible }),
      (visible) => lamp.set({ visible }),
      (visible) => carrier.set({ visible }),
    ]) {
      show(false);
      expect(await lit()).toEqual([]);
      show(true);
      expect(await lit()).toEqual([2]);
    }
  },
  DEADLINE,
);

test(
  'hair, particles and ropes follow a child, and what grows on it is hidden with it',
  async () => {
    const pictureOf = async (isChild) => {
      studio.reset(VIEW);
      const instance = studio.add(performer(), { position: [isChild ? 0 : 1, 0, 0] });
      if (isChild) instance.setParent(studio.add(model({}), { position: [1, 0, 0] }));
      studio.scene.addGroom(instance, { length: 0.5, strands: 100 });
      studio.scene.addEmitter({ source: { surfaceOf: instance }, size: 0.2, count: 20, gravity: [0, 0, 0] });
      const rope = studio.scene.addCable({ start: { instance, node: 1 }, length: 1 });
      await studio.draw();
      expect([...rope.points().subarray(0, 3)]).toEqual([1, 1, 0]);
      rope.remove();
      const picture = await studio.draw();
      instance.setNode(2, { visible: false });
      expect(distinctColors(await studio.draw())).toBe(1);
      return picture;
    };
    expectAlike(await pictureOf(true), await pictureOf(false));
  },
  DEADLINE,
);
