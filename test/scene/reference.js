// Poses and deforms models as the glTF specification says, in doubles and with no regard for speed. It shares no code
// with the package. Matrices are 4 by 4 and column-major.

const AXES = [0, 1, 2];
const range = (length) => Array.from({ length }, (_, index) => index);
const slice = (values, index, width) => Array.from(values.slice(index * width, (index + 1) * width));
const scaled = (vector, factor) => vector.map((value) => value * factor);
const sum = (...vectors) => vectors.reduce((a, b) => a.map((value, i) => value + b[i]));
const mix = (a, b, share) => sum(scaled(a, 1 - share), scaled(b, share));

export const dot = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);
export const unit = (vector) => scaled(vector, 1 / Math.hypot(...vector));
export const cross = ([x, y, z], [u, v, w]) => [y * w - z * v, z * u - x * w, x * v - y * u];

function slerp(from, to, share) {
  const cosine = dot(from, to);
  if (cosine < 0) return slerp(from, scaled(to, -1), share);
  const angle = Math.acos(Math.min(cosine, 1));
  if (angle < 1e-6) return from;
  return unit(sum(scaled(from, Math.sin((1 - share) * angle)), scaled(to, Math.sin(share * angle))));
}

function sampleChannel({ path, interpolation, times, values }, time) {
  const isCubic = interpolation === 'cubic';
  const width = values.length / times.length / (isCubic ? 3 : 1);
  const valueAt = (key) => slice(values, isCubic ? key * 3 + 1 : key, width);
  const finish = (value) => (path === 'rotation' ? unit(value) : value);
  const key = times.findLastIndex((each) => each <= time);
  if (key < 0 || key === times.length - 1 || interpolation === 'step')
    return finish(valueAt(Math.max(key, 0)));
  const seconds = times[key + 1] - times[key];
  const t = (time - times[key]) / seconds;
  const [from, to] = [valueAt(key), valueAt(key + 1)];
  if (!isCubic) return path === 'rotation' ? slerp(unit(from), unit(to), t) : mix(from, to, t);
  return finish(
    sum(
      scaled(from, 2 * t ** 3 - 3 * t ** 2 + 1),
      scaled(slice(values, key * 3 + 2, width), seconds * (t ** 3 - 2 * t ** 2 + t)),
      scaled(to, -2 * t ** 3 + 3 * t ** 2),
      scaled(slice(values, key * 3 + 3, width), seconds * (t ** 3 - t ** 2)),
    ),
  );
}

const restOf = ({ nodes }) => nodes.map((node) => ({ ...node, weights: [...(node.weights ?? [])] }));

/** Each node's translation, rotation, scale and weights, `elapsed` seconds after `play(clip, options)`. */
export function poseOf(
  model,
  clip,
  { time = 0, speed = 1, loop = true } = {},
  elapsed = 0,
  below = restOf(model),
) {
  const { clips } = model;
  const pose = below.map((node) => ({ ...node }));
  if (clip === null) return pose;
  const { duration, channels } = clips[clip];
  const played = time + speed * elapsed;
  const within = loop && duration > 0 ? ((played % duration) + duration) % duration : played;
  for (const channel of channels) pose[channel.node][channel.path] = sampleChannel(channel, within);
  return pose;
}

export function blendPoses(from, to, share) {
  return from.map((node, index) => ({
    ...node,
    translation: mix(node.translation, to[index].translation, share),
    rotation: slerp(node.rotation, to[index].rotation, share),
    scale: mix(node.scale, to[index].scale, share),
    weights: mix(node.weights, to[index].weights, share),
  }));
}

function multiplyRotations([x, y, z, w], [a, b, c, d]) {
  return [
    w * a + x * d + y * c - z * b,
    w * b - x * c + y * d + z * a,
    w * c + x * b - y * a + z * d,
    w * d - x * a - y * b - z * c,
  ];
}

const COMBINE = {
  translation: sum,
  rotation: multiplyRotations,
  scale: (a, b) => a.map((value, axis) => value * b[axis]),
  weights: sum,
};

