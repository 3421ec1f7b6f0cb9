// Small models, written as data.
import {
  boundsOf,
  DEFAULT_MATERIAL,
  DEFAULT_SAMPLER,
  IDENTITY_UV_TRANSFORM,
} from '../../dist/model/index.js';

export const RED = [1, 0, 0, 1];
export const GREEN = [0, 1, 0, 1];
export const BLUE = [0, 0, 1, 1];
export const WHITE = [1, 1, 1, 1];

const floats = (values) => values && Float32Array.from(values.flat());

/** A turn about Z, or about another axis, as a quaternion. */
export function turn(degrees, axis = [0, 0, 1]) {
  const half = (degrees * Math.PI) / 360;
  return [...axis.map((value) => value * Math.sin(half)), Math.cos(half)];
}

export function translationMatrix(x, y, z) {
  return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];
}

/** `influences` gives each vertex an array of [joint, weight]. */
export function primitive({
  positions,
  indices,
  normals,
  tangents,
  colors,
  uvs = [],
  influences,
  targets = [],
  ...rest
}) {
  const sets = Math.ceil(Math.max(0, ...(influences ?? []).map((pairs) => pairs.length)) / 4);
  const column = (set, field) =>
    influences.flatMap((pairs) => [0, 1, 2, 3].map((i) => pairs[set * 4 + i]?.[field] ?? 0));
  return {
    topology: 'triangle-list',
    material: 0,
    vertexCount: positions.length,
    indices: Uint32Array.from(indices ?? positions.keys()),
    positions: floats(positions),
    normals: floats(normals),
    tangents: floats(tangents),
    colors: floats(colors),
    uvs: uvs.map(floats),
    jointSets: Array.from({ length: sets }, (_, set) => ({
      joints: Uint16Array.from(column(set, 0)),
      weights: Float32Array.from(column(set, 1)),
    })),
    targets: targets.map((target) => ({
      positions: floats(target.positions),
      normals: floats(target.normals),
    })),
    bounds: boundsOf(floats(positions)),
    ...rest,
  };
}

/** For each corner of a rectangle. */
export const corners = (value) => [value, value, value, value];

/** The whole of an image, upright. */
export const IMAGE_UVS = [
  [0, 1],
  [1, 1],
  [1, 0],
  [0, 0],
];

/** A rectangle that faces +Z. Its corners go counter-clockwise from the bottom left. */
export function rectangle([left, bottom, right, top, z = 0], options = {}) {
  const positions = [
    [left, bottom, z],
    [right, bottom, z],
    [right, top, z],
    [left, top, z],
  ];
  return primitive({ positions, indices: [0, 1, 2, 0, 2, 3], ...options });
}

/** Rows of RGBA texels, each channel from 0 to 1. */
export function image(rows) {
  const pixels = Uint8Array.from(rows.flat(2), (value) => Math.round(value * 255));
  return { name: 'image', width: rows[0].length, height: rows.length, pixels };
}

export function map(index, { sampler, ...rest } = {}) {
  const filters = { magFilter: 'nearest', minFilter: 'nearest', mipmapFilter: 'none' };
  return {
    image: index,
    sampler: { ...DEFAULT_SAMPLER, ...filters, ...sampler },
    uvSet: 0,
    transform: IDENTITY_UV_TRANSFORM,
    ...rest,
  };
}

export function channel(node, path, times, values, interpolation = 'linear') {
  return { node, path, interpolation, times: floats(times), values: floats(values) };
}

export function clip(name, ...channels) {
  return { name, duration: Math.max(...channels.map(({ times }) => times.at(-1))), channels };
}

