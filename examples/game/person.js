// A skinned character with its clips, as the plain data that `loadModel` would give. It faces +Z.
import { boundsOf, DEFAULT_MATERIAL, NO_PARENT } from 'renderpipe/scene';
import { Shapes, TAU } from './shapes.js';

/** Each bone's parent, and its place in the model at rest. */
const SKELETON = {
  Hips: [null, [0, 0.62, 0]],
  Spine: ['Hips', [0, 0.8, 0]],
  Head: ['Spine', [0, 1.2, 0]],
  FreeArm: ['Spine', [0.2, 1.14, 0]],
  Arm: ['Spine', [-0.2, 1.14, 0]],
  Hand: ['Arm', [-0.29, 0.68, 0]],
  LeftLeg: ['Hips', [0.1, 0.55, 0]],
  RightLeg: ['Hips', [-0.1, 0.55, 0]],
};
const BONES = Object.keys(SKELETON);
const on = (name, options) => ({ bone: BONES.indexOf(name), ...options });

const stride = (phase, reach, bounce) => ({
  LeftLeg: [reach * Math.sin(phase), 0, 0],
  RightLeg: [-reach * Math.sin(phase), 0, 0],
  FreeArm: [-reach * Math.sin(phase), 0, 0.15],
  Hips: [0, 0.12 * Math.sin(phase), 0],
  lift: bounce * Math.cos(2 * phase),
});
/** The hand turns back as far as the arm turns up, so what it holds stays upright. */
const holding = (angle, tip = 0) => ({ Arm: [-angle, 0, 0], Hand: [angle + tip, 0, 0] });

/** Each clip's seconds, and its pose at a phase from 0 to 2 pi: radians about x, y and z, and the lift of the hips. */
const CLIPS = {
  Idle: [3, (phase) => ({ Head: [0, 0.35 * Math.sin(phase), 0], lift: 0.01 * Math.sin(2 * phase) })],
  Walk: [1, (phase) => ({ ...stride(phase, 0.6, 0.025), Spine: [0.08, 0, 0] })],
  Run: [1, (phase) => ({ ...stride(phase, 1, 0.06), Spine: [0.3, 0, 0] })],
  Carry: [1.6, (phase) => holding(1, 0.05 * Math.sin(phase))],
  Cheer: [
    0.7,
    (phase) => ({
      ...holding(2.5, 0.15 * Math.sin(phase)),
      FreeArm: [0, 0, 2.5 + 0.35 * Math.sin(phase)],
      Head: [-0.3, 0, 0],
    }),
  ],
  Droop: [
    4,
    (phase) => ({ ...holding(0.3, 0.9), Spine: [0.25, 0, 0], Head: [0.4, 0.2 * Math.sin(phase), 0] }),
  ],
  Dance: [
    1.7,
    (phase) => ({
      ...stride(phase, 0.4, 0.04),
      ...holding(1.4 + 0.5 * Math.sin(phase)),
      FreeArm: [-1.2 + 0.9 * Math.sin(phase), 0, 0.6],
      Spine: [0, 0.25 * Math.sin(phase), 0.1 * Math.cos(phase)],
    }),
  ],
};

function quaternionOf([x, y, z]) {
  const angle = Math.hypot(x, y, z);
  const scale = angle && Math.sin(angle / 2) / angle;
  return [x * scale, y * scale, z * scale, Math.cos(angle / 2)];
}

function clipOf([name, [duration, poseAt]]) {
  const KEYS = 16;
  const times = Float32Array.from({ length: KEYS + 1 }, (_, key) => (key / KEYS) * duration);
  const poses = Array.from(times, (time) => poseAt((time / duration) * TAU));
  const channels = Object.keys(poses[0]).map((key) => {
    const isLift = key === 'lift';
    const valueIn = (pose) => (isLift ? [0, SKELETON.Hips[1][1] + pose.lift, 0] : quaternionOf(pose[key]));
    return {
      node: BONES.indexOf(isLift ? 'Hips' : key),
      path: isLift ? 'translation' : 'rotation',
      interpolation: 'linear',
      times,
      values: Float32Array.from(poses.flatMap(valueIn)),
    };
  });
  return { name, duration, channels };
}

