// The skeleton that all the demo's characters share.
import { mat4 } from 'wgpu-matrix';
import { type ModelNode, type ModelSkin, NO_PARENT, type Vector3 } from '../../scene/index.js';

/** Each joint's parent, and where it rests in the model. The runner faces +Z with its arms down. */
const JOINTS = {
  hips: [null, [0, 0.72, 0]],
  chest: ['hips', [0, 0.86, 0]],
  head: ['chest', [0, 1.17, 0]],
  leftArm: ['chest', [0.195, 1.07, 0]],
  leftForearm: ['leftArm', [0.195, 0.86, 0]],
  rightArm: ['chest', [-0.195, 1.07, 0]],
  rightForearm: ['rightArm', [-0.195, 0.86, 0]],
  leftThigh: ['hips', [0.088, 0.7, 0]],
  leftShin: ['leftThigh', [0.088, 0.4, 0]],
  leftFoot: ['leftShin', [0.088, 0.1, 0]],
  rightThigh: ['hips', [-0.088, 0.7, 0]],
  rightShin: ['rightThigh', [-0.088, 0.4, 0]],
  rightFoot: ['rightShin', [-0.088, 0.1, 0]],
  scarfRoot: ['chest', [0, 1.15, -0.11]],
  scarfMiddle: ['scarfRoot', [0, 1.15, -0.3]],
  scarfTip: ['scarfMiddle', [0, 1.15, -0.49]],
} as const;

export type Joint = keyof typeof JOINTS;

export const jointNames = Object.keys(JOINTS) as Joint[];

/** The joint's index, in the skin and among the nodes alike. */
export const indexOfJoint = (joint: Joint): number => jointNames.indexOf(joint);

export const restOf = (joint: Joint): Vector3 => JOINTS[joint][1];

export function skeletonNodes(): ModelNode[] {
  return jointNames.map((name) => {
    const [parent, [x, y, z]] = JOINTS[name];
    const origin = parent ? restOf(parent) : [0, 0, 0];
    return {
      name,
      parent: parent ? indexOfJoint(parent) : NO_PARENT,
      translation: [x - origin[0], y - origin[1], z - origin[2]],
      rotation: [0, 0, 0, 1],
      scale: [1, 1, 1],
    };
  });
}

export function skeletonSkin(): ModelSkin {
  const inverses = jointNames.flatMap((name) => [...mat4.translation(restOf(name).map((metres) => -metres))]);
  return {
    name: 'Runner',
    joints: Uint32Array.from(jointNames.keys()),
    inverseBindMatrices: new Float32Array(inverses),
  };
}
