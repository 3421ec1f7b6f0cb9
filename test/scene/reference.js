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

/** Each node's translation, rotation, scale and weights, `elapsed` seconds after `play(clip, options)`. */
export function poseOf({ nodes, clips }, clip, { time = 0, speed = 1, loop = true } = {}, elapsed = 0) {
  const pose = nodes.map((node) => ({ ...node, weights: [...(node.weights ?? [])] }));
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
const multiply = (a, b) => range(4).flatMap((column) => apply(a, slice(b, column, 4)));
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
