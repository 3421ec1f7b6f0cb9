// Groups of instances, and what a scene keeps from frame to frame.
import { createScene } from 'renderpipe/scene';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { card, channel, clip, dancer, model, rectangle, turn, WHITE } from './models.js';
import { forRandom } from './random-models.js';
import { refusal } from './refusal.js';
import { FORMS, skinIn } from './skin-forms.js';
import { differingPixels, distinctColors, drawFrame, gridView, letters, useStudio } from './studio.js';

const studio = useStudio('vulkan', { 'scene.skinTaskVertices': 256, 'scene.shadowSize': 256 });

const square = () => card([0, 0, 1, 1], { baseColor: WHITE });
const alongX = (...values) => values.flatMap((x) => [x, 0, 0]);
const shown = async () => letters(await studio.draw());

function addSquares(options) {
  studio.reset(gridView(6, 1));
  return studio.scene.addMany(studio.addModel(square()), options);
}

/** A square whose clip takes it one to the right in each of four seconds. */
function slider() {
  return { ...square(), clips: [clip('Slide', channel(0, 'translation', [0, 4], alongX(0, 4)))] };
}

test('a group has as many instances as its arrays or its count say, and copies the arrays', async () => {
  const positions = Float32Array.from(alongX(1, 3));
  const group = addSquares({ positions, tints: [1, 0, 0, 0, 0, 1] });
  positions.fill(5);
  const others = [{ count: 1 }, { count: 0 }, { positions: [] }].map((options) =>
    studio.scene.addMany(group.model, options),
  );
  expect([group, ...others].map(({ count }) => count)).toEqual([2, 1, 0, 0]);
  expect(await shown()).toEqual(['WR.B..']);
});

test('values go to the indices in their order, and what is left out stays', async () => {
  const group = addSquares({ positions: alongX(0, 1, 2), tints: [1, 0, 0, 0, 1, 0, 0, 0, 1] });
  group.set({ indices: Uint8Array.of(2, 0), positions: alongX(3, 5) });
  expect(await shown()).toEqual(['.G.B.R']);
  group.set({ indices: [2], scales: [2, 1, 1] });
  group.at(1).set({ tint: [1, 1, 1] });
  expect(await shown()).toEqual(['.W.BBR']);
});

test('a removed instance keeps its index, and no call reaches the one that took its place', async () => {
  const group = addSquares({ positions: alongX(0, 1, 2) });
  const early = group.at(1);
  group.remove([1, 1]);
  studio.scene.add(group.model, { position: [1, 0, 0], tint: [0, 1, 0] });
  group.set({ positions: alongX(3, 4, 5), tints: alongX(1, 1, 1) });
  expect([group.count, await shown()]).toEqual([3, ['.G.R.R']]);
  for (const instance of [early, group.at(1)]) {
    expect(() => instance.set({ scale: 2 })).toThrow(refusal('RP_STALE_HANDLE', /"fixture"/));
    instance.remove();
  }
  group.at(2).remove();
  expect(await shown()).toEqual(['.G.R..']);
  group.remove();
  group.remove();
  expect(await shown()).toEqual(['.G....']);
});

test('each instance that is told to play gets its own time and speed', async () => {
  studio.reset(gridView(4, 3));
  const group = studio.scene.addMany(studio.addModel(slider()), { positions: [0, 2, 0, 0, 1, 0, 0, 0, 0] });
  group.play('Slide', { indices: [2, 0], times: [3, 1], speeds: [-1, 2] });
  expect(await shown()).toEqual(['.W..', 'W...', '...W']);
  studio.scene.time = 1;
  expect(await shown()).toEqual(['...W', 'W...', '..W.']);
  group.play(null, { indices: [0] });
  expect(await shown()).toEqual(['W...', 'W...', '..W.']);
});