function addPoses(base, reference, pose, share) {
  return base.map((node, index) => {
    const [from, to] = [reference[index], pose[index]];
    const [x, y, z, w] = from.rotation;
    const difference = {
      translation: scaled(sum(to.translation, scaled(from.translation, -1)), share),
      rotation: slerp([0, 0, 0, 1], multiplyRotations([-x, -y, -z, w], to.rotation), share),
      scale: mix(
        [1, 1, 1],
        AXES.map((axis) => to.scale[axis] / from.scale[axis]),
        share,
      ),
      weights: scaled(sum(to.weights, scaled(from.weights, -1)), share),
    };
    const entries = Object.entries(difference).map(([path, value]) => [
      path,
      COMBINE[path](node[path], value),
    ]);
    return { ...node, ...Object.fromEntries(entries) };
  });
}

/** A weight is a function of the time. */
function fadeTo(weight, to, now, seconds) {
  const from = weight(now);
  return (time) =>
    seconds === 0 ? to : from + (to - from) * Math.min(Math.max((time - now) / seconds, 0), 1);
}

/** Takes an instance's calls, with nodes and clips by index, and gives its pose at the time of the last or later. */
export class Actor {
  now = 0;
  layers = [];
  settings = new Map();

  constructor(model) {
    this.model = model;
  }

  layer(number = 0) {
    this.layers[number] ??= { clips: [], weight: () => 1, mask: null, additive: false, reference: 'start' };
    return this.layers[number];
  }

  play(clip, { layer, fade = 0, ...options } = {}) {
    const { clips } = this.layer(layer);
    for (const each of clips)
      Object.assign(each, { weight: fadeTo(each.weight, 0, this.now, fade), isLeaving: true });
    if (clip !== null)
      clips.push({ clip, ...options, since: this.now, weight: fadeTo(() => 0, 1, this.now, fade) });
  }

  blend(clip, { layer, fade = 0, weight, ...options }) {
    const { clips } = this.layer(layer);
    let found = clips.findLast(
      (each) => each.clip === clip && !(each.isLeaving && each.weight(this.now) === 0),
    );
    if (!found) {
      found = { clip, since: this.now, weight: () => 0 };
      clips.push(found);
    }
    const time = (found.time ?? 0) + (found.speed ?? 1) * (this.now - found.since);
    Object.assign(
      found,
      { time, since: this.now, isLeaving: false, weight: fadeTo(found.weight, weight, this.now, fade) },
      options,
    );
  }

  seek(time, { layer: number }) {
    const layer = this.layer(number);
    layer.clips = layer.clips
      .filter(({ isLeaving }) => !isLeaving)
      .map((each) => ({ ...each, time, since: this.now, weight: () => each.weight(Number.MAX_VALUE) }));
  }

  setClipLayer(number, { weight, fade = 0, ...options }) {
    const layer = Object.assign(this.layer(number), options);
    if (weight !== undefined) layer.weight = fadeTo(layer.weight, weight, this.now, fade);
  }

  setNode(node, { position, rotation, scale, morphs = {}, additive }) {
    const set = (path, value, target) => {
      const key = `${node} ${path} ${target}`;
      if (value === null) this.settings.delete(key);
      else if (value !== undefined) this.settings.set(key, { node, path, target, value, additive });
    };
    set('translation', position);
    set('rotation', rotation && unit(rotation));
    set('scale', scale);
    for (const [target, weight] of Object.entries(morphs)) set('weights', weight, Number(target));
  }

  resetNode(node) {
    for (const [key, setting] of this.settings)
      if (node === undefined || setting.node === node) this.settings.delete(key);
  }

  applyLayer(below, { clips, weight, mask, additive, reference }, time) {
    const { model } = this;
    const playing = clips.filter((each) => each.weight(time) > 0);
    const total = playing.reduce((all, each) => all + each.weight(time), 0);
    let [pose, mixed] = [below, 0];
    for (const each of playing) {
      const sample = (over) => poseOf(model, each.clip, each, time - each.since, over);
      mixed += each.weight(time);
      if (additive) {
        const { clip, time: at } =
          { start: { clip: each.clip }, rest: { clip: null } }[reference] ?? reference;
        const from = poseOf(model, clip, { time: at, loop: false });
        pose = addPoses(pose, from, sample(from), (weight(time) * each.weight(time)) / Math.max(total, 1));
      } else pose = blendPoses(pose, sample(below), each.weight(time) / mixed);
    }
    if (!additive) pose = blendPoses(below, pose, weight(time) * Math.min(total, 1));
    const { include, exclude = [] } = Array.isArray(mask) ? { include: mask } : (mask ?? {});
    const isIn = (node) =>
      node < 0 ? !include : !exclude.includes(node) && (include?.includes(node) || isIn(below[node].parent));
    return pose.map((node, index) => (isIn(index) ? node : below[index]));
  }

