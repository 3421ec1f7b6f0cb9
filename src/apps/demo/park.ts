// The demo's scenery: the ground, the trees, and the monument in the middle.
import { quat } from 'wgpu-matrix';
import {
  type ClipChannel,
  DEFAULT_MATERIAL,
  DEFAULT_SAMPLER,
  IDENTITY_UV_TRANSFORM,
  type Model,
  type ModelImage,
  type ModelMaterial,
  type ModelNode,
  NO_PARENT,
  type TextureMap,
  type Vector3,
} from '../../scene/index.js';
import { seededRandom } from './random.js';
import { ball, linear, type Ring, Shape } from './shape.js';

/** A round running track about the origin, in metres. */
export const TRACK = { inner: 7, laneWidth: 1.05, lanes: 6 };
/** The steps in the middle, from the lowest up. */
export const STEPS = [4.9, 3.8, 2.7].map((radius, step) => ({ radius, height: 0.32 * (step + 1) }));

/** The tops of the poles that stand between the steps and the track. */
export const POLE_TOPS = Array.from({ length: 7 }, (_, pole): Vector3 => {
  const angle = (2 * Math.PI * (pole + 0.25)) / 7;
  return [6.1 * Math.sin(angle), 4.1, 6.1 * Math.cos(angle)];
});

const OUTER = TRACK.inner + TRACK.lanes * TRACK.laneWidth;
const HORIZON = 90;
const TREES = 90;
const GRAIN_METRES = 5;
export const GLOBE = { height: 4.4, radii: [1.75, 1.5, 1.25], secondsForATurn: 12 };

const CHALK = linear(0xfaf6ee);
const STONE = linear(0xe9ddc9);
const LAWN = linear(0x86b552);

/** A grey, tiling mottle that gives the flat colours of the ground some grain. */
function grain(): ModelImage {
  const size = 256;
  const noise = (x: number, y: number, cells: number) => {
    const [u, v] = [(x * cells) / size, (y * cells) / size];
    const corner = (du: number, dv: number) =>
      seededRandom(((Math.floor(u) + du) % cells) + cells * ((Math.floor(v) + dv) % cells), cells) *
      (du ? u % 1 : 1 - (u % 1)) *
      (dv ? v % 1 : 1 - (v % 1));
    return corner(0, 0) + corner(1, 0) + corner(0, 1) + corner(1, 1);
  };
  const pixels = new Uint8Array(4 * size * size).fill(255);
  for (let pixel = 0; pixel < size * size; pixel++) {
    const [x, y] = [pixel % size, Math.floor(pixel / size)];
    const shade = 14 * noise(x, y, 4) + 10 * noise(x, y, 16) + 22 * noise(x, y, 128);
    pixels.fill(255 - shade, 4 * pixel, 4 * pixel + 3);
  }
  return { name: 'Grain', width: size, height: size, pixels };
}

/** From the horizon inwards: mown lawn, the lanes and their lines, and more lawn. */
function ground(): Shape {
  const mown = linear(0x7aab4a);
  const lanes = [0x4aa3e0, 0x4199d9].map(linear);
  const profile: Ring[] = [[HORIZON, 0, LAWN]];
  for (let stripe = 9; stripe > 0; stripe--)
    profile.push([OUTER + 2.2 * stripe, 0, stripe % 2 ? mown : LAWN]);
  profile.push([OUTER + 0.7, 0, STONE]);
  for (let line = TRACK.lanes; line >= 0; line--) {
    const radius = TRACK.inner + line * TRACK.laneWidth;
    profile.push([radius + 0.035, 0, CHALK], [radius - 0.035, 0, line > 0 ? lanes[line % 2] : STONE]);
  }
  profile.push([TRACK.inner - 0.35, 0, LAWN], [0, 0]);
  return new Shape().revolve(profile, { sides: 128, creased: true });
}

function plinth(): Shape {
  const profile: Ring[] = [];
  let top = 0;
  for (const { radius, height } of STEPS) {
    profile.push([radius, top, STONE], [radius, height]);
    top = height;
  }
  const neck = GLOBE.height - GLOBE.radii[0];
  profile.push([0.9, top], [0.75, top + 0.25], [0.35, top + 0.45], [0.22, neck], [0, neck]);
  const shape = new Shape().revolve(profile, { sides: 64, creased: true });
  for (const [x, height, z] of POLE_TOPS) {
    const pole: Ring[] = [
      [0.07, 0, CHALK],
      [0.045, height],
    ];
    shape.revolve(pole, { sides: 8, at: [x, 0, z] });
    shape.revolve(ball(linear(0xffc531), 6), { sides: 10, at: [x, height, z], scale: [0.13, 0.13, 0.13] });
  }
  return shape;
}