function modelOf(name, { positions, indices, colors, uvs, bones }) {
  const node = (name, parent, translation) => ({
    name,
    parent,
    translation,
    rotation: [0, 0, 0, 1],
    scale: [1, 1, 1],
  });
  const joints = Object.entries(SKELETON).map(([bone, [parent, place]]) =>
    parent
      ? node(
          bone,
          BONES.indexOf(parent),
          place.map((value, axis) => value - SKELETON[parent][1][axis]),
        )
      : node(bone, NO_PARENT, place),
  );
  const unbind = ([, [x, y, z]]) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1];
  const primitive = {
    topology: 'triangle-list',
    material: 0,
    vertexCount: bones.length,
    indices: Uint32Array.from(indices),
    positions: Float32Array.from(positions),
    colors: Float32Array.from(colors),
    uvs: [Float32Array.from(uvs)],
    jointSets: [
      {
        joints: Uint16Array.from(bones.flatMap((bone) => [bone, 0, 0, 0])),
        weights: Float32Array.from(bones.flatMap(() => [1, 0, 0, 0])),
      },
    ],
    targets: [],
    bounds: boundsOf(positions),
  };
  return {
    name,
    nodes: [...joints, { ...node('Body', NO_PARENT, [0, 0, 0]), mesh: 0, skin: 0 }],
    meshes: [{ name, primitives: [primitive] }],
    materials: [DEFAULT_MATERIAL],
    skins: [
      {
        name,
        joints: Uint32Array.from(BONES.keys()),
        inverseBindMatrices: Float32Array.from(Object.values(SKELETON).flatMap(unbind)),
      },
    ],
    clips: Object.entries(CLIPS).map(clipOf),
    images: [],
    lights: [],
    cameras: [],
    warnings: [],
  };
}

const SKIN = 0xf0c09a;
const INK = 0x241a2b;

/** The robe takes the instance's tint. */
function body(sides, sash) {
  const shapes = new Shapes()
    .lathe(sides, [0.3, 0.24, 0.17, 0.76], 0xffffff, on('Hips', { dye: 1 }))
    .lathe(sides, [0.225, 0.72, 0.21, 0.88], sash, on('Spine'))
    .lathe(sides, [0.19, 0.88, 0.21, 1.12, 0, 1.24], 0xffffff, on('Spine', { dye: 1 }))
    .lathe(sides, [0, 1.17, 0.16, 1.27, 0.175, 1.42], SKIN, on('Head', { at: [0, 0, 0.02] }))
    .lathe(
      sides,
      [0.185, -0.13, 0.19, 0.06, 0, 0.16],
      INK,
      on('Head', { at: [0, 1.43, -0.03], lean: [0, 0.25] }),
    );
  for (const [side, arm, leg] of [
    [1, 'FreeArm', 'LeftLeg'],
    [-1, 'Arm', 'RightLeg'],
  ]) {
    const sleeve = on(arm, { at: [0.2 * side, 1.17, 0], lean: [-0.2 * side, 0], dye: 1 });
    shapes.lathe(sides - 2, [0, -0.5, 0.14, -0.42, 0.06, 0], 0xffffff, sleeve);
    shapes.lathe(3, [0.07, 0, 0.08, 0.45], INK, on(leg, { at: [0.1 * side, 0, 0] }));
  }
  return shapes;
}

/** There are thousands of these, so each has few triangles, and its lantern is part of its mesh. */
export function dancerModel() {
  const shapes = body(6, 0xf3e2c4)
    .lathe(3, [0.015, 0, 0.012, 0.5], INK, on('Hand', { at: SKELETON.Hand[1], lean: [0, 0.5] }))
    .lantern(5, 0.1, 0xff8c2c, on('Hand', { at: [-0.29, 1.1, 0.28], glow: 2.6 }));
  return modelOf('Dancer', shapes);
}

/** A fox spirit under a straw hat. */
export function keeperModel() {
  const shapes = body(10, 0xd8262c)
    .lathe(12, [0, 1.45, 0.42, 1.42, 0.14, 1.6, 0, 1.65], 0xe8b562, on('Head'))
    .lathe(6, [0, 0, 0.13, 0.16, 0.16, 0.34], 0xf07a26, on('Hips', { at: [0, 0.45, -0.2], lean: [0.3, -1] }))
    .lathe(
      6,
      [0.16, 0.34, 0.1, 0.48, 0, 0.62],
      0xfff4e4,
      on('Hips', { at: [0, 0.45, -0.2], lean: [0.3, -1] }),
    );
  for (const side of [-1, 1])
    shapes.lathe(
      4,
      [0.09, 0, 0, 0.26],
      0xf07a26,
      on('Head', { at: [0.16 * side, 1.53, 0], lean: [0.3 * side, 0] }),
    );
  // A little glow all over keeps the player easy to find in the crowd.
  for (let at = 0; at < shapes.uvs.length; at += 2) shapes.uvs[at] = 0.3;
  return modelOf('Keeper', shapes);
}