test('an instance whose clip has ended follows the clock again when that goes back', async () => {
  studio.reset(gridView(5, 3));
  const group = studio.scene.addMany(studio.addModel(slider()), { positions: [0, 2, 0, 0, 1, 0, 0, 0, 0] });
  group.play(0, { loop: false, times: [2, 4, 4], speeds: [1, -1, 0] });
  group.play(null, { indices: [2], fade: 4 });
  const placesAt = async (time) => {
    studio.scene.time = time;
    return (await shown()).map((row) => row.indexOf('W')).join(' ');
  };
  const places = [];
  for (const time of [0, 3, 9, 10, 3, 1, 9, 10]) places.push(await placesAt(time));
  expect(places).toEqual(['2 4 4', '4 1 1', '4 0 0', '4 0 0', '4 1 1', '3 3 3', '4 0 0', '4 0 0']);
  group.at(0).seek(1);
  group.play(0, { indices: [1] });
  expect([await placesAt(11), await placesAt(12)]).toEqual(['2 1 0', '3 2 0']);
});

test.each([2, 1e-200, 1e200])('a quaternion may have a length of %d', (length) => {
  const rotation = turn(90).map((value) => value * length);
  const group = addSquares({ rotations: rotation });
  for (const instance of [group.at(0), studio.scene.add(group.model, { rotation })])
    expect(instance.nodeMatrix(0)[1]).toBeCloseTo(1, 6);
});

test('bad input is refused with a message that names it, and changes nothing', async () => {
  studio.reset(gridView(6, 1));
  const { scene } = studio;
  const added = studio.addModel(slider());
  const group = scene.addMany(added, { positions: alongX(0, 2) });
  const positions = alongX(4, 5);
  const misuses = [
    [() => scene.addMany(added), /addMany\(\)/],
    [() => scene.addMany(added, {}), /count cannot be undefined/],
    [() => scene.addMany(added, { count: -1 }), /count cannot be -1/],
    [() => scene.addMany(added, { count: 1.5 }), /count cannot be 1.5/],
    [() => scene.addMany(added, { count: 3, positions }), /length of positions cannot be 6. Use 9 numbers/],
    [() => scene.addMany(added, { positions: [4, 0, 0, 5] }), /length of positions cannot be 4/],
    [
      () => scene.addMany(added, { positions: [[4, 0, 0]] }),
      /positions cannot be \[\[4, 0, 0\]\]. Use one flat array/,
    ],
    [() => scene.addMany(added, { positions: 4 }), /positions cannot be 4. Use one flat array/],
    [() => scene.addMany(added, { positions, scales: [1, 1, 1] }), /length of scales cannot be 3/],
    [() => scene.addMany(added, { position: [4, 0, 0] }), /"position".*"positions"/],
    [() => scene.addMany(slider(), { positions }), /not in this scene/],
    [() => group.set({ positions, tints: [1, 0, 0, 1, 0, Number.NaN] }), /tints\[5\] cannot be NaN/],
    [() => group.set({ positions: [4, 0, 0, '5', 0, 0] }), /positions\[3\] cannot be "5"/],
    [() => group.set({ positions, scales: null }), /scales cannot be null/],
    [() => group.set({ positions, rotations: [0, 0, 0, 1, 0, 0, 0, 0] }), /rotation of instance 1/],
    [() => group.set({ indices: [1], rotations: [0, 0, 0, 0] }), /rotation of instance 1/],
    [() => group.set({ positions, castsShadows: 'no' }), /castsShadows/],
    [() => group.set({ positions, indices: [0, 2] }), /indices cannot be 2.*2 instances of "fixture"/],
    [() => group.set({ positions, indices: [1] }), /length of positions cannot be 6. Use 3 numbers/],
    [() => group.play(0, { times: [1, Infinity] }), /times\[1\] cannot be Infinity/],
    [() => group.play(0, { time: 1, speeds: [1] }), /length of speeds cannot be 1/],
    [() => group.play(0, { time: 1, fade: -1 }), /fade cannot be -1/],
    [() => group.remove([0, -1]), /indices cannot be -1/],
    [() => group.remove(0), /indices cannot be 0/],
    [() => group.remove(new Set([0])), /indices cannot be an object/],
    [() => group.at(0.5), /index cannot be 0.5/],
  ];
  for (const [misuse, message] of misuses) expect.soft(misuse).toThrow(refusal('RP_BAD_ARGUMENT', message));
  expect(() => group.play('Slid')).toThrow(refusal('RP_UNKNOWN_ANIMATION', /"Slide"/));
  expect(await shown()).toEqual(['W.W...']);

  added.remove();
  for (const use of [
    () => group.set({ positions }),
    () => group.play(0),
    () => scene.addMany(added, { positions }),
  ])
    expect(use).toThrow(refusal('RP_STALE_HANDLE', /"fixture"/));
  group.remove();
  expect(await shown()).toEqual(['......']);
});