function trees(): Shape {
  const leaves = [0x4f9a4a, 0x6fb04c, 0x3c8a55, 0xf2a541, 0x5da34a, 0xf08a8a].map(linear);
  const bark = linear(0x7a5238);
  const shape = new Shape();
  for (let tree = 0; tree < TREES; tree++) {
    const angle = (2 * Math.PI * (tree + 0.6 * seededRandom(tree, 0))) / TREES;
    const distance = OUTER + 7 + 7 * (tree % 3) + 4 * seededRandom(tree, 1);
    const size = 1.1 + 0.8 * seededRandom(tree, 2);
    const [x, z] = [distance * Math.sin(angle), distance * Math.cos(angle)];
    const trunk: Ring[] = [
      [0.16, 0, bark],
      [0.1, 1.3],
    ];
    shape.revolve(trunk, { sides: 6, at: [x, 0, z], scale: [size, size, size] });
    const tall = size * (1.05 + 0.6 * seededRandom(tree, 3));
    const crown = ball(leaves[Math.floor(seededRandom(tree, 4) * leaves.length)], 7);
    shape.revolve(crown, { sides: 12, at: [x, 0.9 * size + tall, z], scale: [size, tall, size] });
  }
  return shape;
}

function hoop(radius: number): Shape {
  const profile = Array.from({ length: 9 }, (_, ring): Ring => {
    const angle = (2 * Math.PI * ring) / 8;
    return [radius + 0.06 * Math.cos(angle), 0.13 * Math.sin(angle)];
  });
  return new Shape().revolve(profile, { sides: 48, tilt: Math.PI / 2 });
}

/** Each hoop turns inside the one before, about the other axis. */
function spin(node: number, hoopIndex: number): ClipChannel {
  const times = new Float32Array(5).map((_, key) => (GLOBE.secondsForATurn * key) / 4);
  const axis = hoopIndex % 2 ? [1, 0, 0] : [0, 1, 0];
  const values = [...times.keys()].flatMap((key) => [...quat.fromAxisAngle(axis, (key * Math.PI) / 2)]);
  return { node, path: 'rotation', interpolation: 'linear', times, values: new Float32Array(values) };
}

function node(name: string, mesh: number, parent = NO_PARENT, height = 0): ModelNode {
  return { name, parent, translation: [0, height, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1], mesh };
}

const EMPTY_PARTS = { images: [], skins: [], clips: [], lights: [], cameras: [], warnings: [] };
const MATTE: ModelMaterial = { ...DEFAULT_MATERIAL, name: 'Matte', metallic: 0, roughness: 0.9 };

/** The track, the lawn and the trees around them. */
export function createPark(): Model {
  const map: TextureMap = { image: 0, sampler: DEFAULT_SAMPLER, uvSet: 0, transform: IDENTITY_UV_TRANSFORM };
  return {
    ...EMPTY_PARTS,
    name: 'Park',
    nodes: [node('Park', 0)],
    meshes: [{ name: 'Park', primitives: [ground().toPrimitive(0, GRAIN_METRES), trees().toPrimitive(1)] }],
    materials: [{ ...MATTE, name: 'Ground', baseColorMap: map }, MATTE],
    images: [grain()],
  };
}

/** A golden globe on steps, in hoops that turn in the clip Spin. */
export function createMonument(): Model {
  const gold: ModelMaterial = {
    ...DEFAULT_MATERIAL,
    name: 'Gold',
    baseColor: [1, 0.72, 0.28, 1],
    roughness: 0.28,
  };
  const globe = new Shape().revolve(ball([1, 1, 1], 16), { sides: 32, scale: [0.7, 0.7, 0.7] });
  const nodes = [node('Plinth', 0), node('Globe', 1, NO_PARENT, GLOBE.height)];
  const channels = GLOBE.radii.map((_, index) => {
    nodes.push(node('Hoop', nodes.length, nodes.length - 1));
    return spin(nodes.length - 1, index);
  });
  const primitives = [
    plinth().toPrimitive(0),
    ...[globe, ...GLOBE.radii.map(hoop)].map((shape) => shape.toPrimitive(1)),
  ];
  return {
    ...EMPTY_PARTS,
    name: 'Monument',
    nodes,
    meshes: primitives.map((primitive, mesh) => ({ name: nodes[mesh].name, primitives: [primitive] })),
    materials: [MATTE, gold],
    clips: [{ name: 'Spin', duration: GLOBE.secondsForATurn, channels }],
  };
}
