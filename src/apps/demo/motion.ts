// The characters' clips, Run and Cheer, sampled from functions of the phase.
import { quat } from 'wgpu-matrix';
import type { ClipChannel, ModelClip, Vector3 } from '../../scene/index.js';
import { indexOfJoint, type Joint, jointNames, restOf } from './skeleton.js';

/** Radians about X, Y and Z. About X, a positive angle swings a hanging limb back and leans the body forward. */
type Angles = Partial<Record<Joint, Vector3>>;

interface Pose {
  /** Metres above the resting height of the hips. */
  readonly lift: number;
  readonly angles: Angles;
}

const KEYS = 24;

/** Metres a second at which the planted foot of the Run clip does not slide. */
export const RUNNING_SPEED = 3.4;

const { sin, cos, PI } = Math;

/** The limbs of both sides. `outward` is 1 on the left and -1 on the right. */
function bothSides(
  limbs: (outward: number) => Record<'Arm' | 'Forearm' | 'Thigh' | 'Shin' | 'Foot', Vector3>,
): Angles {
  const side = (name: string, outward: number) =>
    Object.entries(limbs(outward)).map(([limb, angles]) => [name + limb, angles]);
  return Object.fromEntries([...side('left', 1), ...side('right', -1)]);
}

function run(phase: number): Pose {
  const limbs = bothSides((outward) => {
    const stride = outward > 0 ? phase : phase + PI;
    return {
      Thigh: [-0.3 - 0.78 * sin(stride), 0, 0],
      Shin: [0.98 + 0.78 * cos(stride + 0.45), 0, 0],
      Foot: [0.12 - 0.3 * sin(stride), 0, 0],
      Arm: [0.15 + 0.85 * sin(stride), 0, 0.22 * outward],
      Forearm: [-1.45 + 0.3 * sin(stride), 0, 0],
    };
  });
  const flutter = (delay: number, size: number): Vector3 => [
    size * sin(2 * phase - delay),
    0.5 * size * sin(phase - delay),
    0,
  ];
  return {
    lift: 0.08 * sin(phase) ** 2 - 0.01,
    angles: {
      ...limbs,
      hips: [0.1, -0.12 * sin(phase), 0.03 * cos(phase)],
      chest: [0.12, 0.34 * sin(phase), -0.04 * cos(phase)],
      head: [-0.2 + 0.04 * cos(2 * phase), -0.2 * sin(phase), 0],
      scarfRoot: [-0.3 + 0.15 * sin(2 * phase), -0.2 * sin(phase), 0],
      scarfMiddle: flutter(1.4, 0.45),
      scarfTip: flutter(2.8, 0.6),
    },
  };
}

function cheer(phase: number): Pose {
  const spring = sin(2 * phase);
  const crouch = 0.55 * Math.max(-spring, 0);
  const limbs = bothSides((outward) => ({
    Thigh: [-crouch, 0, 0.08 * outward],
    Shin: [2 * crouch, 0, 0],
    Foot: [-crouch + 0.5 * Math.max(spring, 0), 0, 0],
    Arm: [-0.25, 0, outward * (2.3 + 0.25 * spring) + 0.15 * sin(phase)],
    Forearm: [0, 0, outward * (0.35 - 0.3 * spring)],
  }));
  return {
    lift: 0.17 * Math.max(spring, 0) - 0.6 * (1 - cos(crouch)),
    angles: {
      ...limbs,
      chest: [0.3 * crouch - 0.05, 0, 0.09 * sin(phase)],
      head: [-0.12, 0.15 * cos(phase), 0.08 * sin(phase)],
      scarfRoot: [-1.15 + 0.15 * cos(2 * phase), 0, 0],
      scarfMiddle: [-0.25 + 0.15 * sin(2 * phase), 0, 0],
    },
  };
}

function sample(name: string, duration: number, poseAt: (phase: number) => Pose): ModelClip {
  const times = new Float32Array(KEYS + 1).map((_, key) => (duration * key) / KEYS);
  const poses = Array.from(times, (_, key) => poseAt((2 * PI * key) / KEYS));
  const channel = (
    joint: Joint,
    path: ClipChannel['path'],
    valueIn: (pose: Pose) => number[],
  ): ClipChannel => ({
    node: indexOfJoint(joint),
    path,
    interpolation: 'linear',
    times,
    values: new Float32Array(poses.flatMap(valueIn)),
  });
  const turns = jointNames.map((joint) =>
    channel(joint, 'rotation', ({ angles }) => [...quat.fromEuler(...(angles[joint] ?? [0, 0, 0]), 'yxz')]),
  );
  const bounce = channel('hips', 'translation', ({ lift }) => [0, restOf('hips')[1] + lift, 0]);
  return { name, duration: times[KEYS], channels: [...turns, bounce] };
}

export function runnerClips(): ModelClip[] {
  return [sample('Run', 0.7, run), sample('Cheer', 1.3, cheer)];
}