/** Every model has one clip. */
function castOfModels() {
  const spin = clip('Spin', channel(1, 'rotation', [0, 1, 2], [turn(0), turn(170), turn(0)]));
  const windmill = model({
    meshes: [[rectangle([-0.2, 0, 0.2, 1])], [rectangle([-0.7, -0.1, 0.7, 0.1, 0.1], { material: 1 })]],
    nodes: [{ mesh: 0 }, { mesh: 1, translation: [0, 1, 0] }, { mesh: 0, translation: [0.5, 0, -0.2] }],
    materials: [{ baseColor: WHITE }, { baseColor: [0, 1, 0, 0.5], alphaMode: 'blend' }],
    clips: [spin],
  });
  return [dancer(3), dancer(300), windmill];
}

/** Changes a scene at random, and notes each instance's options and calls of `play`. */
class Director {
  entries = [];
  groups = [];

  constructor(random, models) {
    this.random = random;
    this.models = models.map((each) => studio.addModel(each));
  }

  get living() {
    return this.entries.filter(({ isRemoved }) => !isRemoved);
  }

  randomOptions() {
    const { list, number, pick, vector } = this.random;
    return {
      position: vector(5),
      rotation: turn(number(-40, 40), [0.6, 0, 0.8]),
      scale: [pick(1, 1, -1), number(0.5, 1), 1],
      tint: list(3, () => number(0.2, 1)),
    };
  }

  /** Random values for some keys, as they are given to a group. */
  assign(entries, keys) {
    const values = entries.map(() => this.randomOptions());
    entries.forEach((entry, index) => {
      for (const key of keys) entry.options[key] = values[index][key];
    });
    return Object.fromEntries(keys.map((key) => [`${key}s`, values.flatMap((each) => each[key])]));
  }

  /** All of a group, or some of it in any order. Removed instances may be among them. */
  choose() {
    const { integer, list, pick } = this.random;
    const { group, entries } = pick(...this.groups);
    const some = [...new Set(list(pick(1, 3, group.count), () => integer(0, group.count - 1)))];
    const indices = pick(undefined, some, some);
    return { group, indices, entries: indices?.map((index) => entries[index]) ?? entries };
  }

  add() {
    const { integer, list, pick } = this.random;
    const kind = integer(0, this.models.length - 1);
    const entries = list(pick(1, 2, 5, kind === 1 ? 3 : 36), () => ({ kind, options: {}, plays: [] }));
    const group = studio.scene.addMany(this.models[kind], this.assign(entries, ['position', 'tint']));
    this.groups.push({ group, entries });
    this.entries.push(...entries);
  }

  move() {
    const { group, indices, entries } = this.choose();
    const keys = ['position', 'rotation', 'scale', 'tint'].filter(() => this.random.pick(true, false));
    const shadows = this.random.pick({}, {}, { castsShadows: false }, { castsShadows: true });
    group.set({ indices, ...this.assign(entries, keys), ...shadows });
    for (const { options } of entries) Object.assign(options, shadows);
  }

  play() {
    const { pick, time } = this.random;
    const { group, indices, entries } = this.choose();
    const [clip, loop, fade] = [pick(0, 0, 0, null), pick(true, false), pick(0, 0, 1)];
    const [times, speeds] = [entries.map(() => time(0, 1)), entries.map(() => pick(0, 1, -0.5))];
    const at = studio.scene.time;
    group.play(clip, { indices, times, speeds, loop, fade });
    entries.forEach(({ plays }, index) => {
      plays.push({
        at,
        call: (each) => each.play(clip, { time: times[index], speed: speeds[index], loop, fade }),
      });
    });
  }

  seek() {
    const { group, entries } = this.random.pick(...this.groups);
    const [index, time] = [this.random.integer(0, group.count - 1), this.random.time(0, 1)];
    if (entries[index].isRemoved) return;
    group.at(index).seek(time);
    entries[index].plays.push({ at: studio.scene.time, call: (each) => each.seek(time) });
  }

