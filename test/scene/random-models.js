// Generates animated, skinned and morphed models for property tests.
import fc from 'fast-check';
import { scaled } from '../support/scale.js';
import { channel, clip, image, map, model, primitive } from './models.js';
import { matrixOf, unit } from './reference.js';

function randomFrom(seed) {
  const [draws] = fc.sample(fc.noBias(fc.infiniteStream(fc.nat(2 ** 30), { noHistory: true })), {
    seed,
    numRuns: 1,
  });
  const integer = (least, most) => least + (draws.next().value % (most - least + 1));
  const number = (least, most) => least + ((most - least) * draws.next().value) / 2 ** 30;
  const list = (length, make) => Array.from({ length }, (_, index) => make(index));
  const vector = (size, length = 3) => list(length, () => number(-size, size));
  return {
    integer,
    number,
    list,
    vector,
    pick: (...choices) => choices[integer(0, choices.length - 1)],
    rotation: () => unit(vector(1, 4)),
    /** Exact in 32 bits and to the microsecond, so that both sides agree on which side of a key it is. */
    time: (least, most) => integer(least * 16, most * 16) / 16,
  };
}

/** Runs `body` with ways to draw values. A counterexample is the seed of its draws, since later ones depend on earlier. */
export function forRandom(seed, runs, body) {
  const property = fc.asyncProperty(fc.noShrink(fc.noBias(fc.nat())), async (each) => body(randomFrom(each)));
  return fc.assert(property, { seed, numRuns: scaled(runs, 8 * runs) });
}

/** `scaling` is `none`, `even`, `uneven` or `mirrored`. */
function randomScale({ number, list, pick }, scaling) {
  if (scaling === 'none') return [1, 1, 1];
  if (scaling === 'even') return Array(3).fill(number(0.6, 1.4));
  return list(3, () => number(0.5, 1.5) * (scaling === 'mirrored' ? pick(1, 1, -1) : 1));
}

export function randomTransform(random, scaling) {
  return { translation: random.vector(1), rotation: random.rotation(), scale: randomScale(random, scaling) };
}

function randomPrimitive(random, { jointCount, targetCount, hasTangents, morphSize }) {
  const { integer, number, list, pick, vector } = random;
  const count = integer(3, 14);
  const hasNormals = pick(true, true, false);
  const [fewest, most] = pick([1, 1], [1, 4], [4, 4], [8, 8], [1, 8]);
  const influencesOfVertex = () => {
    const weights = list(integer(fewest, most), () => number(0.1, 1));
    const total = weights.reduce((a, b) => a + b);
    // Weights of 0 may come before the others.
    const unused = list(integer(0, most - weights.length), () => [0, 0]);
    return [...unused, ...weights.map((weight) => [integer(0, jointCount - 1), weight / total])];
  };
  const made = primitive({
    positions: list(count, () => vector(1)),
    normals: hasNormals ? list(count, () => unit(vector(1))) : undefined,
    tangents: hasNormals && hasTangents ? list(count, () => [...unit(vector(1)), pick(1, -1)]) : undefined,
    influences: jointCount > 0 ? list(count, influencesOfVertex) : undefined,
    indices: list(3 * Math.ceil(count / pick(1, 3)), (corner) => corner % count),
  });
  const targets = list(targetCount, () => {
    const moved = Uint32Array.from(Array(count).keys()).filter(() => pick(true, false));
    const vertices = pick(undefined, moved);
    const offsets = (name) =>
      made[name] && pick(Float32Array.from(vector(morphSize, 3 * (vertices?.length ?? count))), undefined);
    return {
      vertices,
      positions: offsets('positions'),
      normals: offsets('normals'),
      tangents: offsets('tangents'),
    };
  });
  return { ...made, targets };
}

function randomClip(random, nodes, scaling) {
  const { integer, list, pick, vector } = random;
  const randomTimes = () => Float32Array.from(list(integer(1, 6), () => random.time(0, 2))).sort();
  const sharedTimes = randomTimes();
  const channels = list(integer(1, 2 * nodes.length), () => {
    const node = integer(0, nodes.length - 1);
    const { weights, scale } = nodes[node];
    const path = weights
      ? pick('weights', 'weights', 'translation')
      : pick('translation', 'rotation', 'scale');
    const makeValue = {
      translation: () => vector(1),
      rotation: random.rotation,
      // A scale that passed through 0 would leave normals undefined.
      scale: () =>
        randomScale(random, scaling).map((value, axis) => Math.abs(value) * Math.sign(scale[axis])),
      weights: () => weights.map(() => pick(0, random.number(-1, 1.5))),
    }[path];
    const held = pick(undefined, undefined, undefined, makeValue());
    const interpolation = pick('step', 'linear', 'linear', 'cubic');
    const times = pick(sharedTimes, randomTimes());
    const keys = list(times.length, () => {
      const value = held ?? makeValue();
      const tangent = () => vector(0.5, value.length);
      return interpolation === 'cubic' ? [...tangent(), ...value, ...tangent()] : value;
    });
    return { ...channel(node, path, [], keys, interpolation), times };
  });
  return clip('', ...channels);
}

/** A tree of nodes, some of which have meshes that are rigid, morphed, skinned or both, and two clips. */
export function randomModel(
  random,
  { hasTangents = random.pick(false, true), mirrors = true, morphSize = 0.4 } = {},
) {
  const { integer, list, pick, vector } = random;
  const scaling = pick('none', 'even', 'uneven', mirrors ? 'mirrored' : 'uneven');
  const node = (index) => ({ parent: integer(-1, index - 1), ...randomTransform(random, scaling) });
  const nodes = list(integer(1, 7), node);
  const skins = list(2, () => {
    const joints = list(integer(1, 9), () => integer(0, nodes.length - 1));
    return { joints, inverseBinds: joints.map(() => matrixOf(randomTransform(random, scaling))) };
  });
  const meshes = list(integer(1, 3), (mesh) => {
    const skin = pick(0, 0, 1, undefined);
    const targetCount = pick(0, 1, 2, 5);
    nodes.push({
      ...node(nodes.length),
      mesh,
      skin,
      weights: targetCount ? vector(1, targetCount) : undefined,
    });
    const jointCount = skins[skin]?.joints.length ?? 0;
    return list(integer(1, 2), () =>
      randomPrimitive(random, { jointCount, targetCount, hasTangents, morphSize }),
    );
  });
  return model({
    nodes,
    meshes,
    skins,
    clips: list(2, () => randomClip(random, nodes, scaling)),
    materials: [{ doubleSided: true, normalMap: hasTangents ? map(0) : undefined }],
    images: hasTangents ? [image([[[0.8, 0.3, 0.8, 1]]])] : [],
  });
}

/** The arguments of a `play`. */
export function randomPlay({ pick, time }) {
  return [
    pick(0, 0, 1, 1, null),
    { time: time(-3, 3), speed: pick(1, 1, 0, -1, 0.5, 3), loop: pick(true, false) },
  ];
}
