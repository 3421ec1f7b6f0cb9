import fc from 'fast-check';
import { expect, test } from 'vitest';
import { card, channel, clip, dancer, model, turn } from './models.js';
import { expectNear, useStudio } from './studio.js';

const studio = useStudio('null');
const alongX = (...values) => values.map((x) => [x, 0, 0]);
const slide = (name, times, values, interpolation) =>
  clip(name, channel(0, 'translation', times, alongX(...values), interpolation));

function animate(...clips) {
  studio.reset();
  return studio.add(model({ nodes: [{ name: 'Root', translation: [-1, 0, 0] }], clips }));
}

/** The root's X at each of the scene's times. */
function positionsAt(instance, ...times) {
  return times.map((time) => {
    studio.scene.time = time;
    return instance.nodeMatrix('Root')[12];
  });
}

function degreesAt(instance, time) {
  studio.scene.time = time;
  const [x, y] = instance.nodeMatrix(0);
  expect(Math.hypot(x, y)).toBeCloseTo(1, 6);
  return (Math.atan2(y, x) * 180) / Math.PI;
}

test('linear keys are joined by straight lines, and hold before the first and after the last', () => {
  const instance = animate(slide('Slide', [1, 2, 4], [10, 20, 0]));
  instance.play('Slide', { loop: false });
  expect(positionsAt(instance, -1, 0.5, 1.25, 2, 3, 4, 9)).toEqual([10, 10, 12.5, 20, 10, 0, 0]);
});

test('a step key takes effect exactly at its time, also one that 32 bits cannot hold', () => {
  const instance = animate(slide('Steps', [0, 0.1, 0.7, 1], [1, 2, 3, 4], 'step'));
  instance.play(0);
  expect(positionsAt(instance, 0.099, 0.1, 0.699, 0.7)).toEqual([1, 2, 2, 3]);
});

test('two keys at one time are a jump', () => {
  const instance = animate(slide('Jump', [0, 1, 1, 2], [0, 1, 5, 6]));
  instance.play(0);
  expect(positionsAt(instance, 0.5, 1, 1.5)).toEqual([0.5, 5, 5.5]);
});

test('cubic keys follow the Hermite curve of their tangents', () => {
  // x = t^3, from t = 1 to 3. The outer tangents must not matter.
  const instance = animate(slide('Cube', [1, 3], [99, 1, 3, 27, 27, 99], 'cubic'));
  instance.play(0, { loop: false });
  expectNear(positionsAt(instance, 0, 1.5, 2, 2.5, 3), [1, 1.5 ** 3, 8, 2.5 ** 3, 27], 1e-9);
});

test('rotations turn at constant speed, the shorter way round', () => {
  const farSide = turn(160).map((value) => -value);
  const instance = animate(clip('Turn', channel(0, 'rotation', [0, 1], [turn(0), farSide])));
  instance.play(0);
  expectNear(
    [0.1, 0.25, 0.9].map((time) => degreesAt(instance, time)),
    [16, 40, 144],
    1e-4,
  );
});

test('a cubic rotation stays a rotation', () => {
  const still = [0, 0, 0, 0];
  const instance = animate(
    clip('Turn', channel(0, 'rotation', [0, 1], [still, turn(0), still, still, turn(120), still], 'cubic')),
  );
  instance.play(0);
  expect(degreesAt(instance, 0.5)).toBeCloseTo(60, 4);
});

test('a clip loops both ways, at its own speed, from where it was started', () => {
  const instance = animate(slide('Slide', [0, 2], [0, 2]));
  studio.scene.time = 10;
  instance.play(0, { time: 0.5, speed: -2 });
  expect(positionsAt(instance, 10, 10.125, 10.5, 9)).toEqual([0.5, 0.25, 1.5, 0.5]);
});

test('a clip of one key holds it, and no clip is the rest pose', () => {
  const instance = animate(slide('Pose', [0], [7]));
  instance.play(0);
  expect(positionsAt(instance, 0, 3)).toEqual([7, 7]);
  instance.play(null);
  expect(positionsAt(instance, 3)).toEqual([-1]);
});

test('a cross-fade mixes two clips that both keep playing, and a seek ends it', () => {
  const instance = animate(slide('Old', [0, 8], [0, 8]), slide('New', [0, 8], [100, 180]));
  instance.play('Old');
  studio.scene.time = 1;
  instance.play('New', { fade: 2 });
  expect(positionsAt(instance, 1, 1.5, 3, 4, 2)).toEqual([1, 0.75 * 1.5 + 0.25 * 105, 120, 130, 56]);
  instance.seek(5);
  expect(positionsAt(instance, 2, 3)).toEqual([150, 160]);
});

test('a cross-fade turns rotations along their arc', () => {
  const instance = animate(clip('Turned', channel(0, 'rotation', [0], [turn(120)])));
  instance.play(0, { fade: 1 });
  expect(degreesAt(instance, 0.25)).toBeCloseTo(30, 4);
});

test('a frame reached by adding up frame times has the pose of the time they add up to', () => {
  studio.reset();
  const instance = studio.add(dancer());
  instance.play(0);
  const property = fc.property(fc.constantFrom(24, 25, 30, 60, 144), fc.nat(2000), (fps, frames) => {
    studio.scene.time = 0;
    for (let frame = 0; frame < frames; frame++) studio.scene.time += 1 / fps;
    const stepped = instance.nodeMatrix(1);
    studio.scene.time = frames / fps;
    expect(instance.nodeMatrix(1)).toEqual(stepped);
  });
  fc.assert(property, { seed: 7 });
});

test("a model's bounds are those of one pose, or of its whole clip", () => {
  studio.reset();
  const added = studio.addModel({ ...card([0, 0, 1, 2]), clips: [slide('Slide', [0, 4], [0, 8])] });
  expect(added.bounds()).toEqual({ min: [0, 0, 0], max: [1, 2, 0] });
  expect(added.bounds('Slide', 1)).toEqual({ min: [2, 0, 0], max: [3, 2, 0] });
  expect(added.bounds('Slide')).toEqual({ min: [0, 0, 0], max: [9, 2, 0] });
  expect(studio.addModel(model({})).bounds()).toBeUndefined();
});

test('the box that culls a skinned and morphed mesh holds all of its vertices', () => {
  studio.reset();
  expect(studio.scene.bounds()).toBeUndefined();
  const instance = studio.add(dancer());
  instance.play(0);
  const property = fc.property(fc.double({ min: 0, max: 1, noNaN: true }), (time) => {
    studio.scene.time = time;
    const [loose, tight] = [studio.scene.bounds(), instance.model.bounds(0, time)];
    for (const axis of [0, 1, 2]) {
      expect(loose.min[axis]).toBeLessThanOrEqual(tight.min[axis] + 1e-6);
      expect(loose.max[axis]).toBeGreaterThanOrEqual(tight.max[axis] - 1e-6);
    }
  });
  fc.assert(property, { seed: 11 });
});