/** Each mesh is an array of primitives. Without `nodes`, each mesh gets one. */
export function model({
  meshes = [],
  nodes = meshes.map((_, mesh) => ({ mesh })),
  materials = [{ baseColor: RED }],
  skins = [],
  ...rest
}) {
  const atRest = { name: '', parent: -1, translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };
  return {
    name: 'fixture',
    nodes: nodes.map((node) => ({
      ...atRest,
      ...node,
      weights: floats(node.weights),
      instances: floats(node.instances),
    })),
    meshes: meshes.map((primitives) => ({ name: '', primitives })),
    materials: materials.map((material) => ({ ...DEFAULT_MATERIAL, metallic: 0, ...material })),
    skins: skins.map(({ joints, inverseBinds = joints.map(() => translationMatrix(0, 0, 0)) }) => ({
      name: '',
      joints: Uint32Array.from(joints),
      inverseBindMatrices: floats(inverseBinds),
    })),
    images: [],
    clips: [],
    lights: [],
    cameras: [],
    warnings: [],
    ...rest,
  };
}

/** One rectangle of one material. */
export function card(place, material = { baseColor: RED }, options = {}) {
  const { images = [], ...attributes } = options;
  return model({ meshes: [[rectangle(place, attributes)]], materials: [material], images });
}

/** A ribbon 2 high that bends at its middle and swells, with normals. Its clip lasts a second. */
export function dancer(segments = 8) {
  const rows = Array.from({ length: segments + 1 }, (_, row) => row / segments);
  const vertices = rows.flatMap((along) => [-1, 1].map((side) => ({ along, side })));
  const ribbon = primitive({
    positions: vertices.map(({ along, side }) => [0.2 * side, 2 * along, 0]),
    normals: vertices.map(({ side }) => [0.6 * side, 0, 0.8]),
    colors: vertices.map(({ along }) => [1, along, 1 - along, 1]),
    influences: vertices.map(({ along }) => [
      [0, 1 - along],
      [1, along],
    ]),
    targets: [{ positions: vertices.map(({ along, side }) => [along * (1 - along) * side, 0, 0]) }],
    indices: rows.slice(1).flatMap((_, row) => [0, 1, 3, 0, 3, 2].map((corner) => row * 2 + corner)),
  });
  return model({
    meshes: [[ribbon]],
    materials: [{ doubleSided: true, roughness: 0.4 }],
    nodes: [{}, { parent: 0, translation: [0, 1, 0] }, { mesh: 0, skin: 0, weights: [0] }],
    skins: [{ joints: [0, 1], inverseBinds: [translationMatrix(0, 0, 0), translationMatrix(0, -1, 0)] }],
    clips: [
      clip(
        'Dance',
        channel(1, 'rotation', [0, 0.5, 1], [turn(-60), turn(60, [0.6, 0, 0.8]), turn(-60)]),
        channel(2, 'weights', [0, 0.5, 1], [0, 1, 0]),
      ),
    ],
  });
}

/** `path` is like `materials/0/baseColor`. */
export function property(path, times, values, interpolation = 'linear') {
  const [target, index, name] = path.split('/');
  return {
    target,
    index: Number(index),
    property: name,
    interpolation,
    times: floats(times),
    values: floats(values),
  };
}

/** A clip that moves no node. */
export const propertyClip = (name, ...properties) => ({
  ...clip(name, ...properties),
  channels: [],
  properties,
});

/** A ball of radius 1 at the origin, with normals and UVs. */
export function ball(material, images = []) {
  const [columns, rows] = [32, 16];
  const uvs = Array.from({ length: (columns + 1) * (rows + 1) }, (_, at) => [
    (at % (columns + 1)) / columns,
    Math.floor(at / (columns + 1)) / rows,
  ]);
  const positions = uvs.map(([u, v]) => {
    const ring = Math.sin(Math.PI * v);
    return [-ring * Math.sin(2 * Math.PI * u), Math.cos(Math.PI * v), -ring * Math.cos(2 * Math.PI * u)];
  });
  const indices = uvs.flatMap(([u, v], at) =>
    u < 1 && v < 1 ? [0, columns + 1, 1, 1, columns + 1, columns + 2].map((corner) => at + corner) : [],
  );
  const mesh = primitive({ positions, normals: positions, uvs: [uvs], indices });
  return model({ meshes: [[mesh]], materials: [material], images });
}