  remove() {
    const { group, indices, entries } = this.choose();
    group.remove(indices);
    for (const entry of entries) entry.isRemoved = true;
  }

  replaceModel() {
    const kind = this.random.integer(0, this.models.length - 1);
    this.models[kind].remove();
    this.models[kind] = studio.addModel(this.models[kind].model);
    for (const entry of this.entries) entry.isRemoved ||= entry.kind === kind;
    this.groups = this.groups.filter(({ entries }) => entries[0].kind !== kind);
  }

  tick() {
    studio.scene.time += this.random.time(-0.25, 0.5);
  }

  act() {
    const often = ['add', 'move', 'play', 'remove', 'tick'];
    this[this.groups.length > 0 ? this.random.pick(...often, ...often, 'seek', 'replaceModel') : 'add']();
  }

  /** Draws the same instances in an empty scene, added one by one. */
  async drawAfresh(scene) {
    const models = this.models.map((each) => scene.addModel(each.model));
    for (const { kind, options, plays } of this.living) {
      const instance = scene.add(models[kind], options);
      for (const { at, call } of plays) {
        scene.time = at;
        call(instance);
      }
    }
    scene.time = studio.scene.time;
    const picture = await drawFrame(studio.runtime, scene);
    for (const each of models) each.remove();
    // The next picture then starts from a frame with nothing in it.
    await studio.runtime.frame(() => scene.render());
    return picture;
  }
}

describe('groups that come, move, play and go over many frames', () => {
  const view = {
    ...gridView(48, 48),
    view: 'lit',
    floor: -5,
    camera: { eye: [0, 3, 13], target: [0, 0, 0] },
    lights: [{ kind: 'directional', direction: [1, -2, -3], intensity: 2, shadows: true }],
  };
  let empty;
  beforeAll(() => {
    empty = createScene({ ...view, environment: {} });
  });
  afterAll(() => empty.dispose());

  test.each(FORMS)(
    'look like the same instances added one by one to an empty scene, skinned %s',
    async (form) => {
      skinIn(studio.runtime, form);
      let colors = 0;
      await forRandom(FORMS.indexOf(form), 2, async (random) => {
        studio.reset(view);
        const director = new Director(random, castOfModels());
        for (let frame = 1; frame <= 24; frame++) {
          for (let left = random.integer(0, 4); left > 0; left--) director.act();
          await studio.runtime.frame(() => studio.scene.render());
          if (frame % 6 !== 0) continue;
          const kept = await studio.scene.readPixels();
          expect(differingPixels(kept, await director.drawAfresh(empty)), `frame ${frame}`).toBe(0);
          colors = Math.max(colors, distinctColors(kept));
        }
      });
      expect(colors).toBeGreaterThan(200);
    },
  );
});

test.each(FORMS)(
  'a crowd of several pages keeps every place as it empties and fills, skinned %s',
  async (form) => {
    skinIn(studio.runtime, form);
    const [width, height] = [100, 90];
    const targets = [{ positions: alongX(1, 1, 1, 1) }];
    const stepper = model({
      meshes: [[rectangle([-1, 0, 0, 1], { targets })]],
      nodes: [{ mesh: 0, weights: [0] }],
      clips: [clip('Step', channel(0, 'weights', [0], [1]))],
    });
    studio.reset(gridView(width, height));
    const added = studio.addModel(stepper);
    const cells = [...Array(width * height).keys()];
    const fill = (some) => {
      const positions = some.flatMap((cell) => [cell % width, height - 1 - Math.floor(cell / width), 0]);
      const group = studio.scene.addMany(added, { positions });
      group.play('Step');
      return group;
    };
    const expectFilled = async (isFilled) =>
      expect((await shown()).join('')).toBe(cells.map((cell) => (isFilled(cell) ? 'R' : '.')).join(''));

    const crowd = fill(cells);
    await expectFilled(() => true);
    const isKept = (cell) => cell > 4500 && cell % 7 === 0;
    crowd.remove(cells.filter((cell) => !isKept(cell)));
    await expectFilled(isKept);
    fill(cells.filter((cell) => cell % 7 === 3));
    await expectFilled((cell) => isKept(cell) || cell % 7 === 3);
    crowd.remove();
    await expectFilled((cell) => cell % 7 === 3);
  },
);