  poseAt(time) {
    const pose = this.layers
      .reduce((below, layer) => this.applyLayer(below, layer, time), restOf(this.model))
      .map((node) => ({ ...node }));
    for (const { node, path, target, value, additive } of this.settings.values()) {
      const old = pose[node][path];
      if (path === 'weights') pose[node].weights = old.with(target, value + (additive ? old[target] : 0));
      else pose[node][path] = additive ? COMBINE[path](old, value) : value;
    }
    return pose;
  }
}

function rotate([x, y, z, w], vector) {
  const twice = scaled(cross([x, y, z], vector), 2);
  return sum(vector, scaled(twice, w), cross([x, y, z], twice));
}

export function matrixOf({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  const column = (axis) => AXES.map((row) => (row === axis ? scale[axis] : 0));
  return [...AXES.flatMap((axis) => [...rotate(rotation, column(axis)), 0]), ...translation, 1];
}

const apply = (matrix, vector) =>
  sum(...vector.map((value, column) => scaled(slice(matrix, column, 4), value)));
export const multiply = (a, b) => range(4).flatMap((column) => apply(a, slice(b, column, 4)));
export const movePoint = (matrix, point) => apply(matrix, [...point, 1]).slice(0, 3);
export const moveDirection = (matrix, direction) => apply(matrix, direction).slice(0, 3);

/** By the inverse transpose, brought to the matrix's own size so that joints count by their weights. */
export function moveNormal(matrix, normal) {
  const [x, y, z] = AXES.map((column) => slice(matrix, column, 4).slice(0, 3));
  const determinant = dot(x, cross(y, z));
  const columns = [cross(y, z), cross(z, x), cross(x, y)].map((column) => scaled(column, 1 / determinant));
  const size = Math.hypot(...x, ...y, ...z) / Math.hypot(...columns.flat());
  return sum(...columns.map((column, axis) => scaled(column, normal[axis] * size)));
}

export function worldMatrices(pose, root = matrixOf({})) {
  const matrices = [];
  for (const node of pose) matrices.push(multiply(matrices[node.parent] ?? root, matrixOf(node)));
  return matrices;
}

function morph(primitive, name, vertex, weights) {
  let value = slice(primitive[name], vertex, name === 'tangents' ? 4 : 3).slice(0, 3);
  primitive.targets.forEach((target, index) => {
    const entry = target.vertices ? target.vertices.indexOf(vertex) : vertex;
    if (target[name] && entry >= 0) value = sum(value, scaled(slice(target[name], entry, 3), weights[index]));
  });
  return value;
}

/** For each primitive of each node, the `positions`, `normals` and `tangents` (three numbers) of its vertices. */
export function deformedParts(model, pose) {
  const world = worldMatrices(pose);
  return pose.flatMap(({ mesh, skin, weights }, node) =>
    (model.meshes[mesh]?.primitives ?? []).map((primitive) => {
      const { joints: jointNodes = [], inverseBindMatrices } = model.skins[skin] ?? {};
      const matrices = Array.from(jointNodes, (each, joint) =>
        multiply(world[each], slice(inverseBindMatrices, joint, 16)),
      );
      const influencesOn = (vertex) =>
        skin === undefined || primitive.jointSets.length === 0
          ? [[world[node], 1]]
          : primitive.jointSets.flatMap((set) =>
              slice(set.joints, vertex, 4).map((joint, i) => [matrices[joint], set.weights[vertex * 4 + i]]),
            );
      const deform = (name, move) =>
        primitive[name] &&
        range(primitive.vertexCount).map((vertex) => {
          const value = morph(primitive, name, vertex, weights);
          return sum(...influencesOn(vertex).map(([matrix, weight]) => scaled(move(matrix, value), weight)));
        });
      return {
        primitive,
        positions: deform('positions', movePoint),
        normals: deform('normals', moveNormal),
        tangents: deform('tangents', moveDirection),
      };
    }),
  );
}

export function boxAround(points) {
  const corner = (pick) => AXES.map((axis) => pick(...points.map((point) => point[axis])));
  return { min: corner(Math.min), max: corner(Math.max) };
}
